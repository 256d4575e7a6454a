//! What a table says of a mention: the other cells of its row, and the type of its column.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Feature;
use super::context::{Overlap, Reader};
use crate::index::{Entity, Index, StoredTerm, TermGroup};
use crate::math::flag;
use crate::rank::{Ranking, Scored};
use crate::text::{KeyHash, find_regions};

const MAX_NAMESAKES: usize = 5;
/// So many bytes of a cell are compared as text.
pub const MAX_CELL_BYTES: usize = 200;
const SURE: f32 = 0.5;
const MIN_PLAUSIBLE_PROBABILITY: f32 = 0.002;
/// A surveyed candidate's probability is weighted by this power of the number of rows that could have its class.
const SUPPORT_POWER: i32 = 6;
/// A column has a type if so many of its sure rows have a class, and this share of those have one in common.
const MIN_TYPED_ROWS: usize = 4;
const MIN_TYPE_SHARE: f32 = 0.6;
/// A word describes a column if this share of its sure rows has it.
const MIN_WORD_SHARE: f32 = 0.15;

/// The other cells of a mention's row.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Row {
    /// Properties of the home, each with the value that the entity should have.
    pub values: Vec<(String, String)>,
    /// Texts that may have to do with the entity.
    pub others: Vec<String>,
    pub(crate) column: Option<Arc<ColumnType>>,
}

/// What the entities of a column's sure rows have in common.
#[derive(Debug)]
pub struct ColumnType {
    /// The narrowest class that most of them have, and how many of how many.
    pub class: u32,
    pub rows: [usize; 2],
    /// The share of them that has each class, and each word of a description.
    classes: FxHashMap<u32, f32>,
    words: FxHashMap<u32, f32>,
}

/// Those of an entity's title, its abstract and its classes.
fn own_terms(index: &Index, entity: u32) -> impl Iterator<Item = &StoredTerm> {
    index.terms(entity).iter().take_while(|term| term.group() != TermGroup::Links as usize)
}

impl ColumnType {
    /// `rows` are the candidates of each surveyed row, with their probabilities.
    pub fn infer(rows: &[Vec<(Entity, f32)>], index: &Index) -> Option<Self> {
        let is_plausible = |each: &&(Entity, f32)| each.1 >= MIN_PLAUSIBLE_PROBABILITY;
        // Liverpool is a club in a column whose other names can only be clubs.
        let mut supports = FxHashMap::<u32, f32>::default();
        for row in rows {
            let classes = row.iter().filter(is_plausible).flat_map(|each| each.0.all_types());
            let classes: FxHashSet<u32> = classes.map(|class| class.id()).collect();
            classes.into_iter().for_each(|class| *supports.entry(class).or_default() += 1.0);
        }
        let get_support =
            |entity: Entity| entity.types().filter_map(|class| supports.get(&class.id()).copied()).reduce(f32::max);
        let choose = |row: &Vec<(Entity, f32)>| {
            let &(best, probability) = row.first().filter(|best| best.1 >= SURE)?;
            let weigh = |&(entity, own): &(Entity, f32)| {
                Some((own * (get_support(entity)? / get_support(best)?).powi(SUPPORT_POWER), entity.id()))
            };
            let weighted = row.iter().filter(is_plausible).filter_map(weigh).filter(|each| each.0 > probability);
            Some(weighted.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(best.id(), |each| each.1))
        };
        let sure: IndexSet<u32> = rows.iter().filter_map(choose).collect();
        Self::of(&sure.into_iter().map(|id| index.entities.get(id)).collect::<Vec<_>>(), index)
    }

    /// `sure` are distinct.
    fn of(sure: &[Entity], index: &Index) -> Option<Self> {
        let typed = sure.iter().filter(|entity| !entity.type_ids().is_empty()).count();
        let (mut classes, mut words) = (FxHashMap::<u32, f32>::default(), FxHashMap::<u32, f32>::default());
        for &entity in sure {
            entity.all_types().iter().for_each(|class| *classes.entry(class.id()).or_default() += 1.0 / typed as f32);
            let keys: FxHashSet<u32> = own_terms(index, entity.id()).map(|term| term.key()).collect();
            keys.into_iter().for_each(|key| *words.entry(key).or_default() += 1.0 / sure.len() as f32);
        }
        words.retain(|_, share| *share >= MIN_WORD_SHARE && *share * sure.len() as f32 > 1.5);
        let common = classes.iter().filter(|(_, share)| typed >= MIN_TYPED_ROWS && **share >= MIN_TYPE_SHARE);
        let (&class, &share) =
            common.max_by_key(|&(&class, _)| (index.entities.get(class).all_types().len(), class))?;
        Some(Self { class, rows: [(share * typed as f32).round() as usize, typed], classes, words })
    }

