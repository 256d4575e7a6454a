//! Changing the name model of a home.

use std::path::Path;

use crate::embed::names::{NameModel, refresh_derived_parts};
use crate::home::{Bundle, Home, Part, Publisher};
use crate::index::Index;
use crate::{Error, Progress, Result};

/// Stores the vectors of all names of `home`, by the `model` from `xel train names`, or else by the built-in one.
/// Later builds and updates keep to that model.
pub fn embed_names(home: &Path, model: Option<&Path>, progress: &Progress) -> Result<()> {
    Index::open(&Home::open(home)?)?;
    let read = |path: &Path| {
        let bytes = std::fs::read(path).map_err(Error::io("read", path))?;
        Bundle::of_bytes(path, &bytes).and_then(|bundle| NameModel::open(&bundle)).map_err(|error| match error {
            Error::Input { .. } => error,
            _ => Error::input(path, None, "it is no name model", "give a file made by `xel train names`"),
        })
    };
    let model = model.map(read).transpose()?;
    let mut publisher = Publisher::begin(home, progress)?;
    publisher.remove(Part::NameModel);
    publisher.remove(Part::NameVectors);
    model.map_or(Ok(()), |model| publisher.add(Part::NameModel, |out| model.write(out)))?;
    refresh_derived_parts(&mut publisher, progress)?;
    publisher.commit()
}
