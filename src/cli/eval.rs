//! `xel eval`.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::output::Output;
use super::query::Search;
use super::train::Pairs;
use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::Value;
use xel::eval::{self, Comparable, Neighbours, Outcome, Page, Report};
use xel::formats::{Fold, Format};
use xel::query::LinkOptions;
use xel::{Engine, Language, Models, Options, Result};

#[derive(Subcommand)]
pub enum Task {
    /// Recall at 1, 10, 100 and 1000, and MRR, in percent, by file and kind of entity
    #[command(after_help = "Example:\n  xel eval retrieval QALD_data/sample_de.json")]
    Retrieval {
        /// JSON files of records with "keywords" and gold "uris"
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        #[command(flatten)]
        scoring: Scoring,
    },
    /// Accuracy, precision, recall and F1 of links and of NIL, in percent, and the calibration error
    #[command(after_help = "Example:\n  xel eval linking corpus.ttl --report report.html")]
    Linking {
        /// NIF, or JSON records with gold "uris" or with a "uri" for each mention
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        #[command(flatten)]
        scoring: Scoring,
    },
    /// Precision, recall and F1 of the links found in raw text, and of the spans alone, in percent
    #[command(after_help = "Example:\n  xel eval annotation corpus.ttl")]
    Annotation {
        /// NIF, JSON texts whose mentions have a "uri", or questions with a "context" and gold "uris"
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        #[command(flatten)]
        search: Search,
    },
    /// Precision, recall and F1 of a recogniser's entities, in percent, by file and type
    #[command(after_help = "Example:\n  xel eval ner test.conll --model ner.json")]
    Ner {
        /// CoNLL or IOB2 files
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        /// A recogniser from `xel train ner` [default: the built-in one]
        #[arg(long, value_name = "MODEL")]
        model: Vec<PathBuf>,

        /// The language of the files [default: from each one's text]
        #[arg(long, value_name = "LANG")]
        lang: Option<Language>,
    },
    /// SemEval's macro-F1 of relations, and precision, recall and F1 by file and relation, in percent
    #[command(after_help = "Example:\n  xel eval relations test.txt --model relations.json")]
    Relations {
        #[command(flatten)]
        pairs: Pairs,

        /// A model from `xel train relations`
        #[arg(long, value_name = "MODEL")]
        model: PathBuf,

        /// Score only this fold, such as 1/5
        #[arg(long, value_name = "K/N")]
        fold: Option<Fold>,
    },
    /// Precision at 1, 5 and 10 of words' CSLS neighbours, in percent
    #[command(after_help = "Example:\n  xel eval translation de-en.test.txt --vectors de.vec --target-vectors en.vec")]
    Translation {
        /// Dictionaries with a word and a translation on each line
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,

        /// The source language's aligned vectors [default: score the home's pack]
        #[arg(long, value_name = "FILE", requires = "target_vectors")]
        vectors: Option<PathBuf>,

        /// The target language's vectors
        #[arg(long, value_name = "FILE", requires = "vectors")]
        target_vectors: Option<PathBuf>,

        /// The pack to score [default: the one that has most of the words]
        #[arg(long, value_name = "LANG")]
        lang: Option<Language>,
    },
}

/// A calibration error from fewer mentions is mostly chance.
const FEW_MENTIONS: usize = 100;

#[derive(Args)]
pub struct Scoring {
    /// Score only the gold entities of this fold, such as 1/5
    #[arg(long, value_name = "K/N")]
    fold: Option<Fold>,

    /// Also write a page with the scores, recall curves, and each error under its cause
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,

    /// Compare with another run on the same gold: the file that has its JSON output
    #[arg(long, value_name = "OTHER")]
    against: Option<PathBuf>,

    #[command(flatten)]
    search: Search,
}

