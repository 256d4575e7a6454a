//! The review of a table: its rows' links in the form that a reviewer needs, and the user's file with the outcome in it.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::response::IntoResponse;
use base64::Engine as _;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::call::{Call, reply};
use super::refusal::{Refusal, Reply};
use super::tables::{parse_body, parse_format, read_batch};
use crate::engine::Engine;
use crate::formats::sheet::UploadedTable;
use crate::formats::{
    Answer, Finding, Format, ListedEntity, Mark, Object, OtherIds, ReadOptions, Record, WorkbookWriter, list_choices,
};
use crate::home::rounded;
use crate::index::Entity;
use crate::rank::{Alternative, Link, Status};

#[derive(Serialize)]
struct ReviewedEntity<'a> {
    #[serde(flatten)]
    listed: ListedEntity,
    #[serde(flatten)]
    ids: OtherIds,
    confidence: f64,
    agrees: &'a [String],
    conflicts: &'a [String],
}

#[derive(Serialize)]
struct ReviewedRow<'a> {
    /// One for each of xel's columns.
    cells: Vec<String>,
    status: Status,
    is_doubtful: bool,
    candidates: Vec<ReviewedEntity<'a>>,
    /// The row's own `xel_decision`, restated where `ok` would now mean another entity.
    decision: String,
    /// What that decides: an entity, or null for no match.
    #[serde(skip_serializing_if = "Option::is_none")]
    decided: Option<Option<ReviewedEntity<'a>>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Outcome {
    name: PathBuf,
    /// The file, in Base64.
    content: String,
    sheet: Option<String>,
    encoding: Option<String>,
    column: Option<String>,
    columns: Vec<String>,
    /// For the first rows of the file.
    rows: Vec<RowOutcome>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RowOutcome {
    cells: Vec<String>,
    decision: String,
    candidates: Vec<String>,
    is_doubtful: bool,
}

/// A row's results as the reviewer left them.
#[derive(Default)]
struct GivenCells {
    cells: Vec<String>,
    choices: Vec<String>,
    is_doubtful: bool,
}

impl Finding for GivenCells {
    const COLUMNS: &[&str] = &[];
    const FIELD: &str = "";
    const IS_REVIEWED: bool = true;

    fn rows(&self, _: &Record, _: &[String]) -> Vec<Vec<String>> {
        vec![self.cells.clone()]
    }

    fn review(&self) -> (Vec<String>, bool) {
        (self.choices.clone(), self.is_doubtful)
    }

    fn write_lines(&self, _: &mut Vec<u8>) {}

    fn write_fields(_: &[Self], _: &mut Object) {}
}

pub fn review(call: &Call) -> Reply {
    let (mut records, mut options, language) = read_batch(call)?;
    options.is_reviewed = true;
    for record in &mut records {
        record.void_stale_confirmation(|id, label| call.engine.is_reassigned(id, label));
    }
    let answers = call.engine.answer_all(&options, &records, language)?;
    let rows: Vec<ReviewedRow> = answers.iter().map(|answer| to_reviewed_row(&call.engine, answer)).collect();
    Ok(Json(json!({"columns": answers.first().map(|first| &*first.columns), "rows": rows})).into_response())
}

