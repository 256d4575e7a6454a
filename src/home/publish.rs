//! Changing a home atomically: new files first, then one rename of the manifest.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::manifest::{self, Entry, FIRST_BUILD, Manifest, file_names, has_lost_manifest, lost_manifest};
use super::{Home, Part};
use crate::home::BundleWriter;
use crate::{Error, Progress, Result};

/// Held by the one process that is writing. It also marks the folder as xel's own.
const LOCK_FILE: &str = crate::files::HOME_MARK;
const NEXT_MANIFEST: &str = "manifest.next";

/// One change to a home. Dropped without [`Publisher::commit`], it leaves the home as it was.
pub struct Publisher {
    folder: PathBuf,
    next: Manifest,
    _lock: File,
}

impl Publisher {
    /// Fails if a home cannot go into `folder`. Call it before long work.
    pub fn check(folder: &Path) -> Result<()> {
        if has_lost_manifest(folder) {
            return Err(lost_manifest(folder));
        }
        let is_empty = match fs::read_dir(folder) {
            Err(error) if error.kind() == ErrorKind::NotFound => true,
            entries => entries.map_err(Error::io("use as a home", folder))?.next().is_none(),
        };
        if is_empty || folder.join(LOCK_FILE).exists() {
            return Manifest::read(folder).map(drop);
        }
        // A copy may have left out the empty lock file.
        match Manifest::read(folder) {
            Ok(Some(_)) => Ok(()),
            _ => Err(Error::home(folder, "the folder is not empty and xel did not make it", "choose another `home`")),
        }
    }

    /// Waits for other writers, and starts from what the last of them published.
    pub fn begin(folder: &Path, progress: &Progress) -> Result<Self> {
        Self::check(folder)?;
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let path = folder.join(LOCK_FILE);
        let lock = File::options().create(true).append(true).open(&path).map_err(Error::io("create", &path))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => {
                progress.notice(&format!("waiting for another process to finish writing {}", folder.display()));
                lock.lock()
            }
            locked => locked.map_err(io::Error::from),
        }
        .map_err(Error::io("lock", &path))?;
        Self::check(folder)?;
        let current = Manifest::read(folder)?;
        if current.is_none() {
            File::create(folder.join(FIRST_BUILD)).map_err(Error::io("write in", folder))?;
        }
        let mut next = Manifest { format_version: manifest::FORMAT_VERSION, ..current.unwrap_or_default() };
        next.generation += 1;
        let publisher = Self { folder: folder.to_owned(), next, _lock: lock };
        publisher.remove_unlisted_files();
        Ok(publisher)
    }

    /// Writes a part, which will replace the one of that name.
    pub fn add<T>(&mut self, part: Part, fill: impl FnOnce(&mut BundleWriter) -> io::Result<T>) -> Result<T> {
        let write = |out: &mut Hashed| {
            let mut bundle = BundleWriter::new(out);
            let filled = fill(&mut bundle)?;
            bundle.finish().map(|_| filled)
        };
        Ok(self.write(part, write)?.1)
    }

    /// The same with the bytes of another home's part. Returns their checksum.
    pub fn copy(&mut self, part: Part, bytes: &mut dyn io::Read) -> Result<String> {
        Ok(self.write(part, |out| io::copy(&mut io::BufReader::with_capacity(1 << 20, bytes), out))?.0)
    }

    fn write<T>(&mut self, part: Part, fill: impl FnOnce(&mut Hashed) -> io::Result<T>) -> Result<(String, T)> {
        let name = part.file(self.next.generation);
        let path = self.folder.join(&name);
        let write = || {
            let mut out = Hashed { file: File::create_new(&path)?, hasher: Default::default() };
            let filled = fill(&mut out)?;
            out.file.sync_all()?;
            let checksum = manifest::hex(out.hasher.digest());
            Ok((Entry { file: name, bytes: out.file.metadata()?.len(), checksum }, filled))
        };
        let (entry, filled) = write().map_err(Error::io("write", &path))?;
        self.next.parts.insert(part.to_string(), entry.clone());
        Ok((entry.checksum, filled))
    }

    pub fn remove_all(&mut self) {
        self.next.parts.clear();
    }

    pub fn remove(&mut self, part: Part) {
        self.next.parts.remove(&part.to_string());
    }

    /// The home as it will be.
    pub fn draft(&self) -> Result<Home> {
        Home::map(&self.folder, self.next.clone())
    }

    pub fn commit(self) -> Result<()> {
        let (next, current) = (self.folder.join(NEXT_MANIFEST), self.folder.join(manifest::FILE_NAME));
        let swap = || {
            let mut file = File::create(&next)?;
            file.write_all(self.next.to_json().as_bytes())?;
            file.sync_all()?;
            self.sync_folder()?;
            fs::rename(&next, &current)?;
            self.sync_folder()
        };
        swap().map_err(Error::io("write", &current))
    }

    fn sync_folder(&self) -> io::Result<()> {
        if cfg!(unix) { File::open(&self.folder)?.sync_all() } else { Ok(()) }
    }

    /// Removes replaced parts and what an interrupted build left. A file that stays only takes space.
    fn remove_unlisted_files(&self) {
        let listed = match Manifest::read(&self.folder) {
            Ok(Some(current)) => {
                let _ = fs::remove_file(self.folder.join(FIRST_BUILD));
                current.parts
            }
            Ok(None) if self.folder.join(FIRST_BUILD).exists() => Default::default(),
            _ => return,
        };
        for name in file_names(&self.folder) {
            let is_ours = name == NEXT_MANIFEST || Part::of_file(&name).is_some();
            if is_ours && listed.values().all(|entry| entry.file != name) {
                let _ = fs::remove_file(self.folder.join(name));
            }
        }
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        self.remove_unlisted_files();
    }
}

struct Hashed {
    file: File,
    hasher: xxhash_rust::xxh3::Xxh3Default,
}

impl Write for Hashed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
