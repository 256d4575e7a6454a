//! Comparing a row's cells with an entity's properties, after Fellegi and Sunter: each gives a comparison level, and an
//! equal value gives a match weight that grows with its rarity.

use std::sync::Arc;

use quick_cache::sync::Cache;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Feature;
use crate::candidates::Retriever;
use crate::embed::names::Query;
use crate::index::{Entity, split_items, value_key};
use crate::kb::{ColumnKind, Origin};
use crate::math::nibbles::Vector;
use crate::rank::Scored;
use crate::text::{self, Analyser, AnalyzedName, Frequencies, KeyHash, Language, Level, Quantity, Trigrams};

/// By the name model: two values are the same from the first cosine, may be from the second, and a cell stands for the
/// nearest value of a list from the third, if that is so far ahead of the next.
const SAME: f32 = 0.8;
const MAY_BE_SAME: f32 = 0.45;
const NEAREST: [f32; 2] = [0.55, 0.06];
/// A value of so few letters may be a code for anything.
const MAX_CODE_LETTERS: usize = 3;
/// A word that is so much more frequent in another language is a foreign one, as Italia is in English.
const FOREIGN_LEAD: f32 = 0.25;
const MAX_VALUE_BYTES: usize = 1000;
const MAX_NAMESAKES: usize = 30;

/// Two texts are close if their trigrams have this Dice coefficient.
const CLOSE_TEXTS: f32 = 0.45;

/// A property of the home.
struct Vocabulary {
    kind: ColumnKind,
    /// The keys of its values, with their initials and their vectors, unless they are too many.
    listed: Vec<(u32, String, Option<Vector>)>,
}

/// A cell, ready to compare with a property.
struct Cell {
    /// A hash of `property` and `text`.
    id: u64,
    property: String,
    kind: ColumnKind,
    text: String,
    /// The keys of the cell and of its items, and that of the property's value which it is or stands for.
    keys: SmallVec<u32, 2>,
    listed: Option<u32>,
    quantity: Option<Quantity>,
    /// The entities that it names.
    entities: SmallVec<u32, 4>,
    query: Option<Query>,
    /// The logarithm of one over the share of entities with its value.
    match_weight: f32,
}

pub struct ValueCache {
    vocabularies: Cache<String, Arc<Vocabulary>>,
    cells: Cache<u64, Option<Arc<Cell>>>,
    /// By the hash of a cell and an entity's value, since a column of categories repeats both.
    levels: Cache<u64, Option<Level>>,
}

impl Default for ValueCache {
    fn default() -> Self {
        Self { vocabularies: Cache::new(256), cells: Cache::new(8192), levels: Cache::new(65_536) }
    }
}

impl ValueCache {
    /// `values` are properties with the cells to compare them with.
    pub fn add_features(&self, values: &[(String, String)], retriever: &Retriever, candidates: &mut [Scored]) {
        use Feature::*;
        let cells: SmallVec<_, 8> =
            values.iter().map(|(property, text)| self.find_cell(property, text, retriever)).collect();
        for Scored { entity, features, levels, .. } in
            candidates.iter_mut().filter(|each| each.levels.is_empty() && !cells.is_empty())
        {
            let entity = retriever.index.entities.get(*entity);
            *levels = cells.iter().map(|cell| self.compare(cell.as_ref()?, entity, retriever)).collect();
            for (cell, level) in cells.iter().zip(&*levels).filter_map(|(cell, level)| cell.as_ref().zip(*level)) {
                let by_level = match cell.kind {
                    ColumnKind::Identifier => [IdentifierDifferent, IdentifierClose, IdentifierEqual],
                    ColumnKind::Date => [DateDifferent, DateClose, DateEqual],
                    ColumnKind::Measurement => [MeasurementDifferent, MeasurementClose, MeasurementEqual],
                    ColumnKind::Text => [TextDifferent, TextClose, TextEqual],
                    ColumnKind::Code | ColumnKind::Category | ColumnKind::List => {
                        [ValuesConflict, ValuesDiffer, ValuesAgree]
                    }
                };
                // Each count is kept as its square root, since columns are correlated.
                for feature in [by_level[level as usize], ComparedValues] {
                    features[feature] = features[feature].hypot(if feature == ComparedValues { 1.0 } else { 2.0 });
                }
                features[ValueRarity] += if level == Level::Equal { cell.match_weight / 4.0 } else { 0.0 };
            }
            features[ValueRarity] = features[ValueRarity].min(5.0);
        }
    }

