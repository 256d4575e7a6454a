//! Giving "Merkel" the entity of "Angela Merkel", and "WHO" that of "World Health Organization".

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Feature;
use super::name::AnalyzedMention;
use crate::index::Index;
use crate::math::flag;
use crate::rank::Ranking;

/// How many mentions a short form may refer to.
const REMEMBERED_NAMES: usize = 200;

/// An inflected surname differs from its base form in at most so many letters at one end.
const MAX_AFFIX_BYTES: usize = 3;
const MIN_SURNAME_BYTES: usize = 4;
const MAX_DEFINITION_BYTES: usize = 120;

#[derive(Clone)]
struct LongForm {
    mention: Arc<AnalyzedMention>,
    /// The entity and the name of its best candidate.
    best: Option<(u32, u32)>,
    confidence: f32,
}

/// What a document has named, up to the end of the current window of passages.
#[derive(Default)]
pub struct LongForms {
    /// Its mentions of several words.
    recent: VecDeque<LongForm>,
    /// The abbreviations that it has defined in brackets. `None` is a phrase that is no mention.
    definitions: FxHashMap<String, Option<LongForm>>,
    confidences: FxHashMap<u32, f32>,
}

impl LongForm {
    fn of(ranking: &Ranking) -> Self {
        let best = ranking.candidates.first().map(|best| (best.entity, best.name));
        Self { mention: Arc::clone(&ranking.mention), best, confidence: ranking.confidence() }
    }
}

/// Whether `short` is the last word of `long`, also with a prefix or in another case.
fn is_surname(short: &str, long: &str) -> bool {
    let (short, last) = (short.as_bytes(), long.rsplit(' ').next().unwrap_or_default().as_bytes());
    let shared = short.iter().zip(last).take_while(|(a, b)| a == b).count();
    let shared = if short.ends_with(last) { last.len() } else { shared };
    shared >= MIN_SURNAME_BYTES && short.len().max(last.len()) <= shared + MAX_AFFIX_BYTES && !short.contains(&b' ')
}

/// The index of a mention in brackets, and that of the mention before those, if there is one.
type Definition = (usize, Option<usize>);

/// `places` are the mentions' indices and bytes in `text`.
pub fn find_definitions(text: &str, places: impl Iterator<Item = (usize, Range<usize>)> + Clone) -> Vec<Definition> {
    let mut definitions = Vec::new();
    for (short, bytes) in places.clone() {
        let Some(before) = text.get(..bytes.start).and_then(|before| before.trim_end().strip_suffix('(')) else {
            continue;
        };
        let (before, count) = (before.trim_end(), definitions.len());
        definitions.extend(places.clone().filter(|long| long.1.end == before.len()).map(|long| (short, Some(long.0))));
        let is_unlisted = definitions.len() == count && text.get(bytes).is_some_and(|short| spells_out(before, short));
        definitions.extend(is_unlisted.then_some((short, None)));
    }
    definitions
}

/// Whether the last words of `text` have the letters of `short` in order, from a word's start (Schwartz and Hearst, 2003).
fn spells_out(text: &str, short: &str) -> bool {
    let letters = || short.chars().filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase);
    let window = &text[text.ceil_char_boundary(text.len().saturating_sub(MAX_DEFINITION_BYTES))..];
    window.rmatch_indices(' ').take(letters().count() + 2).any(|(start, _)| {
        let mut rest = window[start + 1..].chars().flat_map(char::to_lowercase).peekable();
        rest.peek().copied() == letters().next() && letters().all(|letter| rest.any(|other| other == letter))
    })
}

impl LongForms {
    pub fn remember(&mut self, rankings: &[Ranking]) {
        // A span that is probably no name has no short forms.
        let is_name = |ranking: &&Ranking| {
            ranking
                .candidates
                .first()
                .is_none_or(|best| best.features[Feature::NameOdds] >= 0.0 || best.probability > 0.3)
        };
        let long = rankings.iter().filter(|ranking| ranking.mention.query.name.plain.contains(' ')).filter(is_name);
        self.recent.extend(long.map(LongForm::of));
        self.recent.drain(..self.recent.len().saturating_sub(REMEMBERED_NAMES));
    }

