//! The command line: parse, call the library, print.

mod build;
mod context;
mod destination;
mod eval;
mod flags;
mod output;
mod profile;
mod query;
mod records;
mod remember;
mod train;
mod words;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use xel::query::Info;
use xel::{Error, Result};

use context::Context;

/// Cross-lingual entity retrieval and linking: a mention or a text in any language in, DBpedia entities out
#[derive(Parser)]
#[command(
    name = "xel",
    bin_name = "xel",
    version,
    after_help = "Try it, with nothing to set up:\n  xel retrieve -m 'Sieben Wunder der Antiken Welt'"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Query(query::Command),
    #[command(flatten)]
    Build(build::Command),
    #[command(flatten)]
    Words(words::Command),
    /// Store the decisions in a reviewed table, so that they win in each later run
    Remember(remember::Arguments),
    /// Learn a model from gold
    #[command(subcommand, after_help = "Example:\n  xel train linker corpus.ttl -o linker.json")]
    Train(train::Task),
    /// Score against gold
    #[command(subcommand, after_help = "Example:\n  xel eval linking corpus.ttl")]
    Eval(eval::Task),
    /// Measure a linking corpus: density, ambiguity, diversity, popularity
    Profile(profile::Arguments),
    /// Show an entity: its description, types, names, properties and neighbours
    #[command(after_help = "Example:\n  xel entity http://dbpedia.org/resource/John_Cleese")]
    Entity {
        /// Its id, that of a redirect to it, its Wikidata item, or the address of its Wikipedia page
        #[arg(allow_hyphen_values = true)]
        id: String,
    },
    /// Show what the home holds
    #[command(after_help = "Example:\n  xel info --format json")]
    Info,
    /// Write the home as one checked archive, for `xel setup --from`
    #[command(after_help = "Example:\n  xel export home.tar")]
    Export {
        /// Where to write it
        #[arg(value_name = "FILE")]
        archive: std::path::PathBuf,
    },
    /// Check every byte of the home against its checksums
    #[command(after_help = "Example:\n  xel verify --home /data/xel")]
    Verify,
    /// Print the script that completes xel's commands in a shell
    #[command(after_help = "Example:\n  xel completions bash > ~/.local/share/bash-completion/completions/xel")]
    Completions { shell: clap_complete::Shell },
}

/// Runs the `xel` command with these arguments, of which the first is its name, and returns the exit status. It may end the
/// process, and it starts rayon's global threads, so call it only once.
pub fn run(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> u8 {
    let mut grammar = flags::tailored(Cli::command());
    let matches = grammar.try_get_matches_from_mut(arguments).unwrap_or_else(|error| error.exit());
    let Cli { command, mut context } = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    context.note_inputs(&matches);
    // The library turns a dependency's panic on damaged bytes into an error, which is reported once, below.
    if std::env::var_os("RUST_BACKTRACE").is_none() {
        std::panic::set_hook(Box::new(|_| {}));
    }
    let run = || {
        flags::adopt(&grammar, &matches)?;
        context.start_threads()?;
        match command {
            Command::Query(command) => return query::run(command, &context),
            Command::Verify => return verify(&context),
            Command::Build(command) => build::run(command, &context),
            Command::Words(command) => words::run(command, &context),
            Command::Remember(arguments) => remember::run(arguments, &context),
            Command::Train(task) => train::run(task, &context),
            Command::Eval(task) => eval::run(&task, &context),
            Command::Profile(arguments) => profile::run(&arguments, &context),
            Command::Entity { id } => show_entity(&id, &context),
            Command::Export { archive } => export(&archive, &context),
            Command::Info => context.output()?.report_fields(&Info::of(&context.open_home()?)?),
            Command::Completions { shell } => print_completions(shell, &context),
        }
        .map(|()| ExitCode::SUCCESS)
    };
    let (message, status) = match xel::contain(run).map_err(Error::Internal).flatten() {
        Ok(status) => return u8::from(status != ExitCode::SUCCESS),
        Err(Error::Io { source, .. }) if source.kind() == ErrorKind::BrokenPipe => return 0,
        Err(error @ (Error::Argument(_) | Error::MissingContact)) => (error.to_string(), 2),
        Err(error) => (error.to_string(), 1),
    };
    let _ = writeln!(std::io::stderr(), "xel: error: {}", flags::in_message(&message));
    status
}

fn show_entity(id: &str, context: &Context) -> Result<()> {
    let (output, home) = (context.output()?, context.open_home()?);
    let missing = || {
        Error::home(home.path(), format!("this home has no entity {id:?}"), "find its id with `xel retrieve -m NAME`")
    };
    let details = xel::Engine::new(&home)?.details(id)?.ok_or_else(missing)?;
    let labels = |all: &mut dyn Iterator<Item = &String>| all.cloned().collect::<Vec<_>>().join(" | ");
    let own = [
        ("uri", Some(details.uri.clone())),
        ("label", Some(details.label.clone())),
        ("description", details.description.clone()),
        ("wikidata", details.ids.wikidata.clone()),
        ("wikipedia", details.ids.wikipedia.clone()),
        ("types", Some(labels(&mut details.types.iter().map(|class| &class.label)))),
        ("neighbours", Some(labels(&mut details.neighbours.iter().map(|other| &other.label)))),
    ];
    let own =
        own.into_iter().filter_map(|(name, value)| Some(vec![name.to_owned(), value.filter(|text| !text.is_empty())?]));
    let names = details.names.iter().map(|(language, names)| vec![format!("names {language}"), names.join(" | ")]);
    let properties = details.properties.iter().map(|(name, values)| vec![name.clone(), values.join(" | ")]);
    output.report(&details, own.chain(names).chain(properties).collect())
}

fn export(archive: &std::path::Path, context: &Context) -> Result<()> {
    context.destination(archive).check_for_archive()?;
    let mut output = context.raw_output(Some(archive))?;
    xel::build::export(&context.open_home()?, &mut output.writer, &context.progress)?;
    output.finish()
}

fn verify(context: &Context) -> Result<ExitCode> {
    let home = context.open_home()?;
    let faults = home.verify();
    faults.iter().for_each(|fault| context.progress.notice(&format!("error: {fault}")));
    let report =
        serde_json::json!({"intact": faults.is_empty(), "parts": home.parts().count(), "damaged": faults.len()});
    context.output()?.report_fields(&report)?;
    Ok(if faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print_completions(shell: clap_complete::Shell, context: &Context) -> Result<()> {
    let (mut script, mut output) = (Vec::new(), context.raw_output(context.output_file())?);
    clap_complete::generate(shell, &mut flags::tailored(Cli::command()), "xel", &mut script);
    output.write(&script)?;
    output.finish()
}
