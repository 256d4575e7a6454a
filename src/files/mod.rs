//! Opening users' files: standard input, compression and byte-order marks. Lines, JSON and tables stream from there.

mod bzip2_blocks;
#[cfg(feature = "download")]
pub mod download;
mod encoding;
pub mod formula_guard;
pub mod json;
mod lines;
#[cfg(feature = "workbooks")]
mod review;
pub mod sql;
mod table;
mod workbook;

use std::cell::Cell;
use std::fs::File;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;
use walkdir::WalkDir;

pub use encoding::Encoding;
pub use lines::{Block, blocks, for_each_line, for_each_line_as_is};
#[cfg(feature = "workbooks")]
pub use review::has_decisions;
pub use table::{Column, Layout, Table, TableRow, list_cell};
#[cfg(feature = "workbooks")]
pub use workbook::{AmendedColumn, AmendedRow, Amendment, CellValue, amend_workbook, is_amendable, list_sheet_names};
pub use workbook::{MAX_SHEET_BYTES, SheetChoice, Typed};

use crate::{Error, Progress, Result};

pub type Reader = Box<dyn Read + Send>;

/// Of a line, a row of a table, or a JSON record.
pub const MAX_ITEM_BYTES: usize = 64 << 20;
/// The format is detected from so many bytes, or from more if they hold too few lines for a table's header.
const START_BYTES: u64 = 1 << 16;
const MAX_HEADER_BYTES: u64 = 4 << 20;
/// The file that marks a folder as a home.
pub const HOME_MARK: &str = "xel.lock";
pub const SAVE_AS_UTF8: &str =
    "save the file as UTF-8, or name its encoding, as with `encoding` windows-1252 for Excel's CSV";

/// The bytes of a file, or of standard input for `-`, unpacked if they are bzip2 or gzip.
/// With an `encoding`, they are turned from that into UTF-8, unless a byte-order mark names another.
pub fn open(path: &Path, encoding: Option<Encoding>, progress: &Progress) -> Result<Reader> {
    let failed = Error::io("read", path);
    let raw: Reader = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        let file = File::open(path).map_err(failed)?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Box::new(progress.bar(name, file.metadata().map_err(failed)?.len()).wrap_read(file))
    };
    let (magic, raw) = peek(raw, 4).map_err(failed)?;
    let unpacked: Reader = match magic[..] {
        [b'B', b'Z', b'h', b'1'..=b'9'] => Box::new(bzip2_blocks::ParallelBzDecoder::new(raw)),
        [0x1f, 0x8b, ..] => Box::new(MultiGzDecoder::new(raw)),
        _ => raw,
    };
    Ok(decoded(unpacked, encoding))
}

pub fn decoded(reader: Reader, encoding: Option<Encoding>) -> Reader {
    match encoding {
        Some(encoding) => {
            Box::new(DecodeReaderBytesBuilder::new().encoding(Some(encoding.0)).bom_override(true).build(reader))
        }
        None => reader,
    }
}

/// The first `count` bytes, and a reader that still starts with them.
pub fn peek(mut reader: Reader, count: u64) -> io::Result<(Vec<u8>, Reader)> {
    let mut start = Vec::new();
    reader.by_ref().take(count).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(reader))))
}

/// Drops a byte-order mark and turns UTF-16 into UTF-8. Other bytes pass unchanged.
pub fn text(reader: Reader) -> BufReader<impl Read + Send> {
    BufReader::with_capacity(1 << 16, DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(reader))
}

/// Explains a failure in the middle of a file, which is nearly always a broken archive.
pub fn read_failure(path: &Path, line: Option<u64>, error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::input(path, line, "the file is cut off", "download or copy it again"),
        io::ErrorKind::InvalidInput | io::ErrorKind::InvalidData => {
            Error::input(path, line, format!("the archive is damaged ({error})"), "download or copy it again")
        }
        io::ErrorKind::FileTooLarge => too_long(path, line.unwrap_or(1)),
        _ => Error::io("read", path)(error),
    }
}

fn too_long(path: &Path, line: u64) -> Error {
    Error::Limit { what: format!("{}:{line}: the line or record", path.display()), limit: "64 MB" }
}

