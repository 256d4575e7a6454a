//! CoNLL and IOB2 files: a token a line, its tag last, and a blank line after each sentence.

use std::path::Path;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::ReadOptions;
use crate::annotate::ner::{Sentence, entities_of};
use crate::{Error, Result, files, text};

const FORM: &str = "write a token, a tab and a tag such as O, B-PER or I-PER on each line";
/// The CRF's time grows with the square of the number of labels.
const MAX_CLASSES: usize = 100;
const CONLLU_COLUMNS: usize = 10;

/// [`read_tagged`] or [`read_untagged`].
pub type Read = fn(&Path, &ReadOptions) -> Result<Vec<Sentence>>;

/// A line's number and its fields.
type Row = (u64, SmallVec<String, 3>);

/// A token's number. CoNLL-U also has `1-2` for a contraction and `1.1` for a word that is left out.
fn is_number(field: &str) -> bool {
    field.split(['-', '.']).all(|part| part.parse::<u32>().is_ok())
}

/// CoNLL-U has no column for entities, and lists their tag in its last, as in `NER=B-PER|SpaceAfter=No`.
fn tag_among(attributes: &str) -> String {
    let values = attributes.split('|').map(|attribute| attribute.split_once('=').map_or(attribute, |(_, value)| value));
    values.into_iter().find(|value| is_tag(value)).unwrap_or("O").to_owned()
}

fn is_tag(field: &str) -> bool {
    let (mark, class) = field.split_once('-').unwrap_or((field, ""));
    field == "O"
        || (matches!(mark, "B" | "I" | "E" | "S" | "L" | "U")
            && !class.is_empty()
            && !class.contains(char::is_whitespace))
}

/// Between the token and the tag may be a part of speech and more. A column of token numbers may come first.
pub fn read_tagged(path: &Path, options: &ReadOptions) -> Result<Vec<Sentence>> {
    let mut rows: Vec<Vec<Row>> = vec![Vec::new()];
    files::for_each_line(options.open(path)?.reader, path, |number, line| {
        let separators: &[char] = if line.contains('\t') { &['\t'] } else { &[' '] };
        let fields: SmallVec<String, 3> =
            line.split(separators).map(str::trim).filter(|field| !field.is_empty()).map(str::to_owned).collect();
        let is_comment = line.starts_with('#')
            && !(fields.len() > 1 && fields.last().is_some_and(|last| is_tag(last)) && !line.contains(" = "));
        match rows.last_mut() {
            _ if is_comment || line.starts_with("-DOCSTART-") => {}
            Some(sentence) if !line.is_empty() => sentence.push((number, fields)),
            _ => rows.push(Vec::new()),
        }
        Ok(())
    })?;
    rows.retain(|sentence| !sentence.is_empty());
    let is_numbered = rows.iter().flatten().all(|row| row.1.len() > 2 && is_number(&row.1[0]));
    rows.iter_mut().filter(|_| is_numbered).for_each(|sentence| sentence.retain(|row| !row.1[0].contains(['-', '.'])));
    let is_conllu = is_numbered && rows.iter().flatten().all(|row| row.1.len() == CONLLU_COLUMNS);
    if is_conllu && rows.iter().flatten().any(|row| tag_among(&row.1[CONLLU_COLUMNS - 1]) != "O") {
        rows.iter_mut().flatten().for_each(|(_, row)| {
            *row = [0, 1, 3].map(|at| row[at].clone()).into_iter().chain([tag_among(&row[9])]).collect()
        });
    }
    let all = || rows.iter().flatten();
    let word = usize::from(is_numbered);
    let width = all().next().ok_or_else(|| Error::input(path, None, "the file has no tokens", FORM))?.1.len();
    // Of several columns of tags, as with chunks or nested entities, the last counts; after numbers, the first.
    let has_tags = |&column: &usize| all().all(|row| row.1.get(column).is_some_and(|field| is_tag(field)));
    let column = if is_numbered { (word + 1..width).find(has_tags) } else { (word + 1..width).rfind(has_tags) };
    let Some(column) = column else {
        let faulty =
            all().find(|row| row.1.len() != width || width < 2 || !row.1.last().is_some_and(|tag| is_tag(tag)));
        let cause = format!("{:?} is not a token with a tag", faulty.map(|row| row.1.join(" ")).unwrap_or_default());
        return Err(Error::input(path, faulty.map(|row| row.0), cause, FORM));
    };
    let sentence = |rows: Vec<Row>| Sentence {
        language: None,
        words: rows.iter().map(|row| row.1[word].clone()).collect(),
        parts: rows.iter().filter(|_| column > word + 1).map(|row| row.1[word + 1].clone()).collect(),
        entities: entities_of(rows.iter().map(|row| row.1[column].as_str())),
    };
    let sentences: Vec<Sentence> = rows.into_par_iter().map(sentence).collect();
    let classes: rustc_hash::FxHashSet<&String> =
        sentences.iter().flat_map(|each| &each.entities).map(|entity| &entity.class).collect();
    if classes.len() > MAX_CLASSES {
        return Err(Error::Limit { what: format!("{}: the number of entity types", path.display()), limit: "100" });
    }
    Ok(sentences)
}

/// Text with a tweet or a paragraph a line; or a CoNLL file, whose tags are ignored.
pub fn read_untagged(path: &Path, options: &ReadOptions) -> Result<Vec<Sentence>> {
    let file = options.open(path)?;
    let mut sentences = Vec::new();
    if matches!(&*file.extension, "conll" | "conllu" | "iob" | "iob2" | "bio") {
        return Ok(read_tagged(path, options)?
            .into_iter()
            .map(|tagged| Sentence { entities: Vec::new(), ..tagged })
            .collect());
    }
    files::for_each_line(file.reader, path, |_, line| {
        sentences.extend(text::sentence_words(line).map(|words| Sentence { words, ..Sentence::default() }));
        Ok(())
    })?;
    Ok(sentences)
}
