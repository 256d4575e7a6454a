//! Reading knowledge bases into entities with names, types, links and abstracts.

mod anchors;
mod centrality;
mod changes;
pub mod classes;
mod column_kind;
mod facts;
pub mod iri;
mod kind;
mod model;
mod options;
pub mod other_ids;
mod read;
mod resolve;
mod statement;
mod tombstones;
mod values;

use std::path::PathBuf;

pub use changes::{Change, Changes, UpdateSummary};
pub use column_kind::ColumnKind;
pub use kind::Kind;
pub use model::{Alias, Counts, Details, KbSummary, KnowledgeBase, Naming, Origin};
pub use options::{BuildOptions, Columns, Reading, Report, WikidataOptions};
pub use read::{FORM, NewEntity, read as read_into, read_ids};
pub use resolve::anchor_share;
pub use statement::Rank;
pub use tombstones::Tombstones;
pub use values::{Interner, StoredValues, Values};

use crate::text::Language;
use crate::{Error, Progress, Result};

/// What a knowledge base is read from.
#[derive(Clone, Copy)]
pub enum Sources<'a> {
    Files(&'a [PathBuf]),
    Entities(&'a [NewEntity]),
}

impl Sources<'_> {
    /// That of the Wikipedia whose tables are among them.
    pub fn language(self) -> Option<Language> {
        let Self::Files(paths) = self else { return None };
        let files = read::list(paths, &Progress::default()).ok()?;
        read::wikipedia::find_main_language(&files)
    }
}

/// The statements of the sources, before it is decided which keys are entities.
pub struct Statements {
    facts: facts::Facts,
    /// The first source, for messages.
    path: PathBuf,
    pub report: Report,
}

/// Reads sources whose main language is `language`.
pub fn read(sources: Sources, language: Language, options: &BuildOptions, progress: &Progress) -> Result<Statements> {
    let reading = Reading {
        language,
        others: options.languages.as_deref(),
        columns: &options.columns,
        wikidata: &options.wikidata,
        encoding: options.encoding,
        needs_labels: true,
        properties: &[],
    };
    let mut facts = facts::Facts::new(language);
    let (report, path) = match sources {
        Sources::Files(paths) => {
            (read_into(paths, reading, &mut facts, progress)?, paths.first().cloned().unwrap_or_default())
        }
        Sources::Entities(all) => {
            (read::read_entities(all, reading, &mut facts).map(|()| Report::default())?, read::IN_MEMORY.into())
        }
    };
    Ok(Statements { facts, path, report })
}

/// The entities of `statements`, without those that have `tombstones`.
pub fn resolve(
    Statements { mut facts, path, report }: Statements,
    tombstones: &Tombstones,
    options: &BuildOptions,
    progress: &Progress,
) -> Result<(KnowledgeBase, Report)> {
    let (_spinner, language) = (progress.spinner("following redirects", false), facts.nodes.language);
    if report.has_wikipedia {
        facts.keep_commonest_languages();
    }
    let mut kb = resolve::resolve(facts, tombstones, options);
    kb.summary.bad_lines = report.bad_lines;
    if kb.naming.kinds.is_empty() {
        return Err(match report.warnings.first() {
            Some(warning) => Error::input(&path, None, format!("no entity found ({warning})"), read::FORM),
            None if !kb.tombstones.is_empty() => Error::input(
                &path,
                None,
                "updates have deleted every entity",
                "add entities, or build with `drop_updates`",
            ),
            None if kb.summary.dropped_isolated > 0 => {
                Error::input(&path, None, "every entity is isolated", "add links or types, or omit `drop_isolated`")
            }
            None => {
                let cause = format!("no entity found with a label in language '{language}'");
                Error::input(
                    &path,
                    None,
                    cause,
                    "include a file of labels, or name their language with `target_language`",
                )
            }
        });
    }
    Ok((kb, report))
}