    /// The best level among an entity's values.
    fn compare(&self, cell: &Cell, entity: Entity, retriever: &Retriever) -> Option<Level> {
        let compare_value = |value: &str| {
            let compare = || split_items(value).filter_map(|item| cell.compare_with_value(&item, retriever)).max();
            let (is_repeated, key) = (
                matches!(cell.kind, ColumnKind::Category | ColumnKind::List),
                xxh3_64_with_seed(value.as_bytes(), cell.id),
            );
            if is_repeated { self.levels.get_or_insert_with(&key, || Ok::<_, ()>(compare())).ok()? } else { compare() }
        };
        let objects = entity
            .facts()
            .filter(|fact| fact.0 == cell.property)
            .map(|fact| cell.compare_with_entity(fact.1, retriever));
        entity.find_values(&cell.property).map(compare_value).chain(objects).max().flatten()
    }

    /// `None` for a cell that says nothing.
    fn find_cell(&self, property: &str, text: &str, retriever: &Retriever) -> Option<Arc<Cell>> {
        let id = xxh3_64_with_seed(text.as_bytes(), xxh3_64_with_seed(property.as_bytes(), 0));
        let create = || {
            let vocabulary = self
                .vocabularies
                .get_or_insert_with(property, || Ok::<_, ()>(Arc::new(Vocabulary::of(property, retriever))))?;
            Ok::<_, ()>(Cell::new(id, property, text.trim(), &vocabulary, retriever).map(Arc::new))
        };
        (!text.trim().is_empty() && text.len() <= MAX_VALUE_BYTES)
            .then(|| self.cells.get_or_insert_with(&id, create).ok())??
    }
}

fn key_of(value: &str) -> u32 {
    value_key("", value)
}

/// Whether `code` is the ISO code of the country or state with this `name`.
fn is_code_for(code: &str, name: &str) -> bool {
    is_code(code) && text::find_regions(&text::squash(code)).contains(&plain(name).as_str())
}

fn analyze(value: &str) -> AnalyzedName {
    AnalyzedName::without_stems(value, Analyser::of(Language::ENGLISH))
}

fn plain(value: &str) -> String {
    analyze(value).plain
}

/// Empty for a single word.
fn initials(value: &str) -> String {
    let name = analyze(value);
    name.initials().into_iter().next().filter(|_| name.plain.contains(' ')).unwrap_or_default()
}

fn is_code(value: &str) -> bool {
    value.is_ascii() && value.chars().filter(|c| c.is_alphanumeric()).count() <= MAX_CODE_LETTERS
}

/// Whether two values differ in one word, and `language` has both of those as words of its own. Then neither is a slip or a
/// translation of the other: Slovakia is not Slovenia, nor North Korea South Korea.
fn are_look_alikes(first: &str, second: &str, language: Language) -> bool {
    let (first, second) = (plain(first), plain(second));
    let mut differing = first.split(' ').zip(second.split(' ')).filter(|(a, b)| a != b);
    let (Some((a, b)), None) = (differing.next(), differing.next()) else { return false };
    let is_own_word = |word: &str| {
        let frequencies = Frequencies::of(word);
        let own = frequencies.get(Some(language));
        word.len() > MAX_CODE_LETTERS && own > 0.0 && own + FOREIGN_LEAD > frequencies.get(None)
    };
    // A plural, or the adjective of a country.
    let is_form_of = |word: &str, other: &str| {
        word.strip_suffix('s') == Some(other)
            || (["an", "ese", "ish"].iter().any(|ending| word.ends_with(ending)) && word.get(..4) == other.get(..4))
    };
    first.matches(' ').count() == second.matches(' ').count()
        && (first.contains(' ') || text::edit_similarity(a, b) >= 0.6)
        && !(is_form_of(a, b) || is_form_of(b, a))
        && Frequencies::has_list(language)
        && is_own_word(a)
        && is_own_word(b)
}

fn entities_named(value: &str, retriever: &Retriever) -> SmallVec<u32, 4> {
    let names = retriever.names.exact(&retriever.index, KeyHash::of(value)).take(MAX_NAMESAKES);
    let is_sure = |number: u32, origin: Origin| origin <= Origin::Redirect || retriever.index.share_of(number) > 0.3;
    names.filter(|&(number, name)| is_sure(number, name.origin())).map(|(_, name)| name.entity).collect()
}

