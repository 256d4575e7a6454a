//! `manifest.json`: the format version, and each part's file, size and checksum.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Part;
use crate::{Error, Result};

pub const FILE_NAME: &str = "manifest.json";

/// Covers the tables' layout and the text analysis, including the pinned stemmer.
pub const FORMAT_VERSION: u32 = 3;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    /// That of the xel which wrote it. The checksum covers it, so it must not be taken from the constant.
    pub format_version: u32,
    /// Counts the publications, so that no file name is used twice.
    pub generation: u64,
    pub parts: BTreeMap<String, Entry>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub file: String,
    pub bytes: u64,
    pub checksum: String,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

pub fn checksum(bytes: &[u8]) -> String {
    hex(xxhash_rust::xxh3::xxh3_64(bytes))
}

pub fn hex(hash: u64) -> String {
    format!("{hash:016x}")
}

impl Manifest {
    pub fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            read => Self::parse(&path, &read.map_err(Error::io("read", &path))?).map(Some),
        }
    }

    pub fn parse(path: &Path, bytes: &[u8]) -> Result<Self> {
        let damaged = |cause: String| {
            Error::home(path, format!("the manifest is damaged ({cause})"), "restore it, or build in an empty folder")
        };
        let Version { format_version } = serde_json::from_slice(bytes).map_err(|error| damaged(error.to_string()))?;
        if format_version > FORMAT_VERSION {
            let cause = format!("format version {format_version} is newer than this xel's {FORMAT_VERSION}");
            return Err(Error::home(path, cause, "upgrade xel"));
        }
        let manifest: Self = serde_json::from_slice(bytes).map_err(|error| damaged(error.to_string()))?;
        // Writing it again must give the same bytes, its own checksum among them.
        if manifest.to_json().as_bytes() == bytes { Ok(manifest) } else { Err(damaged("wrong checksum".to_owned())) }
    }

    pub fn to_json(&self) -> String {
        let mut json = serde_json::json!({"format_version": self.format_version, "generation": self.generation, "parts": self.parts});
        json["checksum"] = checksum(json.to_string().as_bytes()).into();
        format!("{json:#}\n")
    }
}

/// Whether the folder has parts that were once published, and no manifest.
pub fn has_lost_manifest(folder: &Path) -> bool {
    // In this order, a first build that ends meanwhile is not mistaken for it.
    file_names(folder).any(|name| Part::of_file(&name).is_some())
        && [FIRST_BUILD, FILE_NAME].iter().all(|name| fs::symlink_metadata(folder.join(name)).is_err())
}

pub fn lost_manifest(folder: &Path) -> Error {
    let remedy = "restore that file from a backup, or build in a new folder and run your updates again";
    Error::home(folder, "this home has lost its manifest.json, and its parts are left as they are", remedy)
}

/// Exists until the first manifest does. It tells the parts of an unfinished first build from those of a home.
pub const FIRST_BUILD: &str = "first-build";

pub fn file_names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().filter_map(|entry| entry.ok()?.file_name().into_string().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_of_an_earlier_version_is_whole() {
        let earlier = Manifest { format_version: FORMAT_VERSION - 1, generation: 3, parts: BTreeMap::new() };
        assert!(Manifest::parse(Path::new(FILE_NAME), earlier.to_json().as_bytes()).unwrap() == earlier);
    }
}