fn to_reviewed_row<'a>(engine: &Engine, answer: &'a Answer<Link>) -> ReviewedRow<'a> {
    let describe = |entity: Entity, confidence, agrees, conflicts| ReviewedEntity {
        listed: entity.into(),
        ids: entity.into(),
        confidence: rounded(confidence),
        agrees,
        conflicts,
    };
    let link = answer.findings.iter().flatten().next();
    let alternatives = link.into_iter().flat_map(|link| &link.alternatives);
    let decided = match answer.record.parse_mark(|id| engine.resolve(id).is_some()) {
        Ok(Some(Mark::NoMatch)) => Some(None),
        Ok(Some(Mark::Entity { id, .. })) => engine.resolve(&id).map(|entity| Some(describe(entity, 1.0, &[], &[]))),
        _ => None,
    };
    let linked_uri = link.and_then(|link| link.entity).map(|entity| entity.uri()).unwrap_or_default();
    ReviewedRow {
        cells: answer.cells(),
        status: link.map_or(Status::None, |link| link.status),
        is_doubtful: link.is_some_and(Link::is_doubtful),
        candidates: alternatives
            .map(|Alternative { entity, confidence, agrees, conflicts }| {
                describe(*entity, *confidence, agrees, conflicts)
            })
            .collect(),
        decision: answer.record.get_decision(&linked_uri),
        decided,
    }
}

/// Writes the file that `xel link` would, with the given results.
pub fn amend(call: &Call) -> Reply {
    let ((format, content_type), outcome) = (parse_format(call)?, parse_body::<Outcome>(call)?);
    let Outcome { name, content, sheet, encoding, column, columns, rows } = outcome;
    let source = base64::engine::general_purpose::STANDARD
        .decode(content)
        .map_err(|_| Refusal::bad("content must be Base64"))?;
    let reading = ReadOptions {
        sheet,
        column,
        encoding: encoding.map(|name| name.parse()).transpose()?,
        ..ReadOptions::default()
    };
    let table = UploadedTable::read(source.clone(), &name, &reading)?;
    let (is_list, mut records, columns) = (table.is_list, table.into_records(), Arc::<[String]>::from(columns));
    if rows.len() > records.len() || rows.iter().any(|row| row.cells.len() != columns.len() + 1) {
        return Err(Refusal::bad(
            "give at most the file's rows, each with a cell for each of columns and one for its error",
        ));
    }
    let (mut rows, mut findings) = (rows.into_iter(), Vec::new());
    for record in &mut records {
        let given = rows.next().map(|row| apply_outcome(&call.engine, record, row, &columns)).transpose()?;
        findings.push(given.unwrap_or(Ok(Vec::new())));
    }
    let mut out = Vec::new();
    for (index, (record, findings)) in records.iter().zip(findings).enumerate() {
        let answer = Answer { record, language: None, findings, columns: Arc::clone(&columns) };
        out.extend(if index == 0 { format.opening(Some(&answer)) } else { Vec::new() });
        format.write(&answer, &mut out);
    }
    if format == Format::Xlsx {
        let mut writer = WorkbookWriter::in_memory()?;
        if !is_list {
            writer.copy_workbook(source, &name, &reading)?;
        }
        writer.write(&out)?;
        out = writer.finish()?;
    }
    reply(content_type, out)
}

/// Puts the decision into the `record`, and returns its findings or its error.
fn apply_outcome(
    engine: &Engine,
    record: &mut Record,
    RowOutcome { mut cells, decision, candidates, is_doubtful }: RowOutcome,
    columns: &[String],
) -> Reply<Result<Vec<GivenCells>, String>> {
    let position = |name: &str| columns.iter().position(|column| column == name);
    let [uri, label] = ["uri", "label"].map(|name| position(name).map_or("", |index| &cells[index]));
    if !uri.is_empty() && (engine.resolve(uri).is_none() || engine.is_reassigned(uri, label)) {
        let cause = format!("row {} is linked to {label:?}, which the home no longer has as {uri:?}", record.line);
        return Err(Refusal::bad(format!("{cause}; link the table again, and decide that row anew")));
    }
    let entities = candidates.iter().filter_map(|id| engine.resolve(id));
    let choices = list_choices(!uri.is_empty(), entities);
    position("decision").inspect(|&index| cells[index].clone_from(&decision));
    let error = cells.pop().filter(|error| !error.is_empty() && decision.is_empty());
    record.set_decision(decision);
    Ok(error.map_or(Ok(vec![GivenCells { cells, choices, is_doubtful }]), Err))
}
