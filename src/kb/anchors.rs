//! Counting the texts of links in bounded memory.

use rustc_hash::FxHashMap;
use string_interner::Symbol;
use string_interner::symbol::SymbolU32;

use super::Interner;
use crate::text::Language;

/// So many pairs of a text and a target fill a hash table of 2^23 slots, and take about 500 MB with their texts.
const MAX_PAIR_COUNT: usize = 7_000_000;

/// Counts are exact until the table is full. Then the rarest pairs are dropped to make room, as in lossy counting.
pub struct AnchorCounts {
    pub texts: Interner,
    /// By target node, language and index in `texts`.
    pub counts: FxHashMap<(u32, Language, u32), u32>,
    capacity: usize,
}

impl Default for AnchorCounts {
    fn default() -> Self {
        Self { texts: Interner::default(), counts: FxHashMap::default(), capacity: MAX_PAIR_COUNT }
    }
}

impl AnchorCounts {
    pub fn add(&mut self, node: u32, language: Language, text: &str, count: u32) {
        let total = self.counts.entry((node, language, self.texts.get_or_intern(text).to_usize() as u32)).or_default();
        *total = total.saturating_add(count);
        if self.counts.len() >= self.capacity {
            self.drop_rare_pairs();
        }
    }

    /// Frees at least a quarter of the table.
    fn drop_rare_pairs(&mut self) {
        let mut counts: Vec<u32> = self.counts.values().copied().collect();
        let max_dropped_count = *counts.select_nth_unstable(self.capacity / 4).1;
        let old = std::mem::replace(self, Self { capacity: self.capacity, ..Self::default() });
        for ((node, language, text), count) in old.counts.into_iter().filter(|pair| pair.1 > max_dropped_count) {
            let text = SymbolU32::try_from_usize(text as usize).and_then(|symbol| old.texts.resolve(symbol));
            self.add(node, language, text.unwrap_or_default(), count);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frequent_pairs_survive_a_flood_of_rare_ones() {
        let mut anchors = AnchorCounts { capacity: 100, ..AnchorCounts::default() };
        for number in 0..10_000 {
            anchors.add(number, Language::ENGLISH, &format!("rare {number}"), 1);
            anchors.add(number % 5, Language::ENGLISH, "frequent", 1);
            assert!(anchors.counts.len() < 100 && anchors.texts.len() < 100);
        }
        let text = anchors.texts.get("frequent").unwrap().to_usize() as u32;
        assert!((0..5).all(|node| anchors.counts[&(node, Language::ENGLISH, text)] == 2000));
    }
}