impl Scoring {
    /// Prints these `columns` of the scores, with the comparison, and writes the report.
    fn finish<T: Comparable + Serialize>(
        &self,
        (task, context, output): (&str, &Context, Output),
        page: Option<Output>,
        scores: &Report<T>,
        columns: &str,
        files: Vec<(&str, &[Outcome], &[String])>,
        wrong_links: Option<Vec<&Outcome>>,
    ) -> Result<()> {
        let (mut json, mut tables) = (serde_json::to_value(scores).unwrap_or_default(), vec![table(scores, columns)]);
        if let Some(other) = &self.against {
            let mut rows = vec![["file", "measure", "other", "difference", "interval"].map(String::from).to_vec()];
            for (place, differences) in eval::compare(&scores.files, other)?.into_iter().enumerate() {
                for (measure, eval::Difference { other, difference, interval: [low, high] }) in &differences {
                    let values =
                        [format!("{other:.1}"), format!("{difference:.1}"), format!("from {low:.1} to {high:.1}")];
                    rows.push([files[place].0, measure].map(String::from).into_iter().chain(values).collect());
                }
                json["files"][place]["against"] = serde_json::to_value(differences).unwrap_or_default();
            }
            tables.push(rows);
        }
        if let Some(mut page) = page {
            let home = context.open_home()?.path().display().to_string();
            let command = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
            let mut settings =
                vec![("Home", home), ("Command", format!("xel {}", command.collect::<Vec<_>>().join(" ")))];
            settings.extend((task == "Linking").then(|| {
                (
                    "Least confidence for a link",
                    self.search.options.min_confidence.unwrap_or(LinkOptions::default().min_confidence).to_string(),
                )
            }));
            page.write(Page { task, settings, tables: &tables, files, wrong_links }.html().as_bytes())?;
            page.finish()?;
        }
        // CSV has room for one table.
        let shown = if output.format == Format::Table { &tables[..] } else { &tables[tables.len() - 1..] };
        output.report_tables(&json, shown)
    }

    fn page(&self, context: &Context) -> Result<Option<Output>> {
        self.report.as_deref().map(|path| context.raw_output(Some(path))).transpose()
    }
}

pub fn run(task: &Task, context: &Context) -> Result<()> {
    let (output, progress) = (context.output()?, &context.progress);
    match task {
        Task::Retrieval { files, scoring: scoring @ Scoring { search, fold, .. } } => {
            let (engine, reading) = (search.engine(context)?, context.reading(search.options.lang));
            let (options, page) = (search.options.retrieval(Options::default().top)?, scoring.page(context)?);
            let scores = each(files, context, |path| eval::retrieval(&engine, path, &reading, *fold, &options))?;
            for file in scores.files.iter().filter(|file| file.given_results > 0) {
                progress.notice(&format!("{}: scored the xel_cr_results that the file already has", file.file));
            }
            let files = scores.files.iter().map(|file| (&*file.file, &*file.outcomes, &[][..])).collect();
            scoring.finish(
                ("Retrieval", context, output),
                page,
                &scores,
                "gold recall@1 recall@10 recall@100 recall@1000 mrr",
                files,
                None,
            )
        }
        Task::Linking { files, scoring: scoring @ Scoring { search, fold, .. } } => {
            let (engine, reading) = (search.engine(context)?, context.reading(search.options.lang));
            let page = scoring.page(context)?;
            let scores = each(files, context, |path| {
                let mut options = search.options.linking()?;
                if search.options.kinds.is_none() {
                    options.retrieval.kinds = engine.kinds_of_gold(path, &reading)?;
                }
                eval::linking(&engine, path, &reading, *fold, &options)
            })?;
            for file in &scores.files {
                context.warn_of_file(&file.file, &file.warnings);
                if (1..FEW_MENTIONS).contains(&file.ece_mentions) {
                    progress.notice(&format!(
                        "{}: the calibration error is from only {} mentions",
                        file.file, file.ece_mentions
                    ));
                }
            }
            let files = scores.files.iter().map(|file| (&*file.file, &*file.outcomes, &*file.warnings)).collect();
            let columns = "gold accuracy in_kb_accuracy top_accuracy precision f1 macro_f1 nil_f1 ece ece_mentions";
            let wrong_links = scores.files.iter().flat_map(|file| &file.wrong_links).collect();
            scoring.finish(("Linking", context, output), page, &scores, columns, files, Some(wrong_links))
        }
        Task::Annotation { files, search } => {
            let (engine, reading) = (search.engine(context)?, context.reading(search.options.lang));
            let options = search.options.annotation()?;
            let scores = each(files, context, |path| eval::annotation(&engine, path, &reading, &options))?;
            scores.files.iter().for_each(|file| context.warn_of_file(&file.file, &file.warnings));
            print(output, &scores, "gold precision recall f1 span_precision span_recall span_f1 links_per_document")
        }
        Task::Ner { files, model, lang } => {
            let engine = Engine::with_models(&context.open_home()?, Models::read(model)?)?;
            let scores = each(files, context, |path| eval::ner(&engine, path, &context.reading(*lang)))?;
            print(output, &scores, "gold precision recall f1 span_f1")
        }
        Task::Relations { pairs, model, fold } => {
            let engine = Engine::with_models(&context.open_home()?, Models::read(&[model])?)?;
            let reading = context.reading(pairs.lang);
            let scores =
                pairs.sources(&reading).into_iter().map(|gold| eval::relations(&engine, gold, *fold, progress));
            print(output, &Report::new(scores.collect::<Result<_>>()?), "gold precision recall f1 macro_f1 accuracy")
        }
        Task::Translation { files, vectors, target_vectors, lang } => {
            let neighbours = match vectors.as_deref().zip(target_vectors.as_deref()) {
                Some((from, to)) => Neighbours::Vectors(from, to),
                None => Neighbours::Pack(&context.open_home()?, *lang),
            };
            let scores = eval::translation(files, neighbours, context.encoding, progress)?;
            print(output, &scores, "words skipped p@1 p@5 p@10")
        }
    }
}

