//! Fetching the planned files, and making the parts of a home from them.

use std::fs;
use std::path::{Path, PathBuf};

use super::options::{QALD_FOLDER, SetupOptions};
use super::plan::PlannedFile;
use super::sources::{self, Role};
use crate::build::{EncoderOptions, PackSources, add_encoder, add_language, build_index};
use crate::engine::Info;
use crate::files;
use crate::files::download::{self, Client};
use crate::home::Home;
use crate::kb::BuildOptions;
use crate::text::Language;
use crate::{Error, Progress, Result};

pub struct Builder<'a> {
    pub home: &'a Path,
    pub options: &'a SetupOptions,
    pub files: &'a [PlannedFile],
    /// The languages whose labels go into the index.
    pub labelled: &'a [Language],
    pub progress: &'a Progress,
}

impl Builder<'_> {
    /// Returns the sources of the details that it could not fetch.
    pub fn fetch(&self, client: &Client) -> Result<Vec<String>> {
        let mut unavailable = Vec::new();
        for (file, url) in
            self.files.iter().filter(|file| !file.path.is_file()).filter_map(|file| Some((file, file.url.as_ref()?)))
        {
            if file.is_detail && !unavailable.is_empty() {
                unavailable.push(file.source.clone());
                continue;
            }
            let folder = file.path.parent().unwrap_or(self.home);
            fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
            self.progress.notice(&format!("fetching {}", file.source));
            let report_missing = || download::failure(url, "there is no such file (404)");
            match client.fetch(url, &file.path, file.enough).and_then(|is_found| is_found.ok_or_else(report_missing)) {
                Err(error @ Error::Download { .. }) if file.is_detail => {
                    self.progress.notice(&format!("warning: {error}"));
                    unavailable.push(file.source.clone());
                }
                outcome => outcome?,
            }
        }
        for (path, folder) in self.paths(Role::Questions).iter().zip(std::iter::repeat(Path::new(QALD_FOLDER))) {
            let copy = folder.join(path.file_name().unwrap_or_default());
            if !copy.exists() {
                fs::create_dir_all(folder).and_then(|()| fs::copy(path, &copy)).map_err(Error::io("write", &copy))?;
            }
        }
        Ok(unavailable)
    }

    /// Whether the home as it was `before` has the part that files of this role make, from these very files.
    pub fn is_built(&self, role: Role, before: Option<&Info>) -> bool {
        let Some(before) = before else { return false };
        match role {
            Role::Dump => before.index.as_ref().is_some_and(|index| {
                let has_labels = |language| index.label_languages.contains_key(language);
                let has_shared_labels = index.sources.iter().any(|source| sources::has_all_languages(source));
                index.sources == files::fingerprints(self.paths(role))
                    && (!has_shared_labels || self.labelled.iter().all(has_labels))
            }),
            Role::Vectors(language) => {
                let files = [self.paths(role), self.paths(Role::Vectors(Language::ENGLISH))].concat();
                language == Language::ENGLISH
                    || before
                        .languages
                        .iter()
                        .any(|pack| pack.language == language && pack.sources == files::fingerprints(&files))
            }
            Role::Encoder => before.encoder.is_some(),
            Role::Dictionary(_) | Role::Questions => false,
        }
    }

    /// Makes each part that is not yet made from these files.
    pub fn build(&self, languages: &[Language]) -> Result<()> {
        let Self { home, options, progress, labelled, .. } = *self;
        let before = Home::exists(home).then(|| Info::of(&Home::open(home)?)).transpose()?;
        let dumps = self.paths(Role::Dump);
        if !dumps.is_empty() && !self.is_built(Role::Dump, before.as_ref()) {
            self.files
                .iter()
                .try_for_each(|file| file.listing.as_ref().map_or(Ok(()), |listing| listing.check(&file.path)))?;
            progress.notice("building the index");
            let build = BuildOptions {
                languages: options.wikipedia().is_none().then(|| labelled.to_vec()),
                target_language: Some(Language::ENGLISH),
                replace_index: true,
                release: options.wikipedia().is_none().then(|| options.release().to_owned()),
                ..Default::default()
            };
            build_index(home, &dumps, &build, progress)?.warnings.iter().for_each(|warning| progress.notice(warning));
        }
        for &language in languages {
            let is_wanted = !self.paths(Role::Vectors(language)).is_empty()
                && !self.is_built(Role::Vectors(language), before.as_ref());
            let [vectors, target_vectors] =
                [language, Language::ENGLISH].map(|code| self.paths(Role::Vectors(code)).pop().filter(|_| is_wanted));
            let (dictionaries, max_words) = (self.paths(Role::Dictionary(language)), options.max_words);
            if is_wanted || !dictionaries.is_empty() {
                progress.notice(&format!("making the pack for '{language}'"));
                let sources = PackSources { vectors, target_vectors, dictionaries, max_words, ..Default::default() };
                add_language(home, language, &sources, progress)?;
            }
        }
        let model = self.paths(Role::Encoder).first().and_then(|weights| Some(weights.parent()?.display().to_string()));
        if options.encoder && !self.is_built(Role::Encoder, before.as_ref()) {
            let model = model.unwrap_or(EncoderOptions::default().model);
            progress.notice("installing the encoder");
            add_encoder(home, &EncoderOptions { model, ..Default::default() }, progress)?;
        }
        Ok(())
    }

    fn paths(&self, role: Role) -> Vec<PathBuf> {
        self.files.iter().filter(|file| file.role == role).map(|file| file.path.clone()).collect()
    }
}
