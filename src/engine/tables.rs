//! What a table says of its mentions: which columns are compared with properties, a column's type, and a user's marks.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::Engine;
use crate::files::Column;
use crate::formats::{Input, Mark, ReadOptions, Record, is_fixed_column, to_choice_text};
use crate::index::letters;
use crate::rank::{ColumnType, Decision, Link, LinkOptions, MAX_CELL_BYTES, Row, folded};
use crate::text::Language;
use crate::{Error, Progress, Result};

/// So many of a row's other cells are soft context.
const MAX_OTHER_CELLS: usize = 10;
/// A column's type is told from the sure ones among so many rows.
const SURVEYED_ROWS: usize = 200;
const SURVEYED_CANDIDATES: usize = 10;
const MAX_REFRESHED_CANDIDATES: usize = 100;

impl Engine {
    /// The names of the properties that entities have: columns of tables, and URIs.
    pub fn properties(&self) -> impl Iterator<Item = &str> {
        let list = || self.retriever.index.entities.properties().into_iter().map(str::to_owned).collect();
        self.properties.get_or_init(list).iter().map(String::as_str)
    }

    /// The property that has this name or URI, or whose URI ends in it. Letter case and punctuation do not count.
    pub fn property(&self, name: &str) -> Result<&str> {
        let exact = self.properties().find(|&property| property == name);
        exact.or_else(|| self.property_like(name)).ok_or_else(|| {
            let some: Vec<&str> = self.properties().take(10).map(crate::kb::iri::local_name).collect();
            let remedy = if some.is_empty() {
                "build it from a table with such a column".to_owned()
            } else {
                format!("it has {}", some.join(", "))
            };
            Error::Argument(format!("the home has no property {name:?}; {remedy}"))
        })
    }

    fn property_like(&self, name: &str) -> Option<&str> {
        let by_letters = self.properties_by_letters.get_or_init(|| {
            // Of two with the same ending, the first wins.
            self.retriever
                .index
                .entities
                .properties()
                .into_iter()
                .rev()
                .map(|name| (letters(name), name.to_owned()))
                .collect()
        });
        by_letters.get(&letters(name)).map(String::as_str).filter(|_| name.contains(char::is_alphanumeric))
    }

    /// The same options, with each property by the name that the home has for it.
    pub(super) fn with_own_properties(&self, options: &LinkOptions) -> Result<LinkOptions> {
        let own = |name: &String| self.property(name).map(str::to_owned);
        let pairs = options.pairs.iter().map(|(column, property)| Ok((column.clone(), own(property)?)));
        Ok(LinkOptions {
            pairs: pairs.collect::<Result<_>>()?,
            added: options.added.iter().map(own).collect::<Result<_>>()?,
            ..options.clone()
        })
    }

    /// The same options, and those that fill the columns of properties and candidates from an earlier run on the table.
    pub(super) fn with_earlier_columns(&self, record: &Record, options: &LinkOptions) -> LinkOptions {
        let mut options = options.clone();
        for name in record.list_own_columns().filter(|name| !is_fixed_column(name)) {
            let rank = name.strip_prefix("candidate_").and_then(|rest| rest.split('_').next()?.parse().ok());
            options.candidates = options.candidates.max(rank.unwrap_or(0).min(MAX_REFRESHED_CANDIDATES));
            let is_new =
                |property: &&str| options.added.iter().all(|added| self.property(added).ok() != Some(property));
            let property =
                self.property_like(name.strip_prefix("property_").unwrap_or(name)).filter(is_new).map(str::to_owned);
            options.added.extend(property);
        }
        options
    }

