//! Progress bars for long work.

use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

/// Where long work reports how far it is. The default is silent.
#[derive(Clone, Debug, Default)]
pub struct Progress(Option<(MultiProgress, Rewording)>);

type Rewording = fn(&str) -> String;

impl Progress {
    /// Draws on standard error when that is a terminal.
    /// Notices pass through `reword`, which can put a program's own names for options into them.
    pub fn stderr(reword: Rewording) -> Self {
        Self(Some((MultiProgress::with_draw_target(ProgressDrawTarget::stderr()), reword)))
    }

    /// A bar that fills up at `length`, and vanishes when dropped.
    pub(crate) fn bar(&self, label: impl Into<String>, length: u64) -> ProgressBar {
        self.add(ProgressBar::new(length), label.into(), "{msg:32!} {wide_bar} {percent:>3}% {eta:>4}")
    }

    /// A spinner for work of unknown length, which shows a count once it has one.
    pub fn spinner(&self, label: impl Into<String>, counted: bool) -> ProgressBar {
        let template = if counted { "{spinner} {human_pos} {msg} {elapsed}" } else { "{spinner} {msg} {elapsed}" };
        let spinner = self.add(ProgressBar::no_length(), label.into(), template);
        if !spinner.is_hidden() {
            spinner.enable_steady_tick(Duration::from_millis(200));
        }
        spinner
    }

    /// Tells the user something without garbling the bars.
    pub fn notice(&self, message: &str) {
        if let Some((bars, reword)) = &self.0 {
            bars.suspend(|| eprintln!("xel: {}", reword(message)));
        }
    }

    fn add(&self, bar: ProgressBar, label: String, template: &str) -> ProgressBar {
        let (Some((bars, _)), Ok(style)) = (&self.0, ProgressStyle::with_template(template)) else {
            return ProgressBar::hidden();
        };
        bars.add(bar).with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
    }
}
