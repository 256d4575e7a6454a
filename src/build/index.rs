//! Building the index of a knowledge base, from files or from entities in memory.

use super::decisions::{IndexChange, revalidate_decisions};
use super::rebase::{SupersededUpdate, Versions, rebase_changes};
use super::update::stored_changes;
use crate::embed::names::refresh_derived_parts;
use crate::home::{Home, Part, Publisher};
use crate::index::{self, Index, IndexSummary, Overlap, Revision};
use crate::kb::{self, BuildOptions, Changes, Naming, NewEntity, Sources, Tombstones, iri};
use crate::text::Language;
use crate::{Error, Progress, Result};
use std::path::{Path, PathBuf};

use serde::Serialize;

/// The outcome of [`build_index`].
#[derive(Clone, Debug, Serialize)]
pub struct BuildReport {
    /// What the index now holds.
    #[serde(flatten)]
    pub summary: IndexSummary,
    /// The entities of the source that are left out, since an update deleted them.
    pub deleted: usize,
    /// The updates that the source has overruled.
    pub superseded: Vec<SupersededUpdate>,
    /// The number of decisions that no longer apply. Each has a warning.
    pub stale_decisions: usize,
    /// The number of rows of a table that equal an earlier one but for their id. The first few have a warning.
    pub duplicates: usize,
    /// The first few bad lines of each file, and files that look cut off.
    pub warnings: Vec<String>,
}

const MAX_LISTED_DUPLICATES: usize = 5;

/// Indexes files and folders of them, and makes that the index of `home`. Packs and the encoder stay, and so do the
/// updates if it is the same knowledge base. It refuses to drop most entities without [`BuildOptions::replace_index`].
pub fn build_index(home: &Path, paths: &[PathBuf], options: &BuildOptions, progress: &Progress) -> Result<BuildReport> {
    build(home, Sources::Files(paths), options, progress)
}

/// Like [`build_index`], for entities in memory.
pub fn from_entities(home: &Path, entities: &[NewEntity], options: &BuildOptions) -> Result<BuildReport> {
    build(home, Sources::Entities(entities), options, &Progress::default())
}

fn build(home: &Path, sources: Sources, options: &BuildOptions, progress: &Progress) -> Result<BuildReport> {
    Publisher::check(home)?;
    let earlier = Index::language_in(home);
    let language = options.target_language.or_else(|| sources.language()).or(earlier).unwrap_or(Language::ENGLISH);
    let statements = kb::read(sources, language, options, progress)?;
    // Without a home there is no update to wait for, and a failure must not create the directory.
    let publisher = Home::exists(home).then(|| Publisher::begin(home, progress)).transpose()?;
    let before = publisher.as_ref().map(Publisher::draft).transpose()?.filter(|before| before.has(Part::Index));
    let kept = before.as_ref().filter(|_| !options.drop_updates);
    let changes = kept.map(stored_changes);
    let tombstones = kept.map(|before| collect_tombstones(before, changes.iter().flatten().flatten().next()));
    let tombstones = tombstones.transpose()?.unwrap_or_default();
    let (kb, kb::Report { sources, mut warnings, .. }) = kb::resolve(statements, &tombstones, options, progress)?;
    let spinner = progress.spinner("indexing names", false);
    let mut publisher = publisher.map_or_else(|| Publisher::begin(home, progress), Ok)?;
    let before = publisher.draft()?;
    let is_same = before.has(Part::Index) && is_same_knowledge_base(&before, &kb.naming, &sources, options)?;
    let changes = changes.filter(|_| is_same).transpose()?.flatten();
    if !is_same && before.has(Part::Updates) {
        warnings.push("the home's updates were for another knowledge base, and are dropped".to_owned());
    }
    if !is_same && before.has(Part::Decisions) {
        warnings.push("the home's decisions were for another knowledge base, and are dropped".to_owned());
        publisher.remove(Part::Decisions);
    }
    let entities = kb.naming.keys.iter().filter_map(|key| std::str::from_utf8(key).ok());
    let mut superseded: Vec<SupersededUpdate> = (entities.filter(|key| tombstones.contains(key)))
        .map(|key| SupersededUpdate { id: iri::uri(key.as_bytes()), field: "deletion".to_owned() })
        .collect();
    let applied_tombstones = kb.tombstones.clone();
    let earlier_summary = Index::summary_of(&before).ok().flatten().filter(|_| is_same);
    let mut column_kinds = earlier_summary.map(|summary| summary.given_column_kinds).unwrap_or_default();
    column_kinds.extend(options.column_kinds.iter().cloned());
    [Part::Updates, Part::NameVectors, Part::Features, Part::Tombstones]
        .into_iter()
        .for_each(|part| publisher.remove(part));
    let mut summary =
        publisher.add(Part::Index, |out| index::write(kb, sources, options.release.clone(), column_kinds, out))?;
    if !applied_tombstones.is_empty() {
        publisher.add(Part::Tombstones, |out| out.json("tombstones", &applied_tombstones))?;
    }
    drop(spinner);

    let draft = publisher.draft()?;
    if let Some(mut changes) = changes {
        let new_source = &Index::open(&draft)?;
        let rebased = before.guarded(|| {
            let (previous_source, updated) = (&Index::without_updates(&before)?, &Index::open(&before)?);
            Ok(rebase_changes(&mut changes, &Versions { previous_source, updated, new_source }))
        });
        match rebased {
            Ok(fields) => superseded.extend(fields),
            Err(_) => warnings.push("the previous index is damaged, so all updates are kept unchecked".to_owned()),
        }
        if !changes.0.is_empty() {
            summary = publisher.add(Part::Updates, |out| Revision::new(new_source, &changes).write(out))?;
        }
    }
    let stale = revalidate_decisions(&mut publisher, &before, IndexChange::Build)?;
    let stale_decisions = stale.len();
    warnings.extend(stale);
    let has_packs = draft.parts().any(|(part, _)| Part::named(part).is_some_and(|part| part.language().is_some()));
    if let Some(earlier) = earlier.filter(|&earlier| earlier != language && has_packs) {
        warnings.push(format!("the packs translate into '{earlier}': add them again, for '{language}'"));
    }
    let index = Index::open(&publisher.draft()?)?;
    if let Some((column, _)) =
        options.column_kinds.iter().find(|each| !index.entities.properties().contains(each.0.as_str()))
    {
        let known = index.entities.properties().into_iter().take(10).collect::<Vec<_>>().join(", ");
        return Err(Error::Argument(format!(
            "`column_kind` names the column {column:?}, but the properties are: {known}"
        )));
    }
    let duplicates = index.find_duplicates();
    warnings.extend(duplicates.iter().take(MAX_LISTED_DUPLICATES).map(|[first, later]| {
        format!("the row {:?} repeats the row {:?}, so links go to that", later.uri(), first.uri())
    }));
    let duplicates = duplicates.len();
    refresh_derived_parts(&mut publisher, progress)?;
    publisher.commit()?;
    Ok(BuildReport { summary, deleted: applied_tombstones.len(), superseded, stale_decisions, duplicates, warnings })
}

