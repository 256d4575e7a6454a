//! What to set up.

use crate::files::download::without_password;
use crate::text::Language;
use crate::translate::DEFAULT_MAX_WORDS;
use crate::{Error, Result};
use std::path::{Path, PathBuf};

/// The release of DBpedia that the paper used.
pub const PAPER_RELEASE: &str = "2016-10";
/// The release that adds types, facts and abstracts to a dump of Wikipedia.
const NEWEST_RELEASE: &str = "2022.12.01";
pub const LATEST_RELEASE: &str = "latest";
pub const WIKIMEDIA: &str = "https://dumps.wikimedia.org";
pub const DBPEDIA: &str = "https://downloads.dbpedia.org";
pub const META: &str = "https://dl.fbaipublicfiles.com";
pub const QALD_FOLDER: &str = "QALD_data";

/// What to download, and from where.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct SetupOptions {
    /// The languages of your mentions, such as de.
    #[cfg_attr(feature = "cli", arg(value_name = "LANG", required_unless_present_any = ["release", "from"], value_delimiter = ','))]
    pub languages: Vec<Language>,
    /// Show the files with their sizes and licences, and stop.
    #[cfg_attr(feature = "cli", arg(long))]
    pub dry_run: bool,
    /// latest, or a date such as 20260101, for a dump of Wikipedia; or a release of DBpedia: 2016-10, or a Databus version such as 2022.12.01. The default is the home's own, or else latest.
    #[cfg_attr(feature = "cli", arg(long, value_name = "VERSION"))]
    pub release: Option<String>,
    /// Your e-mail or web address, which Wikimedia asks of those who download. It goes to no other server.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ADDRESS", env = "XEL_CONTACT", hide_env_values = true))]
    pub contact: Option<String>,
    /// Install an archive from `xel export`, and nothing else.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE or URL", conflicts_with_all = ["languages", "release", "dry_run", "page_links", "anchors", "no_anchors", "encoder", "dictionaries", "qald"]))]
    pub from: Option<String>,
    /// Also index all links between pages, which helps linking a little.
    #[cfg_attr(feature = "cli", arg(long))]
    pub page_links: bool,
    /// Fail if the server lacks the texts of links, which are otherwise taken where it has them.
    #[cfg_attr(feature = "cli", arg(long))]
    pub anchors: bool,
    /// Leave out the texts of links. That saves a large download, and costs three points of accuracy in linking.
    #[cfg_attr(feature = "cli", arg(long, conflicts_with = "anchors"))]
    pub no_anchors: bool,
    /// Also install the sentence encoder.
    #[cfg_attr(feature = "cli", arg(long))]
    pub encoder: bool,
    /// Also use MUSE's dictionaries, which are for non-commercial use only.
    #[cfg_attr(feature = "cli", arg(long))]
    pub dictionaries: bool,
    /// Also fetch the paper's QALD files into the folder QALD_data.
    #[cfg_attr(feature = "cli", arg(long))]
    pub qald: bool,
    /// A server or a folder that has the files under their publishers' paths.
    #[cfg_attr(feature = "cli", arg(long, value_name = "URL or DIR", env = "XEL_MIRROR", hide_env_values = true))]
    pub mirror: Option<String>,
    /// The same for dumps.wikimedia.org alone.
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "URL or DIR", env = "XEL_WIKIMEDIA_MIRROR", hide_env_values = true)
    )]
    pub wikimedia_mirror: Option<String>,
    /// The same for downloads.dbpedia.org alone.
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "URL or DIR", env = "XEL_DBPEDIA_MIRROR", hide_env_values = true)
    )]
    pub dbpedia_mirror: Option<String>,
    /// The same for dl.fbaipublicfiles.com alone, which has the word vectors and dictionaries.
    #[cfg_attr(
        feature = "cli",
        arg(long, value_name = "URL or DIR", env = "XEL_VECTORS_MIRROR", hide_env_values = true)
    )]
    pub vectors_mirror: Option<String>,
    /// How many words of each language to fetch vectors for, or all; by default 200000.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = crate::build::language::word_count))]
    pub max_words: Option<usize>,
    /// Where to keep the downloads; by default the folder downloads in the home.
    #[cfg_attr(feature = "cli", arg(long, value_name = "DIR"))]
    pub downloads: Option<PathBuf>,
    /// How often to try a file again that brings nothing new; by default 7.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub retries: Option<u32>,
    /// Replace an index that was built from your own files, or for an archive any home.
    #[cfg_attr(feature = "cli", arg(long))]
    pub replace_index: bool,
}

