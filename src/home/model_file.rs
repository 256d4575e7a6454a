//! The files that `xel train` writes: JSON with a format version, and the model under the name of its kind.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, Progress, Result, files};

const FORMAT_VERSION: u64 = 3;
const MAX_SIZE: (usize, &str) = (1 << 30, "1 GB");
const REMEDY: &str = "give a file made by `xel train`";
/// Keeps every sum of scores far from overflowing.
pub const MAX_WEIGHT: f32 = 100.0;

pub struct ModelFile<'a> {
    path: &'a Path,
    pub version: u64,
    pub kind: String,
    body: Box<RawValue>,
}

impl<'a> ModelFile<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Self::parse(path, &files::whole_text_within(files::open(path, None, &Progress::default())?, path, MAX_SIZE)?)
    }

    pub fn parse(path: &'a Path, json: &str) -> Result<Self> {
        let fault = |cause: String| Error::input(path, None, cause, REMEDY);
        let mut fields: indexmap::IndexMap<String, Box<RawValue>> =
            serde_json::from_str(json).map_err(|error| fault(error.to_string()))?;
        match (fields.shift_remove("format_version").and_then(|version| version.get().parse().ok()), fields.pop()) {
            (Some(version @ 1..=FORMAT_VERSION), Some((kind, body))) => Ok(Self { path, version, kind, body }),
            (Some(version), Some(_)) => Err(fault(format!("format version {version} needs a newer xel"))),
            _ => Err(fault("it is no model".to_owned())),
        }
    }

    /// The model, if it is of this `kind`.
    pub fn model<T: DeserializeOwned>(&self, kind: &str) -> Result<T> {
        if self.kind != kind {
            return Err(self.fault(format!("it is a model for {}, and not for {kind}", self.kind)));
        }
        serde_json::from_str(self.body.get()).map_err(|error| self.fault(error))
    }

    pub fn check_weights<'w>(&self, mut weights: impl Iterator<Item = &'w f32>) -> Result<()> {
        let is_sane = weights.all(|weight| weight.abs() <= MAX_WEIGHT);
        is_sane.then_some(()).ok_or_else(|| self.fault(format!("a weight is over the limit of ±{MAX_WEIGHT}")))
    }

    pub fn fault(&self, cause: impl std::fmt::Display) -> Error {
        Error::input(self.path, None, cause, REMEDY)
    }
}

/// Parses a model file that is compiled in, in one pass and without validation.
#[expect(clippy::expect_used, reason = "the tests read each such file")]
pub fn parse_built_in<T: DeserializeOwned>(json: &'static str) -> T {
    #[derive(Deserialize)]
    struct Stored<T> {
        #[serde(alias = "linker", alias = "ner", alias = "retrieval", alias = "spotter")]
        model: T,
    }
    serde_json::from_str::<Stored<T>>(json).expect("a built-in model is valid").model
}

/// What goes into the file.
pub fn stored<'a, T: Serialize>(kind: &'a str, model: &'a T) -> impl Serialize + 'a {
    #[derive(Serialize)]
    struct Stored<'a, T> {
        format_version: u64,
        #[serde(flatten)]
        model: indexmap::IndexMap<&'a str, &'a T>,
    }
    Stored { format_version: FORMAT_VERSION, model: [(kind, model)].into() }
}

/// The text of a file whose model is mostly rows of numbers.
pub fn with_a_row_a_line(kind: &str, model: &impl Serialize) -> String {
    serde_json::to_string(&stored(kind, model)).unwrap_or_default().replace("],\"", "],\n\"") + "\n"
}

/// The name that a feature has in a model's file.
pub fn name_of(value: impl Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|name| name.as_str().map(str::to_owned)).unwrap_or_default()
}

/// A score as it is shown.
pub fn rounded(value: impl Into<f64>) -> f64 {
    (value.into() * 1e3).round() / 1e3
}

/// A large table as one Base64 string of its little-endian bytes, for `#[serde(with)]`.
pub mod packed {
    use std::borrow::Cow;

    use base64::prelude::{BASE64_STANDARD, Engine};
    use bytemuck::Pod;
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    pub fn serialize<T: Pod, S: Serializer>(table: &[T], to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(bytemuck::cast_slice::<T, u8>(table)))
    }

    pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(from: D) -> Result<Vec<T>, D::Error> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        let Text(text) = Text::deserialize(from)?;
        let mut table = vec![T::zeroed(); base64::decoded_len_estimate(text.len()).div_ceil(size_of::<T>())];
        let byte_count = BASE64_STANDARD.decode_slice(&*text, bytemuck::cast_slice_mut(&mut table));
        table.truncate(byte_count.map_err(D::Error::custom)? / size_of::<T>());
        Ok(table)
    }
}
