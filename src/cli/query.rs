//! The commands that ask the engine.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::context::Context;
use super::records::Job;
use clap::{Args, Subcommand};
use xel::formats::{Annotated, Format, Input};
use xel::query::{Link, RequestOptions, Retrieval};
use xel::server::{ServeOptions, Server};
use xel::{Engine, Error, Models, Options, Record, Result};

/// How many candidates a person is shown.
const TABLE_TOP: usize = 10;

#[derive(Subcommand)]
pub enum Command {
    /// Find the entities that mentions may name
    #[command(
        after_help = "Examples:\n  xel retrieve -m 'Джон Клиз' --lang ru\n  xel retrieve toydata/input_de.json -o candidates.json\n  xel retrieve guests.csv --column Name -o matched.csv"
    )]
    Retrieve {
        #[command(flatten)]
        mentions: Mentions,
        #[command(flatten)]
        search: Search,
    },
    /// Choose one entity, or none, for each mention
    #[command(
        after_help = "Examples:\n  xel link -m Paris -m Texas --explain\n  xel link questions_de.json -o linked.json\n  xel link cities.xlsx --column City --candidates 3 -o linked.xlsx"
    )]
    Link {
        #[command(flatten)]
        mentions: Mentions,
        /// The text around the mentions of -m, which are then linked together; with a table, the column that has it
        #[arg(long, value_name = "TEXT or COLUMN", allow_hyphen_values = true)]
        context: Option<String>,
        /// The type of the mentions: PER, LOC, ORG or a class; with a table, also the column that has each one's
        #[arg(long = "type", value_name = "TYPE or COLUMN")]
        entity_type: Option<String>,
        #[command(flatten)]
        search: Search,
    },
    /// Find the mentions in raw text, and link them
    #[command(
        after_help = "Examples:\n  xel annotate -t 'Angela Merkel besuchte Paris.' --lang de\n  xel annotate articles/ -o mentions.jsonl\n  xel annotate tweets.txt --lines --format conll"
    )]
    Annotate(Texts),
    /// Answer over HTTP: a web page, a JSON API, OpenRefine, Spotlight's clients and GERBIL
    #[command(
        after_help = "Examples:\n  xel serve\n  XEL_TOKEN=$(cat token.txt) xel serve --host 0.0.0.0 --allow-host xel.example.org"
    )]
    Serve {
        #[command(flatten)]
        options: ServeOptions,
        #[command(flatten)]
        models: ModelFiles,
    },
    /// Answer a language-model agent over standard input and output, by the Model Context Protocol
    #[command(after_help = "Example:\n  xel mcp --home /data/xel")]
    Mcp(ModelFiles),
}

