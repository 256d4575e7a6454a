//! What ranking needs of each entity, computed at index time: priors in one record, and the terms that describe it.

use std::io;

use bytemuck::{Pod, Zeroable};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::base::SmallLog;
use super::columns::ColumnTables;
use super::{Entity, Index, family_of};
use crate::Result;
use crate::home::{Bundle, BundleWriter, Table};
use crate::kb::Origin;
use crate::math::touch;
use crate::text::{self, Term};

const MAX_TERMS: [usize; 4] = [16, 72, 16, 40];
/// The sample size of an entity's classes, of its out-links and of its in-links.
const SAMPLE_SIZE: usize = 8;
const CHUNK_SIZE: usize = 1 << 14;
const FAMILY_NAMES: [Option<&str>; 5] = [None, Some("PER"), Some("LOC"), Some("ORG"), Some("MISC")];

/// Where a term comes from. Those of the title are not repeated in the abstract or the links.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum TermGroup {
    Title,
    Abstract,
    Types,
    /// The titles of linked entities.
    Links,
}

/// 22 bits of a term's hash, 2 bits of [`TermGroup`], and 8 bits of rarity.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct StoredTerm(u32);

impl StoredTerm {
    pub fn key_of(term: Term) -> u32 {
        term >> 10
    }

    pub fn key(self) -> u32 {
        self.0 >> 10
    }

    /// A [`TermGroup`] as an index.
    pub fn group(self) -> usize {
        (self.0 >> 8 & 3) as usize
    }

    pub fn rarity(self) -> f32 {
        bytemuck::cast::<u8, SmallLog>(self.0 as u8).get()
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct EntityRecord {
    /// The number of its title among the names, or `u32::MAX`.
    pub title: u32,
    first_term: u32,
    term_count: u8,
    pub popularity: SmallLog,
    /// `ln(1 + count / (1 + mean count))` of in-links, redirects and anchors.
    pub relative_counts: [SmallLog; 3],
    pub language_count: u8,
    family: u8,
    flags: u8,
}

impl EntityRecord {
    /// As [`family_of`].
    pub fn family(&self) -> Option<&'static str> {
        *FAMILY_NAMES.get(usize::from(self.family))?
    }

    pub fn is_disambiguation_page(&self) -> bool {
        self.flags & 1 != 0
    }

    pub fn has_qualifier(&self) -> bool {
        self.flags & 2 != 0
    }
}

pub struct FeatureTables {
    records: Table<EntityRecord>,
    terms: Table<StoredTerm>,
    pub(super) columns: ColumnTables,
}

impl FeatureTables {
    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        Ok(Self {
            records: bundle.table("records")?,
            terms: bundle.table("terms")?,
            columns: ColumnTables::open(bundle)?,
        })
    }
}

impl Index {
    /// Writes the features of the top layer: the updates if there are any, else the build.
    pub fn write_features(&self, out: &mut BundleWriter) -> io::Result<()> {
        let layer = self.overlay.as_ref().unwrap_or(&self.built);
        let ids = self.entities.overlay.as_ref().map(|overlay| &overlay.ids[..]);
        let mut titles = vec![u32::MAX; ids.map_or(self.entities.built_count as usize, <[u32]>::len)];
        for (number, name) in (layer.first_name..).zip(layer.names.names.iter()) {
            let row = titles.get_mut(self.entities.row(name.entity).1 as usize);
            row.filter(|_| name.origin() == Origin::Title).into_iter().for_each(|title| *title = number);
        }
        let compute_chunk = |(chunk, titles): (usize, &[u32])| {
            let (mut terms, mut families) = (Vec::new(), rustc_hash::FxHashMap::default());
            let compute = |(row, &title): (usize, &u32)| {
                let entity = self.entities.get(ids.map_or(row as u32, |ids| ids[row]));
                let family = *families.entry(entity.type_ids()).or_insert_with(|| family_of(entity));
                self.compute_record(entity, title, family, &mut terms)
            };
            ((chunk * CHUNK_SIZE..).zip(titles).map(compute).collect::<Vec<_>>(), terms)
        };
        let mut chunks: Vec<_> = titles.par_chunks(CHUNK_SIZE).enumerate().map(compute_chunk).collect();
        let mut term_count = 0_u32;
        for record in chunks.iter_mut().flat_map(|chunk| &mut chunk.0) {
            record.first_term = term_count;
            term_count = term_count
                .checked_add(record.term_count.into())
                .ok_or_else(|| io::Error::other("table 'terms' is over the limit of 2^32 items"))?;
        }
        out.table_of("records", chunks.iter().flat_map(|chunk| chunk.0.iter().copied()))?;
        out.table_of("terms", chunks.iter().flat_map(|chunk| chunk.1.iter().copied()))?;
        drop(chunks);
        self.write_columns(titles.len(), |row| self.entities.get(ids.map_or(row as u32, |ids| ids[row])), out)?;
        layer.postings.write_stem_table(out)
    }