    fn add_features(&self, index: &Index, Scored { entity, features, .. }: &mut Scored) {
        let weight = |term: &StoredTerm| self.words.get(&term.key()).map_or(0.0, |share| share * term.rarity());
        let (entity, share) =
            (index.entities.get(*entity), |class: &Entity| self.classes.get(&class.id()).copied().unwrap_or(0.0));
        let (types, narrowest) = (entity.all_types(), entity.types().map(|class| share(&class)).reduce(f32::min));
        let (is_member, widest) =
            (types.iter().any(|class| class.id() == self.class), types.iter().map(share).fold(0.0, f32::max));
        // The column's type says nothing against an entity of which the home knows only the name.
        let (is_typed, impurity) = (flag(!types.is_empty()), 1.0 - self.rows[0] as f32 / self.rows[1].max(1) as f32);
        features.extend([
            (Feature::ColumnTyped, is_typed),
            (Feature::ColumnDescribed, flag(types.is_empty() && entity.description().is_some())),
            (Feature::ColumnImpurity, is_typed * (5.0 * impurity).sqrt()),
            (Feature::ColumnFit, flag(is_member) + narrowest.unwrap_or(0.0).sqrt()),
            (Feature::ColumnMisfit, narrowest.filter(|_| !is_member).map_or(0.0, |share| 2.0 - widest - share.sqrt())),
            (Feature::ColumnWords, own_terms(index, entity.id()).map(weight).sum::<f32>().ln_1p() / 2.0),
        ]);
    }
}

impl Row {
    /// Sets the features of the column, and of the cells as text. Returns whether there are any.
    pub(in crate::rank) fn add_features(&self, mention: &str, reader: &Reader, ranking: &mut Ranking) -> bool {
        let (index, names) = (&reader.retriever.index, &reader.retriever.names);
        self.column
            .iter()
            .for_each(|column| ranking.candidates.iter_mut().for_each(|each| column.add_features(index, each)));
        // Outside a table, few entities have any one property, so its cell is also compared as text.
        let values = self.values.iter().map(|value| &value.1).filter(|_| !index.summary.is_table());
        let values = values.filter(|value| value.contains(char::is_alphabetic) && value.len() <= MAX_CELL_BYTES);
        let texts: SmallVec<&str, 12> = self.others.iter().chain(values).map(String::as_str).collect();
        if texts.is_empty() {
            return self.column.is_some();
        }
        let codes = texts.iter().filter(|cell| cell.len() <= 3 && !cell.contains(char::is_lowercase));
        let regions = codes.flat_map(|code| find_regions(&code.to_lowercase()));
        let reader = Reader { language: Some(index.language()), ..*reader };
        let (own, cells, own_hash) =
            (reader.keys_in(mention), reader.read(texts.iter().chain(regions).copied()), KeyHash::of(mention));
        let hashes = texts.iter().map(|cell| KeyHash::of(cell)).filter(|&hash| hash != own_hash);
        let named: SmallVec<u32, 16> =
            hashes.flat_map(|hash| names.exact(index, hash).take(MAX_NAMESAKES)).map(|each| each.1.entity).collect();
        for Scored { entity, features, .. } in &mut ranking.candidates {
            let ([title, summary, ..], title_has_mention) =
                Overlap::compute(index.terms(*entity), &own, |key| Some([cells.get(key)?]));
            let links = [Entity::link_ids, Entity::backlink_ids].map(|get_ids| get_ids(&index.entities.get(*entity)));
            features.extend([
                (Feature::RowInTitle, flag(title_has_mention) * title.coverage(0)),
                (Feature::NamedInRow, flag(named.contains(entity))),
                (Feature::RowInAbstract, summary.cosine(0, cells.norm())),
                (
                    Feature::RowLinked,
                    flag(named.iter().any(|id| links.iter().any(|ids| ids.binary_search(id).is_ok()))),
                ),
            ]);
        }
        true
    }
}
