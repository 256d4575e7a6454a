//! Reading bilingual dictionaries in MUSE's form: one pair a line.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};

use crate::text::{normalise, words};
use crate::{Error, Progress, Result, files};

const FORM: &str = "write a source word, a space or tab, and its English word; phrases need the tab";

/// Each source word or phrase with its translations, in the files' order. Words are joined by one space.
pub type Dictionary = IndexMap<String, IndexSet<String>>;

pub fn read(paths: &[PathBuf], encoding: Option<files::Encoding>, progress: &Progress) -> Result<Dictionary> {
    let mut dictionary = Dictionary::new();
    for path in paths {
        let mut is_empty = true;
        files::for_each_line(files::open(path, encoding, progress)?, path, |number, line| {
            let separator = if line.contains('\t') { '\t' } else { ' ' };
            match line.split(separator).filter(|field| !field.is_empty()).collect::<Vec<_>>()[..] {
                [] => {}
                [source, english] => {
                    dictionary.entry(phrase(source)).or_default().insert(phrase(english));
                    is_empty = false;
                }
                ref fields => {
                    return Err(Error::input(
                        path,
                        Some(number),
                        format!("expected 2 fields, found {}", fields.len()),
                        FORM,
                    ));
                }
            }
            Ok(())
        })?;
        if is_empty {
            return Err(Error::input(path, None, "the dictionary is empty", FORM));
        }
    }
    Ok(dictionary)
}

fn phrase(text: &str) -> String {
    words(&normalise(text)).into_iter().map(|word| word.text).collect::<Vec<_>>().join(" ")
}
