//! Storing, removing and revalidating a user's decisions.

use std::collections::BTreeSet;
use std::path::Path;

use indexmap::IndexMap;

use crate::home::{Home, Part, Publisher};
use crate::index::Index;
use crate::rank::{Decision, folded};
use crate::{Error, Progress, Result};

/// Stores all of these decisions, each in the place of an earlier one for the same rows. Returns how many `home` then has.
pub fn remember(home: &Path, decisions: Vec<Decision>, progress: &Progress) -> Result<usize> {
    change(home, progress, |draft| {
        let all = Decision::all_of(draft)?.into_iter().chain(decisions);
        Ok(all.map(|decision| (decision.key(), decision)).collect::<IndexMap<_, _>>().into_values().collect())
    })
}

/// Removes the decisions for these `names`, or all for `None`. Returns how many are left.
pub fn forget(home: &Path, names: Option<&[String]>, progress: &Progress) -> Result<usize> {
    change(home, progress, |draft| {
        let Some(names) = names else { return Ok(Vec::new()) };
        let mut all = Decision::all_of(draft)?;
        if let Some(unknown) = names.iter().find(|name| all.iter().all(|each| folded(&each.name) != folded(name))) {
            return Err(Error::Argument(format!(
                "there is no decision for {unknown:?}; `xel remember --list` shows them"
            )));
        }
        all.retain(|each| names.iter().all(|name| folded(name) != folded(&each.name)));
        Ok(all)
    })
}

fn change(home: &Path, progress: &Progress, new: impl FnOnce(&Home) -> Result<Vec<Decision>>) -> Result<usize> {
    Home::open(home)?;
    let mut publisher = Publisher::begin(home, progress)?;
    let all = new(&publisher.draft()?)?;
    store_decisions(&mut publisher, &all)?;
    publisher.commit().map(|()| all.len())
}

fn store_decisions(publisher: &mut Publisher, decisions: &[Decision]) -> Result<()> {
    publisher.remove(Part::Decisions);
    if decisions.is_empty() { Ok(()) } else { publisher.add(Part::Decisions, |out| out.json("decisions", &decisions)) }
}

/// How the index has changed.
#[derive(Clone, Copy, PartialEq)]
pub enum IndexChange {
    /// The ids come from a new source, and may denote other entities.
    Build,
    /// Each id denotes the same entity as before.
    Update,
}

/// Checks the decisions against the publisher's index, which replaces that of `before`. Returns a warning for each stale one.
pub fn revalidate_decisions(publisher: &mut Publisher, before: &Home, change: IndexChange) -> Result<Vec<String>> {
    let draft = publisher.draft()?;
    if !draft.has(Part::Decisions) {
        return Ok(Vec::new());
    }
    let (mut decisions, index) = (Decision::all_of(&draft)?, Index::open(&draft)?);
    let properties: BTreeSet<&str> = index.entities.properties().into_iter().collect();
    // A build also repairs a damaged index, which then contributes nothing.
    let gained = before.guarded(|| {
        let previous = Index::open(before)?;
        decisions.iter_mut().for_each(|decision| decision.refresh_fingerprint(&previous));
        let known = previous.entities.properties();
        Ok(properties.iter().filter(|name| !known.contains(*name)).map(|&name| name.to_owned()).collect::<Vec<_>>())
    });
    let mut warnings = Vec::new();
    for decision in &mut decisions {
        if decision.values.is_empty() {
            decision.later_properties.extend(gained.iter().flatten().cloned());
        }
        if change == IndexChange::Update {
            decision.refresh_fingerprint(&index);
        }
        decision.stale = decision.find_staleness(&index, &properties);
        let name = &decision.name;
        warnings.extend(
            decision.stale.map(|cause| format!("the decision for {name:?} is stale and is not applied: {cause}")),
        );
    }
    store_decisions(publisher, &decisions).map(|()| warnings)
}
