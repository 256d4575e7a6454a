//! From a knowledge base to the tables of an index, and from updates to the layer over it.

mod analyse;
mod draft;
mod invert;
mod overlay;
mod revision;

use std::io;

use indexmap::IndexMap;

pub use revision::Revision;

use super::IndexSummary;
use super::base::{self, SmallLog};
use super::entities::EntityTables;
use super::phrases::Phrases;
use super::rarity::Rarities;
use crate::home::BundleWriter;
use crate::kb::{Counts, Details, Kind, KnowledgeBase, Naming};
use analyse::Below;

/// Writes the index of a build.
pub fn write(
    kb: KnowledgeBase,
    sources: Vec<String>,
    release: Option<String>,
    given_column_kinds: IndexMap<String, crate::kb::ColumnKind>,
    out: &mut BundleWriter,
) -> io::Result<IndexSummary> {
    let KnowledgeBase { naming, details, summary, .. } = kb;
    let raw_popularity =
        |((counts, &kind), backlinks): ((&Counts, _), &[u32])| counts.raw_popularity(kind, backlinks.len());
    let raw_popularity: Vec<f64> =
        details.counts.iter().zip(&naming.kinds).zip(details.backlinks.iter()).map(raw_popularity).collect();
    let popularities = base::popularities(&raw_popularity, raw_popularity.len());
    drop(raw_popularity);
    Rarities::write(&naming, &details.abstracts, out)?;
    let mut summary = IndexSummary {
        language: naming.language,
        kb: summary,
        names: 0,
        stems: 0,
        label_languages: IndexMap::from([(naming.language, 0)]),
        sources,
        release,
        given_column_kinds,
        updates: None,
    };
    write_layer(naming, details, &popularities, None, &mut summary, out)?;
    Ok(summary)
}

/// Adds the layer's names to `summary`, and writes that too.
fn write_layer(
    naming: Naming,
    details: Details,
    popularities: &[SmallLog],
    below: Option<Below>,
    summary: &mut IndexSummary,
    out: &mut BundleWriter,
) -> io::Result<()> {
    let known = below.map_or(0, |below| below.ids.partition_point(|&id| id < below.index.entities.built_count()));
    analyse::add_languages(&naming, &mut summary.label_languages).map_err(io::Error::other)?;
    let (written, analysis) = rayon::join(
        || EntityTables::write(&naming, details, popularities, known, out),
        || analyse::analyse(&naming, popularities, summary, below.map(|below| below.index)),
    );
    written?;
    let mut analysis = analysis.map_err(io::Error::other)?;
    let of_resources: Vec<bool> =
        analysis.tables.names.iter().map(|name| naming.kinds[name.entity as usize] == Kind::Resource).collect();
    for (name, _) in analysis.tables.names.iter().zip(&of_resources).filter(|(_, is_resource)| **is_resource) {
        summary.label_languages[usize::from(name.language)] += 1;
    }
    drop(naming);
    summary.names += analysis.tables.names.len();
    summary.stems += analysis.stems.len() - analysis.shared_stems.len();
    out.table("stem.shared", &analysis.shared_stems)?;

    let (postings, written) =
        rayon::join(|| invert::invert(&analysis.tables, &analysis.stems), || analysis.spelling().write(out));
    written?;
    postings.map_err(io::Error::other)?.iter().try_for_each(|(table, bytes)| out.table(table, bytes))?;
    if let Some(below) = below {
        analysis.number_above(below);
    }
    Phrases::write(&analysis.tables, &of_resources, out)?;
    analysis.tables.write(out)?;
    out.json("summary", summary)
}
