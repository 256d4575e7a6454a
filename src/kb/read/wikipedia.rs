//! The dumps of Wikipedia's tables. Its articles and categories get the ids that DBpedia has for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::sync_channel;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::files::sql::{SqlTable, Value};
use crate::files::{self, Reader, Sniffed};
use crate::home::Rows;
use crate::kb::statement::{Rank, Sink, Statement};
use crate::kb::{Kind, Reading, iri, other_ids};
use crate::text::Language;
use crate::{Error, Progress, Result};

/// In the order in which they are read, since each refers to those before it.
const TABLES: [&str; 7] = ["page", "redirect", "page_props", "langlinks", "linktarget", "pagelinks", "categorylinks"];
const PAGE_COLUMNS: [&str; 4] = ["page_id", "page_namespace", "page_title", "page_is_redirect"];
const REDIRECT_COLUMNS: [&str; 3] = ["rd_from", "rd_namespace", "rd_title"];
const ARTICLES: &[u8] = b"0";
const CATEGORIES: &[u8] = b"14";

pub fn is_dump(path: &Path) -> bool {
    files::extension(path) == "sql"
}

/// That of the Wikipedia which a dump is from, by its header or else by its name.
fn language_of(path: &Path) -> Option<Language> {
    let start = Sniffed::open(path, None, Default::default(), &Progress::default()).ok()?.start;
    let named = start.split_once("Database: ").map(|(_, rest)| rest).or(path.file_name()?.to_str())?;
    Language::from_wiki_code(named.split_once("wiki")?.0)
}

/// That of the Wikipedia which has the most tables among `paths`. The others only add aliases.
pub fn find_main_language(paths: &[PathBuf]) -> Option<Language> {
    let languages: Vec<Language> =
        paths.iter().filter(|path| is_dump(path)).filter_map(|path| language_of(path)).collect();
    languages.iter().copied().rev().max_by_key(|&language| languages.iter().filter(|&&other| other == language).count())
}

fn text<'v>(value: &'v Value) -> &'v str {
    std::str::from_utf8(value).unwrap_or_default()
}

fn parse_number(value: &Value) -> Option<u32> {
    text(value).parse().ok()
}

/// Texts by the numbers that a table has for them.
#[derive(Default)]
struct Keys {
    rows: FxHashMap<u64, u32>,
    keys: Rows<u8>,
}

impl Keys {
    fn insert(&mut self, number: &Value, key: &str) {
        self.rows.extend(text(number).parse().ok().map(|number| (number, self.keys.push(key.as_bytes()))));
    }

    fn get(&self, number: &Value) -> Option<&str> {
        Some(self.keys.text(*self.rows.get(&text(number).parse().ok()?)?))
    }
}

/// Today's articles, categories and redirects. Each is a row of `keys`.
#[derive(Default)]
pub struct CurrentPages {
    pub keys: Rows<u8>,
    pub rows_by_id: FxHashMap<u32, u32>,
    /// By the number of the Wikidata item.
    pub rows_by_item: FxHashMap<u32, u32>,
    pub disambiguations: FxHashSet<u32>,
    is_redirect: Vec<bool>,
}

impl CurrentPages {
    /// The row and the key of the page with this `id`, if it is of that kind.
    fn find(&self, id: &Value, is_redirect: bool) -> Option<(u32, &str)> {
        let row = *self.rows_by_id.get(&parse_number(id)?)?;
        (self.is_redirect[row as usize] == is_redirect).then(|| (row, self.keys.text(row)))
    }
}

/// The titles of another Wikipedia's redirects, by the title that they lead to.
type ForeignRedirects = FxHashMap<Box<str>, Vec<Box<str>>>;
/// A file, after the position of its table in [`TABLES`].
type Dump<'a> = (usize, &'a Path, SqlTable<'a>);

struct Wikipedia<'a> {
    reading: Reading<'a>,
    pages: CurrentPages,
    targets: Option<Keys>,
    /// By the code of their Wikipedia.
    foreign_redirects: FxHashMap<String, ForeignRedirects>,
}

