//! The published method (Liu et al., WWW 2021): translate word by word, then BM25 for the best combinations.

use rustc_hash::FxHashMap;

use super::explain::{ExplainedAlternative, ExplainedWord, Explanation};
use super::request::{Candidate, Mention, Options, Retrieval};
use crate::index::Index;
use crate::math::softmax;
use crate::text::{self, Analyser, Language};
use crate::translate::{NEIGHBOURS, Pack, nms};
use crate::{Error, Result};

pub const PLAUSIBLE_MENTIONS: usize = 20;
const QUERIES: usize = 10;
const HITS_PER_QUERY: usize = 500;
const LONG_MENTION_WORDS: usize = 6;

pub fn retrieve<'a>(index: &'a Index, packs: &[Pack], mention: &Mention, options: &Options) -> Result<Retrieval<'a>> {
    let normalised = text::normalise(mention.text);
    let words = text::words(&normalised);
    let kept = if words.len() < LONG_MENTION_WORDS { 10 } else { 5 };
    let words: Vec<ExplainedWord> =
        words.iter().map(|word| translate(&word.text, index, packs, mention, kept)).collect();
    let mut plausible = mention.plausible.map(<[_]>::to_vec).unwrap_or_else(|| {
        let column = |word| {
            let ExplainedWord { alternatives, .. }: &ExplainedWord = word;
            alternatives.iter().map(|each| (each.text.as_str(), each.weight)).collect()
        };
        nms::best_combinations(&words.iter().map(column).collect::<Vec<_>>(), PLAUSIBLE_MENTIONS)
    });
    plausible.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut best: FxHashMap<u32, f64> = FxHashMap::default();
    for (english, weight) in plausible.iter().take(QUERIES) {
        let hits = index.bm25(&query_stems(english, index.analyser), HITS_PER_QUERY);
        let hits = hits.map_err(|error| Error::damaged(index.bundle.path(), error))?;
        for (&(entity, _), share) in hits.iter().zip(softmax(hits.iter().map(|hit| f64::from(hit.1)))) {
            let score = best.entry(entity).or_insert(f64::MIN);
            *score = score.max(share * weight);
        }
    }
    let candidates = best.into_iter().map(|(id, score)| Candidate { entity: index.entities.get(id), score });
    let mut candidates: Vec<Candidate> =
        candidates.filter(|each| options.kinds.contains(&each.entity.kind())).collect();
    candidates.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.entity.tie_order(&b.entity)));
    candidates.truncate(options.top);
    let explanation =
        options.explain.then(|| Explanation { language: mention.language, words, candidates: Vec::new() });
    Ok(Retrieval { candidates, plausible, explanation, is_labelled: options.labels })
}

fn translate(word: &str, index: &Index, packs: &[Pack], mention: &Mention, kept: usize) -> ExplainedWord {
    let entries = packs.iter().filter_map(|pack| pack.neighbours.as_ref()?.entry(word));
    let neighbours: Vec<(String, f64)> = match (mention.neighbours_of(word), entries.min_by_key(|entry| entry.rank)) {
        (Some(given), _) => given.into_iter().take(NEIGHBOURS).collect(),
        (None, Some(entry)) => {
            entry.translations().map(|(english, score)| (english.to_owned(), score.into())).collect()
        }
        (None, None) => Vec::new(),
    };
    let is_english = index.language() == Language::ENGLISH;
    let is_kept = |c: &char| {
        c.is_ascii_alphanumeric() || ('\u{4e00}'..='\u{9fa5}').contains(c) || (!is_english && c.is_alphabetic())
    };
    let stripped = neighbours.iter().map(|(english, _)| english.to_lowercase().chars().filter(is_kept).collect());
    let (survivors, suppressed) =
        nms::suppress(index.analyser, stripped.zip(softmax(neighbours.iter().map(|each| each.1))));
    let explained =
        |text, weight, source: &str| ExplainedAlternative { text, weight, sources: vec![source.to_owned()] };
    let survivors = survivors.into_iter().take(kept).map(|each| explained(each.word, each.value, "neighbour"));
    let mut alternatives: Vec<_> = survivors.collect();
    if alternatives.is_empty() {
        alternatives.push(explained(word.to_owned(), 1.0 / NEIGHBOURS as f64, "itself"));
    }
    ExplainedWord {
        word: word.to_owned(),
        alternatives,
        suppressed: suppressed.into_iter().map(|each| each.word).collect(),
    }
}

fn query_stems(english: &str, analyser: Analyser) -> Vec<String> {
    let normalised = text::normalise(english);
    let mut words = text::words(&normalised);
    if !words.iter().all(|word| analyser.is_stop_word(&word.text)) {
        words.retain(|word| !analyser.is_stop_word(&word.text));
    }
    words.iter().map(|word| analyser.stem(&text::ascii(&word.text)).into_owned()).collect()
}
