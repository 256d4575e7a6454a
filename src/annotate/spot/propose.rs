//! The spans of a sentence that may be mentions.

use std::ops::Range;

use crate::annotate::known_names::{Change, KnownName};
use crate::annotate::ner::{Reading, Tagging, Word};
use crate::text::Language;
use crate::text::scripts::{self, han, kana, latin};

const MAX_RUN_TOKENS: usize = 7;
const MAX_JOINING_TOKENS: usize = 2;
const MAX_TOKENS: usize = 40;
/// Without spaces, so many characters may join a name and a noun: の, แห่ง.
const MAX_JOINING_CHARS: usize = 3;
/// The recogniser proposes a span whose labels are each this likely.
const MIN_MARGINAL: f32 = 0.08;
/// A word that is more frequent than this is an article, a preposition or the like.
pub const FUNCTION_WORD: f32 = 0.72;
const RARE_WORD: f32 = 0.3;
const MAX_RARE_TOKENS: usize = 2;
const QUOTES: [(&str, &str); 7] =
    [("\"", "\""), ("“", "”"), ("„", "“"), ("«", "»"), ("《", "》"), ("「", "」"), ("『", "』")];

/// A sentence, with all that has been looked up of it.
pub struct Sentence<'a> {
    pub text: &'a str,
    pub tokens: &'a [Range<usize>],
    pub language: Option<Language>,
    pub reading: &'a Reading,
    pub tagging: Option<&'a Tagging>,
    /// By token, the recogniser's probabilities that a name begins there, and that one goes on. Empty without one.
    pub marginals: Vec<[f32; 2]>,
}

#[derive(Clone)]
pub struct Proposal<'a> {
    pub tokens: Range<usize>,
    /// They lack a prefix or a particle.
    pub bytes: Range<usize>,
    pub known: Option<&'a KnownName>,
    /// Whether it is only a name with a noun beside it.
    pub is_joined: bool,
}

