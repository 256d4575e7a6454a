//! Streaming the values of a JSON array, or JSON values one after another.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, Read};
use std::path::Path;
use std::rc::Rc;

use serde::de::{self, Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Limited, MAX_ITEM_BYTES, Reader, blocks, extension, is_code_fence, peek_start, read_failure, text};
use crate::{Error, Result};

/// Hands each value to `take`, with the line where it starts. Broken JSON is an error, whose remedy is `form`.
pub fn for_each_value(
    reader: Reader,
    path: &Path,
    form: &'static str,
    mut take: impl FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    for_each_record(reader, path, form, |line, json| {
        take(line, json.map_err(|cause| Error::input(path, Some(line), cause, form))?)
    })
}

/// Like [`for_each_value`], but in JSON Lines `take` gets the cause of an invalid line, and the reading continues.
pub fn for_each_record(
    reader: Reader,
    path: &Path,
    form: &'static str,
    mut take: impl FnMut(u64, Result<&str, String>) -> Result<()>,
) -> Result<()> {
    let (start, _, reader) = peek_start(reader).map_err(|error| read_failure(path, None, error))?;
    let mut decoded = Vec::new();
    text(Box::new(io::Cursor::new(start))).read_to_end(&mut decoded).map_err(Error::io("read", path))?;
    if !is_json_lines(&String::from_utf8_lossy(&decoded), path) {
        return stream_values(reader, path, form, |line, json| take(line, Ok(json)));
    }
    let (mut first_line, mut pending) = (0, Vec::new());
    for block in blocks(reader, path) {
        for (number, line) in block?.all_lines().filter(|(_, line)| !is_code_fence(line)) {
            // An indented line continues a pretty-printed value, unless it starts a record of its own.
            let is_record =
                || line.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(line).is_ok();
            let is_continuation = match line.first() {
                Some(b' ' | b'\t') => {
                    pending.trim_ascii_end().ends_with(b"[") || pending.trim_ascii_end().ends_with(b",") || !is_record()
                }
                first => matches!(first, Some(b'}' | b']')),
            };
            if !(is_continuation && pending.len() < MAX_ITEM_BYTES && is_unfinished(&pending)) {
                parse_line(&pending, first_line, &mut take)?;
                first_line = number;
                pending.clear();
            }
            pending.extend(line.iter().chain(b"\n"));
        }
    }
    parse_line(&pending, first_line, &mut take)
}

/// Whether the file has a value a line, by its extension or by a complete value in one of its first two lines.
fn is_json_lines(start: &str, path: &Path) -> bool {
    let is_complete = |line: &str| line.starts_with(['{', '"']) && serde_json::from_str::<IgnoredAny>(line).is_ok();
    let mut lines = start.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let Some(first) = lines.next().filter(|first| !first.trim_start().starts_with('[') && !first.ends_with(['{', '[']))
    else {
        return false;
    };
    matches!(&*extension(path), "jsonl" | "ndjson") || is_complete(first) || lines.next().is_some_and(is_complete)
}

/// A value of several lines is not parsed again for each of them: it ends with a bracket in the first column.
fn is_unfinished(pending: &[u8]) -> bool {
    match memchr::memrchr(b'\n', pending.trim_ascii_end()) {
        Some(index) => !matches!(pending[index + 1], b'}' | b']'),
        None => {
            !pending.trim_ascii().is_empty()
                && serde_json::from_slice::<IgnoredAny>(pending).is_err_and(|error| error.is_eof())
        }
    }
}

fn parse_line(bytes: &[u8], line: u64, take: &mut impl FnMut(u64, Result<&str, String>) -> Result<()>) -> Result<()> {
    let Ok(text) = std::str::from_utf8(bytes) else { return take(line, Err("the line is not UTF-8".to_owned())) };
    let values = serde_json::Deserializer::from_str(text.trim_end()).into_iter::<&RawValue>();
    match values.collect::<Result<Vec<_>, _>>() {
        Ok(values) => values.into_iter().try_for_each(|value| take(line, Ok(value.get()))),
        Err(error) => take(line, Err(format!("invalid JSON: {} at column {}", cause_of(&error), error.column()))),
    }
}

fn stream_values(
    reader: Reader,
    path: &Path,
    form: &'static str,
    mut take: impl FnMut(u64, &str) -> Result<()>,
) -> Result<()> {
    let mut reader = text(reader);
    let line = Cell::new(1);
    let first = first_byte(&mut reader, &line).map_err(|error| read_failure(path, None, error))?;
    let blank_lines = line.get() - 1;
    let invalid = |error: serde_json::Error| match error.is_io() {
        true => read_failure(path, Some(line.get()), error.into()),
        false => {
            let cause = format!("{} at column {}", cause_of(&error), error.column());
            Error::input(path, Some(error.line() as u64 + blank_lines), cause, form)
        }
    };
    let item_bytes = Rc::new(Cell::new(0));
    let mut take_raw = |raw: Box<RawValue>| {
        item_bytes.set(0);
        take(line.get() - memchr::memchr_iter(b'\n', raw.get().as_bytes()).count() as u64, raw.get())
    };
    let reader = Limited { reader: CountLines { reader, line: &line }, item_bytes: Rc::clone(&item_bytes) };
    let mut json = serde_json::Deserializer::from_reader(reader);
    match first {
        Some(b'[') => {
            let mut stopped = None;
            let read = json.deserialize_seq(Elements(|raw| take_raw(raw).map_err(|error| stopped = Some(error))));
            stopped.map_or_else(|| read.and_then(|()| json.end()).map_err(invalid), Err)
        }
        Some(b'{' | b'"') => json.into_iter().try_for_each(|raw| take_raw(raw.map_err(invalid)?)),
        Some(_) => Err(Error::input(path, Some(line.get()), "expected '[' or '{'", form)),
        None => Err(Error::input(path, None, "the file is empty", form)),
    }
}

/// The message without its place, which is that within one value.
pub fn cause_of(error: &serde_json::Error) -> String {
    error.to_string().split(" at line ").next().unwrap_or_default().to_owned()
}

/// Skips blanks, and looks at what follows them.
fn first_byte(reader: &mut impl BufRead, line: &Cell<u64>) -> io::Result<Option<u8>> {
    loop {
        match reader.fill_buf()?.first().copied() {
            Some(blank) if blank.is_ascii_whitespace() => line.set(line.get() + u64::from(blank == b'\n')),
            other => return Ok(other),
        }
        reader.consume(1);
    }
}

/// serde_json reads a byte at a time, so `line` is where it has got to.
struct CountLines<'a, R> {
    reader: R,
    line: &'a Cell<u64>,
}

impl<R: Read> Read for CountLines<'_, R> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.reader.read(buffer)?;
        self.line.set(self.line.get() + buffer[..length].iter().filter(|&&byte| byte == b'\n').count() as u64);
        Ok(length)
    }
}

struct Elements<F>(F);

impl<'de, F: FnMut(Box<RawValue>) -> Result<(), ()>> Visitor<'de> for Elements<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut elements: A) -> Result<(), A::Error> {
        while let Some(raw) = elements.next_element()? {
            self.0(raw).map_err(|()| de::Error::custom("stopped"))?;
        }
        Ok(())
    }
}
