//! Fuzzes the group of parsers that `XEL_FUZZ` names. An input's first byte chooses the form, and the rest is a file.
//! CONTRIBUTING.md has the command.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use xel::formats::{Answer, Finding, Format, Input, ReadOptions};
use xel::query::{AnnotateOptions, RelationGold};
use xel::{BuildOptions, Engine, Error, Home, Language, Models, PackSources, Progress, Result, build, eval};

// libFuzzer's hook would also abort on the panics of dependencies, which xel turns into errors.
libfuzzer_sys::fuzz_target!(init: std::panic::set_hook(Box::new(|panic| eprintln!("{panic}"))), |bytes: &[u8]| {
    parse(&std::env::var("XEL_FUZZ").unwrap_or_default(), bytes);
});

static ENGINE: LazyLock<Engine> = LazyLock::new(|| Engine::new(&Home::demo().unwrap()).unwrap());
static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

/// Panics on a fault of xel. Since the home is whole, an error that blames it is one.
fn parse(group: &str, bytes: &[u8]) {
    let Some((&form, content)) = bytes.split_first() else { return };
    let file = |extensions: &[&str]| {
        let path = FOLDER.path().join(format!("file.{}", extensions[usize::from(form & 7) % extensions.len()]));
        std::fs::write(&path, content).unwrap();
        path
    };
    let outcome = match group {
        "knowledge_base" => knowledge_base(file(&["nt", "csv", "tsv", "jsonl", "pkl", "other", "sql", "xlsx"])),
        "records" => records(file(&["json", "csv", "txt", "ttl", "xml", "other", "html", "xlsx"]), form & 8 != 0),
        "training" => training(file(&["other"]), form & 7),
        _ => panic!("set XEL_FUZZ to knowledge_base, records or training"),
    };
    assert!(!matches!(outcome, Err(Error::Damaged { .. } | Error::Internal(_))), "{outcome:?}");
}

fn knowledge_base(path: PathBuf) -> Result<()> {
    let home = tempfile::tempdir().unwrap();
    let mut sources = build::UpdateSources::default();
    (sources.paths, sources.deletions) = (vec![path.clone()], vec![path]);
    build::build_index(home.path(), &sources.paths, &BuildOptions::default(), &Progress::default())?;
    build::update(home.path(), &sources, &Progress::default()).map(drop)
}

fn records(path: PathBuf, are_texts: bool) -> Result<()> {
    fn write<T: Finding>(answers: &[Answer<T>]) {
        for format in [Format::Table, Format::Json, Format::Csv, Format::Nif, Format::Conll, Format::Nt] {
            answers.iter().for_each(|answer| format.write(answer, &mut Vec::new()));
        }
    }
    let (options, reading) = (AnnotateOptions::default(), &ReadOptions::default());
    match are_texts {
        true => ENGINE.answer_input(&options, Input::Texts(&path), reading, |answers| write(&answers), Ok),
        false => ENGINE.answer_input(&options.linking, Input::File(&path), reading, |answers| write(&answers), Ok),
    }
}

fn training(path: PathBuf, form: u8) -> Result<()> {
    let (reading, progress) = (&ReadOptions::default(), &Progress::default());
    match form {
        0 => eval::ner(&ENGINE, &path, reading).map(drop),
        1 => eval::relations(&ENGINE, RelationGold::File(&path, reading), None, progress).map(drop),
        2 | 3 => {
            let mut sources = PackSources::default();
            match form {
                2 => sources.dictionaries.push(path),
                _ => (sources.vectors, sources.target_vectors) = (Some(path.clone()), Some(path)),
            }
            build::add_language(tempfile::tempdir().unwrap().path(), "de".parse()?, &sources, progress).map(drop)
        }
        _ => {
            let engine = Engine::with_models(&Home::demo()?, Models::read(&[path])?)?;
            let (text, language) = ("Albert Einstein left Germany.", Some(Language::ENGLISH));
            engine
                .triples(
                    text,
                    language,
                    &engine.annotate(text, language, &AnnotateOptions::default())?,
                    &Default::default(),
                )
                .map(drop)
        }
    }
}
