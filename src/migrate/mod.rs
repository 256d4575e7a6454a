//! Migrations of the homes and model files that earlier releases stored.

use std::collections::HashMap;
use std::path::Path;

use serde::Deserialize;

use crate::embed::names::refresh_derived_parts;
use crate::home::{Home, ModelFile, Part, Publisher, name_of};
use crate::math::network::Network;
use crate::rank::{Feature, Features, LinkModel};
use crate::{Progress, Result};

/// Returns `home` in the current format. A format 1 or 2 home is upgraded on disk once, atomically. If its directory is
/// not writable it is returned as it is, and each engine derives the missing parts in memory.
pub fn upgrade_home(home: &Home, progress: &Progress) -> Result<Home> {
    let is_outdated = |home: &Home| home.has(Part::Index) && !home.has(Part::Features);
    let Some(directory) = home.folder().filter(|_| is_outdated(home)) else { return Ok(home.clone()) };
    // Parts derived from damaged data would get valid checksums.
    [Part::Index, Part::Updates].iter().try_for_each(|part| home.verify_part(part))?;
    let Ok(mut publisher) = Publisher::begin(directory, progress) else {
        progress
            .notice("this home has an earlier format and is read-only, so it opens slowly; open a writable copy once");
        return Ok(home.clone());
    };
    // Another process may have upgraded it while this one waited for the lock.
    if is_outdated(&publisher.draft()?) {
        progress.notice(&format!("upgrading {} to format version {}", directory.display(), Home::FORMAT_VERSION));
        refresh_derived_parts(&mut publisher, progress)?;
        publisher.commit()?;
    }
    Home::open(directory)
}

/// Format 1: linear weights for mentions in the home's language, and for others.
#[derive(Deserialize)]
struct LinearLinker {
    native: LinearWeights,
    foreign: LinearWeights,
}

#[derive(Deserialize)]
struct LinearWeights {
    ranking: HashMap<String, f32>,
}

/// Reads a linker of any format version. Weights are mapped by feature name.
pub fn read_linker(file: &ModelFile) -> Result<LinkModel> {
    let mut model = LinkModel::default();
    match file.version {
        1 => {
            let LinearLinker { native, foreign } = file.model(LinkModel::KIND)?;
            for (feature, _) in Features::default() {
                let name = name_of(feature);
                if let Some((native, foreign)) = native.ranking.get(&name).zip(foreign.ranking.get(&name)) {
                    model.ranker.set_linear_weight(feature, native.midpoint(*foreign));
                }
            }
        }
        // What the user's training changed in that release's built-in network is added to the current one.
        2 => {
            let released = ModelFile::parse(Path::new("linker-2.json"), include_str!("linker-2.json"))?;
            let (trained, released): (Network<Feature>, _) =
                (file.model(LinkModel::KIND)?, released.model(LinkModel::KIND)?);
            model.ranker = model.ranker.add(&trained, 1.0).add(&released, -1.0);
        }
        _ => model = file.model(LinkModel::KIND)?,
    }
    model.validate(file)
}

/// The notice for a file that has weights of a stage that no longer exists.
pub fn describe_dropped_weights(file: &ModelFile) -> Option<&'static str> {
    match (file.kind.as_str(), file.version) {
        ("linker", 1) => Some(
            "this linker is of format version 1, and only some of its weights carry over; retraining it with `xel train linker` gives better links",
        ),
        ("retrieval", 1 | 2) => Some(
            "this retrieval model has weights for a second scoring that no longer exists; only its lattice weights are used, so retrain it with `xel train retrieval`",
        ),
        _ => None,
    }
}
