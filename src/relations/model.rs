//! A trained relation model of either kind, and classifying with it.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::features::Extractor;
use super::linear::Linear;
use super::network::{Marked, Network};
use super::options::TrainingSet;
use super::pair::{Labelled, Pair, Prediction, Relation};
use super::tuning::Tuned;
use super::{RelationKind, RelationOptions};
use crate::candidates::Retriever;
use crate::embed::{Encoder, softmax_rows};
use crate::home::{ModelFile, model_file};
use crate::math::SparseWeights;
use crate::{Error, Progress, Result};

const MAX_RELATIONS: usize = 1000;
const BATCH: usize = 16;

/// A classifier of the relation between two entities of a sentence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RelationModel {
    /// Class 0 is none, and these follow.
    relations: Vec<Relation>,
    body: Body,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Body {
    Linear(Linear),
    Encoder(Tuned),
}

fn encoder_of(retriever: &Retriever) -> Result<&Encoder> {
    let missing =
        || Error::Argument("this relation model needs an encoder; install one with `xel add-encoder`".to_owned());
    retriever.encoder.as_ref().ok_or_else(missing)
}

impl RelationModel {
    pub(crate) const KIND: &str = "relations";

    pub(crate) fn train(
        retriever: &Retriever,
        gold: &[Labelled],
        options: &RelationOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let relations: Vec<Relation> =
            gold.iter().filter_map(|each| each.relation.clone()).collect::<BTreeSet<_>>().into_iter().collect();
        if relations.len() > MAX_RELATIONS {
            return Err(Error::Limit {
                what: "the number of relations".to_owned(),
                limit: "1,000, counting each direction",
            });
        }
        let class = |relation: &Relation| relations.binary_search(relation).map_or(0, |place| place + 1);
        let examples = gold.iter().map(|each| (&each.pair, each.relation.as_ref().map_or(0, class))).collect();
        let set = TrainingSet { examples, classes: relations.len() + 1, options, progress };
        let body = match options.kind.map_or(retriever.encoder.is_some(), |kind| kind == RelationKind::Encoder) {
            true => Body::Encoder(Tuned::train(&set, encoder_of(retriever)?)?),
            false => Body::Linear(Linear::train(&set, retriever)),
        };
        Ok(Self { relations, body })
    }

    pub(crate) fn of(file: &ModelFile) -> Result<Self> {
        let model: Self = file.model(Self::KIND)?;
        let is_sound = match &model.body {
            Body::Linear(linear) => {
                linear.weights.is_sorted()
                    && linear.weights.iter().all(|weight| usize::from(weight.label) <= model.relations.len())
            }
            Body::Encoder(_) => model.relations.len() <= MAX_RELATIONS,
        };
        is_sound.then_some(model).ok_or_else(|| file.fault("its weights do not fit its labels"))
    }

    /// The content of a file, for [`Models::read`](crate::Models::read).
    pub fn to_json(&self) -> String {
        serde_json::to_string(&model_file::stored(Self::KIND, self)).unwrap_or_default() + "\n"
    }

    /// Those that it can answer.
    pub(crate) fn relations(&self) -> &[Relation] {
        &self.relations
    }
}

/// A model, ready for one home.
pub struct Classifier {
    pub model: Arc<RelationModel>,
    weights: SparseWeights,
    values: Vec<f32>,
}

impl Classifier {
    pub fn new(model: Arc<RelationModel>, retriever: &Retriever) -> Result<Self> {
        let (weights, values) = match &model.body {
            Body::Linear(linear) => (SparseWeights::new(&linear.weights), Vec::new()),
            Body::Encoder(tuned) => {
                let encoder = encoder_of(retriever)?;
                let network =
                    Network { bert: encoder.model()?, layers: tuned.layers, classes: model.relations.len() + 1 };
                let name = |model: &str| model.rsplit('/').next().map(str::to_owned);
                let values = tuned.values(network).filter(|_| name(&tuned.encoder) == name(&encoder.summary.model));
                let other = || {
                    Error::Argument(format!(
                        "this relation model needs the encoder {}; install that, or train again",
                        tuned.encoder
                    ))
                };
                (SparseWeights::new(&[]), values.ok_or_else(other)?)
            }
        };
        Ok(Self { model, weights, values })
    }

    pub fn classify(&self, retriever: &Retriever, pairs: &[&Pair]) -> Result<Vec<Prediction<'_>>> {
        let count = self.model.relations.len() + 1;
        let mut scores =
            pairs.par_chunks(BATCH).map(|batch| self.scores(retriever, batch)).collect::<Result<Vec<_>>>()?.concat();
        softmax_rows(&mut scores, count);
        let answer = |probabilities: &[f32]| {
            let best = (0..count).rev().max_by(|&a, &b| probabilities[a].total_cmp(&probabilities[b])).unwrap_or(0);
            Prediction { relation: self.model.relations.get(best.wrapping_sub(1)), confidence: probabilities[best] }
        };
        Ok(scores.chunks_exact(count).map(answer).collect())
    }

    fn scores(&self, retriever: &Retriever, pairs: &[&Pair]) -> Result<Vec<f32>> {
        let classes = self.model.relations.len() + 1;
        match &self.model.body {
            Body::Linear(linear) => {
                let (extractor, mut all) =
                    (Extractor { retriever, clusters: &linear.clusters }, vec![0.0; pairs.len() * classes]);
                for (pair, scores) in pairs.iter().zip(all.chunks_exact_mut(classes)) {
                    extractor
                        .features(pair)
                        .into_iter()
                        .for_each(|(feature, value)| self.weights.add(feature, value, scores));
                }
                Ok(all)
            }
            Body::Encoder(tuned) => {
                let encoder = encoder_of(retriever)?;
                let network = Network { bert: encoder.model()?, layers: tuned.layers, classes };
                let marked: Vec<Marked> =
                    pairs.iter().map(|pair| Marked::new(pair, tuned.is_typed, encoder)).collect::<Result<_>>()?;
                let (states, _) = network
                    .bert
                    .states(&marked.iter().map(|each| &each.tokens).collect::<Vec<_>>(), network.frozen_layers());
                Ok(network.forward(&self.values, &marked.iter().collect::<Vec<_>>(), states, None))
            }
        }
    }

    /// Whether it reads other languages through the home's packs.
    pub fn needs_packs(&self) -> bool {
        matches!(self.model.body, Body::Linear(_))
    }
}
