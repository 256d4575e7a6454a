//! Reading texts to annotate: files, folders, lines, JSON records, tables and NIF.

use std::io::Read;
use std::path::Path;

use serde_json::json;

use super::json::for_each_json;
use super::read::for_each_row;
use super::record::{MAX_DOCUMENT_BYTES, Subject};
use super::{ReadOptions, Record, nif};
use crate::files::{self, SAVE_AS_UTF8};
use crate::{Error, Result};

const EXTENSIONS: [&str; 10] = ["txt", "text", "md", "html", "htm", "xhtml", "json", "jsonl", "ndjson", ""];

/// Hands each text of a file, or of the files below a folder, to `take`.
pub fn read_texts(path: &Path, options: &ReadOptions, take: &mut dyn FnMut(Record) -> Result<()>) -> Result<()> {
    if !path.is_dir() {
        return read_file(path, false, options, take);
    }
    let files = files::files_in(path, &EXTENSIONS, options.except.as_deref(), &options.progress)?;
    if files.is_empty() {
        return Err(Error::input(
            path,
            None,
            "the folder holds no text",
            "give .txt, .md, .html, .json or .jsonl files",
        ));
    }
    files.iter().try_for_each(|file| read_file(file, true, options, take))
}

fn read_file(
    path: &Path,
    is_in_folder: bool,
    options: &ReadOptions,
    take: &mut dyn FnMut(Record) -> Result<()>,
) -> Result<()> {
    let (file, subject) = (options.open(path)?, Subject::text(options.column.as_deref()));
    let is_html = matches!(&*file.extension, "html" | "htm" | "xhtml");
    let take = &mut |record| take(Record { is_html, ..record });
    let is_plain =
        is_html || (matches!(&*file.extension, "txt" | "text" | "md") && !file.start.trim_start().starts_with("{\""));
    if !is_html && file.is_table_with(subject.column()) {
        for_each_row(file, path, subject, "name the column of texts with `column`", take)
    } else if !is_plain && nif::is_nif(&file.extension, file.start.trim_start()) {
        nif::read(&files::whole_text(file.reader, path)?, path)?
            .into_iter()
            .filter(|record| record.text.is_some())
            .try_for_each(take)
    } else if !is_plain && file.is_json() {
        for_each_json(file.reader, path, subject, |_, record| take(record))
    } else if options.lines {
        files::for_each_line_as_is(file.reader, path, |line, text| {
            let id = if !is_in_folder { json!(line) } else { json!(format!("{}:{line}", path.display())) };
            take(Record::at(line).with_field("id", id).with_text(Some(text)))
        })
    } else {
        let mut bytes = Vec::new();
        let read = files::text(file.reader).take(MAX_DOCUMENT_BYTES as u64 + 1).read_to_end(&mut bytes);
        read.map_err(|error| files::read_failure(path, None, error))?;
        let id = Some(path).filter(|&path| path != Path::new("-")).map(|path| path.display().to_string());
        let refused = |fault: String| Record::at(1).with_field("id", &id).with_fault(fault);
        take(match std::str::from_utf8(&bytes).ok().filter(|text| !text.contains('\0')) {
            _ if bytes.len() > MAX_DOCUMENT_BYTES => {
                refused("the text is over the limit of 10 MB; split it, or use `lines`".to_owned())
            }
            Some(text) => Record::at(1).with_field("id", &id).with_text(Some(text)),
            None => refused(format!("{} is not UTF-8; {SAVE_AS_UTF8}", path.display())),
        })
    }
}
