//! Sources with an entry for each entity: tables and JSON objects.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use serde_json::value::RawValue;

use super::wikidata::{Filter, Items};
use crate::files::{self, Column, Sniffed, Table, TableRow, json, list_cell};
use crate::kb::statement::{Rank, Sink, Statement};
use crate::kb::{Reading, iri};
use crate::text::Language;
use crate::{Error, Progress, Result};

const NAME_THE_COLUMNS: &str = "name yours with `id`, `label` and the like";
const JSON_FORM: &str = r#"give JSON in UTF-8 with an entity a line, like {"id": "1", "label": "Berlin"}"#;

/// The values of an entry, in the order of [`Columns::all`]. `None` where the source has no such column.
type Entry = [Option<Vec<String>>; 7];

/// An entity to index, like a row of a table. Give an id again to add its names in another language.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct NewEntity {
    /// A URI, or an id of your own.
    pub id: String,
    /// Its main name.
    pub label: String,
    /// Its other names.
    pub aliases: Vec<String>,
    /// That of the names and the description. `None` is the main language of the index.
    pub language: Option<Language>,
    /// A sentence or a paragraph that tells it from its namesakes.
    pub description: Option<String>,
    /// Words such as `city`, or URIs of classes.
    pub types: Vec<String>,
    /// A number of 0 or more that grows with how well known it is.
    pub popularity: Option<f32>,
    /// Its other properties, each with a value, such as `("country", "Peru")`.
    pub properties: Vec<(String, String)>,
}

impl NewEntity {
    /// An entity with nothing but a name.
    pub fn new(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), ..Self::default() }
    }
}

/// What errors call entities in memory. Their line is an entity's number, from 1.
pub const IN_MEMORY: &str = "entities";

pub fn read_entities(all: &[NewEntity], reading: Reading, sink: &mut dyn Sink) -> Result<()> {
    let files = [IN_MEMORY.into()];
    let mut entries = Entries::new(reading, &files);
    for (number, entity) in (1..).zip(all) {
        let NewEntity { id, label, aliases, language, description, types, popularity, properties } = entity.clone();
        let (language, popularity) =
            (Vec::from_iter(language.map(String::from)), Vec::from_iter(popularity.map(|value| value.to_string())));
        let entry = [vec![id], vec![label], aliases, language, Vec::from_iter(description), types, popularity];
        entries.add((0, number), entry.map(Some), properties.iter().map(|(name, value)| (&**name, &**value)), sink)?;
    }
    Ok(())
}

/// A file's number and a line.
type Place = (usize, u64);

pub struct Entries<'a> {
    reading: Reading<'a>,
    files: &'a [PathBuf],
    /// Where each id was first labelled in a language, by a hash of both.
    labelled: FxHashMap<u128, Place>,
}

impl<'a> Entries<'a> {
    pub fn new(reading: Reading<'a>, files: &'a [PathBuf]) -> Self {
        Self { reading, files, labelled: FxHashMap::default() }
    }

    pub fn read_table(&mut self, file: usize, sniffed: Sniffed, sink: &mut dyn Sink) -> Result<()> {
        let columns = self.reading.columns.all();
        let is_required = |&(field, column): &(usize, Column)| {
            field == 0 || column.given.is_some() || (field == 1 && self.reading.needs_labels)
        };
        let required: Vec<Column> = columns.into_iter().enumerate().filter(is_required).map(|pair| pair.1).collect();
        let mut table = Table::open(sniffed, &self.files[file], &required, NAME_THE_COLUMNS)?;
        let places = columns.map(|column| column.find(&table.header));
        let others =
            (0..).zip(&table.header).filter(|(place, name)| !places.contains(&Some(*place)) && !name.is_empty());
        let others: Vec<(usize, String)> = others.map(|(place, name)| (place, self.property(name))).collect();
        // A new name is likelier a misspelt column than a new property.
        if places[1..].iter().all(Option::is_none)
            && others.iter().all(|other| !self.reading.properties.contains(&other.1))
        {
            let cause = format!("there is no column to change among {:?}", table.header.join(", "));
            return Err(Error::input(
                &self.files[file],
                None,
                cause,
                "name yours with `label` and the like; to add a property, give the labels too",
            ));
        }
        let named_column_count = table.count_named_columns();
        while let Some(TableRow { line, cells, .. }) = table.next_row()? {
            if cells[..named_column_count].iter().all(|cell| cell.trim().is_empty()) {
                continue;
            }
            let mut entry: Entry = places.map(|place| Some(vec![cells[place?].clone()]));
            let [_, _, aliases, _, _, types, popularity] = &mut entry;
            [aliases, types].into_iter().flatten().for_each(|cell| *cell = list_cell(&cell[0]));
            popularity.iter_mut().flatten().for_each(|cell| *cell = plain_number(cell, table.separator));
            self.add((file, line), entry, others.iter().map(|(place, name)| (&**name, &*cells[*place])), sink)?;
        }
        Ok(())
    }