    fn compute_record(
        &self,
        entity: Entity,
        title: u32,
        family: Option<&str>,
        terms: &mut Vec<StoredTerm>,
    ) -> EntityRecord {
        let (label, start, mut title_terms) = (entity.label(), terms.len(), SmallVec::<Term, 72>::new());
        let mut add_group = |group: TermGroup, texts: &mut dyn Iterator<Item = std::borrow::Cow<str>>| {
            let mut distinct = SmallVec::<Term, 72>::new();
            for text in texts {
                for term in text::terms(&text) {
                    let is_new =
                        !distinct.contains(&term) && (group == TermGroup::Types || !title_terms.contains(&term));
                    distinct.extend((is_new && distinct.len() < MAX_TERMS[group as usize]).then_some(term));
                }
            }
            let rarity = |term: Term| SmallLog::new(self.rarities.of(term)).steps() as u32;
            terms
                .extend(distinct.iter().map(|&term| StoredTerm(term >> 10 << 10 | (group as u32) << 8 | rarity(term))));
            title_terms.extend(distinct.into_iter().filter(|_| group == TermGroup::Title));
        };
        let classes = entity.types().flat_map(|class| [class].into_iter().chain(class.types()));
        let sample = |ids: &'_ [u32]| ids.len().div_ceil(SAMPLE_SIZE).max(1);
        let linked =
            [entity.link_ids(), entity.backlink_ids()].into_iter().flat_map(|ids| ids.iter().step_by(sample(ids)));
        add_group(TermGroup::Title, &mut [label.as_ref().into()].into_iter());
        add_group(TermGroup::Abstract, &mut entity.description().map(Into::into).into_iter());
        add_group(TermGroup::Types, &mut classes.take(SAMPLE_SIZE).map(|class| class.label()));
        add_group(TermGroup::Links, &mut linked.map(|&id| self.entities.get(id).label()));
        let (counts, totals) = (entity.counts(), &self.summary.kb);
        let relate = |(count, total): (u32, usize)| {
            SmallLog::new((count as f32 / (1.0 + total as f32 / self.summary.entities() as f32)).ln_1p())
        };
        let in_links = entity.backlink_ids().len() as u32;
        EntityRecord {
            title,
            first_term: 0,
            term_count: (terms.len() - start) as u8,
            popularity: SmallLog::new(entity.popularity()),
            relative_counts: [
                (in_links, totals.links),
                (counts.redirects, totals.redirects),
                (counts.anchors, totals.links),
            ]
            .map(relate),
            language_count: counts.languages.min(110) as u8,
            family: FAMILY_NAMES.iter().position(|&name| name == family).unwrap_or(0) as u8,
            flags: u8::from(entity.is_disambiguation_page()) | u8::from(label.ends_with(')')) << 1,
        }
    }

    #[inline]
    fn find_record(&self, id: u32) -> Option<(&FeatureTables, &EntityRecord)> {
        let (tables, row) = self.entities.row(id);
        let layer = if std::ptr::eq(tables, &self.entities.built) { &self.built } else { self.overlay.as_ref()? };
        let features = layer.features.as_ref()?;
        Some((features, features.records.get(row as usize)?))
    }

    #[inline]
    pub fn record(&self, id: u32) -> EntityRecord {
        self.find_record(id).map_or(EntityRecord::zeroed(), |found| *found.1)
    }

    /// In the order of their groups.
    #[inline]
    pub fn terms(&self, id: u32) -> &[StoredTerm] {
        let terms = self.find_record(id).and_then(|(tables, record)| {
            tables.terms.get(record.first_term as usize..)?.get(..record.term_count.into())
        });
        terms.unwrap_or_default()
    }

    pub fn prefetch_terms(&self, ids: impl Iterator<Item = u32>) {
        touch(ids.flat_map(|id| self.terms(id).iter().step_by(16)).map(|term| term.0));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_features_match_the_entities() {
        let index = Index::open_with_features(&crate::Home::demo().unwrap()).unwrap();
        for entity in index.entities.all().step_by(7) {
            let (record, label) = (index.record(entity.id()), entity.label());
            assert_eq!((record.family(), record.popularity.get()), (family_of(entity), entity.popularity()));
            assert_eq!(index.text_of(record.title), label);
            let stored = index.terms(entity.id()).iter().filter(|term| term.group() == TermGroup::Title as usize);
            let stored: indexmap::IndexSet<u32> = stored.map(|term| term.key()).collect();
            assert_eq!(stored, text::terms(&label).map(StoredTerm::key_of).collect::<indexmap::IndexSet<_>>());
        }
    }

    #[test]
    fn the_stem_table_matches_the_term_dictionary() {
        let home = crate::Home::demo().unwrap();
        let (hashed, plain) = (Index::open_with_features(&home).unwrap(), Index::open(&home).unwrap());
        for word in plain.entities.all().flat_map(|entity| plain.analyser.main_words(&entity.label())) {
            let stem = plain.analyser.stem(&word);
            for text in [&stem, &stem[stem.ceil_char_boundary(1)..]] {
                assert_eq!(format!("{:?}", hashed.stem(text)), format!("{:?}", plain.stem(text)));
            }
        }
    }
}
