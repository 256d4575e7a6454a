//! `xel profile`.

use std::path::PathBuf;

use super::context::Context;
use clap::{Args, ValueEnum};
use serde::Serialize;
use serde_json::Value;
use xel::eval::{self, Condition, Profile, Report};
use xel::formats::Format;
use xel::{Engine, Language, Result};

#[derive(Args)]
#[command(
    after_help = "Examples:\n  xel profile corpus.ttl\n  xel profile corpus.ttl --filter 'type=Person' --filter 'annotations>=3' -o people.ttl"
)]
pub struct Arguments {
    /// NIF, or JSON records of a "text" and "mentions" with a "uri"
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    /// Keep only the mentions, or the documents, that meet this; may be repeated
    #[arg(long, value_name = "CONDITION")]
    filter: Vec<Condition>,

    /// What a table shows; JSON and NIF have all three
    #[arg(long, default_value = "corpus")]
    level: Level,

    /// The language of texts that name none
    #[arg(long, value_name = "LANG")]
    lang: Option<Language>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Corpus,
    Document,
    Mention,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    let (engine, mut output) = (Engine::new(&context.open_home()?)?, context.output_in(&[Format::Nif])?);
    let profiles = arguments
        .files
        .iter()
        .map(|path| eval::profile(&engine, path, &context.reading(arguments.lang), &arguments.filter));
    let report = Report::new(profiles.collect::<Result<_>>()?);
    report.files.iter().for_each(|profile| context.warn_of_file(&profile.file, &profile.warnings));
    if output.format == Format::Nif {
        output.write(&eval::profiles_as_nif(&report.files))?;
        return output.finish();
    }
    let documents = report.files.iter().flat_map(|profile| &profile.per_document);
    let mut rows = match arguments.level {
        Level::Corpus => table(report.files.iter(), &["types", "warnings", "per_document"]),
        Level::Document => table(documents, &["text", "mentions"]),
        Level::Mention => table(documents.flat_map(|document| &document.mentions), &[]),
    };
    if matches!(arguments.level, Level::Corpus) && output.format == Format::Table {
        rows = (0..rows[0].len()).map(|column| rows.iter().map(|row| row[column].clone()).collect()).collect();
        rows.extend(type_rows(&report.files));
    }
    output.report(&report, rows)
}

/// A column for each field but those `left_out`.
fn table(items: impl Iterator<Item = impl Serialize>, left_out: &[&str]) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for item in items {
        let Ok(Value::Object(mut fields)) = serde_json::to_value(item) else { continue };
        fields.retain(|name, _| !left_out.contains(&name.as_str()));
        rows.extend(rows.is_empty().then(|| fields.keys().cloned().collect()));
        rows.push(fields.values().map(cell).collect());
    }
    rows
}

fn cell(value: &Value) -> String {
    match (value, value.as_f64().filter(|_| value.is_f64())) {
        (_, Some(small)) if small > 0.0 && small < 1e-3 => format!("{small:.3e}"),
        (_, Some(number)) => format!("{number:.4}"),
        (Value::Array(items), _) => items.iter().map(cell).collect::<Vec<_>>().join(" "),
        (Value::String(text), _) => text.clone(),
        (Value::Null, _) => String::new(),
        _ => value.to_string(),
    }
}

/// The commonest classes.
fn type_rows(profiles: &[Profile]) -> impl Iterator<Item = Vec<String>> {
    const SHOWN: usize = 8;
    let mut classes: Vec<&String> = profiles.iter().flat_map(|profile| profile.types.keys()).collect();
    let counts = |class: &String| {
        profiles.iter().map(|profile| profile.types.get(class).copied().unwrap_or(0)).collect::<Vec<_>>()
    };
    classes.sort_by_cached_key(|&class| (std::cmp::Reverse(counts(class).iter().sum::<usize>()), class));
    classes.dedup();
    let name = |class: &str| format!("type {}", class.rsplit(['/', '#']).next().unwrap_or(class));
    classes
        .into_iter()
        .take(SHOWN)
        .map(move |class| [name(class)].into_iter().chain(counts(class).iter().map(usize::to_string)).collect())
}
