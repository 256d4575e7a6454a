//! The commands for single words and their vectors.

use super::context::Context;
use super::output::Output;
use clap::{Args, Subcommand};
use xel::words::{self, AlignmentSources, Translations};
use xel::{Error, Language, Result};

#[derive(Subcommand)]
pub enum Command {
    /// Map one language's word vectors into the space of another's
    #[command(after_help = "Example:\n  xel align wiki.de.vec wiki.en.vec --dictionary de-en.txt -o de.aligned.vec")]
    Align(AlignmentSources),
    /// Show the translations of words
    #[command(after_help = "Example:\n  xel translate Wunder Welt --lang de")]
    Translate(Arguments),
}

#[derive(Args)]
pub struct Arguments {
    /// The words to look up
    #[arg(value_name = "WORD", required = true)]
    words: Vec<String>,

    /// Their language [default: each that has the word]
    #[arg(long, value_name = "LANG")]
    lang: Option<Language>,

    /// How many neighbours to show, of the 20 that a pack stores
    #[arg(long, value_name = "N", default_value_t = 10)]
    top: usize,
}

pub fn run(command: Command, context: &Context) -> Result<()> {
    let sources = match command {
        Command::Translate(arguments) => return translate(&arguments, context),
        Command::Align(sources) => sources,
    };
    let missing = || Error::Argument("name the file for the mapped vectors with -o".to_owned());
    let mut output = context.raw_output(Some(context.output_file().ok_or_else(missing)?))?;
    let alignment = words::align(&sources, &context.progress)?;
    alignment.write(&mut |bytes| output.write(bytes), &context.progress)?;
    output.finish()?;
    Output::create(None, context.format)?.report_fields(&alignment)
}

fn translate(arguments: &Arguments, context: &Context) -> Result<()> {
    let mut found = words::translate(&context.open_home()?, &arguments.words, arguments.lang)?;
    for Translations { neighbours, suppressed, .. } in &mut found {
        neighbours.truncate(arguments.top);
        suppressed.retain(|word| neighbours.iter().any(|(shown, _)| shown == word));
    }
    let header = ["word", "lang", "translation", "csls", "source"].map(str::to_owned).to_vec();
    context.output()?.report(&found, [header].into_iter().chain(found.iter().flat_map(rows)).collect())
}

fn rows(found: &Translations) -> Vec<Vec<String>> {
    let language = found.lang.map(String::from).unwrap_or_default();
    let row = |text: &str, score: &str, source: &str| {
        [&found.word, &language, text, score, source].map(str::to_owned).to_vec()
    };
    let mut rows: Vec<_> = found.dictionary.iter().map(|text| row(text, "", "dictionary")).collect();
    for (text, score) in &found.neighbours {
        rows.push(row(
            text,
            &format!("{score:.3}"),
            if found.suppressed.contains(text) { "suppressed" } else { "neighbour" },
        ));
    }
    rows.extend(found.lang.is_none().then(|| row("", "", "unknown word")));
    rows
}