pub fn read(paths: &[PathBuf], reading: Reading, sink: &mut dyn Sink, progress: &Progress) -> Result<CurrentPages> {
    let mut wikis = BTreeMap::<String, Vec<Dump>>::new();
    for path in paths {
        let fault = |cause: String, remedy| Error::input(path, None, cause, remedy);
        let table = SqlTable::new(path, &Sniffed::open(path, None, Default::default(), &Progress::default())?.start)?;
        let unknown = || {
            fault(
                format!("the table {} is not read", table.name),
                "give page, redirect, page_props, langlinks, and maybe pagelinks with linktarget",
            )
        };
        let position = TABLES.iter().position(|&name| name == table.name).ok_or_else(unknown)?;
        let dumps = wikis.entry(language_of(path).unwrap_or(reading.language).as_wiki_code().to_owned()).or_default();
        if dumps.iter().any(|(other, ..)| *other == position) {
            return Err(fault(format!("another file has the table {} too", table.name), "give the files of one dump"));
        }
        dumps.push((position, path, table));
        dumps.sort_by_key(|dump| dump.0);
    }
    let own = wikis.remove(reading.language.as_wiki_code()).unwrap_or_default();
    let has_language_links = own.iter().any(|dump| TABLES[dump.0] == "langlinks");
    let is_usable = |dumps: &[Dump]| has_language_links && matches!(dumps, [(0, ..), (1, ..)]);
    if let Some((code, dumps)) = wikis.iter().find(|wiki| !is_usable(wiki.1)) {
        let cause = format!("it is from the Wikipedia in '{code}', and the home is in '{}'", reading.language);
        let remedy = "of another Wikipedia give just page and redirect, along with the home's own langlinks";
        return Err(Error::input(dumps[0].1, None, cause, remedy));
    }
    if let Some((_, path, _)) = own.first().filter(|first| first.0 > 0) {
        return Err(Error::input(
            path,
            None,
            "its rows refer to pages by number",
            "give the table page of the same dump too",
        ));
    }
    let (pages, foreign_redirects) = Default::default();
    let mut wikipedia = Wikipedia { reading, pages, targets: None, foreign_redirects };
    for (code, dumps) in wikis {
        wikipedia.foreign_redirects.insert(code, read_foreign_redirects(dumps, progress)?);
    }
    for (_, path, table) in own {
        wikipedia.read(Source { reader: files::open(path, None, progress)?, path, table }, sink)?;
        sink.check_size()?;
    }
    Ok(wikipedia.pages)
}

/// `dumps` are the tables page and redirect.
fn read_foreign_redirects(dumps: Vec<Dump>, progress: &Progress) -> Result<ForeignRedirects> {
    let (mut titles, mut redirects) = (Keys::default(), ForeignRedirects::default());
    for (position, path, table) in dumps {
        let source = Source { reader: files::open(path, None, progress)?, path, table };
        if position == 0 {
            let [id, namespace, title, is_redirect] = source.places(PAGE_COLUMNS)?;
            source.for_each_row(|row| {
                if *row[namespace] == *ARTICLES && text(&row[is_redirect]) != "0" {
                    titles.insert(&row[id], text(&row[title]));
                }
            })?;
            continue;
        }
        let [from, namespace, title] = source.places(REDIRECT_COLUMNS)?;
        // A redirect to another wiki or to a section is no name of the page.
        let exclusions = ["rd_interwiki", "rd_fragment"].map(|column| source.table.place(column));
        source.for_each_row(|row| {
            let is_name =
                *row[namespace] == *ARTICLES && exclusions.iter().flatten().all(|&index| row[index].is_empty());
            if let Some(alias) = titles.get(&row[from]).filter(|_| is_name) {
                redirects
                    .entry(text(&row[title]).replace('_', " ").into())
                    .or_default()
                    .push(alias.replace('_', " ").into());
            }
        })?;
    }
    Ok(redirects)
}

struct Source<'a> {
    reader: Reader,
    path: &'a Path,
    table: SqlTable<'a>,
}

impl Source<'_> {
    fn places<const N: usize>(&self, columns: [&str; N]) -> Result<[usize; N]> {
        columns.iter().try_for_each(|column| self.table.require(column).map(drop))?;
        Ok(columns.map(|column| self.table.place(column).unwrap_or_default()))
    }

    /// Another thread unpacks the file meanwhile.
    fn for_each_row(self, mut take: impl FnMut(&[Value])) -> Result<()> {
        let (Self { reader, path, mut table }, (sender, blocks)) = (self, sync_channel(16));
        std::thread::scope(|scope| {
            scope.spawn(move || files::blocks(reader, path).try_for_each(|block| sender.send(block)));
            blocks.into_iter().try_for_each(|block| table.read(&block?, &mut take))
        })?;
        table.finish()
    }
}