    /// Each of a record's other cells: its column, its text, and the property that it is compared with, if any.
    fn paired<'a>(
        &'a self,
        record: &'a Record,
        pairs: &'a [(String, String)],
    ) -> Result<Vec<(&'a str, String, Option<&'a str>)>> {
        let mut cells: Vec<_> =
            record.other_cells().map(|(column, text)| (column, text, self.property_like(column))).collect();
        for (column, property) in pairs {
            let property = self.property(property)?;
            cells.iter_mut().filter(|cell| cell.2 == Some(property)).for_each(|cell| cell.2 = None);
            let place =
                Column { given: Some(column), usual: &[] }.find(&cells.iter().map(|cell| cell.0).collect::<Vec<_>>());
            match (place, record.cell(column, "with")?) {
                (Some(place), _) => cells[place].2 = Some(property),
                (None, text) => cells.extend(text.map(|text| (column.as_str(), text, Some(property)))),
            }
        }
        Ok(cells)
    }

    /// Whether a table's row has a column that is compared with a property.
    pub(super) fn has_paired_columns(&self, record: &Record, options: &LinkOptions) -> bool {
        record.is_row()
            && self.paired(record, &options.pairs).is_ok_and(|cells| cells.iter().any(|cell| cell.2.is_some()))
    }

    /// What the linker gets of a record's other cells.
    pub(crate) fn row_of(&self, record: &Record, options: &LinkOptions) -> Result<Row> {
        let mut row = Row { column: record.column_type.clone(), ..Row::default() };
        for (_, text, property) in
            self.paired(record, &options.pairs)?.into_iter().filter(|cell| !cell.1.trim().is_empty())
        {
            let is_telling = text.contains(char::is_alphabetic) || text.trim().len() == 4;
            match property {
                Some(property) => row.values.push((property.to_owned(), text)),
                None if record.is_row() && is_telling && row.others.len() < MAX_OTHER_CELLS => {
                    row.others.push(text[..text.floor_char_boundary(MAX_CELL_BYTES)].to_owned())
                }
                None => {}
            }
        }
        Ok(row)
    }

    /// Says how the first `records` of an input are compared, and returns the type of their column if it has one.
    pub(super) fn survey(
        &self,
        records: &[Record],
        language: Option<Language>,
        options: &LinkOptions,
        progress: &Progress,
    ) -> Result<Option<Arc<ColumnType>>> {
        let Some(first) = records.first() else { return Ok(None) };
        for (column, property) in
            self.paired(first, &options.pairs)?.into_iter().filter_map(|cell| Some((cell.0, cell.2?)))
        {
            progress.notice(&format!("comparing the column {column:?} with the property {property:?}"));
        }
        if !first.is_row() || first.types().next().is_some() || self.classes().next().is_none() {
            return Ok(None);
        }
        let options = LinkOptions { candidates: SURVEYED_CANDIDATES, ..options.clone() };
        let link = |record: &Record| {
            let row = self.row_of(record, &options).ok()?;
            let link: Link = self.link(&record.document(language).with_row(&row), &options).ok()?.pop()?;
            Some(link.candidates.iter().map(|each| (each.entity, each.score as f32)).collect())
        };
        let rows: Vec<Vec<_>> = records[..records.len().min(SURVEYED_ROWS)].par_iter().filter_map(link).collect();
        let found = self.guarded(|| Ok(ColumnType::infer(&rows, &self.retriever.index)))?;
        if let Some(ColumnType { class, rows: [some, all], .. }) = &found {
            progress.notice(&format!(
                "the column's type is {:?}, by {some} of {all} sure rows",
                self.entity_with_id(*class).label()
            ));
        }
        Ok(found.map(Arc::new))
    }

    /// Gives `rows` the type that their column has in the table's `first` rows. [`Engine::answer_input`] does so by itself.
    pub fn infer_column_type(
        &self,
        rows: &mut [Record],
        first: &[Record],
        language: Option<Language>,
        options: &LinkOptions,
    ) -> Result<()> {
        let found = self.survey(first, language, options, &Progress::default())?;
        rows.iter_mut().for_each(|row| row.column_type.clone_from(&found));
        Ok(())
    }

    /// Whether the entity with this `id` has no name `label`. A URI always denotes the same entity.
    pub(crate) fn is_reassigned(&self, id: &str, label: &str) -> bool {
        self.resolve(id).is_some_and(|entity| {
            let to_key = |name: &str| folded(&to_choice_text(name));
            let labels = label.match_indices(": ").map(|(end, _)| &label[..end]).chain([label]).map(to_key);
            let is_label = |name: &str| labels.clone().any(|label| label == to_key(name));
            let has_label =
                || is_label(&entity.label()) || self.names_of(entity).values().flatten().any(|name| is_label(name));
            !crate::kb::iri::is_uri(id) && !has_label()
        })
    }

    /// The decisions that a user has marked in the column `xel_decision` of a linked table. `pairs` are as in
    /// [`LinkOptions::pairs`].
    pub fn marked_decisions(
        &self,
        path: &Path,
        reading: &ReadOptions,
        pairs: &[(String, String)],
    ) -> Result<Vec<Decision>> {
        let (mut all, options) = (IndexMap::new(), LinkOptions { pairs: pairs.to_vec(), ..LinkOptions::default() });
        Input::File(path).read(reading, &|_| true, |record| {
            let fault = |cause: String, remedy| Error::input(path, Some(record.line), cause, remedy);
            let entity = match record
                .parse_mark(|id| self.resolve(id).is_some())
                .map_err(|(cause, remedy)| fault(cause.to_owned(), remedy))?
            {
                None => return Ok(()),
                Some(Mark::NoMatch) => None,
                Some(Mark::Entity { id, label: Some(label) }) if self.is_reassigned(&id, &label) => {
                    let cause = format!("the row confirms {label:?}, but its id {id:?} now denotes another entity");
                    return Err(fault(cause, "link the table again, or write the entity's current id"));
                }
                Some(Mark::Entity { id, .. }) => {
                    let unknown =
                        || fault(format!("the home has no entity {id:?}"), "write an id of the home, ok, or no match");
                    Some(self.resolve(&id).ok_or_else(unknown)?)
                }
            };
            let name = record.keywords.first().filter(|name| !name.is_empty());
            let name = name
                .ok_or_else(|| fault("the row has a decision, but no name".to_owned(), "empty its xel_decision"))?
                .clone();
            let decision = Decision::new(name, self.row_of(&record, &options)?.values.into_iter().collect(), entity);
            match all.entry(decision.key()).or_insert((record.line, decision.clone())) {
                (line, earlier) if earlier.uri != decision.uri => {
                    let cause = format!("row {line} decides otherwise for {:?}", decision.name);
                    Err(fault(cause, "mark only one of them, or tell them apart by a column and `with`"))
                }
                _ => Ok(()),
            }
        })?;
        Ok(all.into_values().map(|(_, decision)| decision).collect())
    }
}
