//! Finding a finished dump of a Wikipedia, and checking its files.

use std::collections::{BTreeSet, HashMap};
use std::io::BufRead;
use std::path::Path;

use serde::Deserialize;
use sha1::{Digest, Sha1};

use super::options::{SetupOptions, WIKIMEDIA, is_date};
use crate::files::download::{self, Client};
use crate::text::Language;
use crate::{Error, Result};

const TABLES: [&str; 4] = ["page", "redirect", "page_props", "langlinks"];
const LINK_TABLES: [&str; 2] = ["linktarget", "pagelinks"];
/// So many of the newest dumps are looked at.
const TRIED_DUMPS: usize = 6;

#[derive(Deserialize)]
struct Status {
    jobs: HashMap<String, Job>,
}

#[derive(Deserialize)]
struct Job {
    status: String,
    #[serde(default)]
    files: HashMap<String, Listing>,
}

/// What `dumpstatus.json` says of a file.
#[derive(Clone, Default, Deserialize)]
pub struct Listing {
    pub size: Option<u64>,
    sha1: Option<String>,
}

/// Looks up the tables of Wikipedias.
pub struct DumpFinder<'a> {
    pub options: &'a SetupOptions,
    pub client: &'a Client<'a>,
    pub downloads: &'a Path,
}

impl DumpFinder<'_> {
    /// A file, or the names in a directory.
    fn read_text(&self, url: &str) -> Result<Option<String>> {
        let location = self.options.mirrored(url);
        if location.contains("://") {
            return self.client.text(&location);
        }
        let to_name = |entry: std::fs::DirEntry| format!("{} ", entry.file_name().display());
        let list_names = || Some(std::fs::read_dir(&location).ok()?.flatten().map(to_name).collect());
        Ok(std::fs::read_to_string(&location).ok().or_else(list_names))
    }

    /// The URL and the listing of each table of a `language`'s Wikipedia, all from the dump of this `date`, or else from
    /// the newest that has them all.
    pub fn find_tables(&self, language: Language, date: Option<String>) -> Result<Vec<(String, Listing)>> {
        let (wiki, is_english) = (language.to_wiki_name(), language == Language::ENGLISH);
        let names = if is_english { &TABLES[..] } else { &TABLES[..2] };
        let names = names.iter().chain(LINK_TABLES.iter().filter(|_| is_english && self.options.page_links));
        let list_files =
            |date: &str| Vec::from_iter(names.clone().map(|table| format!("{wiki}-{date}-{table}.sql.gz")));
        let root = format!("{WIKIMEDIA}/{wiki}/");
        let listing = date.clone().map_or_else(|| self.read_text(&root).map(Option::unwrap_or_default), Ok)?;
        let dates: BTreeSet<&str> =
            listing.split(|c: char| !c.is_ascii_digit()).filter(|digits| is_date(digits)).collect();
        for date in dates.into_iter().rev().take(TRIED_DUMPS) {
            let status = self.read_text(&format!("{root}{date}/dumpstatus.json"))?;
            let status = status.and_then(|json| serde_json::from_str::<Status>(&json).ok());
            let done = status.iter().flat_map(|status| status.jobs.values()).filter(|job| job.status == "done");
            let find_table = |name: String| {
                // Wikimedia removes a dump after some months.
                let is_downloaded = status.is_none() && self.downloads.join(&wiki).join(date).join(&name).is_file();
                let listing = done.clone().find_map(|job| job.files.get(&name)).cloned();
                Some((format!("{root}{date}/{name}"), listing.or(is_downloaded.then(Listing::default))?))
            };
            if let Some(all) = list_files(date).into_iter().map(find_table).collect() {
                return Ok(all);
            }
        }
        let cause = match date {
            Some(date) => {
                format!("the dump of {date} is not there, or has not finished its tables; try `release` latest")
            }
            None => "no dump there has finished its tables".to_owned(),
        };
        Err(download::failure(&self.options.mirrored(&root), cause))
    }
}

/// The language and the date in the name of a table, such as `dewiki-20260101-page.sql.gz`.
pub fn parse_table_name(name: &str) -> Option<(Language, &str)> {
    let (code, rest) = name.split_once("wiki-")?;
    Some((Language::from_wiki_code(code)?, rest.get(..8).filter(|date| is_date(date))?))
}

impl Listing {
    /// Some mirrors list no checksums.
    pub fn check(&self, path: &Path) -> Result<()> {
        let failed = Error::io("read", path);
        let mut file = std::io::BufReader::with_capacity(1 << 20, std::fs::File::open(path).map_err(failed)?);
        let (mut hasher, mut size) = (Sha1::new(), 0);
        while !file.fill_buf().map_err(failed)?.is_empty() {
            hasher.update(file.buffer());
            size += file.buffer().len() as u64;
            file.consume(usize::MAX >> 1);
        }
        let sha1: String = hasher.finalize().iter().map(|byte| format!("{byte:02x}")).collect();
        let is_whole = self.size.is_none_or(|listed| listed == size)
            && self.sha1.as_ref().is_none_or(|listed| listed.eq_ignore_ascii_case(&sha1));
        let damaged =
            || Error::input(path, None, "its size or checksum is not that in dumpstatus.json", "download it again");
        is_whole.then_some(()).ok_or_else(damaged)
    }
}