    pub fn read_json(
        &mut self,
        file: usize,
        sniffed: Sniffed,
        (filter, wikidata): (&Filter, &mut Items),
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let (path, columns) = (&self.files[file], self.reading.columns.all());
        json::for_each_value(sniffed.reader, path, JSON_FORM, |line, json| {
            let fault = |cause: String| Error::input(path, Some(line), cause, JSON_FORM);
            let fields: IndexMap<String, &RawValue> =
                serde_json::from_str(json).map_err(|_| fault("an entity must be an object".to_owned()))?;
            if let Some(items) = filter.items(&fields, json, self.reading) {
                for item in items.map_err(|error| fault(json::cause_of(&error)))? {
                    self.note_label(&format!("Q{}", item.number), self.reading.language, (file, line))?;
                    wikidata.add(item, sink);
                }
                return sink.check_size();
            }
            let names: Vec<&String> = fields.keys().collect();
            let mut entry = Entry::default();
            for (field, column) in columns.iter().enumerate() {
                let Some(place) = column.find(&names) else { continue };
                let wrong = || fault(format!("{:?} must be text, a number, or a list of them", names[place]));
                entry[field] = Some(texts_of(fields[place], matches!(field, 2 | 5)).ok_or_else(wrong)?);
            }
            let is_other = |(place, _): &(usize, _)| columns.iter().all(|column| column.find(&names) != Some(*place));
            let others = fields.iter().enumerate().filter(is_other).map(|(_, field)| field);
            let others: Vec<_> =
                others.filter_map(|(name, value)| Some((self.property(name), texts_of(value, false)?))).collect();
            let values = others.iter().flat_map(|(name, texts)| texts.iter().map(|text| (&**name, &**text)));
            self.add((file, line), entry, values, sink)
        })
    }

    /// The home's own spelling of a column's name.
    fn property(&self, name: &str) -> String {
        let known = Column { given: Some(name), usual: &[] }.find(self.reading.properties);
        known.map_or(name, |place| &self.reading.properties[place]).to_owned()
    }

    fn add<'v>(
        &mut self,
        place: Place,
        mut entry: Entry,
        values: impl Iterator<Item = (&'v str, &'v str)>,
        sink: &mut dyn Sink,
    ) -> Result<()> {
        let fault = |cause: String, remedy| Error::input(&self.files[place.0], Some(place.1), cause, remedy);
        entry.iter_mut().flatten().for_each(|values| values.retain(|value| !value.trim().is_empty()));
        let [id, label, _, language, description, _, popularity] =
            entry.each_ref().map(|values| Some(values.as_ref()?.first().map_or("", |first| first.trim())));
        let id = id.filter(|id| !id.is_empty()).ok_or_else(|| fault("there is no id".to_owned(), NAME_THE_COLUMNS))?;
        if id.contains(['\n', '\r']) {
            return Err(fault("the id has a line break".to_owned(), "look for a stray quote"));
        }
        let label = label.filter(|label| !label.is_empty());
        if label.is_none() && self.reading.needs_labels && entry[2].as_ref().is_none_or(Vec::is_empty) {
            return Err(fault(format!("{id:?} has no label"), "give it one, or name the column with `label`"));
        }
        let language = match language.filter(|code| !code.is_empty()) {
            None => self.reading.language,
            Some(code) => {
                code.parse().map_err(|_| fault(format!("{code:?} is no language"), "use a code such as de"))?
            }
        };
        let popularity = popularity.map(|number| match number.parse::<f32>() {
            _ if number.is_empty() => Ok(0.0),
            Ok(value) if value.is_finite() && value >= 0.0 => Ok(value),
            _ => Err(fault(format!("{number:?} is no popularity"), "write a number of 0 or more, like 1234.5")),
        });

        let key = iri::key(id);
        if let Some(value) = popularity.transpose()? {
            sink.add(&key, Statement::Popularity(value));
        }
        // A row in another language has the same properties, or leaves them out.
        for (property, value) in values.filter(|value| language == self.reading.language || !value.1.trim().is_empty())
        {
            sink.add(&key, Statement::Value(property, value.trim()));
        }
        if label.is_some() {
            self.note_label(id, language, place)?;
        }
        let aliases = entry[2].iter().flatten().map(|alias| alias.trim());
        let more_labels = entry[1].iter().flatten().skip(1).map(|label| label.trim());
        // In a build, an entity with aliases alone is labelled by one of them.
        let alias_rank = if label.is_none() && self.reading.needs_labels { Rank::Fallback } else { Rank::Alias };
        let names = label.map(|label| (label, Rank::Preferred)).into_iter();
        for (name, rank) in names.chain(aliases.chain(more_labels).map(|alias| (alias, alias_rank))) {
            if self.reading.keeps(language) {
                sink.add(&key, Statement::Name(name, language, rank));
            }
        }
        if let Some(text) = description.filter(|_| language == self.reading.language) {
            sink.add(&key, Statement::Description(text));
        }
        if entry[5].is_some() && language == self.reading.language {
            sink.add(&key, Statement::Type(None));
        }
        for class in entry[5].iter().flatten().map(|class| iri::type_key(class)) {
            sink.add(&class, Statement::IsClass);
            sink.add(&key, Statement::Type(Some(&class)));
        }
        sink.check_size()
    }

    fn note_label(&mut self, id: &str, language: Language, place: Place) -> Result<()> {
        let hash = xxhash_rust::xxh3::xxh3_128(format!("{language} {}", iri::key(id)).as_bytes());
        let Some((file, line)) = self.labelled.insert(hash, place) else { return Ok(()) };
        let cause = format!("duplicate id {id:?}, which {}:{line} also has", self.files[file].display());
        Err(Error::input(&self.files[place.0], Some(place.1), cause, "give an id once for each language, with aliases"))
    }
}

