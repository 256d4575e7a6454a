//! Making and changing a home. Each function gives its report as JSON.

use std::collections::HashMap;
use std::path::PathBuf;

use pyo3::prelude::*;
use xel::build::{self, BuildOptions, Columns, UpdateSources};
use xel::{Error, Language, Progress};

use crate::error::raised;
use crate::pool::Pool;

fn columns(names: HashMap<String, String>) -> xel::Result<Columns> {
    let mut all = Columns::default();
    for (role, name) in names {
        *match role.as_str() {
            "id" => &mut all.id,
            "label" => &mut all.label,
            "aliases" => &mut all.aliases,
            "language" => &mut all.language,
            "description" => &mut all.description,
            "type" => &mut all.types,
            "popularity" => &mut all.popularity,
            _ => {
                let known = "id, label, aliases, language, description, type or popularity";
                return Err(Error::Argument(format!("`columns` has the key {role:?}; use {known}")));
            }
        } = Some(name);
    }
    Ok(all)
}

#[pyfunction]
pub fn build_index(
    py: Python,
    home: PathBuf,
    paths: Vec<PathBuf>,
    names: HashMap<String, String>,
    lang: &str,
    replace: bool,
    kinds: Vec<(String, String)>,
) -> PyResult<String> {
    let work = || {
        let mut options = BuildOptions::default();
        (options.columns, options.target_language, options.replace_index) =
            (columns(names)?, Language::optional(lang)?, replace);
        for (column, kind) in kinds {
            let kind = serde_json::from_value(kind.into());
            let kind = kind.map_err(|error| Error::Argument(format!("`column_kinds` of {column:?}: {error}")))?;
            options.column_kinds.push((column, kind));
        }
        Ok(serde_json::json!(build::build_index(&home, &paths, &options, &Progress::default())?).to_string())
    };
    let pool = Pool::new(0).get()?;
    py.detach(|| pool.install(work)).map_err(raised)
}

#[pyfunction]
pub fn update(
    py: Python,
    home: PathBuf,
    paths: Vec<PathBuf>,
    deletions: Vec<PathBuf>,
    names: HashMap<String, String>,
) -> PyResult<String> {
    let work = || {
        let mut sources = UpdateSources::default();
        (sources.paths, sources.deletions, sources.columns) = (paths, deletions, columns(names)?);
        Ok(serde_json::json!(build::update(&home, &sources, &Progress::default())?).to_string())
    };
    let pool = Pool::new(0).get()?;
    py.detach(|| pool.install(work)).map_err(raised)
}