#[derive(Args)]
pub struct Mentions {
    /// JSON records like {"keywords": ["König"]}, text with a mention a line, CSV, TSV, a workbook, NIF or QALD; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "mention", conflicts_with = "mention")]
    files: Vec<PathBuf>,
    /// A mention to look up, as literal text; may be repeated
    #[arg(short, long, allow_hyphen_values = true)]
    mention: Vec<String>,
    /// The column of a table, or the field of JSON objects, that has the mentions [default: mention]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

#[derive(Args)]
pub struct Texts {
    /// Text files or folders of them; JSON records with a "text"; CSV, TSV or NIF; - is standard input
    #[arg(value_name = "FILE", required_unless_present = "text", conflicts_with = "text")]
    files: Vec<PathBuf>,
    /// A text to annotate; may be repeated
    #[arg(short, long, allow_hyphen_values = true)]
    text: Vec<String>,
    /// Take each line of a text file for a text of its own
    #[arg(long)]
    lines: bool,
    /// The column of a table, or the field of JSON objects, that has the texts [default: text]
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Give a row for each entity over all texts: its label, type, mentions, documents, and written forms
    #[arg(long, conflicts_with = "relations")]
    summary: bool,
    /// Add the relations between linked mentions, by a model from `xel train relations`
    #[arg(long, value_name = "MODEL")]
    relations: Option<PathBuf>,
    #[command(flatten)]
    search: Search,
}

#[derive(Args)]
pub struct ModelFiles {
    /// A model from `xel train`, in place of the built-in one of its kind; may be repeated
    #[arg(long, value_name = "MODEL", help_heading = "Further options")]
    model: Vec<PathBuf>,
}

impl ModelFiles {
    pub fn read(&self, further: Option<&Path>, context: &Context) -> Result<Models> {
        let models = Models::read(&self.model.iter().map(PathBuf::as_path).chain(further).collect::<Vec<_>>())?;
        models.notices().iter().for_each(|notice| context.progress.notice(notice));
        Ok(models)
    }
}

/// The options of every command that looks for candidates.
#[derive(Args)]
pub struct Search {
    #[command(flatten)]
    pub options: RequestOptions,
    #[command(flatten)]
    models: ModelFiles,
}

impl Search {
    pub fn engine(&self, context: &Context) -> Result<Engine> {
        let models = self.models.read(None, context)?;
        if models.relations.is_some() {
            return Err(Error::Argument("this command finds no relations; use `xel annotate --relations`".to_owned()));
        }
        Engine::with_models(&context.open_home()?, models)
    }
}

pub fn run(command: Command, context: &Context) -> Result<ExitCode> {
    match command {
        Command::Retrieve { mentions, search } => {
            let (engine, mut job) =
                (search.engine(context)?, Job::new::<Retrieval>(&mentions.files, &search.options, context)?);
            let top = match job.format() {
                Format::Table => TABLE_TOP,
                Format::Csv | Format::Tsv | Format::Xlsx if mentions.are_in_tables() => 1,
                _ => Options::default().top,
            };
            (job.reading.column, job.reading.sheet) = (mentions.column.clone(), mentions.sheet.clone());
            job.run(&engine, &search.options.retrieval(top)?, Input::File, &mentions.given(None, None))
        }
        Command::Link { mentions, context: text, entity_type, search } => {
            let (engine, mut job) =
                (search.engine(context)?, Job::new::<Link>(&mentions.files, &search.options, context)?);
            if mentions.files.is_empty() {
                entity_type.iter().try_for_each(|name| engine.check_type(name))?;
            } else {
                (job.reading.context, job.reading.entity_type) = (text.clone(), entity_type.clone());
            }
            (job.reading.column, job.reading.sheet) = (mentions.column.clone(), mentions.sheet.clone());
            let mut options = search.options.linking()?;
            options.is_reviewed = job.format() == Format::Xlsx;
            job.copy_workbook()?;
            job.run(&engine, &options, Input::File, &mentions.given(text.as_deref(), entity_type.as_deref()))
        }
        Command::Annotate(texts) => annotate(texts, context),
        Command::Mcp(models) => xel::mcp::serve(context.open_home()?, models.read(None, context)?, &context.progress)
            .map(|()| ExitCode::SUCCESS),
        Command::Serve { options, models } => {
            Server::bind(context.open_home()?, models.read(None, context)?, options, &context.progress)?
                .run()
                .map(|()| ExitCode::SUCCESS)
        }
    }
}

fn annotate(
    Texts { files, text, lines, column, sheet, summary, relations, search }: Texts,
    context: &Context,
) -> Result<ExitCode> {
    let (models, mut job) =
        (search.models.read(relations.as_deref(), context)?, Job::new::<Annotated>(&files, &search.options, context)?);
    let refusal = match (&models.relations, job.format()) {
        (None, _) if relations.is_some() => Some("--relations needs a model from `xel train relations`"),
        (None, Format::Nt) => Some("triples need --relations, with a model from `xel train relations`"),
        (Some(_), Format::Csv | Format::Tsv | Format::Xlsx | Format::Conll) => {
            Some("this format has no place for triples; use json or nt")
        }
        _ => None,
    };
    refusal.map_or(Ok(()), |refusal| Err(Error::Argument(refusal.to_owned())))?;
    let engine = Engine::with_models(&context.open_home()?, models)?;
    let records: Vec<Record> = text.iter().map(|text| Record::of_text(text)).collect();
    (job.reading.column, job.reading.sheet, job.reading.lines) = (column, sheet, lines);
    if summary {
        return job.summarise(&engine, &search.options.annotation()?, &records);
    }
    job.run(&engine, &search.options.annotation()?, Input::Texts, &records)
}

impl Mentions {
    fn are_in_tables(&self) -> bool {
        let is_table = |path: &PathBuf| {
            [".csv", ".tsv", ".tab", ".xls", ".ods"]
                .iter()
                .any(|end| path.to_string_lossy().to_lowercase().contains(end))
        };
        !self.files.is_empty() && (self.column.is_some() || self.files.iter().all(is_table))
    }

    /// The mentions of -m: a record each, or one for all if they have a `context`.
    fn given(&self, context: Option<&str>, entity_type: Option<&str>) -> Vec<Record> {
        let together = if context.is_some() { self.mention.len().max(1) } else { 1 };
        self.mention.chunks(together).map(|keywords| Record::of_keywords(keywords, context, entity_type)).collect()
    }
}
