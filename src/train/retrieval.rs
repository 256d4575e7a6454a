//! Training retrieval: the lattice's weights, and the ranker for mentions without context.

use super::examples::{Example, GoldFile, collect, read_records};
use super::linker::PRIOR_STRENGTH;
use super::{TrainingData, nothing_retrieved};
use crate::candidates::Stage;
use crate::candidates::lattice::LatticeWeights;
use crate::engine::Engine;
use crate::home::Home;
use crate::index::Hit;
use crate::math::network::Network;
use crate::math::training::{List, Schedule};
use crate::rank::{LinkModel, Weights};
use crate::{Progress, Result};

/// Candidates and alignments depend on the weights. So each round retrieves with the current ones, and fits the linear
/// approximation of the scores around them.
const ROUNDS: usize = 4;
const LATTICE_SCHEDULE: Schedule = Schedule { epochs: 4, has_nil: false, prior_strength: 5.0 };
const RANKER_SCHEDULE: Schedule = Schedule { epochs: 4, has_nil: true, prior_strength: PRIOR_STRENGTH };
/// The number of the lattice's hits that the gold entity competes with.
const HIT_COUNT: usize = 300;

/// Learns the weights of the lattice, and then adapts the built-in ranker to them. With `kept` weights, it only adapts
/// the ranker.
pub fn train_retrieval(
    homes: &[Home],
    data: &TrainingData,
    kept: Option<&Weights>,
    progress: &Progress,
) -> Result<Weights> {
    let mut lattice = kept.cloned().unwrap_or_else(Weights::untrained).lattice;
    let mut engines: Vec<Engine> = homes.iter().map(Engine::new).collect::<Result<_>>()?;
    let (_spinner, mut linker) =
        (progress.spinner("training", false), LinkModel { is_built_in: false, ..LinkModel::default() });
    let records = read_records(&list_files(&engines, data), &data.reading)?;
    for round in if kept.is_some() { ROUNDS } else { 0 }..=ROUNDS {
        engines.iter_mut().for_each(|engine| engine.retriever.set_weights(lattice.clone()));
        let infer = |example: &Example| {
            if round < ROUNDS { lattice_lists(example, &lattice) } else { example.retrieval_lists(1.0) }
        };
        let lists = collect(&list_files(&engines, data), &records, &linker, infer)?;
        lists
            .iter()
            .find_map(|list| list.target)
            .ok_or_else(|| nothing_retrieved(data.files.first().map(AsRef::as_ref)))?;
        if round < ROUNDS {
            let mut network = Network::new(&lattice.0, 0);
            let loss = network.fit(&lists, LATTICE_SCHEDULE);
            lattice = LatticeWeights(network.linear_weights());
            progress.notice(&format!("round {} of {ROUNDS}: {} examples, loss {loss:.3}", round + 1, lists.len()));
        } else {
            let loss = linker.ranker.fit(&lists, RANKER_SCHEDULE);
            progress.notice(&format!("network: {} examples, loss {loss:.3}", lists.len()));
        }
    }
    Ok(Weights { lattice, linker: Some(linker) })
}

fn list_files<'a>(engines: &'a [Engine], data: &'a TrainingData) -> Vec<GoldFile<'a>> {
    let files_of = |engine| data.files.iter().map(move |path| GoldFile { path, engine, hold_out: data.hold_out });
    engines.iter().flat_map(files_of).collect()
}

fn lattice_lists(example: &Example, weights: &LatticeWeights) -> Result<Vec<List>> {
    let (retriever, mut lists) = (example.linker.retriever, Vec::new());
    let mut options = crate::Options { top: HIT_COUNT, ..example.retrieval_options().retrieval };
    options.without.push(crate::candidates::Source::Names);
    for (span, gold) in example.mentions() {
        let pool = retriever.generate(
            &span.mention,
            &mut retriever.analyze(&span.mention, None),
            Stage::Exhaustive,
            &options,
        )?;
        let target = pool.hits[0].iter().position(|hit| gold.contains(&hit.entity));
        let Some(lattice) = pool.lattice.filter(|_| target.is_some()) else { continue };
        let gradients: Vec<_> =
            pool.hits[0].iter().map(|hit: &Hit| lattice.gradient(&retriever.index, hit.name)).collect();
        let mut list = List::new(&gradients, target, 1.0);
        for (((_, offset), hit), gradient) in list.candidates.iter_mut().zip(&pool.hits[0]).zip(&gradients) {
            *offset =
                hit.units() as f32 - gradient.iter().map(|(feature, value)| weights.0[feature] * value).sum::<f32>();
        }
        lists.push(list);
    }
    Ok(lists)
}
