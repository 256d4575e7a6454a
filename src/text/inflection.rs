//! The base forms that an inflected word of a name may have, by rules that `scripts/make_inflections.py` learns from lemmas.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scripts::{self, cyrillic, devanagari, hangul};
use super::{KeyHash, Language, is_latin};

const MAX_ENDING_CHARS: usize = 6;
const MAX_LEMMAS: usize = 12;
/// A word that no rule fits loses up to so many letters, at this cost.
const MAX_TRUNCATED_CHARS: usize = 3;
pub const TRUNCATION_COST: f32 = 2.0;
const SPELLING_COST: f32 = 0.1;
/// The number of combinations of the words' lemmas that are tried for a name.
const BEAM_WIDTH: usize = 96;

/// A word's possible base form, with a cost that grows as the rule gets rarer.
pub type Lemma = (Box<str>, f32);

/// The language, unless the script implies it; the replacement for an ending; and the cost.
type Rule = (Option<Language>, &'static str, f32);

#[derive(Default)]
struct Rules {
    by_ending: FxHashMap<&'static str, Vec<Rule>>,
    /// Those that the data covers. They need no truncation.
    languages: Vec<Language>,
}

static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let (mut rules, mut lines) = (Rules::default(), include_str!("inflections.tsv").lines());
    rules.languages = lines.next().unwrap_or_default().split(' ').filter_map(|code| code.parse().ok()).collect();
    for line in lines {
        if let [code, ending, replacement, cost] = line.split('\t').collect::<Vec<_>>()[..] {
            rules.by_ending.entry(ending).or_default().push((
                code.parse().ok(),
                replacement,
                cost.parse().unwrap_or(0.0),
            ));
        }
    }
    rules
});

/// The cheapest first. `word` is a [`name_key`](super::name_key).
pub fn find_lemmas(word: &str, language: Option<Language>) -> Vec<Lemma> {
    let min_stem_chars = if word.starts_with(hangul::is_syllable) { 2 } else { 3 };
    let (cuts, mut lemmas): (SmallVec<usize, 24>, Vec<Lemma>) =
        (word.char_indices().skip(min_stem_chars).map(|each| each.0).collect(), Vec::new());
    for (stem, ending) in cuts.iter().rev().take(MAX_ENDING_CHARS).map(|&cut| word.split_at(cut)) {
        let rules = RULES.by_ending.get(ending).into_iter().flatten();
        for &(_, replacement, cost) in rules.filter(|rule| rule.0.is_none() || language.is_none() || rule.0 == language)
        {
            lemmas.push(([stem, replacement].concat().into(), cost));
            lemmas.extend(
                cyrillic::restore_vowel(stem)
                    .filter(|_| replacement.is_empty())
                    .map(|lemma| (lemma.into(), cost + 0.5)),
            );
        }
    }
    let is_covered = language.is_none_or(|language| RULES.languages.contains(&language));
    if lemmas.is_empty() && (!is_covered || min_stem_chars == 2) && !word.starts_with(scripts::is_unspaced) {
        for (count, &cut) in cuts.iter().rev().take(MAX_TRUNCATED_CHARS).enumerate() {
            let endings = if is_latin(word) { &["", "a"][..] } else { &[""] };
            let cost = TRUNCATION_COST + 0.2 * count as f32;
            lemmas.extend(endings.iter().map(|ending| ([&word[..cut], ending].concat().into(), cost)));
        }
    }
    lemmas.extend(devanagari::list_spellings(word).map(|spelling| (spelling.into(), SPELLING_COST)));
    lemmas.sort_by(|a, b| a.1.total_cmp(&b.1));
    lemmas.retain(|lemma| *lemma.0 != *word);
    lemmas.truncate(MAX_LEMMAS);
    lemmas
}

/// A normalized mention without its likeliest prefix or Korean particle, if it may have one.
pub fn strip_affix(mention: &str) -> Option<String> {
    let without_particle = || {
        let last = mention.rsplit(' ').next().filter(|word| word.starts_with(hangul::is_syllable))?;
        let (lemma, _) = find_lemmas(last, None).into_iter().find(|lemma| lemma.1 < TRUNCATION_COST)?;
        Some([&mention[..mention.len() - last.len()], &lemma].concat())
    };
    scripts::strip_clitics(mention).min_by_key(String::len).or_else(without_particle)
}

/// The keys of the names whose words are these, or lemmas of them, with their costs. The name as it is is left out.
pub fn combine_lemmas<'a>(words: impl IntoIterator<Item = (&'a str, &'a [Lemma])>) -> Vec<(KeyHash, f32)> {
    let mut beam = vec![(KeyHash::default(), 0.0)];
    for (word, lemmas) in words {
        let forms = [(word, 0.0)].into_iter().chain(lemmas.iter().map(|lemma| (&*lemma.0, lemma.1)));
        beam = beam
            .iter()
            .flat_map(|&(hash, total)| forms.clone().map(move |(form, cost)| (hash.with(form), total + cost)))
            .collect();
        beam.sort_by(|a, b| a.1.total_cmp(&b.1));
        beam.truncate(BEAM_WIDTH);
    }
    beam.split_off(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_inflected_name_has_its_base_form_among_its_keys() {
        let cases = [
            ("ru", "верхнем уфалее", "Верхний Уфалей"),
            ("ru", "львом", "Лев"),
            ("fi", "ruotsissa", "Ruotsi"),
            ("ko", "독일에서", "독일"),
            ("cs", "ostravou", "Ostrava"),
            ("hi", "लन्दन", "लंदन"),
            ("hi", "मुंबई", "मुम्बई"),
            ("hi", "फ़्राँस", "फ्रांस"),
        ];
        for (code, inflected, base_form) in cases {
            let lemmas: Vec<_> =
                inflected.split(' ').map(|word| (word, find_lemmas(word, code.parse().ok()))).collect();
            let keys = combine_lemmas(lemmas.iter().map(|(word, lemmas)| (*word, &lemmas[..])));
            assert!(keys.iter().any(|key| key.0 == KeyHash::of(base_form)), "{inflected}");
            assert!(keys.iter().all(|key| key.1 > 0.0));
        }
        let stripped = ["בלונדון", "서울 시청에서", "paris"].map(strip_affix);
        assert_eq!(stripped.each_ref().map(Option::as_deref), [Some("לונדון"), Some("서울 시청"), None]);
        assert!(find_lemmas("parish", Some(Language::ENGLISH)).is_empty());
    }
}