impl Wikipedia<'_> {
    fn read(&mut self, source: Source, sink: &mut dyn Sink) -> Result<()> {
        match source.table.name.as_str() {
            "page" => self.read_pages(source, sink),
            "redirect" => self.read_redirects(source, sink),
            "page_props" => self.read_properties(source, sink),
            "langlinks" => self.read_languages(source, sink),
            "linktarget" => self.read_targets(source),
            "pagelinks" => self.read_links(source, ["pl_from", "pl_target_id", "pl_title"], sink),
            _ => self.read_links(source, ["cl_from", "cl_target_id", "cl_to"], sink),
        }
    }

    /// `None` for a page that is no article and no category.
    fn key(&self, namespace: &[u8], title: &Value) -> Option<String> {
        let prefix = [(ARTICLES, ""), (CATEGORIES, "Category:")].iter().find(|pair| pair.0 == namespace)?.1;
        let title = Some(text(title)).filter(|title| !title.is_empty())?;
        Some(other_ids::dbpedia_key(self.reading.language, &format!("{prefix}{}", other_ids::encoded(title))))
    }

    fn read_pages(&mut self, source: Source, sink: &mut dyn Sink) -> Result<()> {
        let [id, namespace, title, is_redirect] = source.places(PAGE_COLUMNS)?;
        source.for_each_row(|row| {
            let Some(key) = self.key(&row[namespace], &row[title]) else { return };
            let is_redirect = text(&row[is_redirect]) != "0";
            if !is_redirect {
                sink.add(
                    &key,
                    Statement::Name(&text(&row[title]).replace('_', " "), self.reading.language, Rank::Label),
                );
            }
            self.pages.is_redirect.push(is_redirect);
            let page = self.pages.keys.push(key.as_bytes());
            self.pages.rows_by_id.extend(parse_number(&row[id]).map(|id| (id, page)));
        })
    }

    fn read_redirects(&mut self, source: Source, sink: &mut dyn Sink) -> Result<()> {
        let ([from, namespace, title], wiki) = (source.places(REDIRECT_COLUMNS)?, source.table.place("rd_interwiki"));
        source.for_each_row(|row| {
            let target =
                self.key(&row[namespace], &row[title]).filter(|_| wiki.is_none_or(|wiki| row[wiki].is_empty()));
            if let Some(((_, key), target)) = self.pages.find(&row[from], true).zip(target) {
                sink.add(key, Statement::RedirectsTo(&target));
            }
        })
    }

    fn read_properties(&mut self, source: Source, sink: &mut dyn Sink) -> Result<()> {
        let [page, name, value] = source.places(["pp_page", "pp_propname", "pp_value"])?;
        source.for_each_row(|row| {
            let statement = match text(&row[name]) {
                "wikibase_item" => Statement::Value(other_ids::WIKIDATA, text(&row[value])),
                "wikibase-shortdesc" => Statement::ShortDescription(text(&row[value]).trim()),
                "disambiguation" => Statement::IsVocabulary,
                _ => return,
            };
            let Some((page, key)) = self.pages.find(&row[page], false) else { return };
            sink.add(key, statement);
            match statement {
                Statement::IsVocabulary => self.pages.disambiguations.extend([page]),
                Statement::Value(_, item) => {
                    self.pages.rows_by_item.extend(item.trim_start_matches('Q').parse().ok().map(|item| (item, page)));
                }
                _ => {}
            }
        })
    }

    fn read_languages(&mut self, source: Source, sink: &mut dyn Sink) -> Result<()> {
        let [from, code, title] = source.places(["ll_from", "ll_lang", "ll_title"])?;
        let mut languages = FxHashMap::<Vec<u8>, Option<Language>>::default();
        let foreign_redirects = std::mem::take(&mut self.foreign_redirects);
        source.for_each_row(|row| {
            let own = languages.get(&*row[code]).copied().unwrap_or_else(|| {
                *languages.entry(row[code].to_vec()).or_insert(self.reading.resolve_wiki_code(text(&row[code])))
            });
            let Some((own, (_, key))) = own.zip(self.pages.find(&row[from], false)) else { return };
            let (name, is_category) = (text(&row[title]), iri::kind(key) == Kind::Category);
            let name = name.split_once(':').filter(|_| is_category).map_or(name, |(_, name)| name).replace('_', " ");
            // A link to a section names the page around it.
            if name.is_empty() || name.contains('#') || own == self.reading.language {
                return;
            }
            sink.add(key, Statement::Name(&name, own, Rank::Label));
            let aliases =
                foreign_redirects.get(own.as_wiki_code()).filter(|_| !is_category).and_then(|all| all.get(&*name));
            aliases.into_iter().flatten().for_each(|alias| sink.add(key, Statement::Name(alias, own, Rank::Alias)));
        })
    }

    fn read_targets(&mut self, source: Source) -> Result<()> {
        let ([id, namespace, title], mut targets) =
            (source.places(["lt_id", "lt_namespace", "lt_title"])?, Keys::default());
        source.for_each_row(|row| {
            self.key(&row[namespace], &row[title]).into_iter().for_each(|key| targets.insert(&row[id], &key))
        })?;
        self.targets = Some(targets);
        Ok(())
    }

    /// Today a link has its target's number. In older dumps it has the title.
    fn read_links(&self, source: Source, [from, number, title]: [&str; 3], sink: &mut dyn Sink) -> Result<()> {
        let ([from], title, namespace) =
            (source.places([from])?, source.table.place(title), source.table.place("pl_namespace"));
        let place = title.map_or_else(|| source.table.require(number), Ok)?;
        if title.is_none() && self.targets.is_none() {
            return Err(Error::input(
                source.path,
                None,
                "its rows refer to targets by number",
                "give the table linktarget of the same dump too",
            ));
        }
        source.for_each_row(|row| {
            let Some((page, key)) = self.pages.find(&row[from], false) else { return };
            let named = title.and_then(|_| self.key(namespace.map_or(CATEGORIES, |at| &row[at]), &row[place]));
            let numbered =
                self.targets.as_ref().filter(|_| title.is_none()).and_then(|targets| targets.get(&row[place]));
            let Some(target) = numbered.or(named.as_deref()) else { return };
            if !self.pages.disambiguations.contains(&page) {
                sink.add(key, Statement::Link(target, ""));
            // Such a page also links to words of its explanations.
            } else if iri::title(target, Kind::Resource).to_lowercase().contains(&iri::page_name(key).to_lowercase()) {
                sink.add(key, Statement::Lists(target));
            }
        })
    }
}
