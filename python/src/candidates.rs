//! A mention's candidates. There may be a thousand, so each becomes a Python object only when it is asked for.

use std::borrow::Cow;
use std::sync::Arc;

use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

#[pyclass(frozen, module = "xel._native")]
pub struct Candidates {
    engine: Arc<xel::Engine>,
    /// Each entity's number, and its score.
    scored: Vec<(u32, f64)>,
}

impl Candidates {
    pub fn new(engine: &Arc<xel::Engine>, all: &[xel::query::Candidate]) -> Self {
        Self { engine: Arc::clone(engine), scored: all.iter().map(|each| (each.entity.id(), each.score)).collect() }
    }
}

#[pymethods]
impl Candidates {
    fn __len__(&self) -> usize {
        self.scored.len()
    }

    /// The URI, the label, the score and the description.
    fn fields(&self, rank: usize) -> PyResult<(String, Cow<'_, str>, f64, Option<&str>)> {
        let &(id, score) = self.scored.get(rank).ok_or_else(|| PyIndexError::new_err(rank))?;
        let entity = self.engine.entity_with_id(id);
        Ok((entity.uri(), entity.label(), score, entity.description()))
    }
}
