//! Answering files of records into one output.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Mutex;

use super::context::Context;
use super::flags;
use super::output::Output;
use xel::formats::{Annotated, Answer, EntitySummary, Finding, Format, Input, ReadOptions, Summary};
use xel::query::{AnnotateOptions, RequestOptions, Task};
use xel::{Engine, Error, Record, Result};

const REPORTED_REFUSALS: usize = 20;
/// Reading refuses a larger workbook.
const MAX_COPIED_BYTES: u64 = 200 << 20;

/// A batch of answers as output, each after a separator.
struct Rendered {
    /// What must come before these answers.
    opening: Vec<u8>,
    bytes: Vec<u8>,
    records: u64,
    /// How many mentions have each status.
    statuses: [u64; 3],
    refusals: Vec<(u64, String)>,
    warnings: Vec<String>,
    /// The line of a record, and its field that the answer would change.
    replaced: Option<(u64, String)>,
}

struct Renderer {
    format: Format,
    emphasis: [&'static str; 2],
    /// Buffers are megabytes large: reusing them spares the kernel from clearing new pages.
    spare_buffers: Mutex<Vec<Vec<u8>>>,
}

impl Renderer {
    fn render<T: Finding>(&self, mut answers: Vec<Answer<T>>, is_in_place: bool) -> Rendered {
        let mut bytes = self.spare_buffers.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default();
        bytes.clear();
        let mut refusals = Vec::new();
        for answer in &mut answers {
            if let Err(cause) = &mut answer.findings {
                *cause = flags::in_message(cause);
                refusals.push((answer.record.line, cause.clone()));
            }
            bytes.extend_from_slice(self.format.separator().as_bytes());
            match self.format {
                Format::Table => answer.write_readable(self.emphasis, &mut bytes),
                format => format.write(answer, &mut bytes),
            }
        }
        let mut statuses = [0; 3];
        answers
            .iter()
            .flat_map(|answer| answer.findings.iter().flatten())
            .filter_map(T::status)
            .for_each(|status| statuses[status as usize] += 1);
        Rendered {
            statuses,
            replaced: answers
                .iter()
                .filter(|_| is_in_place)
                .find_map(|answer| Some((answer.record.line, answer.replaced_field()?))),
            opening: self.format.opening::<T>(answers.first()),
            bytes,
            warnings: answers.iter().flat_map(|answer| answer.record.warnings.clone()).collect(),
            records: answers.len() as u64,
            refusals,
        }
    }
}

pub struct Job<'a> {
    pub reading: ReadOptions,
    files: &'a [PathBuf],
    output: Output,
    /// Whether the output is one of the files.
    is_in_place: bool,
    context: &'a Context,
}

impl<'a> Job<'a> {
    pub fn new<T: Finding>(files: &'a [PathBuf], options: &RequestOptions, context: &'a Context) -> Result<Self> {
        let (output, is_in_place) = context.output_of::<T>(files)?;
        Ok(Self { reading: context.reading(options.lang), files, output, is_in_place, context })
    }

    pub fn format(&self) -> Format {
        self.output.format
    }

    /// Has the results added to a copy of the input, if both are .xlsx workbooks.
    pub fn copy_workbook(&mut self) -> Result<()> {
        let is_workbook =
            |path: &Path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"));
        match (self.files, &mut self.output.workbook) {
            ([path], Some(writer))
                if is_workbook(path)
                    && path.metadata().is_ok_and(|file| file.is_file() && file.len() <= MAX_COPIED_BYTES) =>
            {
                writer.copy_workbook(std::fs::read(path).map_err(Error::io("read", path))?, path, &self.reading)
            }
            _ => Ok(()),
        }
    }

