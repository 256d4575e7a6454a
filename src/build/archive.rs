//! A home as one file: a tar archive of its manifest, and then its parts.

use std::io::{Read, Write};
use std::path::Path;

use crate::engine::Info;
use crate::home::{Home, MANIFEST_FILE, Manifest, Part, Publisher};
use crate::{Error, Progress, Result, files};

const MAX_MANIFEST_BYTES: u64 = 1 << 20;
const REMEDY: &str = "give a whole file from `xel export`";

/// Checks every byte of `home`, and writes it to `out`. [`setup`](super::setup) installs that elsewhere.
pub fn export(home: &Home, out: impl Write, progress: &Progress) -> Result<()> {
    let _spinner = progress.spinner("exporting", false);
    home.verify().into_iter().next().map_or(Ok(()), Err)?;
    let (mut archive, manifest) = (tar::Builder::new(out), home.manifest().to_json());
    let failed = Error::io("write", Path::new("the archive"));
    for (name, bytes) in [(MANIFEST_FILE, manifest.as_bytes())].into_iter().chain(home.files()?) {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, bytes).map_err(failed)?;
    }
    archive.finish().map_err(failed)
}

/// Makes the archive's parts those of `home`. No name in it becomes a path: a part gets the name that xel gives it.
pub fn install(home: &Path, path: &Path, progress: &Progress) -> Result<()> {
    let fault = |cause: String| Error::input(path, None, cause, REMEDY);
    let unreadable = |error: std::io::Error| fault(format!("it is cut off, or no archive ({})", error.kind()));
    let mut archive = tar::Archive::new(files::open(path, None, progress)?);
    // Raw entries, since a long name would be read into memory whole.
    let mut entries = archive.entries().map_err(unreadable)?.raw(true);
    let is_named = |entry: &tar::Entry<_>, name: &str| *entry.path_bytes() == *name.as_bytes();
    let first = entries.next().transpose().map_err(unreadable)?.filter(|entry| is_named(entry, MANIFEST_FILE));
    let mut bytes = Vec::new();
    let first = first.ok_or_else(|| fault("it does not start with a manifest".to_owned()))?;
    first.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
    let mut missing = Manifest::parse(path, &bytes)?.parts;

    let mut publisher = Publisher::begin(home, progress)?;
    publisher.remove_all();
    for entry in entries {
        let mut entry = entry.map_err(unreadable)?;
        let listed = missing.iter().find(|(_, listed)| is_named(&entry, &listed.file) && entry.size() == listed.bytes);
        let part = listed.and_then(|(name, _)| Part::named(name));
        let stray = || fault(format!("{:?} is no part of its home", String::from_utf8_lossy(&entry.path_bytes())));
        let (part, listed) =
            part.and_then(|part| Some((part, missing.remove(&part.to_string())?))).ok_or_else(stray)?;
        if publisher.copy(part, &mut entry)? != listed.checksum {
            return Err(fault(format!("its part {part} is cut off or damaged")));
        }
    }
    if let Some(part) = missing.keys().next() {
        return Err(fault(format!("it is cut off before its part {part}")));
    }
    let draft = publisher.draft()?;
    draft.guarded(|| Info::of(&draft))?;
    publisher.commit()
}
