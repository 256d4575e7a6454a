//! The commands that change a home.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use super::context::Context;
use clap::Subcommand;
use xel::build::{self, BuildOptions, EncoderOptions, PackSources, SetupOptions, UpdateSources};
use xel::formats::Format;
use xel::{Error, Language, Result};

#[derive(Subcommand)]
pub enum Command {
    /// Download today's Wikipedia and word vectors, and build the home; or install an archive
    #[command(
        after_help = "Examples:\n  xel setup de fr --contact me@example.org\n  xel setup ru --release 2016-10 --dry-run\n  xel setup --from home.tar"
    )]
    Setup(SetupOptions),
    /// Index DBpedia's dumps, or your own knowledge base
    #[command(
        after_help = "Examples:\n  xel build-index labels_en.ttl.bz2 redirects_en.ttl.bz2 dbpedia_2016-10.nt\n  xel build-index products.csv --id-column SKU --target-lang de"
    )]
    BuildIndex {
        /// N-Triples, Turtle, CSV, TSV, workbooks, JSON Lines, dumps of Wikipedia's tables or of Wikidata, or pickles (plain, bzip2 or gzip), or folders of them
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        #[command(flatten)]
        options: BuildOptions,
    },
    /// Add, change and delete entities, without building again
    #[command(after_help = "Example:\n  xel update new_products.csv --delete withdrawn.txt")]
    Update(UpdateSources),
    /// Make a language pack from aligned word vectors, dictionaries, or both
    #[command(
        after_help = "Example:\n  xel add-language de --vectors wiki.de.align.vec --target-vectors wiki.en.align.vec"
    )]
    AddLanguage {
        /// The language's code, such as de
        #[arg(value_name = "LANG")]
        language: Language,
        #[command(flatten)]
        sources: PackSources,
    },
    /// Store the vectors of the home's names: for a home of format version 1, or by a name model of your own
    #[command(after_help = "Examples:\n  xel embed-names\n  xel embed-names --model names.bin")]
    EmbedNames {
        /// A model from `xel train names` [default: the built-in one]
        #[arg(long, value_name = "FILE")]
        model: Option<PathBuf>,
    },
    /// Install a multilingual sentence encoder, for relation models
    #[command(after_help = "Examples:\n  xel add-encoder\n  xel add-encoder ./my-model")]
    AddEncoder(EncoderOptions),
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    let (output, home, progress) = (context.output()?, &context.home_folder()?, &context.progress);
    match command {
        Command::Setup(mut options) => {
            let report = match build::setup(home, &options, progress) {
                Err(Error::MissingContact) if io::stdin().is_terminal() && io::stderr().is_terminal() => {
                    options.contact = Some(ask_for_contact().ok_or(Error::MissingContact)?);
                    build::setup(home, &options, progress)
                }
                outcome => outcome,
            }?;
            // A terminal has seen the files already.
            if output.format == Format::Table {
                output.report_fields(&report.home)
            } else {
                output.report_fields(&report)
            }
        }
        Command::BuildIndex { paths, options } => {
            let report = build::build_index(home, &paths, &options, progress)?;
            if let bad_lines @ 1.. = report.summary.kb.bad_lines {
                progress.notice(&format!("skipped {bad_lines} bad lines"));
            }
            if let count @ 1.. = report.superseded.len() {
                progress.notice(&format!(
                    "the source has changed {count} fields since their update, and wins; the report lists them"
                ));
            }
            context.warn(&report.warnings, &output);
            output.report_fields(&report)
        }
        Command::Update(sources) => {
            let report = build::update(home, &sources, progress)?;
            context.warn(&report.warnings, &output);
            output.report_fields(&report)
        }
        Command::AddLanguage { language, sources } => {
            output.report_fields(&build::add_language(home, language, &sources, progress)?)
        }
        Command::EmbedNames { model } => {
            build::embed_names(home, model.as_deref(), progress)?;
            output.report_fields(&xel::query::Info::of(&xel::Home::open(home)?)?)
        }
        Command::AddEncoder(options) => output.report_fields(&build::add_encoder(home, &options, progress)?),
    }
}

fn ask_for_contact() -> Option<String> {
    write!(io::stderr(), "Wikimedia asks who downloads its dumps. Your e-mail or web address: ").ok()?;
    Some(io::stdin().lines().next()?.ok()?.trim().to_owned()).filter(|address| !address.is_empty())
}