    /// Annotates the files and the `given` records, and writes a row for each entity.
    pub fn summarise(self, engine: &Engine, options: &AnnotateOptions, given: &[Record]) -> Result<ExitCode> {
        let Self { reading, files, mut output, is_in_place, context } = self;
        if is_in_place || !output.format.is_common() {
            return Err(Error::Argument("a summary needs a file of its own, as a table, CSV, TSV or JSON".to_owned()));
        }
        let (mut summary, mut status) = (Summary::default(), ExitCode::SUCCESS);
        for input in files.iter().map(|path| Input::Texts(path)).chain([Input::Records(given)]) {
            let name = input.path().map(|path| path.display().to_string()).unwrap_or_default();
            let digest = |answers: Vec<Answer<Annotated>>| {
                let refusals = answers
                    .iter()
                    .filter_map(|answer| Some((answer.record.line, answer.findings.as_ref().err()?.clone())));
                (Summary::of(&answers), refusals.collect::<Vec<_>>())
            };
            engine.answer_input(options, input, &reading, digest, |(more, refusals)| {
                summary.merge(more);
                for (line, cause) in refusals {
                    context.progress.notice(&format!("error: {name}:{line}: {}", flags::in_message(&cause)));
                    status = ExitCode::FAILURE;
                }
                Ok(())
            })?;
        }
        let entities = summary.entities();
        if output.format == Format::Jsonl {
            entities
                .iter()
                .try_for_each(|entity| output.write(format!("{}\n", serde_json::json!(entity)).as_bytes()))?;
            return output.finish().map(|()| status);
        }
        let rows = [EntitySummary::COLUMNS.map(String::from).to_vec()]
            .into_iter()
            .chain(entities.iter().map(EntitySummary::cells));
        output.report(&entities, rows.collect()).map(|()| status)
    }

    /// Answers the files, each as the input that `read` makes of it, and then the `given` records.
    pub fn run(
        self,
        engine: &Engine,
        task: &impl Task,
        read: fn(&'a Path) -> Input<'a>,
        given: &'a [Record],
    ) -> Result<ExitCode> {
        let Self { reading, files, mut output, is_in_place, context } = self;
        let (format, target) = (output.format, context.output_file().unwrap_or("".as_ref()));
        let inputs = files.iter().map(|path| read(path)).chain((!given.is_empty()).then_some(Input::Records(given)));
        let is_rewritten = |input: &Input| {
            is_in_place && input.path().is_some_and(|path| same_file::is_same_file(path, target).unwrap_or(false))
        };
        let loss = |line: u64, what: &str| {
            context.destination(target).refusal(&format!("is among the input, and would lose {what} (line {line})"))
        };
        for input in inputs.clone().filter(is_rewritten) {
            input.read(&reading, &|_| true, |record| {
                record.certain_loss(format).map_or(Ok(()), |what| Err(loss(record.line, what)))
            })?;
        }
        let renderer = Renderer { format, emphasis: output.emphasis, spare_buffers: Mutex::default() };
        let (mut opening, mut has_begun, mut refused) = (Vec::new(), false, 0);
        let mut statuses = [0; 3];
        let spinner = (format != Format::Table).then(|| context.progress.spinner("records", true));
        for input in inputs {
            let (mut warnings, is_rewritten) = (Vec::new(), is_rewritten(&input));
            let name = input.path().map(|path| path.display().to_string());
            let take = |batch: Rendered| {
                if let Some((line, field)) = &batch.replaced {
                    return Err(loss(*line, &format!("what it has under {field:?}")));
                }
                for (line, cause) in batch.refusals.iter().take(REPORTED_REFUSALS.saturating_sub(refused)) {
                    let place = name.as_ref().map(|name| format!("{name}:{line}: ").replace(":0: ", ": "));
                    context.progress.notice(&format!("error: {}{cause}", place.unwrap_or_default()));
                }
                refused += batch.refusals.len();
                statuses = [0, 1, 2].map(|status| statuses[status] + batch.statuses[status]);
                warnings.extend(batch.warnings);
                if !has_begun {
                    (opening, has_begun) = (batch.opening, batch.records > 0);
                    output.write(if has_begun { &opening } else { &[] })?;
                    output.write(batch.bytes.get(format.separator().len()..).unwrap_or_default())?;
                } else if batch.records > 0 && batch.opening != opening {
                    return Err(Error::Argument("these files have different columns; give one at a time".to_owned()));
                } else {
                    output.write(&batch.bytes)?;
                }
                spinner.iter().for_each(|spinner| spinner.inc(batch.records));
                if let Ok(mut spare) = renderer.spare_buffers.lock() {
                    spare.push(batch.bytes);
                }
                Ok(())
            };
            engine.answer_input(task, input, &reading, |answers| renderer.render(answers, is_rewritten), take)?;
            context.warn_of_file(&name.unwrap_or_default(), &warnings);
        }
        drop(spinner);
        output.write(if has_begun { &[] } else { &opening })?;
        output.write(format.closing().as_bytes())?;
        output.finish()?;
        if statuses != [0; 3] && !files.is_empty() {
            let [linked, ambiguous, none] = statuses;
            context.progress.notice(&format!("{linked} linked, {ambiguous} ambiguous, {none} without a match"));
        }
        if refused > REPORTED_REFUSALS {
            context.progress.notice(&format!("{refused} records were refused in all; each has an \"error\" field"));
        }
        Ok(if refused == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}