impl Vocabulary {
    fn of(property: &str, retriever: &Retriever) -> Self {
        let columns = || retriever.index.columns().filter(|each| each.0 == property).map(|each| each.1);
        let mut listed: Vec<_> = columns()
            .flat_map(|column| &column.values)
            .map(|value| (key_of(value), initials(value), retriever.names.embed(value)))
            .collect();
        listed.sort_by_key(|value| value.0);
        listed.dedup_by_key(|value| value.0);
        Self { kind: columns().next().map_or(ColumnKind::Category, |column| column.kind), listed }
    }

    /// The one value that a cell abbreviates or translates.
    fn nearest(&self, text: &str, query: Option<&Query>) -> Option<u32> {
        let (letters, own) = (plain(text), key_of(&initials(text)));
        // USA has a letter more than the initials of United States.
        let abbreviates =
            |initials: &str| initials.len() > 1 && letters.starts_with(initials) && letters.len() <= initials.len() + 1;
        let abbreviated =
            self.listed.iter().filter(|value| !text.contains(char::is_lowercase) && abbreviates(&value.1));
        if let [only] = abbreviated.collect::<Vec<_>>()[..] {
            return Some(only.0);
        }
        let cosines = self.listed.iter().filter_map(|value| Some((query?.cosine(value.2.as_ref()?), value.0)));
        let mut cosines: Vec<(f32, u32)> = cosines.collect();
        cosines.sort_by(|a, b| b.0.total_cmp(&a.0));
        let second = cosines.get(1).map_or(0.0, |second| second.0);
        let by_model =
            cosines.first().filter(|best| best.0 >= NEAREST[0] && best.0 >= second + NEAREST[1] && letters.len() > 2);
        by_model
            .map(|best| best.1)
            .or(Some(own).filter(|own| text.contains(' ') && self.listed.iter().any(|value| value.0 == *own)))
    }
}

impl Cell {
    fn new(id: u64, property: &str, text: &str, vocabulary: &Vocabulary, retriever: &Retriever) -> Option<Self> {
        let (index, kind, keys) = (
            &retriever.index,
            vocabulary.kind,
            split_items(text).map(|item| key_of(&item)).collect::<SmallVec<u32, 2>>(),
        );
        let count: usize = index.find_postings(value_key(property, text)).map(<[_]>::len).sum();
        let is_named = matches!(kind, ColumnKind::Category | ColumnKind::List);
        // NA is also Namibia.
        if count == 0 && text::is_placeholder(&text::normalise(text)) && !(is_named && text == "NA") {
            return None;
        }
        let query = is_named.then(|| retriever.names.query(text)).flatten();
        let is_unambiguous =
            !text.contains(|c: char| c.is_ascii_digit()) && text::find_regions(&text::squash(text)).is_empty();
        let nearest = || vocabulary.nearest(text, query.as_ref()).filter(|_| is_named && is_unambiguous);
        // A value that is written otherwise is taken to be a frequent one, if it is a category.
        let assumed_count = if is_named { index.summary.entities().div_ceil(20) } else { 1 };
        Some(Self {
            listed: if count > 0 { Some(keys[0]) } else { nearest() },
            entities: if is_named { entities_named(text, retriever) } else { SmallVec::new() },
            match_weight: (index.summary.entities().max(200) as f32
                / if count > 0 { count } else { assumed_count } as f32)
                .ln()
                .clamp(0.0, 9.0),
            property: property.to_owned(),
            text: text.to_owned(),
            quantity: Quantity::of(text),
            id,
            kind,
            keys,
            query,
        })
    }

