//! The library's options as flags: which of them a command has, and their names in messages.

use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use xel::{Error, Result};

/// Each option of the running command as the library's messages name it, and its flag.
static FLAGS: OnceLock<Vec<(String, String)>> = OnceLock::new();

/// All commands that ask the engine share one set of options. This hides those that mean nothing to each.
pub fn tailored(command: Command) -> Command {
    let hidden: &[&str] = match command.get_name() {
        "retrieve" => {
            &["with", "add", "candidates", "min_confidence", "ranker", "ignore", "no_recogniser", "concepts", "html"]
        }
        "retrieval" => &[
            "labels",
            "with",
            "add",
            "candidates",
            "min_confidence",
            "ranker",
            "ignore",
            "no_recogniser",
            "concepts",
            "html",
            "explain",
        ],
        "link" => &["top", "labels", "no_recogniser", "concepts", "html"],
        "linking" => &["top", "labels", "add", "no_recogniser", "concepts", "html", "explain", "candidates"],
        "annotate" => &["top", "labels", "with", "add"],
        "annotation" => &["top", "labels", "with", "add", "explain", "candidates"],
        "serve" => &["labels", "with", "add", "explain", "candidates"],
        _ => &[],
    };
    let hide = |arg: clap::Arg| if hidden.contains(&arg.get_id().as_str()) { arg.hide(true) } else { arg };
    command.mut_args(hide).mut_subcommands(tailored)
}

/// Takes the flags of the command that was given for [`in_message`], and refuses a hidden one.
pub fn adopt(command: &Command, matches: &ArgMatches) -> Result<()> {
    if let Some((inner, matches)) =
        matches.subcommand().and_then(|(name, matches)| Some((command.find_subcommand(name)?, matches)))
    {
        return adopt(inner, matches);
    }
    let mut flags = Vec::new();
    for (arg, long) in command.get_arguments().filter_map(|arg| Some((arg, arg.get_long()?))) {
        if arg.is_hide_set() && matches.value_source(arg.get_id().as_str()) == Some(ValueSource::CommandLine) {
            return Err(Error::Argument(format!("--{long} has no effect on `{}`; leave it out", command.get_name())));
        }
        flags.push((format!("`{}`", arg.get_id()), format!("--{long}")));
    }
    // `add-language` advises on an option of `build-index`.
    flags.push(("`target_language`".to_owned(), "--target-lang".to_owned()));
    FLAGS.get_or_init(|| flags);
    Ok(())
}

/// A message of the library, with flags in the place of its options.
pub fn in_message(message: &str) -> String {
    FLAGS.get().into_iter().flatten().fold(message.to_owned(), |message, (option, flag)| message.replace(option, flag))
}
