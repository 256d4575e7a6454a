//! The items of Wikidata's JSON: a few of them, or a whole dump with an item a line.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::files::{self, Reader, Sniffed, json};
use crate::kb::statement::{Rank, Sink, Statement};
use crate::kb::{Reading, iri, other_ids};
use crate::text::Language;
use crate::{Error, Progress, Result};

const INSTANCE_OF: &str = "P31";
const SUBCLASS_OF: &str = "P279";
/// The classes of Wikimedia's own pages.
const NO_ENTITIES: [u32; 12] = [
    4_167_410,  // disambiguation page
    22_808_320, // human name disambiguation page
    4_167_836,  // category
    15_647_814, // administration category
    15_407_973, // disambiguation category
    11_266_439, // template
    11_753_321, // navigational template
    19_887_878, // infobox template
    15_184_295, // module
    14_204_246, // project page
    4_663_903,  // portal
    17_633_526, // Wikinews article
];
/// The whole dump has five times as many bytes, packed. Its labels alone are far over the limit of a home.
const MAX_UNFILTERED_BYTES: u64 = 20_000_000_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Json<'a> {
    id: String,
    #[serde(borrow, deserialize_with = "map")]
    labels: BTreeMap<&'a str, &'a RawValue>,
    #[serde(borrow, deserialize_with = "map")]
    aliases: BTreeMap<&'a str, &'a RawValue>,
    #[serde(borrow, deserialize_with = "map")]
    descriptions: BTreeMap<&'a str, &'a RawValue>,
    #[serde(borrow, deserialize_with = "map")]
    claims: BTreeMap<&'a str, Vec<Claim<'a>>>,
    #[serde(borrow, deserialize_with = "map")]
    sitelinks: BTreeMap<&'a str, &'a RawValue>,
}

/// A label, an alias, a description or a sitelink.
#[derive(Deserialize)]
struct Text {
    #[serde(alias = "title")]
    value: String,
}

#[derive(Deserialize)]
struct Claim<'a> {
    #[serde(borrow)]
    mainsnak: Option<Snak<'a>>,
    rank: Option<&'a str>,
}

#[derive(Deserialize)]
struct Snak<'a> {
    #[serde(borrow)]
    datavalue: Option<DataValue<'a>>,
}

#[derive(Deserialize)]
struct DataValue<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
}

impl Claim<'_> {
    fn item(&self) -> Option<u32> {
        #[derive(Deserialize)]
        struct Target<'a> {
            id: Option<&'a str>,
            #[serde(rename = "numeric-id")]
            number: Option<u32>,
        }
        let value = self.mainsnak.as_ref()?.datavalue.as_ref()?.value.get();
        let Target { id, number: given } =
            serde_json::from_str(value).ok().filter(|_| self.rank != Some("deprecated"))?;
        id.map_or(given, number)
    }
}

/// The dumps write an empty map as `[]`.
fn map<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<BTreeMap<&'de str, T>, D::Error> {
    let raw = <&RawValue>::deserialize(from)?.get();
    if raw.starts_with('{') { serde_json::from_str(raw).map_err(D::Error::custom) } else { Ok(BTreeMap::new()) }
}

fn number(id: &str) -> Option<u32> {
    other_ids::wikidata_item(id)?[1..].parse().ok()
}

fn key(number: u32) -> String {
    iri::key(&format!("{}Q{number}", other_ids::WIKIDATA_NAMESPACE))
}

/// What is kept of an item.
#[derive(Default)]
pub struct Item {
    pub number: u32,
    names: Vec<(String, Language, Rank)>,
    description: String,
    page: Option<String>,
    sitelinks: usize,
    /// Those above it if it has any, and else those that it is an instance of.
    classes: Vec<u32>,
    facts: Vec<(String, u32)>,
    /// Whether the filters let it through. Otherwise it is kept only if another has it as a class.
    is_wanted: bool,
}

/// Which items become entities.
#[derive(Default)]
pub struct Filter {
    min_sitelinks: usize,
    /// With those below them. Empty for any.
    classes: FxHashSet<u32>,
}

