//! A table's way through the server: read from a file, linked in batches of rows, and written back. Nothing is kept.

use std::path::PathBuf;

use axum::Json;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::api::answer_records;
use super::call::{Call, batch_too_large, reply, settings_of};
use super::options::MAX_BATCH;
use super::refusal::{Refusal, Reply};
use crate::engine::RequestOptions;
use crate::formats::sheet::{Sheet, UploadedTable};
use crate::formats::{Format, ReadOptions, Record};
use crate::rank::LinkOptions;
use crate::text::Language;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Upload {
    name: PathBuf,
    sheet: Option<String>,
    encoding: Option<String>,
    column: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Batch {
    header: Vec<String>,
    column: String,
    rows: Vec<Vec<String>>,
    /// The start of the whole table, which tells the column's type and language.
    first_rows: Option<Vec<Vec<String>>>,
    /// Columns, each with the property to compare it with.
    #[serde(default)]
    with: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Download {
    format: String,
}

pub fn parse_body<T: DeserializeOwned>(call: &Call) -> Reply<T> {
    settings_of(&mut serde_json::Deserializer::from_slice(&call.body))
}

/// A workbook's refusal lists its sheets, for the caller to choose from.
pub fn read(call: &Call) -> Reply {
    let Upload { name, sheet, encoding, column } = call.query()?;
    let reading = ReadOptions {
        sheet,
        column,
        encoding: encoding.map(|name| name.parse()).transpose()?,
        ..ReadOptions::default()
    };
    let refusal = match UploadedTable::read(call.body.clone(), &name, &reading) {
        Ok(table) => return Ok(Json(table.into_sheet()).into_response()),
        Err(error) => Refusal::from(error),
    };
    match crate::files::list_sheet_names(&call.body[..], &name) {
        Ok(sheets) if sheets.len() > 1 => {
            Ok((refusal.status, Json(json!({"error": refusal.message, "sheets": sheets}))).into_response())
        }
        _ => Err(refusal),
    }
}

/// The rows of a request as records, with the options and the language to link them by.
pub fn read_batch(call: &Call) -> Reply<(Vec<Record>, LinkOptions, Option<Language>)> {
    call.check_parameters(&["lang", "kinds", "explain", "min_confidence", "candidates", "with", "add"])?;
    let Batch { header, column, rows, first_rows, with } = parse_body(call)?;
    if rows.len().max(first_rows.as_ref().map_or(0, Vec::len)) > MAX_BATCH || header.len() > MAX_BATCH {
        return Err(batch_too_large());
    }
    let request = call.query::<RequestOptions>()?.or(call.options());
    let (mut options, reading) = (request.linking()?, ReadOptions { column: Some(column), ..ReadOptions::default() });
    options.pairs.extend(with);
    let first = Record::of_table(&header, first_rows.unwrap_or_else(|| rows.clone()), &reading, |_| false)?;
    let mut records = Record::of_table(&header, rows, &reading, |_| false)?;
    let language = request.lang.or_else(|| Record::common_language(&first));
    call.engine.infer_column_type(&mut records, &first, language, &options)?;
    Ok((records, options, language))
}

pub fn link(call: &Call) -> Reply {
    let (records, options, language) = read_batch(call)?;
    answer_records(call, &options, &records, language, true)
}

/// The format that the URL names, and its media type.
pub fn parse_format(call: &Call) -> Reply<(Format, &'static str)> {
    Ok(match call.query::<Download>()?.format.as_str() {
        "csv" => (Format::Csv, "text/csv; charset=utf-8"),
        "tsv" => (Format::Tsv, "text/tab-separated-values; charset=utf-8"),
        "xlsx" => (Format::Xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
        _ => return Err(Refusal::bad("format must be csv, tsv or xlsx")),
    })
}

pub fn write(call: &Call) -> Reply {
    let (format, content_type) = parse_format(call)?;
    reply(content_type, parse_body::<Sheet>(call)?.write(format)?)
}
