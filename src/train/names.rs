//! Training a name model on the labels of a home.

use crate::embed::names::{self, NameGroups, NameOptions};
use crate::home::{BundleWriter, Home};
use crate::index::Index;
use crate::{Error, Progress, Result};

/// Learns a name model from the entities of `home` that have several labels or aliases, and gives the bytes of its file.
pub fn train_names(home: &Home, options: &NameOptions, progress: &Progress) -> Result<Vec<u8>> {
    let groups = home.guarded(|| Ok(NameGroups::of(&Index::open(home)?)))?;
    if groups.pairs() == 0 || options.ngrams == 0 {
        return Err(Error::home(
            home.path(),
            "there is nothing to learn from",
            "index labels in several languages, or aliases",
        ));
    }
    progress.notice(&format!("learning from {} names", groups.pairs()));
    let mut bytes = Vec::new();
    let mut out = BundleWriter::new(&mut bytes);
    names::train(&groups, options, progress, &mut out)
        .and_then(|()| out.finish())
        .map_err(Error::io("train on", home.path()))?;
    Ok(bytes)
}