impl<'a> Sentence<'a> {
    pub fn word(&self, place: usize) -> &'a Word {
        &self.reading.words[place].word
    }

    pub fn token(&self, place: usize) -> &'a str {
        self.tokens.get(place).map_or("", |token| &self.text[token.clone()])
    }

    pub fn is_quoted(&self, tokens: &Range<usize>) -> bool {
        QUOTES.contains(&(self.token(tokens.start.wrapping_sub(1)), self.token(tokens.end)))
    }

    /// They include `others`, and are sorted by start and end. A text that `is_foreign` has many titles in forms that the home lacks.
    pub fn proposals(&self, is_foreign: bool, mut others: Vec<Range<usize>>) -> Vec<Proposal<'a>> {
        let proposal = |tokens: Range<usize>, known: Option<&'a KnownName>| {
            let [before, after] = known.map_or([0; 2], |known| known.outside);
            Proposal {
                bytes: self.tokens[tokens.start].start + before..self.tokens[tokens.end - 1].end - after,
                tokens,
                known,
                is_joined: false,
            }
        };
        others.extend(self.reading.names.iter().map(|name| name.tokens.clone()));
        others.extend(self.tagging.iter().flat_map(|tagging| &tagging.entities).map(|entity| entity.tokens.clone()));
        (0..self.tokens.len()).for_each(|start| others.extend(self.ends_from(start).into_iter().map(|end| start..end)));
        let joined = if is_foreign { self.names_with_nouns() } else { Vec::new() };
        let joined = joined.into_iter().map(|tokens| Proposal { is_joined: true, ..proposal(tokens, None) });
        // A line break may end a heading, so only a name of the home goes across one.
        let others = others.into_iter().map(|tokens| proposal(tokens, None)).chain(joined);
        let others = others.filter(|each| self.is_whole(&each.tokens) && !self.text[each.bytes.clone()].contains('\n'));
        let known = self.reading.known.iter().map(|known| proposal(known.tokens.clone(), Some(known)));
        let mut all: Vec<Proposal> = known.chain(others).collect();
        let doubt = |known: &KnownName| {
            let is_foreign = !known.facts.in_language && known.change == Change::None && !known.facts.in_main_language;
            (is_foreign, known.change, known.facts.number)
        };
        all.retain(|each| {
            let [opening, closing] = ['(', ')'].map(|bracket| self.text[each.bytes.clone()].matches(bracket).count());
            opening == closing
        });
        // A legal form is never a mention alone.
        all.retain(|each| each.tokens.len() > 1 || !is_legal_form_at(self, each.tokens.start));
        all.sort_by_key(|each| (each.bytes.start, each.bytes.end, each.known.is_none(), each.known.map(doubt)));
        all.dedup_by_key(|each| each.bytes.clone());
        all
    }

    /// Spans such as `abbaye de Maulbronn`, `Peru arması` and `奎德林堡修道院`.
    fn names_with_nouns(&self) -> Vec<Range<usize>> {
        let is_unspaced = |tokens: &Range<usize>| self.token(tokens.start).starts_with(scripts::is_unspaced);
        let is_rare =
            |place: usize| self.word(place).known.is_word() && self.word(place).known.frequency <= FUNCTION_WORD;
        let mut reach = 0;
        let longest = self.reading.known.chunk_by(|a, b| a.tokens.start == b.tokens.start).filter_map(|same| {
            let is_plain = |known: &&KnownName| {
                !known.facts.is_spaced_otherwise && (known.facts.in_language || known.facts.in_main_language)
            };
            let known = same
                .iter()
                .filter(is_plain)
                .max_by_key(|known| known.tokens.end)
                .filter(|known| known.tokens.end > reach)?;
            reach = known.tokens.end;
            (known.tokens.len() > 1 || !is_unspaced(&known.tokens)).then_some(known)
        });
        let (known, mut spans): (Vec<&KnownName>, _) = (longest.collect(), Vec::new());
        for (number, name) in known.iter().enumerate() {
            let Range { start, end } = name.tokens;
            let is_proper =
                name.facts.family.is_some() || (self.word(end - 1).is_capitalised() && start > 0 && is_rare(end - 1));
            if !is_proper {
                continue;
            }
            if is_unspaced(&name.tokens) {
                let before =
                    known.get(number.wrapping_sub(1)).filter(|other| start <= other.tokens.end + MAX_JOINING_CHARS);
                let after = known.get(number + 1).filter(|other| other.tokens.start <= end + MAX_JOINING_CHARS);
                spans.extend(
                    before
                        .map(|other| other.tokens.start..end)
                        .into_iter()
                        .chain(after.map(|other| start..other.tokens.end)),
                );
                continue;
            }
            let is_word = |place: &usize| self.word(*place).known.is_word();
            let nouns =
                (0..start).rev().take(MAX_JOINING_TOKENS + 1).take_while(is_word).filter(|&place| is_rare(place));
            spans.extend(nouns.take(2).map(|place| place..end));
            spans.extend((end < self.tokens.len() && is_rare(end)).then_some(start..end + 1));
        }
        spans
    }

    /// Whether it starts and ends with words, cuts none, and does not go on after a Turkish case suffix.
    fn is_whole(&self, tokens: &Range<usize>) -> bool {
        let readings = |place: usize| &self.word(place).known.readings;
        let is_boundary = |at: usize| at == 0 || at == self.tokens.len() || !readings(at - 1).runs_into(readings(at));
        [tokens.start, tokens.end - 1].iter().all(|&place| !readings(place).key().is_empty())
            && is_boundary(tokens.start)
            && is_boundary(tokens.end)
            && (self.language.is_none_or(|language| language.as_str() != "tr")
                || (tokens.start..tokens.end - 1).all(|inner| latin::before_suffix(self.token(inner)).is_none()))
    }

    /// Where a span may end that starts here, by letter case, katakana, quotes and the recogniser.
    fn ends_from(&self, start: usize) -> Vec<usize> {
        let (count, mut ends) = (self.tokens.len(), Vec::new());
        let is_marked = |place: usize| self.word(place).is_capitalised() || self.token(place).starts_with(['#', '@']);
        let mut joining = 0;
        for place in (start..count).take(MAX_RUN_TOKENS).take_while(|_| is_marked(start)) {
            let is_joining = self.word(place).known.frequency > FUNCTION_WORD
                || matches!(self.token(place), "&" | "-" | "'" | "’" | "s");
            match is_marked(place) || self.token(place).starts_with(|c: char| c.is_ascii_digit()) {
                true => ends.push(place + 1),
                false if is_joining && joining < MAX_JOINING_TOKENS => joining += 1,
                false => break,
            }
        }
        let is_foreign =
            |place: &usize| self.token(*place).starts_with(|c| kana::is_katakana(c) || han::is_name_separator(c));
        ends.extend((start..count).take(MAX_TOKENS).take_while(is_foreign).map(|place| place + 1));
        // Without capitals, a rare word may be a name.
        let is_rare = |&place: &usize| {
            let Word { known, capitals, .. } = self.word(place);
            *capitals == 0
                && known.frequency < RARE_WORD
                && !known.readings.is_unspaced()
                && self.token(place).starts_with(char::is_alphabetic)
        };
        ends.extend((start..count).take(MAX_RARE_TOKENS).take_while(is_rare).map(|place| place + 1));
        if QUOTES.iter().any(|quotes| quotes.0 == self.token(start.wrapping_sub(1))) {
            ends.extend((start + 1..count).take(2 * MAX_RUN_TOKENS).find(|&end| self.is_quoted(&(start..end))));
        }
        if self.marginals.get(start).is_some_and(|own| own[0] > MIN_MARGINAL) {
            let goes_on = |place: usize| self.marginals.get(place).map_or(0.0, |next| next[1]);
            let inside = (start + 1..count).take(MAX_TOKENS).take_while(|&place| goes_on(place) > MIN_MARGINAL);
            ends.extend((start + 1..=start + 1 + inside.count()).filter(|&end| goes_on(end) < 1.0 - MIN_MARGINAL));
        }
        ends
    }
}

/// Whether a token is a legal form after a name, as Inc is in `Acme, Inc.`. Elsewhere, SA or AG may be a name.
fn is_legal_form_at(sentence: &Sentence, position: usize) -> bool {
    let before = position.checked_sub(1 + usize::from(sentence.token(position.wrapping_sub(1)) == ","));
    let key = sentence.word(position).known.readings.key();
    crate::text::is_legal_form(key)
        && (before.is_some_and(|before| sentence.word(before).is_capitalised())
            || key.len() > 2
                && sentence.token(position).contains(char::is_lowercase)
                && sentence.word(position).known.frequency < 0.2)
}

pub fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start < b.end && b.start < a.end
}
