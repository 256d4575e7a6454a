//! Finding the best-known entities for a name that is being typed.

use std::ops::{ControlFlow, Range};

use super::postings::List;
use super::{Index, Layer, Name, Place, names};
use crate::kb::Origin;
use crate::math::flag;
use crate::text;

/// A prefix of more stems is so common that its best names stand among the first of all.
const MAX_STEMS: usize = 1500;
const MAX_SCANNED_NAMES: usize = 200_000;
/// So many of the matching names are ranked, and of the best-known of those so many are read.
const MAX_NAMES: usize = 2000;
const MAX_READ_NAMES: usize = 150;
/// A stem may be so much shorter than its word.
const MAX_ENDING_BYTES: usize = 5;

impl Index {
    /// The entities of these `kinds` with a name, in any language, that has `typed` at the start of a word. An entity may recur.
    pub fn entities_starting_with(&self, typed: &str, kinds: [bool; 3]) -> Vec<u32> {
        let mut words: Vec<(String, Place)> = Vec::new();
        names::for_each_word(typed, self.analyser, |spelt, place, _| words.push((spelt.to_owned(), place)));
        let Some((last, _)) = words.pop() else { return Vec::new() };
        let whole = words.iter().filter(|word| word.1 == Place::Main && !self.analyser.is_stop_word(&word.0));
        let whole: Option<Vec<u32>> = whole.map(|word| self.stem_number(&self.analyser.stem(&word.0))).collect();
        let Some(whole) = whole else { return Vec::new() };

        let shorter =
            (last.len().saturating_sub(MAX_ENDING_BYTES).max(3)..last.len()).filter_map(|end| last.get(..end));
        let stems =
            shorter.filter_map(|stem| self.stem_number(stem)).chain(self.stem_number(&self.analyser.stem(&last)));
        let longer = self.layers().map(|layer| {
            let ordinals = layer.postings.ordinals_starting_with(&last);
            layer.first_stem + ordinals.start..layer.first_stem + ordinals.end
        });
        let ends: Vec<Range<u32>> = longer.chain(stems.map(|stem| stem..stem + 1)).collect();

        let numbers = self.layers().flat_map(|layer| self.names_with_stems(layer, &last, &whole, &ends));
        let is_wanted = |(number, name): &(u32, Name)| {
            let entity = self.entities.get(name.entity);
            name.origin() <= Origin::Redirect && self.counts(*number, name) && kinds[entity.kind() as usize]
        };
        let names = numbers.filter_map(|number| Some((number, self.name(number)?))).filter(is_wanted);
        let mut found: Vec<_> =
            names.map(|(number, name)| (self.entities.get(name.entity).popularity(), number, name.entity)).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let (key, spelt) = (text::name_key(typed), |key: &str| format!(" {}", text::ascii(key).to_ascii_lowercase()));
        let start = spelt(&key);
        let scored = |(popularity, number, entity): (f32, u32, u32)| {
            let own = text::name_key(&self.text_of(number));
            let place = spelt(&own).find(&start).filter(|_| !self.entities.get(entity).is_disambiguation_page())?;
            Some((popularity + flag(place == 0) + 2.0 * flag(own.contains(&key)) + 2.0 * flag(own == key), entity))
        };
        let mut found: Vec<_> = found.into_iter().filter_map(scored).take(MAX_READ_NAMES).collect();
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        found.into_iter().map(|each| each.1).collect()
    }

    /// The best names of a layer that have all `whole` stems, and one among the `ends`.
    fn names_with_stems(&self, layer: &Layer, prefix: &str, whole: &[u32], ends: &[Range<u32>]) -> Vec<u32> {
        let mut rows: Vec<u32> = Vec::new();
        let mut read = |list, limit: usize| {
            let limit = rows.len() + limit;
            // A failed read is reported by the next search, which reads the same lists.
            let _ = layer.postings.read(List::Main, list, |block| {
                rows.extend(block);
                if rows.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        };
        match whole.iter().max_by(|&&a, &&b| self.idf(a).total_cmp(&self.idf(b))) {
            Some(&rarest) => read(layer.list(List::Main, rarest), 10 * MAX_NAMES),
            None if ends.iter().all(|stems| stems.len() <= MAX_STEMS) => {
                let single =
                    ends.iter().filter(|stems| stems.len() == 1).map(|stems| layer.list(List::Main, stems.start));
                layer
                    .postings
                    .lists_starting_with(prefix)
                    .into_iter()
                    .chain(single)
                    .for_each(|list| read(list, MAX_NAMES / 4));
                rows.sort_unstable();
                rows.dedup();
            }
            None => rows.extend(0..layer.names.names.len().min(MAX_SCANNED_NAMES) as u32),
        }
        let matches = |&row: &u32| {
            let stems = layer.names.tokens.row(row).iter().map(|token| token.stem());
            stems.clone().any(|stem| ends.iter().any(|range| range.contains(&stem)))
                && whole.iter().all(|&wanted| stems.clone().any(|stem| stem == wanted))
        };
        rows.into_iter().filter(matches).take(MAX_NAMES).map(|row| layer.first_name + row).collect()
    }
}
