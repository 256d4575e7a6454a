//! How a whole text uses its words, which tells of each occurrence more than its sentence does.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::propose::Sentence;
use crate::text::scripts::{self, han};

/// A shorter part of a name occurs by chance.
const MIN_PART_BYTES: usize = 6;

#[derive(Clone, Copy, Default)]
pub struct WordUses {
    /// Whether it is seen in lower case, and with a capital inside a sentence.
    pub is_small: bool,
    pub is_capital: bool,
    /// The probability that it ends a person's name of several words.
    pub surname: f32,
    /// The two highest probabilities that it is in a name.
    pub tagged: [f32; 2],
    pub count: usize,
}

#[derive(Default)]
pub struct TextUses<'a> {
    /// By the key of a word or of its base form. In a script without spaces, by the text of a name or of its last part.
    by_key: FxHashMap<&'a str, WordUses>,
    /// The latter keys.
    unspaced_names: Vec<&'a str>,
}

impl WordUses {
    fn merge(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.tagged, other.tagged);
        Self {
            is_small: self.is_small || other.is_small,
            is_capital: self.is_capital || other.is_capital,
            surname: self.surname.max(other.surname),
            tagged: [a.max(c), a.min(c).max(b).max(d)],
            count: self.count + other.count,
        }
    }
}

impl<'a> TextUses<'a> {
    pub fn collect(sentences: &[Sentence<'a>]) -> Self {
        let mut all = Self::default();
        for sentence in sentences {
            for (position, word) in (0..sentence.tokens.len()).map(|position| (position, sentence.word(position))) {
                let uses = WordUses {
                    is_small: position > 0 && word.capitals == 1,
                    is_capital: position > 0 && word.is_capitalised() && sentence.word(position - 1).known.is_word(),
                    tagged: [sentence.marginals.get(position).map_or(0.0, |own| own[0] + own[1]), 0.0],
                    count: 1,
                    ..WordUses::default()
                };
                word.known.readings.list_base_keys().for_each(|key| all.add(key, uses));
            }
            let persons = sentence.reading.known.iter().filter(|known| known.facts.family == Some("PER"));
            let tagged = sentence.tagging.iter().flat_map(|tagging| &tagging.entities);
            let tagged = tagged.map(|name| (&name.tokens, name.confidence, name.class == "PER"));
            for (tokens, probability, is_person) in persons.map(|known| (&known.tokens, 1.0, true)).chain(tagged) {
                let written = &sentence.text[sentence.tokens[tokens.start].start..sentence.tokens[tokens.end - 1].end];
                let surname = WordUses { surname: probability, ..WordUses::default() };
                if written.ends_with(scripts::is_unspaced) {
                    all.add_unspaced(written, WordUses { tagged: [probability, 0.0], count: 1, ..WordUses::default() });
                    written
                        .rsplit_once(|c| c == ' ' || han::is_name_separator(c))
                        .inspect(|parts| all.add_unspaced(parts.1, surname));
                } else if is_person && tokens.len() > 1 {
                    sentence.word(tokens.end - 1).known.readings.list_base_keys().for_each(|key| all.add(key, surname));
                }
            }
        }
        all
    }

    fn add(&mut self, key: &'a str, uses: WordUses) {
        self.by_key.entry(key).and_modify(|known| *known = known.merge(uses)).or_insert(uses);
    }

    fn add_unspaced(&mut self, name: &'a str, uses: WordUses) {
        if name.len() >= MIN_PART_BYTES {
            self.unspaced_names.extend((!self.by_key.contains_key(name)).then_some(name));
            self.add(name, uses);
        }
    }

    /// The tokens of each span of a `sentence` that repeats a surname, or a name in a script without spaces.
    pub fn list_repeats(&self, sentence: &Sentence) -> Vec<Range<usize>> {
        let is_surname =
            |&position: &usize| self.get(sentence.word(position).known.readings.list_base_keys()).surname > 0.0;
        let mut spans: Vec<_> =
            (0..sentence.tokens.len()).filter(is_surname).map(|position| position..position + 1).collect();
        let (Some(first), Some(last)) = (sentence.tokens.first(), sentence.tokens.last()) else { return spans };
        let found =
            self.unspaced_names.iter().flat_map(|name| sentence.text[first.start..last.end].match_indices(name));
        spans.extend(found.filter_map(|(offset, name)| {
            let start = sentence.tokens.binary_search_by_key(&(first.start + offset), |token| token.start).ok()?;
            let end =
                sentence.tokens.binary_search_by_key(&(first.start + offset + name.len()), |token| token.end).ok()?;
            Some(start..end + 1)
        }));
        spans
    }

    /// Those of the most telling of `keys`.
    pub fn get<'k>(&self, keys: impl Iterator<Item = &'k str>) -> WordUses {
        let strength = |uses: &WordUses| uses.surname + uses.tagged[1] + 0.01 * uses.count as f32;
        let found = keys.filter_map(|key| self.by_key.get(key).copied());
        found.max_by(|a, b| strength(a).total_cmp(&strength(b))).unwrap_or_default()
    }
}
