//! Reading a model's files from a folder or from Hugging Face.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::files::download::{Client, DEFAULT_RETRIES, Enough, hub, without_password};
use crate::{Error, Progress, Result};

pub const MODEL_FORM: &str = "give the name or folder of a BERT-family sentence-transformers model";

pub enum ModelFiles<'a> {
    Folder(PathBuf),
    Hub { url: String, client: Client<'a> },
}

impl<'a> ModelFiles<'a> {
    pub fn new(model: &str, progress: &'a Progress) -> Result<Self> {
        let is_name_part = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        };
        if Path::new(model).is_dir() {
            return Ok(Self::Folder(model.into()));
        }
        if !model.split_once('/').is_some_and(|(owner, name)| is_name_part(owner) && is_name_part(name)) {
            return Err(Error::input(
                Path::new(model),
                None,
                "neither a folder nor a name like owner/model",
                MODEL_FORM,
            ));
        }
        let hub = || Self::Hub { url: hub::url(model), client: Client::new(DEFAULT_RETRIES, progress) };
        Ok(hub::cached(model).map_or_else(hub, Self::Folder))
    }

    /// What to call a file in a message.
    pub fn path(&self, file: &str) -> PathBuf {
        match self {
            Self::Folder(folder) => folder.join(file),
            Self::Hub { url, .. } => without_password(&format!("{url}/{file}")).into(),
        }
    }

    /// `None` if the model has no such file.
    pub fn read(&self, file: &str) -> Result<Option<Vec<u8>>> {
        let Self::Hub { url, client } = self else {
            return match fs::read(self.path(file)) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
                read => read.map(Some).map_err(Error::io("read", &self.path(file))),
            };
        };
        let folder = tempfile::tempdir().map_err(Error::io("write in", &std::env::temp_dir()))?;
        let path = folder.path().join(file.replace('/', "-"));
        let exists = client.fetch(&format!("{url}/{file}"), &path, Enough::All)?;
        exists.then(|| fs::read(&path).map_err(Error::io("read", &path))).transpose()
    }

    pub fn require(&self, file: &str) -> Result<Vec<u8>> {
        self.read(file)?.ok_or_else(|| self.invalid(file, "there is no such file"))
    }

    pub fn json<T: DeserializeOwned>(&self, file: &str) -> Result<Option<T>> {
        let parse = |bytes: Vec<u8>| serde_json::from_slice(&bytes).map_err(|error| self.invalid(file, error));
        self.read(file)?.map(parse).transpose()
    }

    pub fn require_json<T: DeserializeOwned>(&self, file: &str) -> Result<T> {
        self.json(file)?.ok_or_else(|| self.invalid(file, "there is no such file"))
    }

    pub fn invalid(&self, file: &str, cause: impl std::fmt::Display) -> Error {
        Error::input(&self.path(file), None, cause, MODEL_FORM)
    }
}
