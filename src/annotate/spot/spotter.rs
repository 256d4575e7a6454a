//! From sentences to the spans that are mentions.

use std::ops::Range;

use super::choose::best_set;
use super::detection::Spot;
use super::features::{Describer, Feature, Features};
use super::gold::Gold;
use super::kinds::EntityKinds;
use super::model::SpotModel;
use super::propose::{FUNCTION_WORD, Proposal, Sentence, overlap};
use super::uses::TextUses;
use crate::annotate::known_names::Change;
use crate::annotate::ner::{NerModel, Reading, Tagger};
use crate::candidates::Retriever;
use crate::math::flag;
use crate::math::training::List;
use crate::text::{self, Language, LanguageEvidence};

/// A span is ranked if it is a name with this probability: one that the home lacks, which needs a search, and one that
/// it has.
const MIN_PROBABILITIES: [f32; 2] = [0.06, 0.01];
/// And if it has this share of the probability of any span that overlaps it, unless it is a longer name of the home.
const MIN_RIVAL_SHARE: f32 = 0.2;
const MAX_MENTION_BYTES: usize = 500;
/// One plain negative example in so many is learned from, with that weight.
const NEGATIVE_THINNING: usize = 4;

#[derive(Clone, Copy)]
pub struct Spotter<'a> {
    pub retriever: &'a Retriever,
    pub tagger: &'a Tagger,
    pub model: &'a SpotModel,
    pub kinds: &'a EntityKinds,
    /// Whether the tagger is asked, and not only used to look words up.
    pub recognises: bool,
    /// Whether it is the user's own, whose names are all mentions.
    pub is_own_recogniser: bool,
    pub finds_concepts: bool,
    pub language: Option<Language>,
}

