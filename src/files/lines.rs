//! Text files, line by line.

use std::io::{BufRead, Read};
use std::path::Path;

use super::{MAX_ITEM_BYTES, Reader, SAVE_AS_UTF8, read_failure, text, too_long};
use crate::{Error, Result};

const BLOCK_BYTES: usize = 1 << 20;

/// Whole lines of a file, about a megabyte of them.
pub struct Block {
    first_line: u64,
    bytes: Vec<u8>,
}

impl Block {
    /// The lines that are not blank, numbered from 1 in the file, without blanks at either end.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.all_lines().map(|(number, line)| (number, line.trim_ascii())).filter(|(_, line)| !line.is_empty())
    }

    /// Every line as it stands, without its line feed.
    pub fn all_lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let body = self.bytes.strip_suffix(b"\n").unwrap_or(&self.bytes);
        let mut start = 0;
        let ends = memchr::memchr_iter(b'\n', body).chain([body.len()]);
        (self.first_line..).zip(ends.map(move |end| &body[std::mem::replace(&mut start, end + 1)..end]))
    }

    /// The bytes from the start of line `number` on.
    pub fn starting_at(&self, number: u64) -> &[u8] {
        let mut starts = [0].into_iter().chain(memchr::memchr_iter(b'\n', &self.bytes).map(|end| end + 1));
        &self.bytes[starts.nth(number.saturating_sub(self.first_line) as usize).unwrap_or(self.bytes.len())..]
    }
}

/// Cuts a text file into blocks of whole lines. They end in a line feed, or in a file with none, a carriage return.
pub fn blocks(reader: Reader, path: &Path) -> impl Iterator<Item = Result<Block>> {
    let mut reader = text(reader);
    let (mut first_line, mut end) = (1, b'\n');
    let mut next = move || {
        let mut bytes = Vec::with_capacity(BLOCK_BYTES + 4096);
        let read = reader.by_ref().take(BLOCK_BYTES as u64).read_to_end(&mut bytes);
        if first_line == 1 && !bytes.contains(&b'\n') && bytes.contains(&b'\r') {
            end = b'\r';
        }
        let last_line = first_line + memchr::memchr_iter(end, &bytes).count() as u64;
        let last_start = memchr::memrchr(end, &bytes).map_or(0, |at| at + 1);
        read.and_then(|_| reader.by_ref().take(MAX_ITEM_BYTES as u64 + 1).read_until(end, &mut bytes))
            .map_err(|error| read_failure(path, Some(last_line), error))?;
        if bytes.len() - last_start > MAX_ITEM_BYTES {
            return Err(too_long(path, last_line));
        }
        if end == b'\r' {
            bytes.iter_mut().filter(|byte| **byte == end).for_each(|byte| *byte = b'\n');
        }
        let block = Block { first_line, bytes };
        first_line = last_line + 1;
        Ok((!block.bytes.is_empty()).then_some(block))
    };
    std::iter::from_fn(move || next().transpose())
}

/// Hands each line, blank ones too, to `take`, with its number and without blanks at either end.
pub fn for_each_line(reader: Reader, path: &Path, mut take: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    for_each_line_as_is(reader, path, |number, line| take(number, line.trim()))
}

/// The same, without only the line's end.
pub fn for_each_line_as_is(reader: Reader, path: &Path, mut take: impl FnMut(u64, &str) -> Result<()>) -> Result<()> {
    for block in blocks(reader, path) {
        for (number, line) in block?.all_lines() {
            let line = std::str::from_utf8(line).ok().filter(|line| !line.contains('\0'));
            let line = line.ok_or_else(|| Error::input(path, Some(number), "the line is not UTF-8", SAVE_AS_UTF8))?;
            take(number, line.strip_suffix('\r').unwrap_or(line))?;
        }
    }
    Ok(())
}