impl Json<'_> {
    fn objects(&self, property: &str) -> Vec<u32> {
        self.claims.get(property).into_iter().flatten().filter_map(Claim::item).collect()
    }

    fn item(&self, filter: &Filter, reading: Reading) -> serde_json::Result<Option<Item>> {
        let (instance_of, subclass_of) = (self.objects(INSTANCE_OF), self.objects(SUBCLASS_OF));
        let is_wanted = self.sitelinks.len() >= filter.min_sitelinks
            && (filter.classes.is_empty() || instance_of.iter().any(|class| filter.classes.contains(class)));
        let is_kept = (is_wanted || !subclass_of.is_empty() || instance_of.is_empty())
            && !instance_of.iter().any(|class| NO_ENTITIES.contains(class));
        let Some(number) = number(&self.id).filter(|_| is_kept) else { return Ok(None) };
        let (main, mut names) = (reading.language, Vec::new());
        for (all, rank) in [(&self.labels, Rank::Preferred), (&self.aliases, Rank::Alias)] {
            for (&code, texts) in all {
                // `mul` has the names that most languages share, and `en-gb` those of one region.
                let own_rank = if code == "mul" || code.contains('-') { rank.max(Rank::Label) } else { rank };
                let language = if code == "mul" { Some(main) } else { reading.resolve_wiki_code(code) };
                let is_needed = |&language: &Language| is_wanted || (language == main && rank != Rank::Alias);
                let Some(language) = language.filter(is_needed) else { continue };
                let texts: Vec<Text> = if rank == Rank::Alias {
                    serde_json::from_str(texts.get())?
                } else {
                    vec![serde_json::from_str(texts.get())?]
                };
                names.extend(
                    texts
                        .iter()
                        .map(|text| text.value.trim())
                        .filter(|text| !text.is_empty())
                        .map(|text| (text.to_owned(), language, own_rank)),
                );
            }
        }
        let text = |all: &BTreeMap<&str, &RawValue>, name: &str| {
            Some(serde_json::from_str::<Text>(all.get(name).filter(|_| is_wanted)?.get()).ok()?.value)
        };
        let (typing, classes) =
            if subclass_of.is_empty() { (INSTANCE_OF, instance_of) } else { (SUBCLASS_OF, subclass_of) };
        let properties = self.claims.keys().filter(|&&property| is_wanted && property != typing);
        Ok(Some(Item {
            description: (self
                .descriptions
                .keys()
                .find(|&&code| code == main.as_str() || (main.as_str(), code) == ("no", "nb")))
            .and_then(|code| text(&self.descriptions, code))
            .unwrap_or_default(),
            page: text(&self.sitelinks, &main.to_wiki_name())
                .map(|title| other_ids::wikipedia_address(main, &other_ids::encoded(&title))),
            sitelinks: self.sitelinks.len(),
            facts: properties
                .flat_map(|&property| {
                    self.objects(property).into_iter().map(move |object| (property.to_owned(), object))
                })
                .collect(),
            number,
            names,
            classes,
            is_wanted,
        }))
    }
}

impl Filter {
    /// To know the classes below those of `instance_of`, it reads the `files` once beforehand.
    pub fn new(files: &[&Path], reading: Reading, progress: &Progress) -> Result<Self> {
        let (options, mut below) = (reading.wikidata, FxHashMap::<u32, Vec<u32>>::default());
        let wrong = |id: &String| Error::Argument(format!("`instance_of` needs an item such as Q5, and not {id:?}"));
        let mut open: Vec<u32> =
            options.instance_of.iter().map(|id| number(id).ok_or_else(|| wrong(id))).collect::<Result<_>>()?;
        let is_filtered = options.min_sitelinks.unwrap_or(0) > 0 || !open.is_empty();
        for &path in files {
            let is_large = path.metadata().is_ok_and(|file| file.len() > MAX_UNFILTERED_BYTES);
            let is_narrowed = is_filtered && reading.others.is_some();
            let must_be_opened = path.is_file() && (!open.is_empty() || (is_large && !is_narrowed));
            let Some(file) = must_be_opened
                .then(|| Sniffed::open(path, None, Default::default(), progress))
                .transpose()?
                .filter(is_dump)
            else {
                continue;
            };
            if is_large && !is_narrowed {
                let remedy = "give `languages`, and also `min_sitelinks` or `instance_of`";
                return Err(Error::input(
                    path,
                    None,
                    "all of Wikidata is over a home's limit of 4 GB of labels",
                    remedy,
                ));
            }
            let edges = std::sync::Mutex::new(Vec::new());
            let of_item =
                |item: Json| Ok(Some((number(&item.id), item.objects(SUBCLASS_OF))).filter(|each| !each.1.is_empty()));
            read_dump(file.reader, path, SUBCLASS_OF, of_item, |some| {
                edges.lock().map(|mut all| all.extend(some)).is_ok()
            })?;
            for (class, parents) in edges.into_inner().unwrap_or_default() {
                parents.into_iter().for_each(|parent| below.entry(parent).or_default().extend(class));
            }
        }
        let mut classes = FxHashSet::default();
        while let Some(class) = open.pop() {
            classes.insert(class);
            open.extend(below.remove(&class).unwrap_or_default());
        }
        Ok(Self { min_sitelinks: options.min_sitelinks.unwrap_or(0), classes })
    }

