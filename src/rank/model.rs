//! The learned models of ranking, and their files.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::features::{Feature, Features};
use crate::Result;
use crate::candidates::lattice::LatticeWeights;
use crate::home::{ModelFile, model_file};
use crate::math::network::Network;

const HIDDEN_UNITS: usize = 191;

/// The learned weights that rank candidates.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LinkModel {
    /// The linear score that selects the candidates for `ranker`.
    pub(crate) preselector: Network<Feature>,
    pub(crate) ranker: Network<Feature>,
    /// Linking stops at the exact names if they leave NIL less probability than this.
    pub(crate) stop_threshold: f32,
    #[serde(skip)]
    pub(crate) is_built_in: bool,
}

impl Default for LinkModel {
    /// That which comes with xel.
    fn default() -> Self {
        Self { is_built_in: true, ..model_file::parse_built_in(include_str!("model.json")) }
    }
}

impl LinkModel {
    pub(crate) const KIND: &str = "linker";

    /// The content of a file, for [`Models::read`](crate::Models::read).
    pub fn to_json(&self) -> String {
        model_file::with_a_row_a_line(Self::KIND, self)
    }

    pub(crate) fn untrained() -> Self {
        let [preselector, ranker] = [0, HIDDEN_UNITS].map(|units| Network::new(&Features::default(), units));
        Self { preselector, ranker, stop_threshold: 0.0, is_built_in: false }
    }

    /// Checks a model that was read from a user's `file`.
    pub(crate) fn validate(self, file: &ModelFile) -> Result<Self> {
        file.check_weights(self.preselector.parameters().chain(self.ranker.parameters()))?;
        Ok(Self { is_built_in: false, ..self })
    }
}

/// What `xel train retrieval` learns. The default is that which comes with xel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Weights {
    #[serde(flatten)]
    pub(crate) lattice: LatticeWeights,
    /// It replaces the built-in linker, but not one from `xel train linker`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) linker: Option<LinkModel>,
}

impl Default for Weights {
    fn default() -> Self {
        model_file::parse_built_in(include_str!("../candidates/lattice/weights.json"))
    }
}

impl Weights {
    pub(crate) const KIND: &str = "retrieval";

    /// Reads a file that holds [`Weights::to_json`].
    pub fn read(path: &Path) -> Result<Self> {
        Self::of(&ModelFile::read(path)?)
    }

    pub(crate) fn of(file: &ModelFile) -> Result<Self> {
        let Self { lattice, linker } = file.model(Self::KIND)?;
        file.check_weights(lattice.0.values())?;
        Ok(Self { lattice, linker: linker.map(|linker| linker.validate(file)).transpose()? })
    }

    /// The weights by name.
    pub fn to_json(&self) -> String {
        model_file::with_a_row_a_line(Self::KIND, self)
    }

    /// The initial weights of training. The lattice needs rough ones to find any candidate.
    pub(crate) fn untrained() -> Self {
        model_file::parse_built_in(include_str!("../candidates/lattice/untrained.json"))
    }
}