/// An open file whose first text is known, so that its format can be told.
pub struct Sniffed {
    /// In lower case, without the suffix of a compression.
    pub extension: String,
    pub start: String,
    pub reader: Reader,
    /// Whether it starts with a byte-order mark, or has another encoding than UTF-8.
    is_marked: bool,
    /// Whether the file continues after `start`.
    is_truncated: bool,
    /// If it is a workbook, which the reader gives as CSV.
    sheet: Option<workbook::SheetDetails>,
}

impl Sniffed {
    pub fn open(path: &Path, encoding: Option<Encoding>, sheet: SheetChoice, progress: &Progress) -> Result<Self> {
        Self::decode(open(path, None, progress)?, path, encoding, sheet, MAX_SHEET_BYTES)
    }

    /// The same for the bytes that `reader` gives.
    pub fn decode(
        reader: Reader,
        path: &Path,
        encoding: Option<Encoding>,
        sheet: SheetChoice,
        max_sheet_bytes: usize,
    ) -> Result<Self> {
        let encoding = encoding.filter(|_| !is_workbook(&extension(path)));
        let file = Self::of(decoded(reader, encoding), path, sheet, max_sheet_bytes)?;
        Ok(Self { is_marked: file.is_marked || encoding.is_some(), ..file })
    }

    /// `path` names what the `reader` gives.
    pub fn of(reader: Reader, path: &Path, sheet: SheetChoice, max_sheet_bytes: usize) -> Result<Self> {
        let (failed, mut extension, mut details) = (|error| read_failure(path, None, error), extension(path), None);
        let (mut bytes, mut is_truncated, mut reader) = peek_start(reader).map_err(failed)?;
        if workbook::is_workbook(&bytes) {
            let (csv, sheet) = workbook::read_sheet(reader, path, sheet, max_sheet_bytes)?;
            (bytes, is_truncated, reader) = peek_start(Box::new(Cursor::new(csv))).map_err(failed)?;
            (extension, details) = ("csv".to_owned(), Some(sheet));
        }
        let (is_marked, mut start) = (encoding_rs::Encoding::for_bom(&bytes).is_some(), Vec::new());
        text(Box::new(Cursor::new(bytes))).read_to_end(&mut start).map_err(failed)?;
        let mut start = String::from_utf8_lossy(&start).into_owned();
        // The cut may be within the last character.
        if is_truncated {
            start.pop();
        }
        if let Some((cause, remedy)) = describe_unsupported_format(&start, &extension) {
            return Err(Error::input(path, None, cause, remedy));
        }
        Ok(Self { extension, start, reader, is_marked, is_truncated, sheet: details })
    }

    fn has_truncated_first_line(&self) -> bool {
        self.is_truncated && !self.start.trim_start().contains(['\r', '\n'])
    }

    pub fn is_table(&self) -> bool {
        is_table(&self.extension)
    }

    pub fn is_json(&self) -> bool {
        let start: String = self.start.chars().filter(|c| !c.is_whitespace()).take(2).collect();
        matches!(&*self.extension, "json" | "jsonl" | "ndjson") || matches!(&*start, "[{" | "[\"" | "[]" | "{\"" | "{}")
    }
}

/// The first bytes, whether more follow, and a reader that still starts with them.
fn peek_start(reader: Reader) -> io::Result<(Vec<u8>, bool, Reader)> {
    let (bytes, reader) = peek(reader, START_BYTES)?;
    let has_header = memchr::memchr2_iter(b'\n', b'\r', &bytes).count() > 2 * table::MAX_TITLE_ROWS;
    let limit = if has_header || (bytes.len() as u64) < START_BYTES { START_BYTES } else { MAX_HEADER_BYTES };
    let (bytes, reader) = if limit == START_BYTES { (bytes, reader) } else { peek(reader, limit)? };
    let is_truncated = bytes.len() as u64 == limit;
    Ok((bytes, is_truncated, reader))
}

/// The cause and the remedy, for a file that is no workbook and starts with `start`.
fn describe_unsupported_format(start: &str, extension: &str) -> Option<(String, &'static str)> {
    let (format, remedy) = match start.trim_start() {
        _ if start.starts_with("PAR1\x15") => {
            return Some(("it is a Parquet file".to_owned(), "convert it to CSV, or link it as a frame in Python"));
        }
        _ if !is_workbook(extension) => return None,
        "" => return Some(("the file is empty".to_owned(), "give a table with a header")),
        text if text.contains('\0') => ("binary data", "save it again as .xlsx or CSV"),
        text if text.starts_with("<?xml") => ("XML", "open it in a spreadsheet program, and save it as .xlsx"),
        text if text.starts_with('<') => ("HTML", "open it in a spreadsheet program, and save it as .xlsx"),
        _ => ("text, such as CSV", "rename it to .csv"),
    };
    Some((format!("it is named .{extension}, but is no workbook: it holds {format}"), remedy))
}

