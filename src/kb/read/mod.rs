//! Finding a knowledge base's files, telling their formats, and decoding them side by side.

mod entries;
mod identity;
mod ntriples;
mod pickle;
mod rdf;
mod triples;
mod wikidata;
pub mod wikipedia;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use rayon::prelude::*;

use super::options::{Reading, Report};
use super::statement::Sink;
use crate::files::{self, Block, Sniffed};
use crate::{Error, Progress, Result};
pub use entries::{IN_MEMORY, NewEntity, read_entities, read_ids};

use entries::Entries;
use identity::{FileUse, Identities, IdentityReader, TranslatingSink};
use triples::TripleFile;

pub const FORM: &str = "give N-Triples, Turtle, CSV, TSV, a workbook, JSON Lines, dumps of Wikipedia's tables or of Wikidata, or a pickle, plain or packed with bzip2 or gzip";
const EXTENSIONS: [&str; 15] = [
    "ttl", "nt", "turtle", "xlsx", "xls", "ods", "csv", "tsv", "tab", "json", "jsonl", "ndjson", "pkl", "pickle", "sql",
];
/// Dropping a nested pickle recurses.
const STACK_BYTES: usize = 256 << 20;

/// What a decoder hands to the one thread that feeds the sink.
enum Piece {
    Triples(Block),
    Table(Sniffed),
    Json(Sniffed),
    Pickle(Sniffed),
    Items(Vec<wikidata::Item>),
}

pub fn read(paths: &[PathBuf], reading: Reading, sink: &mut (dyn Sink + Send), progress: &Progress) -> Result<Report> {
    let all = list(paths, progress)?;
    let (tables, mut files): (Vec<_>, Vec<_>) = all.iter().cloned().partition(|path| wikipedia::is_dump(path));
    let filter = wikidata::Filter::new(&files.iter().map(PathBuf::as_path).collect::<Vec<_>>(), reading, progress)?;
    let mut identities = None;
    if !tables.is_empty() {
        let mut reader = IdentityReader::new(wikipedia::read(&tables, reading, sink, progress)?);
        let uses: Vec<_> = files.into_iter().map(|path| (identity::classify_file(&path), path)).collect();
        let list_without =
            |excluded| Vec::from_iter(uses.iter().filter(|each| each.0 != excluded).map(|each| each.1.clone()));
        read_files(&list_without(FileUse::Statements), (reading, &filter, None), &mut reader, progress)?;
        files = list_without(FileUse::Identities);
        identities = (!files.is_empty()).then(|| reader.finish(reading.language));
    }
    let mut report = read_files(&files, (reading, &filter, identities.as_ref()), sink, progress)?;
    if identities.is_some_and(|identities| !identities.has_ids)
        && files.iter().any(|path| files::extension(path) == "ttl")
    {
        let warning =
            "the triples were matched with Wikipedia's pages by title; if they are older, add DBpedia's page ids";
        report.warnings.push(warning.to_owned());
    }
    Ok(Report { sources: files::fingerprints(&all), has_wikipedia: !tables.is_empty(), ..report })
}