fn each<T: Serialize>(files: &[PathBuf], context: &Context, score: impl Fn(&Path) -> Result<T>) -> Result<Report<T>> {
    let with_spinner = |path: &PathBuf| {
        let _spinner = context.progress.spinner(path.display().to_string(), false);
        score(path)
    };
    Ok(Report::new(files.iter().map(with_spinner).collect::<Result<_>>()?))
}

fn print(output: Output, report: &Report<impl Serialize>, columns: &str) -> Result<()> {
    output.report(report, table(report, columns))
}

/// It has these `columns`, and a row for each file, for each of its `kinds` if it has several, and for the mean.
fn table(report: &Report<impl Serialize>, columns: &str) -> Vec<Vec<String>> {
    let columns: Vec<&str> = columns.split(' ').collect();
    let files: Vec<Value> = report.files.iter().filter_map(|file| serde_json::to_value(file).ok()).collect();
    let has_kinds = files.iter().any(|file| file["kinds"].is_object());
    let row = |file: &str, kind: &str, cells: Vec<String>| {
        [file.to_owned()].into_iter().chain(has_kinds.then(|| kind.to_owned())).chain(cells).collect()
    };
    let cells = |scores: &Value| {
        let cell = |&column: &&str| match &scores[column] {
            Value::Number(number) if number.is_f64() => {
                format!("{:.*}", if column == "ece" { 3 } else { 1 }, number.as_f64().unwrap_or_default())
            }
            Value::Number(count) => count.to_string(),
            _ => String::new(),
        };
        columns.iter().map(cell).collect()
    };
    let mut rows = vec![row("file", "kind", columns.iter().map(|&column| column.to_owned()).collect())];
    for file in &files {
        let name = file["file"].as_str().unwrap_or_default();
        rows.push(row(name, "all", cells(file)));
        let kinds = file["kinds"].as_object().filter(|kinds| kinds.len() > 1).into_iter().flatten();
        rows.extend(kinds.map(|(kind, scores)| row(name, kind, cells(scores))));
    }
    rows.push(row("mean", "all", cells(&report.mean.clone().into())));
    rows
}
