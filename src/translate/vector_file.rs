//! Loading word vectors with finalfusion.
//!
//! Its text and word2vec readers panic on a duplicate word, cannot stop early and name no line. So
//! rows reach them in checked batches, with a number in place of each word.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::ops::ControlFlow;
use std::path::Path;

use finalfusion::prelude::*;
use finalfusion::storage::{NdArray, Storage, StorageView};
use finalfusion::vocab::{FastTextSubwordVocab, SimpleVocab, Vocab};

use super::binary_sizes::Sizes;
use super::subwords::Ngrams;
use crate::files::{self, Reader};
use crate::{Error, Progress, Result, contain};

const MAX_DIMENSIONS: usize = 10_000;
const FASTTEXT_MAGIC: [u8; 4] = 793_712_314_u32.to_le_bytes();
pub const FORMATS: &str = "give a .vec, word2vec, fastText .bin or .fifu file";

type Batch = Embeddings<SimpleVocab, NdArray>;
/// Gets a word and its vector. All have the same length.
type Take<'a> = dyn FnMut(&[u8], &mut [f32]) -> Result<ControlFlow<()>> + 'a;

/// Hands each row to `take`, until it breaks. Returns the n-grams of a fastText model.
pub fn for_each_row(path: &Path, progress: &Progress, take: &mut Take) -> Result<Option<Ngrams>> {
    let (start, reader) = files::peek(files::open(path, None, progress)?, 4096)
        .map_err(|error| files::read_failure(path, None, error))?;
    let damaged = |error| {
        Error::input(
            path,
            None,
            format!("the header is damaged, or the file is cut off ({error})"),
            "download or copy it again",
        )
    };
    if start.starts_with(b"FiFu") {
        Sizes::of(reader).check_fifu().map_err(damaged)?;
        let mut file = BufReader::new(File::open(path).map_err(Error::io("read", path))?);
        read_model(&load(path, || Embeddings::<VocabWrap, StorageWrap>::mmap_embeddings(&mut file))?, path, take)?;
    } else if start.starts_with(&FASTTEXT_MAGIC) {
        Sizes::of(reader).check_fasttext().map_err(damaged)?;
        let reader = files::open(path, None, progress)?;
        let read = || Embeddings::<FastTextSubwordVocab, NdArray>::read_fasttext_lossy(&mut BufReader::new(reader));
        let model = load(path, read)?;
        read_model(&model, path, take)?;
        return Ok(Ngrams::of(model.vocab(), model.storage()));
    } else if let Some((count, dimensions)) = word2vec_header(&start) {
        read_word2vec(reader, count, dimensions, path, take)?;
    } else {
        read_text(reader, path, progress, take)?;
    }
    Ok(None)
}

fn read_model(model: &Embeddings<impl Vocab, impl Storage>, path: &Path, take: &mut Take) -> Result<()> {
    if model.vocab().words_len() > model.storage().shape().0 {
        return Err(Error::input(path, None, "the file has more words than vectors", "download or copy it again"));
    }
    for (row, word) in model.vocab().words().iter().enumerate() {
        if take(word.as_bytes(), &mut model.storage().embedding(row).to_vec())?.is_break() {
            break;
        }
    }
    Ok(())
}

fn read_word2vec(reader: Reader, count: usize, dimensions: usize, path: &Path, take: &mut Take) -> Result<()> {
    let failed = |error| files::read_failure(path, None, error);
    let mut reader = BufReader::new(reader);
    reader.skip_until(b'\n').map_err(failed)?;
    let mut row = format!("1 {dimensions}\n0 ").into_bytes();
    let values_start = row.len();
    row.resize(values_start + dimensions * size_of::<f32>(), 0);
    for _ in 0..count {
        let mut word = Vec::new();
        reader.by_ref().take(1 << 16).read_until(b' ', &mut word).map_err(failed)?;
        reader.read_exact(&mut row[values_start..]).map_err(failed)?;
        let batch = load(path, || Batch::read_word2vec_binary(&mut &row[..]))?;
        if take(word.trim_ascii(), &mut batch.storage().embedding(0).to_vec())?.is_break() {
            break;
        }
    }
    Ok(())
}