impl SetupOptions {
    /// That of DBpedia.
    pub(super) fn release(&self) -> &str {
        if self.wikipedia().is_some() { NEWEST_RELEASE } else { self.release.as_deref().unwrap_or(PAPER_RELEASE) }
    }

    /// If the names come from Wikipedia, the date of its dump, or `None` for the newest.
    pub(super) fn wikipedia(&self) -> Option<Option<String>> {
        let release = self.release.as_ref()?.replace('-', "");
        if release == LATEST_RELEASE { Some(None) } else { is_date(&release).then_some(Some(release)) }
    }

    /// Each with the start of the URLs that it stands for. The first that fits is used.
    fn list_mirrors(&self) -> impl Iterator<Item = (&str, &String)> {
        let all = [
            (WIKIMEDIA, &self.wikimedia_mirror),
            (DBPEDIA, &self.dbpedia_mirror),
            (META, &self.vectors_mirror),
            ("", &self.mirror),
        ];
        all.into_iter().filter_map(|(publisher, mirror)| Some((publisher, mirror.as_ref()?)))
    }

    /// A mirror has each file under the path that its publisher has it under.
    pub(super) fn mirrored(&self, url: &str) -> String {
        let mirror = self.list_mirrors().find(|mirror| url.starts_with(mirror.0));
        let mirror = mirror.map(|(_, mirror)| mirror.trim_start_matches("file://").trim_end_matches('/'));
        mirror.map_or(url.to_owned(), |mirror| format!("{mirror}/{}", path_of(url)))
    }

    pub(super) fn max_words(&self) -> usize {
        self.max_words.unwrap_or(DEFAULT_MAX_WORDS)
    }

    /// Whether Wikimedia's own server would be asked without a contact address.
    pub(super) fn lacks_contact(&self) -> bool {
        self.wikipedia().is_some() && self.contact.is_none() && self.mirrored(WIKIMEDIA) == WIKIMEDIA
    }

    pub(super) fn check(&self) -> Result<()> {
        let release = self.release();
        let is_version = release.starts_with("20") && release.bytes().all(|b| b.is_ascii_digit() || b == b'.');
        let is_url = |mirror: &str| mirror.starts_with("http://") || mirror.starts_with("https://");
        let is_usable = |mirror: &str| is_url(mirror) || Path::new(mirror.trim_start_matches("file://")).is_dir();
        Err(Error::Argument(match self.list_mirrors().find(|mirror| !is_usable(mirror.1)) {
            _ if !is_version && release != PAPER_RELEASE => {
                format!(
                    "{release:?} is no release; use latest, a date such as 20260101, {PAPER_RELEASE}, or a Databus version such as {NEWEST_RELEASE}"
                )
            }
            _ if self
                .contact
                .as_ref()
                .is_some_and(|text| !text.contains('.') || !text.bytes().all(|byte| byte.is_ascii_graphic())) =>
            {
                "`contact` must be an e-mail or web address".to_owned()
            }
            Some((_, mirror)) => {
                format!("the mirror {:?} is neither an http(s) URL nor a folder", without_password(mirror))
            }
            _ => return Ok(()),
        }))
    }
}

pub fn path_of(url: &str) -> &str {
    url.splitn(4, '/').nth(3).unwrap_or_default()
}

pub fn is_date(digits: &str) -> bool {
    digits.len() == 8 && digits.starts_with("20") && digits.bytes().all(|byte| byte.is_ascii_digit())
}
