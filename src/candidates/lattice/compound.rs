//! Splitting a word that is written as one, but named in English with several.

use super::word::Translator;
use crate::text;

const MIN_PART_LETTERS: usize = 3;
const MAX_WORD_LETTERS: usize = 40;
/// What Germanic and Slavic languages put between the parts.
const LINKS: [&str; 7] = ["", "s", "e", "n", "es", "en", "о"];
/// The cost of a dictionary word whose frequency is not known.
const DICTIONARY_COST: f32 = 10.0;
/// Almost any few letters are some name, so a name must be frequent, or else long, to be a part.
const NAME_COST: f32 = 4.0;
const MAX_NAME_IDF_PER_LETTER: f32 = 2.6;
const UNKNOWN_COST: f32 = 20.0;
const MIN_UNKNOWN_LETTERS: usize = 6;
const COMMON_COST: f32 = 8.5;
const LINK_COST: f32 = 1.0;

/// Parts of a word. `cost` is about the sum of their negative log-frequencies.
pub struct Split<'a> {
    pub parts: Vec<&'a str>,
    pub cost: f32,
}

/// The likeliest split in two, or else in three.
pub fn split<'a>(translator: &Translator, word: &'a str) -> Option<Split<'a>> {
    let is_splittable = word.chars().count() <= MAX_WORD_LETTERS && word.chars().all(char::is_alphabetic);
    (2..=3).filter(|_| is_splittable).find_map(|parts| best_split(translator, word, parts))
}

fn best_split<'a>(translator: &Translator, word: &'a str, parts: usize) -> Option<Split<'a>> {
    if parts == 1 {
        return part_cost(translator, word).map(|cost| Split { parts: vec![word], cost });
    }
    let letters = word.chars().count();
    let cuts =
        word.char_indices().take(letters.saturating_sub(MIN_PART_LETTERS - 1)).skip((parts - 1) * MIN_PART_LETTERS);
    let mut best: Option<Split> = None;
    for (start, last) in cuts.map(|(cut, _)| word.split_at(cut)) {
        let Some(last_cost) = part_cost(translator, last) else { continue };
        for unlinked in LINKS.iter().filter_map(|link| start.strip_suffix(link)) {
            // A name that is spelt otherwise in English may still stand before a common word: `Schipkapass`.
            let may_be_name =
                parts == 2 && last_cost < COMMON_COST && unlinked == start && start.len() >= MIN_UNKNOWN_LETTERS;
            let unknown = || may_be_name.then(|| Split { parts: vec![start], cost: UNKNOWN_COST });
            let Some(mut split) = best_split(translator, unlinked, parts - 1).or_else(unknown) else { continue };
            split.cost += last_cost + if unlinked == start { 0.0 } else { LINK_COST };
            split.parts.push(last);
            if best.as_ref().is_none_or(|best| split.cost < best.cost) {
                best = Some(split);
            }
        }
    }
    best
}

fn part_cost(translator: &Translator, part: &str) -> Option<f32> {
    let letters = Some(part.chars().count()).filter(|&letters| letters >= MIN_PART_LETTERS)?;
    let by_rank = translator
        .neighbour_tables()
        .filter_map(|table| table.entry(part))
        .map(|entry| (entry.rank as f32 + 100.0).ln());
    let in_dictionary =
        || translator.dictionaries().find_map(|dictionary| dictionary.entry(part)).map(|_| DICTIONARY_COST);
    let as_name = || {
        let idf = translator.idf(&text::ascii(part))?;
        (idf <= MAX_NAME_IDF_PER_LETTER * letters as f32).then_some(idf + NAME_COST)
    };
    by_rank.min_by(f32::total_cmp).or_else(in_dictionary).or_else(as_name)
}