fn read_text(reader: Reader, path: &Path, progress: &Progress, take: &mut Take) -> Result<()> {
    let (mut announced, mut dimensions, mut count) = (0, 0, 0);
    for block in files::blocks(reader, path) {
        let block = block?;
        let mut rows = Vec::new();
        for (line, text) in block.lines() {
            if let Some(sizes) = header(text).filter(|_| dimensions == 0) {
                (announced, dimensions) = sizes;
                continue;
            }
            let (word, values) = text.split_at(text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len()));
            let width = field_count(values);
            if dimensions == 0 && width <= MAX_DIMENSIONS {
                dimensions = width;
            }
            if width != dimensions || width == 0 {
                let cause = format!("expected a word and {dimensions} numbers, found {width}");
                return Err(Error::input(
                    path,
                    Some(line),
                    cause,
                    "give a .vec file whose rows all have the same dimensions",
                ));
            }
            rows.push(TextRow { line, word, values });
        }
        count += rows.len();
        if !rows.is_empty() {
            let batch = parse_rows(&rows, dimensions, path)?;
            for (row, vector) in rows.iter().zip(batch.storage().view().outer_iter()) {
                if take(row.word, &mut vector.to_vec())?.is_break() {
                    return Ok(());
                }
            }
        }
    }
    // No error, since people cut these files with `head` to keep the frequent words.
    if count < announced {
        progress.notice(&format!(
            "warning: {}: the file has {count} rows, and its header says {announced}; it may be cut off",
            path.display()
        ));
    }
    Ok(())
}

struct TextRow<'a> {
    line: u64,
    word: &'a [u8],
    /// Starts with a blank.
    values: &'a [u8],
}

fn field_count(values: &[u8]) -> usize {
    let after = values.get(1..).unwrap_or_default();
    values.iter().zip(after).filter(|&(&before, &here)| (before <= b' ') & (here > b' ')).count()
}

fn parse_rows(rows: &[TextRow], dimensions: usize, path: &Path) -> Result<Batch> {
    let mut text = format!("{} {dimensions}\n", rows.len()).into_bytes();
    for (number, row) in rows.iter().enumerate() {
        let _ = write!(text, "{number}");
        text.extend_from_slice(row.values);
        text.push(b'\n');
    }
    let cause = match Batch::read_text_dims(&mut &text[..]) {
        Ok(batch) if batch.norms().is_some_and(|norms| norms.iter().all(|norm| norm.is_finite())) => return Ok(batch),
        Ok(_) => "a value is not a finite number".to_owned(),
        Err(error) => error.to_string(),
    };
    if rows.len() > 1 {
        rows.chunks(1).try_for_each(|row| parse_rows(row, dimensions, path).map(drop))?;
    }
    Err(Error::input(path, rows.first().map(|row| row.line), cause, "mend or remove that row"))
}

/// The line `COUNT DIMENSIONS`.
fn header(line: &[u8]) -> Option<(usize, usize)> {
    let mut numbers = std::str::from_utf8(line).ok()?.split_ascii_whitespace().map(str::parse);
    match (numbers.next()?, numbers.next()?, numbers.next()) {
        (Ok(count), Ok(dimensions @ 1..=MAX_DIMENSIONS), None) => Some((count, dimensions)),
        _ => None,
    }
}

/// The header, if what follows the first word is binary.
fn word2vec_header(start: &[u8]) -> Option<(usize, usize)> {
    let mut lines = start.splitn(2, |&byte| byte == b'\n');
    let (count, dimensions) = header(lines.next()?)?;
    let after_word = lines.next()?.splitn(2, |&byte| byte == b' ').nth(1)?;
    let is_text = |bytes: &[u8]| {
        let valid = std::str::from_utf8(bytes).map_or_else(|error| error.error_len().is_none(), |_| true);
        valid && bytes.iter().all(|byte| !byte.is_ascii_control() || byte.is_ascii_whitespace())
    };
    // A text row takes at least two bytes a value, so these bytes hold no other word.
    (!is_text(&after_word[..after_word.len().min(2 * dimensions)])).then_some((count, dimensions))
}

fn load<T>(path: &Path, read: impl FnOnce() -> finalfusion::error::Result<T>) -> Result<T> {
    let loaded = contain(read).and_then(|loaded| loaded.map_err(|error| error.to_string()));
    loaded.map_err(|cause| Error::input(path, None, cause, FORMATS))
}
