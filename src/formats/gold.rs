//! Gold in records: its faults, and splitting it by entity for cross-validation.

use std::path::Path;
use std::str::FromStr;

use super::Record;
use crate::Error;
use crate::kb::iri;

/// One of several parts of all entities, written `2/5`. An entity is in the same part in every file, so
/// translations of one question never fall on both sides.
#[derive(Clone, Copy, Debug)]
pub struct Fold {
    number: u64,
    count: u64,
}

impl Fold {
    /// Whether the entity with this URI is in this part.
    pub fn contains(self, uri: &str) -> bool {
        xxhash_rust::xxh3::xxh3_64(iri::key(uri).as_bytes()) % self.count + 1 == self.number
    }
}

impl FromStr for Fold {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let fold = text
            .split_once('/')
            .and_then(|(number, count)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? }));
        let fold = fold.filter(|fold| (1..=fold.count).contains(&fold.number));
        fold.ok_or_else(|| Error::Argument(format!("{text:?} is not a fold; write one of 1/5 to 5/5, for example")))
    }
}

pub const GOLD_FORM: &str = r#"give each record its "keywords" and its gold "uris""#;

pub fn gold_fault(path: &Path, record: &Record, fault: String) -> Error {
    Error::input(path, Some(record.line).filter(|&line| line > 0), fault, GOLD_FORM)
}
