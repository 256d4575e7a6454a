//! Finding each source on its server or in a mirror, before anything large is fetched.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::options::{DBPEDIA, QALD_FOLDER, SetupOptions, path_of};
use super::sources::{Role, Source};
use super::wikimedia::Listing;
use crate::files::download::{self, Client, Enough};
use crate::{Error, Progress, Result};

/// Of fastText's files.
const BYTES_PER_VECTOR: u64 = 2300;

/// A file of a set-up.
#[derive(Clone, Serialize)]
pub struct PlannedFile {
    /// Where it comes from.
    pub source: String,
    /// How much of it is needed, as far as the server tells.
    pub bytes: Option<u64>,
    /// The terms of its use.
    pub licence: &'static str,
    /// Whether it is there already.
    pub present: bool,
    #[serde(skip)]
    pub(super) url: Option<String>,
    #[serde(skip)]
    pub(super) path: PathBuf,
    #[serde(skip)]
    pub(super) role: Role,
    #[serde(skip)]
    pub(super) enough: Enough,
    #[serde(skip)]
    pub(super) listing: Option<Listing>,
    /// Whether the set-up goes on if it cannot be fetched.
    #[serde(skip)]
    pub(super) is_detail: bool,
}

impl PlannedFile {
    pub(super) fn get_name(&self) -> &str {
        self.source.rsplit('/').next().unwrap_or_default()
    }
}

pub struct Planner<'a> {
    pub options: &'a SetupOptions,
    pub downloads: &'a Path,
    pub client: &'a Client<'a>,
    pub progress: &'a Progress,
}

impl Planner<'_> {
    /// The files that exist, and the URLs of optional ones that do not, or whose server is down.
    pub fn plan(&self, sources: &[Source]) -> Result<(Vec<PlannedFile>, Vec<String>)> {
        let (mut files, mut missing, mut is_dbpedia_down) = (Vec::<PlannedFile>::new(), Vec::new(), false);
        for source in sources {
            let has_vectors = files.iter().any(|file| matches!(file.role, Role::Vectors(_)));
            if source.role == Role::Vectors(crate::text::Language::ENGLISH) && !has_vectors {
                continue;
            }
            // With Wikipedia's tables, DBpedia only adds detail.
            let is_detail =
                self.options.wikipedia().is_some() && source.urls[0].starts_with(DBPEDIA) && !source.is_required;
            let mut places = source.urls.iter().map(|url| self.locate(source, url, is_detail && is_dbpedia_down));
            let url = self.options.mirrored(&source.urls[0]);
            match places.find_map(Result::transpose) {
                Some(Ok(file)) if files.iter().any(|other| other.path == file.path) => {}
                Some(Ok(file)) => files.push(PlannedFile { is_detail, ..file }),
                Some(Err(error @ Error::Download { .. })) if is_detail => {
                    self.progress.notice(&format!("warning: {error}"));
                    missing.push(download::without_password(&url));
                    is_dbpedia_down = true;
                }
                Some(Err(error)) => return Err(error),
                None if source.is_required => return Err(download::failure(&url, "there is no such file (404)")),
                None => missing.push(download::without_password(&url)),
            }
        }
        Ok((files, missing))
    }

    /// With `is_offline`, it asks no server.
    fn locate(&self, source: &Source, url: &str, is_offline: bool) -> Result<Option<PlannedFile>> {
        let name = url.rsplit('/').next().unwrap_or(url);
        let path = match (source.role, source.enough) {
            (Role::Questions, _) => Path::new(QALD_FOLDER).join(name),
            (Role::Encoder, ..) => self.downloads.join(path_of(url).replacen("resolve/main/", "", 1)),
            (_, Enough::Words(_)) => self.downloads.join(format!("first-{}-words/{name}", self.options.max_words())),
            _ => self.downloads.join(path_of(url)),
        };
        let origin = self.options.mirrored(url);
        let file = |path: PathBuf, url: Option<String>, bytes: Option<u64>| {
            let needed = (self.options.max_words() as u64).saturating_mul(BYTES_PER_VECTOR);
            let bytes = if source.enough == Enough::All { bytes } else { Some(bytes.unwrap_or(needed).min(needed)) };
            let (present, &Source { role, enough, .. }) = (path.is_file(), source);
            let listing = source.listing.clone();
            let licence = if listing.is_some() { "CC BY-SA 4.0 (Wikipedia)" } else { role.licence() };
            let source = download::without_password(&origin);
            PlannedFile { source, bytes, licence, present, url, path, role, enough, listing, is_detail: false }
        };
        let size = |path: &Path| path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len());
        if let Some(bytes) = size(&path).filter(|_| origin.contains("://") || source.role == Role::Questions) {
            return Ok(Some(file(path, Some(origin.clone()).filter(|url| url.contains("://")), Some(bytes))));
        }
        if let Some(listing) = source.listing.as_ref().filter(|_| origin.contains("://")) {
            return Ok(Some(file(path, Some(origin.clone()), listing.size)));
        }
        if origin.contains("://") && is_offline {
            return Ok(None);
        }
        if origin.contains("://") {
            return Ok(self
                .client
                .probe(&origin, !source.is_required && matches!(source.role, Role::Vectors(_) | Role::Dictionary(_)))?
                .map(|bytes| file(path, Some(origin.clone()), bytes)));
        }
        // A folder's files are read where they are. It may also have them all at its top.
        let top = Path::new(&origin[..origin.len() - path_of(url).len()]).join(name);
        let found = [PathBuf::from(&origin), top].into_iter().find_map(|path| Some((size(&path)?, path)));
        Ok(found.map(|(bytes, path)| file(path, None, Some(bytes))))
    }
}

pub fn megabytes(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}
