//! A bundle: aligned tables, then a JSON list of where each one is, then that list's length in 8 bytes.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};

use bytemuck::Pod;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tantivy::directory::OwnedBytes;

use crate::math::Quantised;
use crate::{Error, Result};

#[cfg(target_endian = "big")]
compile_error!("xel's tables are little-endian");

const ALIGNMENT: usize = 64;

/// A bundle that is compiled in.
#[repr(C, align(64))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

type Contents = BTreeMap<String, Range<usize>>;

pub struct BundleWriter<'a> {
    out: &'a mut (dyn Write + Send),
    position: usize,
    contents: Contents,
}

impl<'a> BundleWriter<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> Self {
        Self { out, position: 0, contents: Contents::new() }
    }

    pub fn table<T: Pod>(&mut self, name: &str, items: &[T]) -> io::Result<()> {
        self.out.write_all(bytemuck::cast_slice(items))?;
        self.end_table(name, size_of_val(items))
    }

    /// For a table that is too large to hold in memory twice.
    pub fn table_of<T: Pod>(&mut self, name: &str, mut items: impl Iterator<Item = T>) -> io::Result<()> {
        let mut bytes = 0;
        // Large writes let the system cache the file in huge pages, which are quicker to read at random.
        while let some @ [_, ..] = &items.by_ref().take((1 << 24) / size_of::<T>()).collect::<Vec<T>>()[..] {
            self.out.write_all(bytemuck::cast_slice(some))?;
            bytes += size_of_val(some);
        }
        self.end_table(name, bytes)
    }

    fn end_table(&mut self, name: &str, bytes: usize) -> io::Result<()> {
        let padding = bytes.next_multiple_of(ALIGNMENT) - bytes;
        self.contents.insert(name.to_owned(), self.position..self.position + bytes);
        self.position += bytes + padding;
        self.out.write_all(&[0; ALIGNMENT][..padding])
    }

    pub fn json(&mut self, name: &str, value: &impl Serialize) -> io::Result<()> {
        self.table(name, &serde_json::to_vec(value)?)
    }

    pub fn quantised(&mut self, name: &str, vectors: &Quantised) -> io::Result<()> {
        self.table(&format!("{name}.values"), &vectors.values)?;
        self.table(&format!("{name}.steps"), &vectors.steps)
    }

    pub fn finish(self) -> io::Result<()> {
        let contents = serde_json::to_vec(&self.contents)?;
        self.out.write_all(&contents)?;
        self.out.write_all(&(contents.len() as u64).to_le_bytes())
    }
}

#[derive(Clone)]
pub struct Bundle {
    path: PathBuf,
    bytes: OwnedBytes,
    contents: Contents,
}

impl Bundle {
    pub fn open(path: &Path, bytes: OwnedBytes) -> Result<Self> {
        let contents = bytes.split_last_chunk::<8>().and_then(|(body, length)| {
            let start = body.len().checked_sub(usize::try_from(u64::from_le_bytes(*length)).ok()?)?;
            serde_json::from_slice(&body[start..]).ok()
        });
        let contents = contents.ok_or_else(|| Error::damaged(path, "its list of tables is unreadable"))?;
        Ok(Self { path: path.to_owned(), bytes, contents })
    }

    /// Copies the bytes to where their tables are aligned.
    pub fn of_bytes(path: &Path, bytes: &[u8]) -> Result<Self> {
        let copy = || {
            let mut map = memmap2::MmapMut::map_anon(bytes.len())?;
            map.copy_from_slice(bytes);
            map.make_read_only()
        };
        Self::open(path, OwnedBytes::new(copy().map_err(Error::io("load", path))?))
    }

    pub fn in_memory(path: &Path, fill: impl FnOnce(&mut BundleWriter) -> io::Result<()>) -> Result<Self> {
        let mut bytes = Vec::new();
        let mut out = BundleWriter::new(&mut bytes);
        fill(&mut out).and_then(|()| out.finish()).map_err(Error::io("make", path))?;
        Self::of_bytes(path, &bytes)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn has(&self, table: &str) -> bool {
        self.contents.contains_key(table)
    }

    pub fn bytes(&self, name: &str) -> Result<OwnedBytes> {
        let range = self.contents.get(name).filter(|&range| self.bytes.get(range.clone()).is_some());
        range.map(|range| self.bytes.slice(range.clone())).ok_or_else(|| self.unreadable(name))
    }

    pub fn table<T: Pod>(&self, name: &str) -> Result<Table<T>> {
        let bytes = self.bytes(name)?;
        bytemuck::try_cast_slice::<u8, T>(&bytes).map_err(|_| self.unreadable(name))?;
        Ok(Table { bytes, item: PhantomData })
    }

    pub fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        serde_json::from_slice(&self.bytes(name)?).map_err(|_| self.unreadable(name))
    }

    pub fn quantised(&self, name: &str) -> Result<Quantised<Table<i8>, Table<f32>>> {
        Ok(Quantised { values: self.table(&format!("{name}.values"))?, steps: self.table(&format!("{name}.steps"))? })
    }

    pub fn unreadable(&self, table: &str) -> Error {
        Error::damaged(&self.path, format!("table '{table}' is unreadable"))
    }
}

/// A slice inside a bundle, which it keeps mapped.
pub struct Table<T> {
    bytes: OwnedBytes,
    item: PhantomData<T>,
}

impl<T: Pod> Deref for Table<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::try_cast_slice(&self.bytes).unwrap_or_default()
    }
}
