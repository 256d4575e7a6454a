//! The rows of a table that `mysqldump` has written, as they stream. Its own `CREATE TABLE` names the columns.

use std::borrow::Cow;
use std::path::Path;

use super::Block;
use crate::{Error, Result};

const REMEDY: &str = "download the file again";

/// NULL is empty.
pub type Value<'a> = Cow<'a, [u8]>;

pub struct SqlTable<'a> {
    path: &'a Path,
    pub name: String,
    columns: Vec<String>,
    is_in_insert: bool,
    /// Whether its header promises a closing comment, which has not yet come.
    awaits_end: bool,
}

impl<'a> SqlTable<'a> {
    /// From the `start` of its file.
    pub fn new(path: &'a Path, start: &str) -> Result<Self> {
        let definition = start.split_once("CREATE TABLE").and_then(|(_, rest)| rest.split_once('('));
        let missing = || {
            Error::input(path, None, "it has no CREATE TABLE", "give a table's dump, such as enwiki-latest-page.sql.gz")
        };
        let (name, body) = definition.ok_or_else(missing)?;
        let body = body.split(';').next().unwrap_or(body);
        let mut depth = 0;
        let is_separator = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            c == ',' && depth == 0
        };
        let columns = body
            .split(is_separator)
            .filter_map(|part| Some(part.trim_start().strip_prefix('`')?.split('`').next()?.to_owned()));
        Ok(Self {
            path,
            name: name.split_whitespace().last().unwrap_or_default().trim_matches('`').to_owned(),
            columns: columns.collect(),
            is_in_insert: false,
            awaits_end: ["-- MySQL dump", "-- MariaDB dump"].iter().any(|header| start.contains(header)),
        })
    }

    pub fn place(&self, column: &str) -> Option<usize> {
        self.columns.iter().position(|name| name == column)
    }

    pub fn require(&self, column: &str) -> Result<usize> {
        let cause = || format!("the table {} has no column {column}", self.name);
        self.place(column).ok_or_else(|| Error::input(self.path, None, cause(), "give a dump of MediaWiki's own table"))
    }

    /// Rows may stand on one line, or on one each.
    pub fn read(&mut self, block: &Block, mut take: impl FnMut(&[Value])) -> Result<()> {
        let mut row = Vec::new();
        for (number, mut rest) in block.lines() {
            if !self.is_in_insert {
                self.awaits_end &= !rest.starts_with(b"-- Dump completed");
                let values = memchr::memmem::find(rest, b"VALUES").filter(|_| rest.starts_with(b"INSERT"));
                let Some(start) = values else { continue };
                (self.is_in_insert, rest) = (true, rest[start + b"VALUES".len()..].trim_ascii_start());
            }
            while let Some((&sign, after)) = rest.split_first().filter(|_| self.is_in_insert) {
                row.clear();
                rest = match sign {
                    b',' | b' ' => after,
                    b';' => {
                        self.is_in_insert = false;
                        after
                    }
                    _ => {
                        let after = values(after, &mut row).filter(|_| sign == b'(' && row.len() == self.columns.len());
                        let cause = "a row is cut off, or does not fit the table's columns";
                        let after = after.ok_or_else(|| Error::input(self.path, Some(number), cause, REMEDY))?;
                        take(&row);
                        after
                    }
                };
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        let is_cut = self.is_in_insert || self.awaits_end;
        if is_cut { Err(Error::input(self.path, None, "the file is cut off", REMEDY)) } else { Ok(()) }
    }
}

/// Reads up to the closing bracket, and returns what follows that.
fn values<'t>(mut rest: &'t [u8], row: &mut Vec<Value<'t>>) -> Option<&'t [u8]> {
    loop {
        rest = rest.trim_ascii_start();
        let (value, after) = match rest.strip_prefix(b"_binary ").unwrap_or(rest) {
            [b'\'', text @ ..] => quoted(text)?,
            _ => {
                let (bare, after) = rest.split_at(rest.iter().position(|byte| matches!(byte, b',' | b')'))?);
                (if bare == b"NULL" { &[] } else { bare }.into(), after)
            }
        };
        row.push(value);
        match after.split_first()? {
            (b',', next) => rest = next,
            (b')', next) => return Some(next),
            _ => return None,
        }
    }
}

fn quoted(mut rest: &[u8]) -> Option<(Value<'_>, &[u8])> {
    let mut unescaped = Vec::new();
    loop {
        let (plain, special) = rest.split_at(memchr::memchr2(b'\'', b'\\', rest)?);
        let (byte, after) = match special {
            [b'\\', letter, after @ ..] => {
                (b"0nrtZ".iter().position(|each| each == letter).map_or(*letter, |at| b"\0\n\r\t\x1a"[at]), after)
            }
            [b'\'', b'\'', after @ ..] => (b'\'', after),
            [b'\'', after @ ..] if unescaped.is_empty() => return Some((plain.into(), after)),
            [b'\'', after @ ..] => return Some(([&unescaped, plain].concat().into(), after)),
            _ => return None,
        };
        unescaped.extend(plain.iter().chain([&byte]));
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_reads_back_and_no_start_of_a_row_is_a_row() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..500 {
            let text: Vec<u8> = (0..random.usize(..8)).filter_map(|_| random.choice(*b"a'\\,();\n")).collect();
            let escaped =
                String::from_utf8_lossy(&text).replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n");
            let (written, mut row) = (format!("7,'{escaped}',NULL)"), Vec::new());
            assert_eq!(values(written.as_bytes(), &mut row), Some(&[][..]));
            assert_eq!(row, [&b"7"[..], &text, b""]);
            assert!((0..written.len()).all(|end| values(&written.as_bytes()[..end], &mut Vec::new()).is_none()));
        }
    }
}