    /// The items in `json`, whose fields are `fields`, or `None` if it is not from Wikidata.
    pub fn items(
        &self,
        fields: &IndexMap<String, &RawValue>,
        json: &str,
        reading: Reading,
    ) -> Option<serde_json::Result<Vec<Item>>> {
        let is_item =
            !fields.contains_key("label") && ["labels", "claims", "lemmas"].iter().any(|key| fields.contains_key(*key));
        let all = match fields.get("entities").filter(|_| !fields.contains_key("id")) {
            Some(entities) => {
                serde_json::from_str::<BTreeMap<String, Json>>(entities.get()).map(|all| all.into_values().collect())
            }
            None => is_item.then(|| serde_json::from_str(json).map(|item| vec![item]))?,
        };
        Some(
            all.and_then(|all: Vec<Json>| all.iter().filter_map(|each| each.item(self, reading).transpose()).collect()),
        )
    }

    /// Hands the items of a dump to `send`, for as long as that says so.
    pub fn read(
        &self,
        reader: Reader,
        path: &Path,
        reading: Reading,
        send: impl Fn(Vec<Item>) -> bool + Sync,
    ) -> Result<()> {
        read_dump(reader, path, "", |json| json.item(self, reading), send)
    }
}

/// Whether it has an item of Wikidata on each line.
pub fn is_dump(file: &Sniffed) -> bool {
    let mut lines = file.start.lines().map(str::trim).filter(|line| !matches!(*line, "" | "["));
    let (first, is_whole) = (lines.next().unwrap_or_default(), lines.next().is_some());
    let has = |field: &str| first.contains(&format!("\"{field}\":"));
    first.starts_with('{')
        && has("labels")
        && !has("entities")
        && !has("label")
        && (!is_whole || first.trim_end_matches(',').ends_with('}'))
}

/// While one thread unpacks the next block, the others parse the lines that have the `needed` text.
fn read_dump<T>(
    reader: Reader,
    path: &Path,
    needed: &str,
    convert: impl Fn(Json) -> serde_json::Result<Option<T>> + Sync,
    send: impl Fn(Vec<T>) -> bool + Sync,
) -> Result<()> {
    let (needed, is_open) = (memchr::memmem::Finder::new(needed), AtomicBool::new(false));
    let stopped = files::blocks(reader, path).par_bridge().try_for_each(|block| {
        let (block, mut items) = (block.map_err(Some)?, Vec::new());
        for (number, line) in block.lines() {
            if matches!(line, b"[" | b"]") {
                is_open.fetch_not(Ordering::Relaxed);
            } else if needed.find(line).is_some() {
                let item = serde_json::from_slice(line.strip_suffix(b",").unwrap_or(line)).and_then(&convert);
                let fault = |error| Error::input(path, Some(number), json::cause_of(&error), "download the dump again");
                items.extend(item.map_err(|error| Some(fault(error)))?);
            }
        }
        send(items).then_some(()).ok_or(None)
    });
    let is_cut = stopped.is_ok() && is_open.into_inner();
    stopped
        .err()
        .flatten()
        .or(is_cut.then(|| Error::input(path, None, "the file is cut off", "download it again")))
        .map_or(Ok(()), Err)
}

/// Turns items into statements. An item that others have as their class becomes one.
#[derive(Default)]
pub struct Items {
    classes: FxHashSet<u32>,
    unwanted: FxHashMap<u32, Item>,
}

impl Items {
    pub fn add(&mut self, item: Item, sink: &mut dyn Sink) {
        if !item.is_wanted {
            self.unwanted.insert(item.number, item);
            return;
        }
        let subject = key(item.number);
        item.names
            .iter()
            .for_each(|(name, language, rank)| sink.add(&subject, Statement::Name(name, *language, *rank)));
        sink.add(&subject, Statement::Description(item.description.trim()));
        sink.add(&subject, Statement::Popularity(item.sitelinks as f32));
        sink.add(&subject, Statement::Type(None));
        item.page.inspect(|page| sink.add(&subject, Statement::Value(other_ids::WIKIPEDIA, page)));
        for (property, object) in item.facts {
            sink.add(
                &subject,
                Statement::Link(&key(object), &format!("http://www.wikidata.org/prop/direct/{property}")),
            );
        }
        item.classes.iter().for_each(|&class| sink.add(&subject, Statement::Type(Some(&key(class)))));
        self.classes.extend(item.classes);
    }

    pub fn finish(mut self, sink: &mut dyn Sink) {
        let mut open: Vec<u32> = self.classes.iter().copied().collect();
        while let Some(class) = open.pop() {
            sink.add(&key(class), Statement::IsClass);
            if let Some(item) = self.unwanted.remove(&class) {
                open.extend(&item.classes);
                self.add(Item { is_wanted: true, ..item }, sink);
            }
        }
    }
}