    fn compare_with_value(&self, value: &str, retriever: &Retriever) -> Option<Level> {
        let by_quantity = || self.quantity.as_ref()?.compare(&Quantity::of(value)?);
        let by_serial = |date: &str, serial: &str| {
            Quantity::parse_serial_date(serial)?.compare(&Quantity::of(date).filter(Quantity::is_date)?)
        };
        match self.kind {
            // A column of the serial numbers of dates looks like one of codes.
            ColumnKind::Date | ColumnKind::Code
                if let Some(level) = by_serial(&self.text, value).or_else(|| by_serial(value, &self.text)) =>
            {
                Some(level)
            }
            ColumnKind::Date | ColumnKind::Measurement => by_quantity(),
            _ if self.keys.contains(&key_of(value)) => Some(Level::Equal),
            _ if text::is_placeholder(&text::normalise(value)) && value != "NA" => None,
            ColumnKind::Identifier | ColumnKind::Code => {
                let [own, other] =
                    [&self.text, value].map(|text| text::squash(text).trim_start_matches('0').to_owned());
                // One side may lack a prefix, such as that of a country, or a suffix, such as that of a postcode.
                let has_affix =
                    |long: &str, short: &str| short.len() >= 5 && (long.ends_with(short) || long.starts_with(short));
                let is_close = has_affix(&own, &other)
                    || has_affix(&other, &own)
                    || (self.kind == ColumnKind::Identifier && text::edit_distance(&own, &other) <= 1);
                Some(if is_close { Level::Close } else { Level::Different })
            }
            ColumnKind::Text => {
                let [own, other] = [&self.text, value].map(|text| Trigrams::new(&analyze(text).significant_text()));
                Some(if own.dice(&other) >= CLOSE_TEXTS { Level::Close } else { Level::Different })
            }
            ColumnKind::Category | ColumnKind::List => {
                by_quantity().or_else(|| self.compare_with_category(value, retriever))
            }
        }
    }

    fn compare_with_category(&self, value: &str, retriever: &Retriever) -> Option<Level> {
        let is_short_for = |short: &str, long: &str| {
            is_code_for(short, long)
                || (is_code(short)
                    && text::find_regions(&text::squash(short)).is_empty()
                    && long.contains(' ')
                    && plain(short).starts_with(&initials(long)))
        };
        let regions = [&self.text, value].map(|code| text::find_regions(&text::squash(code)));
        let is_same_region = self.text.len() != value.len() && regions[0].iter().any(|name| regions[1].contains(name));
        let has_entity =
            || !self.entities.is_empty() && entities_named(value, retriever).first() == self.entities.first();
        if are_look_alikes(&self.text, value, retriever.index.language()) {
            return Some(Level::Different);
        }
        if self.listed == Some(key_of(value))
            || is_short_for(&self.text, value)
            || is_short_for(value, &self.text)
            || is_same_region
            || has_entity()
        {
            return Some(Level::Equal);
        }
        let (own, other) = (plain(&self.text), plain(value));
        let contains = |long: &str, short: &str| format!(" {long} ").contains(&format!(" {short} "));
        // Where the cell is another value of the list, likeness counts for nothing: Niger is not Nigeria.
        if self.listed.is_some() {
            return Some(if contains(&own, &other) || contains(&other, &own) {
                Level::Close
            } else {
                Level::Different
            });
        }
        let cosine = self.query.as_ref().zip(retriever.names.embed(value)).map(|(query, vector)| query.cosine(&vector));
        let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "");
        match cosine.unwrap_or(0.0) {
            SAME.. if digits(&own) == digits(&other) => Some(Level::Equal),
            _ if is_code(&self.text) != is_code(value) => {
                regions.iter().any(|names| !names.is_empty()).then_some(Level::Different)
            }
            MAY_BE_SAME.. => Some(Level::Close),
            _ if own.split(' ').any(|word| contains(&other, word)) => Some(Level::Close),
            _ => Some(Level::Different),
        }
    }

    /// A birthplace may be given as the town or as its country, so only an entity of the same class clearly differs.
    fn compare_with_entity(&self, object: Entity, retriever: &Retriever) -> Option<Level> {
        let named = self.entities.iter().map(|&id| retriever.index.entities.get(id));
        let is_like = || retriever.names.cosine(&self.text, &object.label()) >= Some(SAME);
        match named.max_by(|a, b| a.popularity().total_cmp(&b.popularity())) {
            _ if self.entities.contains(&object.id()) || is_code_for(&self.text, &object.label()) => Some(Level::Equal),
            None => is_like().then_some(Level::Equal),
            Some(own) if object.link_ids().contains(&own.id()) || own.link_ids().contains(&object.id()) => None,
            Some(own) => Some(if own.type_ids() == object.type_ids() { Level::Different } else { Level::Close }),
        }
    }
}
