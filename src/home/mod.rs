//! The home: a folder of immutable bundles, and a manifest that says which of them are current.

mod bundle;
mod demo;
mod manifest;
pub mod model_file;
mod part;
mod publish;
mod rows;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use tantivy::directory::OwnedBytes;

pub use bundle::{Aligned, Bundle, BundleWriter, Table};
pub use model_file::{ModelFile, name_of, packed, rounded};
pub(crate) use part::Part;
pub(crate) use publish::Publisher;
pub use rows::{MappedRows, Rows};

use crate::{Error, Result, contain};

pub(crate) use manifest::{FILE_NAME as MANIFEST_FILE, Manifest};

/// An open home. It stays as it was when opened, whatever is published in its folder later.
#[derive(Clone)]
pub struct Home {
    folder: Option<PathBuf>,
    manifest: Manifest,
    /// Each part's bytes, or `None` where its file is missing.
    files: BTreeMap<String, Option<OwnedBytes>>,
}

impl Home {
    /// The version of the stored format that this build writes.
    pub const FORMAT_VERSION: u32 = manifest::FORMAT_VERSION;

    /// Opens the home in `folder`.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let missing = || match manifest::has_lost_manifest(folder) {
            true => manifest::lost_manifest(folder),
            false => {
                Error::home(folder, "there is no home here", "make one with `xel setup LANG` or `xel build-index PATH`")
            }
        };
        loop {
            let home = Self::map(folder, Manifest::read(folder)?.ok_or_else(missing)?)?;
            // A file that is gone was either lost, or replaced by a build that has just finished.
            if home.files.values().all(Option::is_some) || Manifest::read(folder)?.as_ref() == Some(&home.manifest) {
                return Ok(home);
            }
        }
    }

    fn map(folder: &Path, manifest: Manifest) -> Result<Self> {
        let file =
            |(part, entry): (&String, &manifest::Entry)| Ok((part.clone(), map_file(&folder.join(&entry.file))?));
        let files = manifest.parts.iter().map(file).collect::<Result<_>>()?;
        Ok(Self { folder: Some(folder.to_owned()), manifest, files })
    }

    /// The small home that is compiled into the library: 8,000 well-known entities.
    pub fn demo() -> Result<Self> {
        let manifest = Manifest::parse(Path::new(demo::NAME), demo::MANIFEST)?;
        let files =
            manifest.parts.keys().map(|part| (part.clone(), demo::get_part(part).map(OwnedBytes::new))).collect();
        Ok(Self { folder: None, manifest, files })
    }

    /// Where to build when no folder is named: `$XEL_HOME`, else `xel` in the user's data folder.
    pub fn default_folder() -> Option<PathBuf> {
        named_folder().or_else(|| Some(dirs::data_local_dir()?.join("xel")))
    }

    /// What to read when no folder is named: `$XEL_HOME`, else the default folder if anything is built there.
    pub fn find() -> Option<PathBuf> {
        named_folder().or_else(|| Self::default_folder().filter(|folder| Self::exists(folder)))
    }

    /// Whether anything has been built in `folder`.
    pub fn exists(folder: impl AsRef<Path>) -> bool {
        fs::symlink_metadata(folder.as_ref().join(manifest::FILE_NAME)).is_ok()
            || manifest::has_lost_manifest(folder.as_ref())
    }

    /// The home that `path` lies in, if any.
    pub fn around(path: &Path) -> Option<&Path> {
        let is_home = |folder: &&Path| {
            folder.join(crate::files::HOME_MARK).exists() || matches!(Manifest::read(folder), Ok(Some(_)))
        };
        path.ancestors().skip(1).find(is_home)
    }

    /// The version of the format that it was last written in.
    pub fn format_version(&self) -> u32 {
        self.manifest.format_version
    }

    /// The folder, or `None` for the demo.
    pub fn folder(&self) -> Option<&Path> {
        self.folder.as_deref()
    }

    /// Each part's name and its size in bytes.
    pub fn parts(&self) -> impl Iterator<Item = (&str, u64)> {
        self.manifest.parts.iter().map(|(part, entry)| (part.as_str(), entry.bytes))
    }

    /// Reads every byte, and returns an error for each file that is not as it was written.
    pub fn verify(&self) -> Vec<Error> {
        self.manifest.parts.keys().filter_map(|part| self.verify_part(part).err()).collect()
    }

    /// Runs work on the home's tables. Checksums are too slow to test on opening, and tantivy and fst panic on damaged
    /// bytes. So they are tested after a panic, to tell damage from a fault of xel.
    pub(crate) fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        contain(work).map_err(|cause| self.verify().into_iter().next().unwrap_or(Error::Internal(cause)))?
    }

    pub(crate) fn verify_part(&self, part: impl ToString) -> Result<()> {
        let part = part.to_string();
        match self.manifest.parts.get(&part) {
            Some(entry) if manifest::checksum(self.whole_file(&part, entry)?) != entry.checksum => {
                Err(Error::damaged(&self.path().join(&entry.file), "its checksum has changed"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn manifest(&self) -> &Manifest {
        &self.manifest
    }

    /// The name and the bytes of each part's file.
    pub(crate) fn files(&self) -> Result<Vec<(&str, &[u8])>> {
        self.manifest
            .parts
            .iter()
            .map(|(part, entry)| Ok((entry.file.as_str(), self.whole_file(part, entry)?.as_slice())))
            .collect()
    }

    pub(crate) fn has(&self, part: Part) -> bool {
        self.manifest.parts.contains_key(&part.to_string())
    }

    /// A part's tables, if the home has that part.
    pub(crate) fn bundle(&self, part: Part) -> Result<Option<Bundle>> {
        let part = &part.to_string();
        let open = |entry: &manifest::Entry| {
            Bundle::open(&self.path().join(&entry.file), self.whole_file(part, entry)?.clone())
        };
        self.manifest.parts.get(part).map(open).transpose()
    }

    /// A derived part. A read-only home of an earlier format lacks it, and then `write` computes it in memory.
    pub(crate) fn derived_bundle(
        &self,
        part: Part,
        write: impl FnOnce(&mut BundleWriter) -> std::io::Result<()>,
    ) -> Result<Bundle> {
        self.bundle(part)?.map_or_else(|| Bundle::in_memory(self.path(), write), Ok)
    }

    pub(crate) fn stamp(&self) -> Stamp {
        Stamp(self.manifest.to_json().into_bytes())
    }

    /// Its folder, or what messages call the demo.
    pub fn path(&self) -> &Path {
        self.folder().unwrap_or(Path::new(demo::NAME))
    }

    fn whole_file(&self, part: &str, entry: &manifest::Entry) -> Result<&OwnedBytes> {
        let cause = match self.files.get(part) {
            Some(Some(bytes)) if bytes.len() as u64 == entry.bytes => return Ok(bytes),
            Some(Some(bytes)) => format!("it has {} bytes, where {} were written", bytes.len(), entry.bytes),
            _ => "the file is missing".to_owned(),
        };
        Err(Error::damaged(&self.path().join(&entry.file), cause))
    }
}

/// Differs between any two states of a home.
#[derive(PartialEq)]
pub(crate) struct Stamp(Vec<u8>);

impl Stamp {
    pub fn of(folder: &Path) -> Self {
        Self(fs::read(folder.join(manifest::FILE_NAME)).unwrap_or_default())
    }
}

fn named_folder() -> Option<PathBuf> {
    std::env::var_os("XEL_HOME").filter(|name| !name.is_empty()).map(PathBuf::from)
}

#[cfg(target_os = "linux")]
const MAX_HUGE_PAGE_FILE_BYTES: usize = 1 << 31;

fn map_file(path: &Path) -> Result<Option<OwnedBytes>> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        opened => opened.map_err(Error::io("read", path))?,
    };
    // SAFETY: xel never changes a published file; a new version gets a new name.
    let map = unsafe { Mmap::map(&file) }.map_err(Error::io("map", path))?;
    // Huge pages make queries up to twice as quick. Each is read from the disk whole, so a larger file goes without.
    #[cfg(target_os = "linux")]
    if map.len() <= MAX_HUGE_PAGE_FILE_BYTES {
        let _ = map.advise(memmap2::Advice::HugePage);
    }
    Ok(Some(OwnedBytes::new(map)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_on_a_whole_home_keeps_its_cause() {
        let outcome = Home::demo().unwrap().guarded::<()>(|| panic!("off by {}", 1));
        assert!(matches!(outcome, Err(Error::Internal(cause)) if cause == "off by 1"));
    }
}