/// Data that was copied from Markdown has such a line before and after it.
fn is_code_fence(line: &[u8]) -> bool {
    line.trim_ascii().strip_prefix(b"```").is_some_and(|language| language.iter().all(u8::is_ascii_lowercase))
}

fn is_workbook(extension: &str) -> bool {
    matches!(extension, "xlsx" | "xlsm" | "xls" | "ods")
}

pub fn is_table(extension: &str) -> bool {
    matches!(extension, "csv" | "tsv" | "tab")
}

/// All of a file that must be in memory at once.
pub fn whole_text(reader: Reader, path: &Path) -> Result<String> {
    whole_text_within(reader, path, (MAX_ITEM_BYTES, "64 MB"))
}

/// The same, with another limit: in bytes, and in words.
pub fn whole_text_within(reader: Reader, path: &Path, (max_bytes, limit): (usize, &'static str)) -> Result<String> {
    let mut bytes = Vec::new();
    text(reader).take(max_bytes as u64 + 1).read_to_end(&mut bytes).map_err(|error| read_failure(path, None, error))?;
    if bytes.len() > max_bytes {
        return Err(Error::Limit { what: format!("{}: the file", path.display()), limit });
    }
    String::from_utf8(bytes).map_err(|error| {
        let line = memchr::memchr_iter(b'\n', &error.as_bytes()[..error.utf8_error().valid_up_to()]).count() + 1;
        Error::input(path, Some(line as u64), "the line is not UTF-8", SAVE_AS_UTF8)
    })
}

/// A file's extension in lower case, looking past that of a compression.
pub fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let unpacked = [".bz2", ".bzip2", ".gz"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    unpacked.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
}

/// The files below a folder that have one of these extensions, by name, less `except`. A notice names the others, but
/// not hidden ones and homes.
pub fn files_in(
    folder: &Path,
    extensions: &[&str],
    except: Option<&Path>,
    progress: &Progress,
) -> Result<Vec<PathBuf>> {
    const NAMED: usize = 5;
    let except = except.and_then(|path| path.canonicalize().ok());
    let is_visible = |entry: &walkdir::DirEntry| {
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        entry.depth() == 0 || !(is_hidden || entry.path().join(HOME_MARK).exists())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_visible) {
        let entry = entry.map_err(|error| Error::io("list", folder)(error.into()))?;
        let is_wanted = entry.file_type().is_file() && (except.is_none() || entry.path().canonicalize().ok() != except);
        files.extend(is_wanted.then(|| entry.into_path()));
    }
    let (files, skipped): (Vec<_>, Vec<_>) =
        files.into_iter().partition(|file| extensions.contains(&&*extension(file)));
    if !skipped.is_empty() {
        let names: Vec<_> = skipped.iter().take(NAMED).map(|file| file.to_string_lossy()).collect();
        let more = if skipped.len() > NAMED { format!(" and {} more", skipped.len() - NAMED) } else { String::new() };
        progress
            .notice(&format!("warning: skipped {}{more}, by extension; name a file to have it read", names.join(", ")));
    }
    Ok(files)
}

/// Each file's name and size, in order of name: enough to see whether a part was made from these files.
pub fn fingerprints(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Vec<String> {
    let describe = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        format!("{name} ({} bytes)", path.metadata().map_or(0, |file| file.len()))
    };
    let mut all: Vec<String> = paths.into_iter().map(|path| describe(path.as_ref())).collect();
    all.sort();
    all
}

/// Fails once one item is over the limit. Its parser sets `item_bytes` to 0 after each.
struct Limited<R> {
    reader: R,
    item_bytes: Rc<Cell<usize>>,
}

impl<R: Read> Read for Limited<R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.item_bytes.update(|bytes| bytes + length);
        if self.item_bytes.get() > MAX_ITEM_BYTES { Err(io::ErrorKind::FileTooLarge.into()) } else { Ok(length) }
    }
}
