//! The paper's pickles: a dict from each id to a name or a list of names.

use std::collections::BTreeMap;
use std::fmt;
use std::io::BufReader;
use std::path::Path;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};

use crate::files::Reader;
use crate::kb::iri;
use crate::kb::statement::{Rank, Sink, Statement};
use crate::text::Language;
use crate::{Error, Result, contain};

const FORM: &str = "give a pickled dict from each id to a name or a list of names";

pub fn read(reader: Reader, path: &Path, language: Language, sink: &mut dyn Sink) -> Result<()> {
    let options = serde_pickle::DeOptions::new().decode_strings();
    let read = contain(|| serde_pickle::from_reader(BufReader::new(reader), options));
    let read = read.and_then(|read| read.map_err(|error| error.to_string()));
    let all: BTreeMap<String, Names> = read.map_err(|cause| Error::input(path, None, cause, FORM))?;
    for (id, Names(names)) in all {
        let (key, ranks) = (iri::key(&id), [Rank::Preferred].into_iter().chain(std::iter::repeat(Rank::Alias)));
        for (name, rank) in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()).zip(ranks) {
            sink.add(&key, Statement::Name(name, language, rank));
        }
    }
    Ok(())
}

/// An untagged enum would first expand the whole value, which shared references can make vast.
struct Names(Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Names {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a name or a list of names")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Self, E> {
        Ok(Self(vec![name.to_owned()]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, names: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(names)).map(Self)
    }
}
