//! How rare each term is in the labels and abstracts, from a sample of them.

use std::io;

use super::base::SmallLog;
use crate::Result;
use crate::home::{Bundle, BundleWriter, Rows, Table};
use crate::kb::{Naming, iri};
use crate::text::{Term, terms};

const SAMPLE: usize = 30_000;
const BUCKETS_PER_TEXT: usize = 4;
const MIN_BUCKETS: usize = 1 << 12;

/// Inverse document frequencies by bucket. A rare term that shares one with a frequent term only counts less.
pub struct Rarities(Table<SmallLog>);

impl Rarities {
    pub(super) fn write(naming: &Naming, abstracts: &Rows<u8>, out: &mut BundleWriter) -> io::Result<()> {
        let entities = 0..naming.kinds.len() as u32;
        let described: Vec<u32> = entities.clone().filter(|&entity| !abstracts.row(entity).is_empty()).collect();
        let label = |entity: u32| {
            iri::label(naming.keys.text(entity), naming.labels.text(entity), naming.kinds[entity as usize])
        };
        let texts = described
            .iter()
            .step_by(described.len().div_ceil(SAMPLE).max(1))
            .map(|&entity| abstracts.text(entity).into());
        // Labels stand in for the abstracts that a knowledge base lacks.
        let labels = entities
            .clone()
            .step_by(entities.len().div_ceil(SAMPLE).max(1))
            .take(SAMPLE.saturating_sub(5 * described.len()));
        let texts: Vec<_> = texts.chain(labels.map(label)).collect();

        let mut uses = vec![0_u32; (BUCKETS_PER_TEXT * texts.len()).max(MIN_BUCKETS).next_power_of_two()];
        for text in &texts {
            let mut buckets: Vec<usize> = terms(text).map(|term| bucket(term, uses.len())).collect();
            buckets.sort_unstable();
            buckets.dedup();
            buckets.into_iter().for_each(|bucket| uses[bucket] += 1);
        }
        let rarity = |&uses: &u32| SmallLog::new(((texts.len() + 2) as f32 / (uses + 1) as f32).ln());
        out.table("term.rarities", &uses.iter().map(rarity).collect::<Vec<_>>())
    }

    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        bundle.table("term.rarities").map(Self)
    }

    #[inline]
    pub fn of(&self, term: Term) -> f32 {
        self.0.get(bucket(term, self.0.len())).map_or(0.0, |rarity| rarity.get())
    }
}

fn bucket(term: Term, buckets: usize) -> usize {
    ((u64::from(term) * buckets as u64) >> 32) as usize
}