    /// Notes that `short` stands in brackets after `long`.
    pub fn define(&mut self, short: &Ranking, long: Option<&Ranking>) {
        let name = &short.mention.query.name.plain;
        let has_initial = |long: &Ranking| name.starts_with(|first| long.mention.query.name.plain.contains(first));
        if short.mention.is(Feature::InCapitals) && long.is_none_or(has_initial) {
            let known = self.definitions.entry(name.clone()).or_default();
            if long.map(Ranking::confidence) > known.as_ref().map(|known| known.confidence) {
                *known = long.map(LongForm::of);
            }
        }
    }

    pub fn remember_links(&mut self, rankings: &[Ranking]) {
        for best in
            rankings.iter().filter_map(|ranking| ranking.candidates.first()).filter(|best| best.probability > 0.5)
        {
            self.confidences
                .entry(best.entity)
                .and_modify(|known| *known = known.max(best.probability))
                .or_insert(best.probability);
        }
    }

    pub fn add_earlier_links(&self, ranking: &mut Ranking) {
        for scored in ranking.candidates.iter_mut().filter(|_| !self.confidences.is_empty()) {
            scored.features[Feature::NamedEarlier] = self.confidences.get(&scored.entity).copied().unwrap_or(0.0);
        }
    }

    /// Returns whether the ranking's mention is a short form.
    pub fn add_features(&self, ranking: &mut Ranking, index: &Index) -> bool {
        let mention = Arc::clone(&ranking.mention);
        let (short, is_acronym) = (mention.query.name.plain.as_str(), mention.is(Feature::InCapitals));
        let definition = is_acronym.then(|| self.definitions.get(short)).flatten();
        let (defined, mut strongest) = (definition.and_then(Option::as_ref), definition.map(|_| 2.0_f32));
        for (position, LongForm { mention: long, best, confidence }) in self.recent.iter().chain(defined).enumerate() {
            let (name, are_names) =
                (&long.query.name, !mention.is(Feature::CommonNoun) && !long.is(Feature::CommonNoun));
            let is_person = || best.is_some_and(|(entity, _)| index.record(entity).family() == Some("PER"));
            let is_suffix = name.plain.strip_suffix(short).is_some_and(|rest| rest.ends_with(' '))
                || (!mention.query.is_native && is_surname(short, &name.plain) && is_person());
            let is_prefix = name.plain.strip_prefix(short).is_some_and(|rest| rest.starts_with(' '));
            let is_defined = position == self.recent.len();
            if !(are_names && (is_suffix || is_prefix) || is_defined || mention.abbreviates(name)) {
                continue;
            }
            // A person's name and initials are shortened as a rule. "York" is seldom New York.
            let strength = if is_acronym || (*confidence > 0.5 && is_person()) { 2.0 } else { 1.0 };
            strongest = Some(strongest.unwrap_or(0.0).max(strength * flag(is_acronym || is_suffix)));
            let Some((entity, name)) = *best else { continue };
            let position = ranking.position(entity).unwrap_or_else(|| {
                ranking.candidates.push(mention.describe_suggestion(index, entity, name));
                ranking.candidates.len() - 1
            });
            let features = &mut ranking.candidates[position].features;
            features[Feature::LongForm] = features[Feature::LongForm].max(strength * confidence);
            features[Feature::DefinedForm] = 2.0 * flag(is_defined) * confidence;
        }
        for scored in ranking.candidates.iter_mut().filter(|scored| scored.features[Feature::LongForm] == 0.0) {
            scored.features[Feature::OtherLongForm] = strongest.unwrap_or(0.0);
        }
        strongest.is_some()
    }
}
