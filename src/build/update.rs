//! Adding, changing and deleting entities without building again.

use super::decisions::{IndexChange, revalidate_decisions};
use crate::embed::names::refresh_derived_parts;
use crate::files::Encoding;
use crate::home::{Home, Part, Publisher};
use crate::index::{Index, Revision};
use crate::kb::{self, Changes, Columns, Reading, UpdateSummary, iri};
use crate::{Error, Progress, Result};
use std::path::Path;
use std::path::PathBuf;

use serde::Serialize;

const UNKNOWN_ID_SAMPLES: usize = 5;

/// What an update reads.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct UpdateSources {
    /// Files and folders of new and changed entities, in any form that a build reads.
    #[cfg_attr(feature = "cli", arg(value_name = "PATH", required_unless_present = "deletions"))]
    pub paths: Vec<PathBuf>,
    /// A file with an id a line, or a table of ids, to delete first; may be repeated.
    #[cfg_attr(feature = "cli", arg(long = "delete", value_name = "FILE"))]
    pub deletions: Vec<PathBuf>,
    /// The names of the columns of tables.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub columns: Columns,
    /// That of text files, if it is not UTF-8.
    #[cfg_attr(feature = "cli", arg(from_global))]
    pub encoding: Option<Encoding>,
}

/// The outcome of [`update`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct UpdateReport {
    /// What this update did.
    #[serde(flatten)]
    pub entities: UpdateSummary,
    /// Ids that it could not change or delete, since the home lacks them and they came with no label.
    pub unknown: usize,
    /// The first few of those, and of bad lines.
    pub warnings: Vec<String>,
}

/// Adds, changes and deletes entities, all at once. Open engines go on with the home as it was.
pub fn update(home: &Path, sources: &UpdateSources, progress: &Progress) -> Result<UpdateReport> {
    let index = Index::open(&Home::open(home)?)?;
    let (language, properties): (_, Vec<String>) =
        (index.language(), index.entities.properties().into_iter().map(str::to_owned).collect());
    let mut later = Changes::default();
    let reading = Reading {
        language,
        others: None,
        columns: &sources.columns,
        wikidata: &Default::default(),
        encoding: sources.encoding,
        needs_labels: false,
        properties: &properties,
    };
    for path in &sources.deletions {
        kb::read_ids(path, reading, progress)?.into_iter().for_each(|key| later.delete(key));
    }
    let mut report = UpdateReport {
        warnings: kb::read_into(&sources.paths, reading, &mut later, progress)?.warnings,
        ..Default::default()
    };
    if let Some(path) = sources.paths.first().filter(|_| later.0.is_empty() && !report.warnings.is_empty()) {
        return Err(Error::input(path, None, format!("no entity found ({})", report.warnings[0]), kb::FORM));
    }

    let mut publisher = Publisher::begin(home, progress)?;
    let draft = publisher.draft()?;
    let apply = || {
        let (before, built) = (Index::open(&draft)?, Index::without_updates(&draft)?);
        report.sift(&mut later, &before);
        let mut changes = stored_changes(&draft)?.unwrap_or_default();
        changes.absorb(later);
        publisher.add(Part::Updates, |out| Revision::new(&built, &changes).write(out))
    };
    draft.guarded(apply)?;
    report.warnings.extend(revalidate_decisions(&mut publisher, &draft, IndexChange::Update)?);
    refresh_derived_parts(&mut publisher, progress)?;
    publisher.commit()?;
    Ok(report)
}

impl UpdateReport {
    /// Counts what `changes` do. Those to unknown ids are dropped, or they would strike what a later build brings.
    fn sift(&mut self, changes: &mut Changes, before: &Index) {
        changes.0.retain(|key, change| {
            let was_entity = before.entities.with_key(key).is_some();
            match (was_entity, change.leaves_an_entity(key, was_entity, before.language())) {
                (false, true) => self.entities.added += usize::from(!iri::is_type_word(key)),
                (true, true) => self.entities.changed += usize::from(change.describes_an_entity()),
                (true, false) => self.entities.deleted += 1,
                (false, false) if change.is_page() || before.entities.redirect(key).is_some() => {}
                (false, false) => {
                    self.unknown += 1;
                    let warning = || format!("skipped {:?}: the home has no such entity", iri::uri(key.as_bytes()));
                    self.warnings.extend((self.unknown <= UNKNOWN_ID_SAMPLES).then(warning));
                    return false;
                }
            }
            true
        });
    }
}

pub fn stored_changes(home: &Home) -> Result<Option<Changes>> {
    let lost = |_| Error::home(home.path(), "its updates are damaged", "restore them, or build with `drop_updates`");
    home.verify_part(Part::Updates).map_err(lost)?;
    home.bundle(Part::Updates)?.map(|updates| updates.json("changes")).transpose()
}
