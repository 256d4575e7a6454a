//! The options that all commands share, and finding the home.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use super::destination::Destination;
use super::output::Output;
use clap::{ArgMatches, Args, ValueEnum};
use xel::formats::{Encoding, Finding, Format, ReadOptions};
use xel::{Error, Home, Language, Progress, Result};

#[derive(Args)]
#[command(next_help_heading = "Options of all commands")]
pub struct Context {
    /// The folder with the index and language packs [default: $XEL_HOME, else xel in your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,

    /// How many threads to use [default: one a core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,

    /// Write results to this file, whose extension also sets the format
    #[arg(short, long, global = true, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The form of the results [default: table on a terminal, else json]
    #[arg(long, global = true, ignore_case = true)]
    pub format: Option<Format>,

    /// The encoding of text files that are not UTF-8, such as windows-1252 for Excel's CSV
    #[arg(long, global = true, value_name = "NAME")]
    pub encoding: Option<Encoding>,

    #[arg(skip = Progress::stderr(super::flags::in_message))]
    pub progress: Progress,

    /// The files and folders that the command reads.
    #[arg(skip)]
    inputs: Vec<PathBuf>,
}

impl Context {
    pub fn note_inputs(&mut self, matches: &ArgMatches) {
        let ids = matches.ids().filter(|id| !matches!(id.as_str(), "output" | "home" | "report" | "archive"));
        let paths = ids.filter_map(|id| matches.try_get_many::<PathBuf>(id.as_str()).ok()?).flatten();
        self.inputs.extend(paths.cloned());
        matches.subcommand().into_iter().for_each(|(_, inner)| self.note_inputs(inner));
    }

    pub fn start_threads(&self) -> Result<()> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, |count| count.get().into()));
        pool.build_global().map_err(|error| Error::Argument(format!("cannot start threads ({error}); lower --threads")))
    }

    pub fn output(&self) -> Result<Output> {
        self.output_in(&[])
    }

    /// For a result that has these formats besides the common ones.
    pub fn output_in(&self, further: &[Format]) -> Result<Output> {
        self.output_file().map_or(Ok(()), |path| self.spare_inputs(path))?;
        self.create_output(further)
    }

    /// For a model, vectors or a page, which have one format whatever the file is called.
    pub fn raw_output(&self, path: Option<&Path>) -> Result<Output> {
        if let Some(path) = path {
            self.destination(path).check(self.home_folder().ok().as_deref())?;
            self.spare_inputs(path)?;
            if self.destination(path).format().ok() == Some(Format::Xlsx) {
                return Err(self.destination(path).refusal("would not be a real .xlsx file"));
            }
        }
        Output::create(path, Some(Format::Json))
    }

    /// For the answers to the records in `files`, and whether they take the place of one of those. That needs a format
    /// which keeps their fields.
    pub fn output_of<T: Finding>(&self, files: &[PathBuf]) -> Result<(Output, bool)> {
        let output = self.create_output(T::FURTHER_FORMATS)?;
        let Some(destination) = self.output_file().map(|path| self.destination(path)) else {
            return Ok((output, false));
        };
        let named: Vec<PathBuf> = files.iter().filter(|file| *file != Path::new("-")).cloned().collect();
        let uses = Destination { inputs: &named, ..destination }.uses_as_input();
        let keeps_fields = matches!(output.format, Format::Json | Format::Jsonl | Format::Csv | Format::Tsv)
            && destination.path.extension().is_some()
            && destination.format().ok() == Some(output.format);
        match destination.input_folder() {
            Some(folder) if destination.has_results_for(folder) && destination.uses_as_input() == 0 => {
                destination.check_decisions().map(|()| (output, false))
            }
            None if keeps_fields && uses > 0 && uses == destination.uses_as_input() => Ok((output, true)),
            _ => self.spare_inputs(destination.path).map(|()| (output, false)),
        }
    }

    pub fn destination<'a>(&'a self, path: &'a Path) -> Destination<'a> {
        Destination { path, inputs: &self.inputs }
    }

    /// How to read files whose records are in `language`.
    pub fn reading(&self, language: Option<Language>) -> ReadOptions {
        let mut reading = ReadOptions::default();
        (reading.lang, reading.encoding) = (language, self.encoding);
        (reading.except, reading.progress) = (self.output_file().map(Into::into), self.progress.clone());
        reading
    }

    fn spare_inputs(&self, path: &Path) -> Result<()> {
        let destination = self.destination(path);
        let is_input = destination.uses_as_input() > 0 || destination.input_folder().is_some();
        if is_input { Err(destination.refusal("is among the input")) } else { destination.check_decisions() }
    }

    fn create_output(&self, further: &[Format]) -> Result<Output> {
        let mut format = self.format;
        if let Some(destination) = self.output_file().map(|path| self.destination(path)) {
            destination.check(self.home_folder().ok().as_deref())?;
            format = Some(format.map_or_else(|| destination.format(), Ok)?);
            if destination.format().ok() == Some(Format::Xlsx) && format != Some(Format::Xlsx) {
                return Err(destination.refusal("would not be a real .xlsx file in that format"));
            }
        }
        let output = Output::create(self.output_file(), format)?;
        if output.format.is_common() || further.contains(&output.format) {
            return Ok(output);
        }
        let name = output.format.to_possible_value().unwrap_or_default();
        Err(Error::Argument(format!("this command cannot write {}; choose another --format", name.get_name())))
    }

    /// Shows the first few faults of a file.
    pub fn warn_of_file(&self, file: &str, warnings: &[String]) {
        const SHOWN: usize = 10;
        warnings.iter().take(SHOWN).for_each(|warning| self.progress.notice(&format!("warning: {file}: {warning}")));
        if warnings.len() > SHOWN {
            self.progress.notice(&format!("warning: {file}: {} such faults in all", warnings.len()));
        }
    }

    pub fn output_file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|&path| path != Path::new("-"))
    }

    /// Shows the warnings of a report, unless the report itself is about to.
    pub fn warn(&self, warnings: &[String], output: &Output) {
        warnings.iter().filter(|_| output.format != Format::Table).for_each(|warning| self.progress.notice(warning));
    }

    /// Where to build.
    pub fn home_folder(&self) -> Result<PathBuf> {
        let missing = || Error::Argument("this system has no data folder; name a home with --home".to_owned());
        self.home.clone().or_else(Home::default_folder).ok_or_else(missing)
    }

    /// The home to read: the named one, else the default one if anything is built there, else the demo.
    pub fn open_home(&self) -> Result<Home> {
        match self.home.clone().or_else(Home::find) {
            Some(folder) => xel::build::upgrade_home(&Home::open(folder)?, &self.progress),
            None => {
                self.progress
                    .notice("using the built-in demo (8,000 well-known entities). `xel setup` makes a full home");
                Home::demo()
            }
        }
    }
}