/// Those that earlier builds applied, and those of the deletions in `changes`.
fn collect_tombstones(home: &Home, changes: Option<&Changes>) -> Result<Tombstones> {
    let lost = |_| Error::home(home.path(), "its deletions are damaged", "restore them, or build with `drop_updates`");
    home.verify_part(Part::Tombstones).map_err(lost)?;
    let mut tombstones: Tombstones =
        home.bundle(Part::Tombstones)?.map(|part| part.json("tombstones")).transpose()?.unwrap_or_default();
    let source = Index::without_updates(home).ok();
    for (key, _) in changes.iter().flat_map(|changes| &changes.0).filter(|(_, change)| change.deleted) {
        let label = home.guarded(|| Ok(source.as_ref().and_then(|index| Some(index.entities.with_key(key)?.label()))));
        tombstones.insert(key, label.ok().flatten().as_deref());
    }
    Ok(tombstones)
}

/// Whether the new entities are mostly those of the home. Fails if most of those would vanish unasked.
fn is_same_knowledge_base(home: &Home, new: &Naming, sources: &[String], options: &BuildOptions) -> Result<bool> {
    let Ok(overlap) = home.guarded(|| Ok(Overlap::of(&Index::open(home)?, &Index::without_updates(home)?, new))) else {
        // A damaged home is mended by building it again, and only the names of its files are left to go by.
        let name = |source: &String| source.rsplit_once(" (").map(|(name, _)| name.to_owned());
        let earlier = Index::summary_of(home).ok().flatten().map(|summary| summary.sources);
        return Ok(earlier.is_none_or(|all| all.iter().any(|old| sources.iter().any(|new| name(new) == name(old)))));
    };
    let is_most_of = |count: usize| overlap.shared > 0 && 2 * overlap.shared >= count;
    if !is_most_of(overlap.old) && !options.replace_index {
        let cause =
            format!("the new files lack {} of this home's {} entities", overlap.old - overlap.shared, overlap.old);
        return Err(Error::home(home.path(), cause, "choose another `home`, or add `replace_index`"));
    }
    Ok(is_most_of(overlap.old.min(overlap.new)))
}
