//! A reviewer's mark in the column `xel_decision`.

use serde::{Deserialize, Serialize};

use super::Record;
use super::cells::{DECISION, OUR_PREFIX};
use crate::index::Entity;
use crate::rank::MAX_ALTERNATIVES;

/// A drop-down has `ok`, the candidates, and `no match`.
#[cfg(feature = "workbooks")]
pub const MAX_CHOICE_COUNT: usize = MAX_ALTERNATIVES + 2;
pub const STALE_PREFIX: &str = "stale:";
const MAX_CHOICE_DETAIL_CHARS: usize = 60;

const CONFIRMATIONS: [&str; 8] = ["ok", "yes", "y", "x", "true", "confirm", "confirmed", "corrected"];
const REJECTIONS: [&str; 5] = ["no match", "nomatch", "no_match", "none", "nil"];

/// What a user has decided for a row.
pub enum Mark {
    /// `label` is the one that the reviewer saw. In a choice of a drop-down, a colon and a description may follow it.
    Entity {
        id: String,
        label: Option<String>,
    },
    NoMatch,
}

/// What a workbook needs to make a row of links ready for review.
#[derive(Serialize, Deserialize)]
pub struct Review {
    /// In the input, from 1.
    pub row_number: u64,
    /// How many of the row's last cells are xel's.
    pub added_count: usize,
    pub choices: Vec<String>,
    pub is_doubtful: bool,
}

/// The entries of a row's drop-down. One for a candidate ends with its id between `<` and `>`.
pub fn list_choices<'a>(is_linked: bool, candidates: impl Iterator<Item = Entity<'a>>) -> Vec<String> {
    let describe = |entity: Entity| {
        let values = || entity.values().map(|value| value.1).collect::<Vec<_>>().join(", ");
        let detail = entity.description().map_or_else(values, str::to_owned);
        let detail: String = detail.chars().take(MAX_CHOICE_DETAIL_CHARS).collect();
        format!("{} <{}>", to_choice_text(&[&*entity.label(), detail.trim()].join(": ")), entity.uri())
    };
    let candidates = candidates.take(MAX_ALTERNATIVES).map(describe);
    is_linked
        .then(|| CONFIRMATIONS[0].to_owned())
        .into_iter()
        .chain(candidates)
        .chain([REJECTIONS[0].to_owned()])
        .collect()
}

/// Without what a spreadsheet program would take for a formula, or xel for the start of the id.
pub fn to_choice_text(text: &str) -> String {
    let text = text.replace(['<', '\n'], " ");
    text.trim_start_matches(['=', '+', '-', '@', '\'', ' ']).trim_end_matches([':', ' ']).to_owned()
}

/// The text and the id of an entry of [`list_choices`].
fn parse_choice(mark: &str) -> Option<(&str, &str)> {
    mark.strip_suffix('>')?.split_once(" <")
}

fn is_among(words: &[&str], text: &str) -> bool {
    words.iter().any(|word| text.eq_ignore_ascii_case(word))
}

impl Record {
    fn find_own_cell(&self, name: &str) -> Option<String> {
        let cell = match &self.row {
            Some(row) => row.content.cells[row.find_own_column(name)?].clone(),
            None => self.find_cell(&format!("{OUR_PREFIX}{name}"))?,
        };
        Some(cell.trim().to_owned())
    }

    /// The id that the reviewer confirmed, which is empty for a row without a link.
    fn find_confirmed_id(&self) -> Option<String> {
        self.find_own_cell(DECISION).filter(|mark| is_among(&CONFIRMATIONS, mark))?;
        self.find_own_cell("uri")
    }

    /// The mark that keeps the meaning of `ok` beside `new_uri`, if that differs from the confirmed id.
    pub(super) fn restate_confirmation(&self, new_uri: &str) -> Option<String> {
        let id = self.find_confirmed_id().filter(|id| id != new_uri)?;
        // With its label, a later run can tell whether the id still denotes that entity.
        Some(match to_choice_text(&self.find_own_cell("label").unwrap_or_default()) {
            _ if id.is_empty() => REJECTIONS[0].to_owned(),
            label if !label.is_empty() => format!("{label} <{id}>"),
            _ if is_among(&CONFIRMATIONS, &id) || is_among(&REJECTIONS, &id) => format!("<{id}>"),
            _ => id,
        })
    }

    /// The names of the columns that an earlier run added to its table, without their prefix.
    pub(crate) fn list_own_columns(&self) -> impl Iterator<Item = &str> {
        self.row.iter().flat_map(|row| &row.layout.header).filter_map(|name| name.strip_prefix(OUR_PREFIX))
    }

    /// Its mark as it must read beside `new_uri`.
    #[cfg(feature = "server")]
    pub(crate) fn get_decision(&self, new_uri: &str) -> String {
        self.restate_confirmation(new_uri).or_else(|| self.find_own_cell(DECISION)).unwrap_or_default()
    }

    /// Has no effect if its table lacks the column.
    #[cfg(feature = "server")]
    pub(crate) fn set_decision(&mut self, mark: String) {
        if let Some(row) = &mut self.row
            && let Some(index) = row.find_own_column(DECISION).filter(|&index| row.content.cells[index].trim() != mark)
        {
            row.content.cells[index] = mark;
            row.content.typed_cells.retain(|cell| cell.0 != index);
        }
    }

    /// Voids a decision whose id now denotes another entity, as `is_reassigned(id, label)` reports. Returns the new mark.
    pub(crate) fn void_stale_confirmation(&mut self, is_reassigned: impl Fn(&str, &str) -> bool) -> Option<String> {
        let index = self.row.as_ref()?.find_own_column(DECISION)?;
        let Ok(Some(Mark::Entity { id, label: Some(label) })) = self.parse_mark(|_| false) else { return None };
        let mark = is_reassigned(&id, &label).then(|| format!("{STALE_PREFIX} ok for {label} ({id})"))?;
        self.row.as_mut()?.content.cells[index].clone_from(&mark);
        Some(mark)
    }

    /// The error is a cause and a remedy.
    pub(crate) fn parse_mark(
        &self,
        is_id: impl Fn(&str) -> bool,
    ) -> Result<Option<Mark>, (&'static str, &'static str)> {
        let missing =
            ("there is no column xel_decision", "give a table from `xel link`, and write ok, an id or no match there");
        let mark = self.find_own_cell(DECISION).or_else(|| self.row.is_none().then(String::new)).ok_or(missing)?;
        let (is_confirmation, is_rejection) = (is_among(&CONFIRMATIONS, &mark), is_among(&REJECTIONS, &mark));
        match self.find_own_cell("uri").unwrap_or_default() {
            _ if mark.is_empty() => Ok(None),
            _ if mark.starts_with(STALE_PREFIX) => Err((
                "the row's decision is stale, since its id now denotes another entity",
                "decide it again, or empty it",
            )),
            id if (is_confirmation || is_rejection) && is_id(&mark) && id != mark => {
                Err(("the decision is also an id of the home", "write confirmed, no match, or the id between < and >"))
            }
            _ if is_rejection => Ok(Some(Mark::NoMatch)),
            id if !is_confirmation && id != mark => {
                let (label, id) = parse_choice(&mark).filter(|_| !is_id(&mark)).unzip();
                Ok(Some(Mark::Entity { id: id.unwrap_or(&mark).to_owned(), label: label.map(str::to_owned) }))
            }
            id if id.is_empty() => Err(("the row is confirmed, but has no xel_uri", "write an id, or no match")),
            id => Ok(Some(Mark::Entity { id, label: self.find_own_cell("label").filter(|label| !label.is_empty()) })),
        }
    }
}