impl Spotter<'_> {
    /// The spans that may be mentions, by their starts. They may overlap.
    pub fn spot(&self, text: &str, sentences: &[Vec<Range<usize>>]) -> Vec<Spot> {
        let mut spots = Vec::new();
        self.for_each_sentence(text, sentences, |sentence, proposals, features| {
            let probabilities: Vec<f32> =
                features.iter().map(|each| 1.0 / (1.0 + (-self.model.spans.score(each)).exp())).collect();
            let likely: Vec<usize> =
                (0..proposals.len()).filter(|&index| probabilities[index] >= MIN_PROBABILITIES[1]).collect();
            let recognised =
                sentence.tagging.iter().filter(|_| self.is_own_recogniser).flat_map(|tagging| &tagging.entities);
            let terms = proposals.iter().zip(features).map(|(proposal, features)| {
                let is_term = self.kinds.is_term_home && self.is_term(sentence, proposal, features);
                let is_concept = self.finds_concepts && is_concept(features);
                (proposal.bytes.clone(), flag(is_term || is_concept) * (proposal.bytes.len() as f32).powi(2))
            });
            let terms = if self.finds_concepts || self.kinds.is_term_home {
                best_set(&terms.collect::<Vec<_>>())
            } else {
                Vec::new()
            };
            for (index, proposal @ Proposal { bytes, tokens, known, .. }) in proposals.iter().enumerate() {
                let is_recognised = recognised.clone().any(|entity| entity.tokens == *tokens);
                let (probability, is_given) =
                    (probabilities[index].max(flag(is_recognised)), is_recognised || terms.contains(&index));
                if (probability < MIN_PROBABILITIES[usize::from(known.is_some())] && !is_given)
                    || bytes.len() > MAX_MENTION_BYTES
                {
                    continue;
                }
                let rivals = likely.iter().filter(|&&other| other != index && overlap(&proposals[other].bytes, bytes));
                let rival = rivals.max_by(|&&a, &&b| probabilities[a].total_cmp(&probabilities[b]));
                let rival_probability = rival.map_or(0.0, |&rival| probabilities[rival]);
                let is_longer = rival.is_some_and(|&rival| proposals[rival].bytes.len() < bytes.len());
                if is_given
                    || probability >= MIN_RIVAL_SHARE * rival_probability
                    || (is_longer && (known.is_some() || proposal.is_joined))
                {
                    let (words, classes) = (self.words_of(sentence, proposal), self.classes_of(sentence, tokens));
                    let (bytes, language, features) = (bytes.clone(), sentence.language, features[index]);
                    spots.push(Spot {
                        bytes,
                        words,
                        language,
                        features,
                        probability,
                        rival_probability,
                        is_given,
                        classes,
                    });
                }
            }
        });
        spots
    }

    /// Whether a span is an entry of a home of terms, or an abbreviation in brackets that the text may define as one.
    fn is_term(&self, sentence: &Sentence, Proposal { bytes, known, .. }: &Proposal, features: &Features) -> bool {
        use Feature::*;
        let written = &sentence.text[bytes.clone()];
        let is_abbreviation = |name: &str| !name.contains(' ') && name.matches(char::is_uppercase).count() > 1;
        if features[OneWord] > 0.0 && is_abbreviation(written) && sentence.text.contains(&format!("({written})")) {
            return true;
        }
        // An abbreviation in lower case is some other word.
        let name = known.map(|known| self.retriever.index.text_of(known.facts.number));
        let name = name.as_deref().and_then(|name| name.split(" (").next());
        name.is_some_and(|name| is_abbreviation(written) || !is_abbreviation(name) || name.len() > 6)
            && features[WholeFrequency] < 3.0 * FUNCTION_WORD
            && [Numeric, OneLetter, Compound].iter().all(|&fault| features[fault] == 0.0 || features[Words] > 0.0)
    }

    /// Each proposed span, with its words.
    pub fn propose(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let mut spans = Vec::new();
        self.for_each_sentence(text, &text::sentences(text), |sentence, proposals, _| {
            spans.extend(proposals.iter().map(|proposal| (proposal.bytes.clone(), self.words_of(sentence, proposal))));
        });
        spans
    }

    /// What a text teaches of spans before they are linked.
    pub fn examples(&self, text: &str, gold: &Gold) -> Vec<List> {
        use Feature::*;
        let (mut lists, mut negatives) = (Vec::new(), text.len());
        self.for_each_sentence(text, &text::sentences(text), |_, proposals, features| {
            for (Proposal { bytes, .. }, features) in proposals.iter().zip(features) {
                let is_plain = !gold.is_near(bytes)
                    && features[FirstCapital] * features[LastCapital] == 0.0
                    && features[Begins] < 0.3;
                negatives += usize::from(is_plain);
                let is_mention =
                    gold.has(bytes, features).filter(|_| !is_plain || negatives.is_multiple_of(NEGATIVE_THINNING));
                let weight = if is_plain { NEGATIVE_THINNING as f32 } else { 1.0 };
                lists.extend(is_mention.map(|is_mention| List::new([features], is_mention.then_some(0), weight)));
            }
        });
        lists
    }

    fn for_each_sentence(
        &self,
        text: &str,
        sentences: &[Vec<Range<usize>>],
        mut take: impl FnMut(&Sentence, &[Proposal], &[Features]),
    ) {
        let readings: Vec<_> = sentences.iter().map(|tokens| self.read(text, tokens)).collect();
        let (built_in, labels) = (NerModel::built_in(), self.tagger.model.labels());
        let taggings: Vec<_> = readings
            .iter()
            .map(|(language, reading)| {
                self.can_tag(*language, reading).then(|| self.tagger.tag(self.retriever, reading, &[]))
            })
            .collect();
        let sum = |shares: &[f32], mark: char| {
            shares.iter().zip(labels).filter(|each| each.1.starts_with(mark)).map(|each| each.0).sum()
        };
        let sentences =
            sentences.iter().zip(&readings).zip(&taggings).map(|((tokens, (language, reading)), tagging)| {
                let marginals = tagging.iter().flat_map(|tagging| tagging.marginals.chunks(labels.len()));
                let marginals = marginals.map(|shares| [sum(shares, 'B'), sum(shares, 'I')]).collect();
                Sentence { text, tokens, language: *language, reading, marginals, tagging: tagging.as_ref() }
            });
        let sentences: Vec<Sentence> = sentences.collect();
        let uses = &TextUses::collect(&sentences);
        for sentence in &sentences {
            let proposals = sentence
                .proposals(sentence.language != Some(self.retriever.index.language()), uses.list_repeats(sentence));
            let describer =
                Describer { retriever: self.retriever, kinds: self.kinds, built_in: &built_in, uses, sentence };
            take(sentence, &proposals, &describer.describe(&proposals));
        }
    }

    /// In a language that it has not learned, the built-in tagger has little but letter case to go by.
    fn can_tag(&self, language: Option<Language>, reading: &Reading) -> bool {
        let is_learned = language.is_none_or(|language| self.tagger.model.languages.contains(&language));
        let cased_count = reading.words.iter().filter(|each| each.word.capitals > 0).count();
        self.recognises && (self.is_own_recogniser || is_learned || 3 * cased_count > reading.words.len())
    }

    /// A sentence may be in another language than its text.
    fn read(&self, text: &str, tokens: &[Range<usize>]) -> (Option<Language>, Reading) {
        let written = tokens.iter().map(|token| &text[token.clone()]);
        let (reading, mut evidence) =
            (self.tagger.read(self.retriever, self.language, written.clone()), LanguageEvidence::default());
        written.clone().zip(&reading.words).for_each(|(token, each)| evidence.add(token, each.word.known.frequencies));
        // The models are trained on texts with a language, so one that is too short to tell gets the home's.
        let language = evidence.language_within(self.language).or(Some(self.retriever.index.language()));
        (
            language,
            if language == self.language { reading } else { self.tagger.read(self.retriever, language, written) },
        )
    }

    fn words_of(&self, sentence: &Sentence, Proposal { bytes, known, .. }: &Proposal) -> String {
        // An Arabic prefix may have taken a letter of the article with it.
        match known.filter(|known| known.change == Change::Affix && known.outside[0] > 0) {
            Some(known) => {
                self.retriever.index.text_of(known.facts.number).split(" (").next().unwrap_or_default().to_owned()
            }
            None => sentence.text[bytes.clone()].split_whitespace().map(text::spelt_out).collect::<Vec<_>>().join(" "),
        }
    }

    fn classes_of(&self, sentence: &Sentence, tokens: &Range<usize>) -> Vec<(String, f32)> {
        let labels = self.tagger.model.labels();
        let share = |class: &str| {
            let own = sentence
                .tagging
                .iter()
                .flat_map(|tagging| &tagging.marginals[tokens.start * labels.len()..tokens.end * labels.len()]);
            own.zip(labels.iter().cycle()).filter(|each| each.1.get(2..) == Some(class)).map(|each| each.0).sum::<f32>()
                / tokens.len() as f32
        };
        let classes = labels.iter().filter_map(|label| label.strip_prefix("B-")).filter(|_| self.recognises);
        classes.map(|class| (class.to_owned(), share(class))).collect()
    }
}

/// Whether it is a name of the home, or a translation of one, and no mere function word or number.
fn is_concept(features: &Features) -> bool {
    use Feature::*;
    let is_name = features[InLanguage] * (1.0 - features[OnlyAnchor]) + features[TranslatedPhrase] > 0.0;
    let frequency = if features[Unspaced] > 0.0 {
        features[WholeFrequency] / 3.0
    } else {
        features[FirstFrequency].max(features[LastFrequency]) / 2.0
    };
    let is_thing = features[Person] + features[Work] + features[Organisation] + features[LabelQualified] == 0.0;
    let faults = [SpacedOtherwise, Numeric, OneLetter, Comma, Date, CutsWordAtStart, CutsWordAtEnd];
    is_name && is_thing && frequency < FUNCTION_WORD && faults.iter().all(|&fault| features[fault] == 0.0)
}
