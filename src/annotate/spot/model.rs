//! The networks that tell which spans are names, and their file.

use std::sync::{Arc, LazyLock};

use enum_map::EnumMap;
use serde::{Deserialize, Serialize};

use super::{features, typing};
use crate::Result;
use crate::home::{ModelFile, model_file};
use crate::math::network::Network;

const HIDDEN_UNITS: usize = 95;
const TYPE_HIDDEN_UNITS: usize = 63;

/// The learned weights that choose a text's mentions.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpotModel {
    /// Whether a span is a name, and the type of a mention.
    pub(crate) spans: Network<features::Feature>,
    #[serde(rename = "review")]
    pub(crate) types: Network<typing::Feature>,
}

static BUILT_IN: LazyLock<Arc<SpotModel>> =
    LazyLock::new(|| Arc::new(model_file::parse_built_in(include_str!("model.json"))));

impl SpotModel {
    pub(crate) const KIND: &str = "spotter";

    pub(crate) fn built_in() -> Arc<Self> {
        Arc::clone(&BUILT_IN)
    }

    pub(crate) fn untrained() -> Self {
        Self {
            spans: Network::new(&EnumMap::default(), HIDDEN_UNITS),
            types: Network::new(&EnumMap::default(), TYPE_HIDDEN_UNITS),
        }
    }

    pub(crate) fn of(file: &ModelFile) -> Result<Self> {
        let model: Self = file.model(Self::KIND)?;
        file.check_weights(model.spans.parameters().chain(model.types.parameters()))?;
        Ok(model)
    }

    /// The content of a file, for [`Models::read`](crate::Models::read).
    pub fn to_json(&self) -> String {
        model_file::with_a_row_a_line(Self::KIND, self)
    }
}