/// The keys of the ids in a file: one a line, or in the id column of a table or of JSON objects.
pub fn read_ids(path: &Path, reading: Reading, progress: &Progress) -> Result<Vec<String>> {
    let (sniffed, [column, ..]) =
        (Sniffed::open(path, reading.encoding, reading.columns.choose_sheet(), progress)?, reading.columns.all());
    let mut ids = Vec::new();
    if sniffed.is_table() || (sniffed.has_tabs() && !sniffed.is_json()) {
        let mut table = Table::open(sniffed, path, &[column], "add a header, or give a .txt file with an id a line")?;
        while let Some(TableRow { mut cells, .. }) = table.next_row()? {
            ids.extend(column.find(&table.header).map(|place| cells.swap_remove(place)));
        }
    } else if sniffed.is_json() {
        json::for_each_value(sniffed.reader, path, JSON_FORM, |line, json| {
            let fields: IndexMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
            let id = column.find(&fields.keys().collect::<Vec<_>>()).map(|place| fields[place]);
            let id = id.or_else(|| serde_json::from_str(json).ok()).and_then(|id| texts_of(id, false));
            ids.extend(id.ok_or_else(|| Error::input(path, Some(line), "there is no id", NAME_THE_COLUMNS))?);
            Ok(())
        })?;
    } else {
        files::for_each_line(sniffed.reader, path, |_, id| {
            ids.push(id.to_owned());
            Ok(())
        })?;
    }
    Ok(ids.iter().filter(|id| !id.trim().is_empty()).map(|id| iri::key(id)).collect())
}

/// A JSON value as texts. A number keeps its digits, and a string may hold a list as a cell does.
fn texts_of(value: &RawValue, is_list: bool) -> Option<Vec<String>> {
    let scalar = |value: &RawValue| match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get()).ok(),
        b'n' => Some(String::new()),
        b'-' | b'0'..=b'9' => Some(value.get().to_owned()),
        _ => None,
    };
    match serde_json::from_str::<Vec<&RawValue>>(value.get()) {
        Ok(items) => items.into_iter().map(scalar).collect(),
        Err(_) => scalar(value).map(|text| if is_list { list_cell(&text) } else { vec![text] }),
    }
}

/// A number without its marks for thousands. Spreadsheets separate by semicolons where the comma is the decimal mark.
fn plain_number(cell: &str, separator: u8) -> String {
    let number = cell.replace(|c: char| c.is_whitespace() || matches!(c, '\'' | '’' | '%'), "");
    let is_grouped = |mark: char, decimal: char| {
        let mut groups = number.split(decimal).next().unwrap_or_default().split(mark);
        let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
        leads && groups.clone().count() > 0 && groups.all(|group| group.len() == 3)
    };
    // With semicolons, 1.234 and 1,234 could each be either of two numbers, and are refused as they stand.
    let is_unclear = separator == b';' && number.matches(['.', ',']).count() == 1;
    match (is_grouped(',', '.'), is_grouped('.', ',')) {
        (true, _) | (_, true) if is_unclear => format!("{number} (thousands or decimals?)"),
        (true, _) => number.replace(',', ""),
        (_, true) if number.matches(['.', ',']).count() > 1 => number.replace('.', "").replace(',', "."),
        _ => number.replace(',', "."),
    }
}
