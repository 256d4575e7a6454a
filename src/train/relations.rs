//! Training a relation model.

use crate::engine::{Engine, RelationGold, relation_gold};
use crate::formats::Fold;
use crate::relations::{RelationKind, RelationModel, RelationOptions};
use crate::{Error, Progress, Result};

/// Trains a relation model on all `sources`, less the fold to `hold_out`: of a file's sentences, or of the home's pairs of
/// entities.
pub fn train_relations(
    engine: &Engine,
    sources: &[RelationGold],
    hold_out: Option<Fold>,
    options: &RelationOptions,
    progress: &Progress,
) -> Result<RelationModel> {
    let mut gold =
        sources.iter().map(|&source| relation_gold(engine, source, progress)).collect::<Result<Vec<_>>>()?.concat();
    gold.retain(|each| hold_out.is_none_or(|fold| !fold.contains(&each.key)));
    let related = gold.iter().filter(|each| each.relation.is_some()).count();
    if related == 0 {
        return Err(Error::Argument(
            "no sentence has a relation; give labelled sentences, or use `distant`".to_owned(),
        ));
    }
    progress.notice(&format!("learning from {} pairs, of which {related} have a relation", gold.len()));
    // The encoder learns the noise of distant labels by heart, and is the less precise for it.
    let is_distant = sources.iter().any(|source| matches!(source, RelationGold::Distant));
    let options =
        RelationOptions { kind: options.kind.or(is_distant.then_some(RelationKind::Linear)), ..options.clone() };
    engine.guarded(|| RelationModel::train(&engine.retriever, &gold, &options, progress))
}
