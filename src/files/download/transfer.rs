//! One download, which goes on where the last attempt, or the last process, stopped.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustc_hash::FxHashSet;

use super::client::{Client, Fault, header, refuse_web_page};
use crate::text::normalise;
use crate::{Error, Result};

/// A connection gets this long, and then another goes on. That is what ends a stalled one.
const FIRST_PATIENCE: Duration = Duration::from_secs(120);

/// How much of a file is needed.
#[derive(Clone, Copy, PartialEq)]
pub enum Enough {
    All,
    /// The rows of a `.vec` file that hold this many distinct words.
    Words(usize),
}

pub struct Transfer<'a> {
    client: &'a Client<'a>,
    url: &'a str,
    path: &'a Path,
    enough: Enough,
    furthest: u64,
    patience: Duration,
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    path.with_added_extension(suffix)
}

/// How much of `path` an unfinished download has brought.
pub fn partial_bytes(path: &Path) -> u64 {
    fs::metadata(beside(path, "part")).map_or(0, |part| part.len())
}

impl<'a> Transfer<'a> {
    pub(super) fn new(client: &'a Client, url: &'a str, path: &'a Path, enough: Enough) -> Self {
        Self { client, url, path, enough, furthest: partial_bytes(path), patience: FIRST_PATIENCE }
    }

    pub(super) fn attempt(&mut self) -> Result<(), (Fault, bool)> {
        self.resume().map_err(|fault| {
            let reached = partial_bytes(self.path);
            let has_advanced = reached > self.furthest;
            self.furthest = reached.max(self.furthest);
            (fault, has_advanced)
        })
    }

    fn resume(&mut self) -> Result<(), Fault> {
        let (part, version_file) = (beside(self.path, "part"), beside(self.path, "version"));
        let failed = |error| Fault::Local(Error::io("write", &part)(error));
        let have = partial_bytes(self.path);
        let range = (have > 0).then(|| ("range", format!("bytes={have}-")));
        let response = self.client.get(self.url, range.as_slice(), self.patience)?;

        let range = header(&response, "content-range").filter(|_| response.status() != 200);
        let range = range.and_then(|range| range.strip_prefix("bytes ")?.split_once('/'));
        let start: u64 = range.and_then(|(span, _)| span.split('-').next()?.parse().ok()).unwrap_or(0);
        let total = range.map_or(response.body().content_length(), |(_, total)| total.parse().ok());
        let version = format!("{total:?} {:?}", header(&response, "etag").or(header(&response, "last-modified")));
        let is_same_file = || fs::read_to_string(&version_file).is_ok_and(|earlier| earlier == version);
        if response.status() != 200 && (start != have || !is_same_file()) {
            fs::write(&part, []).map_err(failed)?;
            self.furthest = 0;
            return Err(Fault::passing("the file has changed since its first part was fetched"));
        }
        if start < have {
            // This server cannot resume, so one connection must last for all of the file.
            self.patience = self.patience.saturating_mul(4).min(Duration::from_secs(86_400));
        }

        let mut body = BufReader::with_capacity(1 << 16, response.into_body().into_reader());
        if start == 0 {
            refuse_web_page(body.fill_buf().map_err(Fault::passing)?)?;
            fs::write(&part, []).and_then(|()| fs::write(&version_file, &version)).map_err(failed)?;
        }
        let mut rows = RowCounter::default();
        let mut file = File::options().read(true).append(true).open(&part).map_err(failed)?;
        let mut stored = BufReader::new(&file);
        while self.enough != Enough::All && !stored.fill_buf().map_err(failed)?.is_empty() {
            let length = rows.take(stored.buffer(), Enough::Words(usize::MAX));
            stored.consume(length);
        }

        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let bar = self.client.progress.bar(name, total.unwrap_or(0)).with_position(start);
        let (mut buffer, mut written) = (vec![0; 1 << 16], start);
        while !rows.has(self.enough) {
            let length =
                body.read(&mut buffer).map_err(|error| Fault::passing(format!("the connection broke ({error})")))?;
            if length == 0 {
                if total.map_or(rows.is_cut_off(), |total| written != total) {
                    return Err(Fault::passing("the file is cut off"));
                }
                break;
            }
            let length = rows.take(&buffer[..length], self.enough);
            file.write_all(&buffer[..length]).map_err(failed)?;
            written += length as u64;
            if let Enough::Words(wanted) = self.enough {
                bar.set_length(
                    (written / rows.words.len().max(1) as u64)
                        .saturating_mul(wanted as u64)
                        .min(total.unwrap_or(u64::MAX)),
                );
            }
            bar.set_position(written);
        }
        file.sync_all().and_then(|()| fs::rename(&part, self.path)).map_err(failed)?;
        let _ = fs::remove_file(version_file);
        Ok(())
    }
}

/// Follows a `.vec` file as it streams.
#[derive(Default)]
struct RowCounter {
    words: FxHashSet<String>,
    line: Vec<u8>,
    lines: usize,
    announced: Option<usize>,
}

impl RowCounter {
    /// How many of `bytes` are needed.
    fn take(&mut self, bytes: &[u8], enough: Enough) -> usize {
        let mut taken = 0;
        for piece in bytes.split_inclusive(|&byte| byte == b'\n').take_while(|_| enough != Enough::All) {
            taken += piece.len();
            self.line.extend(piece.iter().take(200_usize.saturating_sub(self.line.len())));
            if piece.ends_with(b"\n") {
                let word = String::from_utf8_lossy(self.line.split(|&byte| byte == b' ').next().unwrap_or_default());
                match self.lines {
                    0 => self.announced = word.parse().ok(),
                    _ => drop(self.words.insert(normalise(&word).into_owned())),
                }
                self.lines += 1;
                self.line.clear();
                if self.has(enough) {
                    return taken;
                }
            }
        }
        bytes.len()
    }

    fn has(&self, enough: Enough) -> bool {
        matches!(enough, Enough::Words(wanted) if self.words.len() >= wanted && self.line.is_empty())
    }

    fn is_cut_off(&self) -> bool {
        self.announced.is_some_and(|rows| self.lines + usize::from(!self.line.is_empty()) <= rows)
    }
}

impl Client<'_> {
    /// Downloads to `path`, which appears only once it is whole. Returns false if the server has no such file.
    pub fn fetch(&self, url: &str, path: &Path, enough: Enough) -> Result<bool> {
        let mut transfer = Transfer::new(self, url, path, enough);
        Ok(self.persist(url, || transfer.attempt())?.is_some())
    }
}