/// With `identities`, triples are about older pages than those that `sink` has.
fn read_files(
    files: &[PathBuf],
    (reading, filter, identities): (Reading, &wikidata::Filter, Option<&Identities>),
    sink: &mut (dyn Sink + Send),
    progress: &Progress,
) -> Result<Report> {
    let with_triple_sink = |sink: &mut dyn Sink, action: &mut dyn FnMut(&mut dyn Sink) -> Result<()>| match identities {
        Some(identities) => action(&mut TranslatingSink { identities, sink }),
        None => action(sink),
    };
    let (sender, pieces) = sync_channel::<(usize, Result<Piece>)>(16);
    let collect = || {
        let (mut entries, mut items) = (Entries::new(reading, files), wikidata::Items::default());
        let mut triples: Vec<TripleFile> = files.iter().map(|path| TripleFile::new(path, reading)).collect();
        for (file, piece) in pieces {
            match piece? {
                Piece::Triples(block) => with_triple_sink(sink, &mut |sink| triples[file].read(&block, sink))?,
                Piece::Table(sniffed) => entries.read_table(file, sniffed, sink)?,
                Piece::Json(sniffed) => entries.read_json(file, sniffed, (filter, &mut items), sink)?,
                Piece::Items(some) => some.into_iter().for_each(|item| items.add(item, sink)),
                Piece::Pickle(sniffed) => pickle::read(sniffed.reader, &files[file], reading.language, sink)?,
            }
            sink.check_size()?;
        }
        items.finish(sink);
        let mut report = Report::default();
        with_triple_sink(sink, &mut |sink| triples.drain(..).try_for_each(|file| file.finish(sink, &mut report)))?;
        Ok(report)
    };
    std::thread::scope(|scope| {
        let collector = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, collect);
        let collector = collector.map_err(|error| Error::Argument(format!("cannot start a thread: {error}")))?;
        files.iter().enumerate().par_bridge().for_each_with(sender, |sender, (file, path)| {
            let send = |piece| sender.send((file, piece)).is_ok();
            if let Err(error) = decode(path, reading, filter, &|piece| send(Ok(piece)), progress) {
                send(Err(error));
            }
        });
        collector.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

/// `send` fails once the collector has met an error, in any file.
fn decode(
    path: &Path,
    reading: Reading,
    filter: &wikidata::Filter,
    send: &(dyn Fn(Piece) -> bool + Sync),
    progress: &Progress,
) -> Result<()> {
    // RDF is always UTF-8, and a pickle is no text.
    let has_own = matches!(&*files::extension(path), "ttl" | "nt" | "turtle" | "pkl" | "pickle" | "pk");
    let sniffed = Sniffed::open(path, reading.encoding.filter(|_| !has_own), reading.columns.choose_sheet(), progress)?;
    let first_line = sniffed.start.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("#");
    let starts_as_rdf = ["<", "#", "@", "_:", "PREFIX ", "prefix ", "BASE "].iter().any(|s| first_line.starts_with(s));
    let piece = match &*sniffed.extension {
        _ if first_line.starts_with("<?xml") || first_line.starts_with("<rdf:RDF") => {
            return Err(Error::input(path, None, "RDF/XML is not read", "convert the file to Turtle"));
        }
        "ttl" | "nt" | "turtle" => Err(sniffed),
        "pkl" | "pickle" | "pk" => Ok(Piece::Pickle(sniffed)),
        _ if sniffed.is_table() => Ok(Piece::Table(sniffed)),
        _ if wikidata::is_dump(&sniffed) => {
            return filter.read(sniffed.reader, path, reading, |some| send(Piece::Items(some)));
        }
        _ if sniffed.is_json() => Ok(Piece::Json(sniffed)),
        _ if matches!(sniffed.start.strip_prefix('\u{fffd}').map(str::as_bytes), Some([2..=5, ..])) => {
            Ok(Piece::Pickle(sniffed))
        }
        _ if starts_as_rdf => Err(sniffed),
        _ => Ok(Piece::Table(sniffed)),
    };
    match piece {
        Ok(whole) => drop(send(whole)),
        Err(triples) => {
            for block in files::blocks(triples.reader, path) {
                if !send(Piece::Triples(block?)) {
                    break;
                }
            }
        }
    }
    Ok(())
}

/// Each file once, largest first so that the slowest starts at once.
pub fn list(paths: &[PathBuf], progress: &Progress) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let before = files.len();
        files.extend(files::files_in(path, &EXTENSIONS, None, progress)?);
        if files.len() == before {
            return Err(Error::input(path, None, "the folder holds no dump", FORM));
        }
    }
    let mut seen = BTreeSet::new();
    files.retain(|path| seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.clone())));
    // A missing file goes first, to fail before any long work.
    files.sort_by_key(|path| std::cmp::Reverse(fs::metadata(path).map_or(u64::MAX, |file| file.len())));
    Ok(files)
}
