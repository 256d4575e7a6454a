//! The translation lattice: a mention as a row of slots, and the query that scores all their combinations.

mod compound;
mod reading;
mod slot;
mod weights;
mod word;

pub use reading::ReadingCache;
pub use slot::{commonness, is_function_word};
pub use weights::{Feature, LatticeWeights};
pub use word::Translator;

use enum_map::EnumMap;

use crate::home::rounded;
use crate::index::{Edge, Index, POINTS_PER_UNIT, Place, Query, term_cost, to_points};
use crate::math::flag;
use crate::translate::nms;
use reading::Span;
use slot::Alternative;

/// A translation counts as a meaning of a word if it has this share of the word's probability.
const MIN_MEANING_SHARE: f32 = 0.005;

pub struct Lattice {
    pub spans: Vec<Span>,
    pub query: Query,
}

/// How a name matches the lattice.
#[derive(Clone, Copy)]
pub struct Coverage {
    pub score: f32,
    /// The matched shares of the mention's weight and of the name's.
    pub mention_share: f32,
    pub name_share: f32,
}

impl Lattice {
    /// Alternatives that are less likely than their slot's best by more than `beam`, in nats, get no edge.
    pub fn new(spans: Vec<Span>, weights: &LatticeWeights, beam: f32) -> Self {
        let mut edges = Vec::with_capacity(spans.iter().map(|span| 2 * span.slot.alternatives.len()).sum());
        for (span_index, span) in (0..).zip(&spans) {
            let (alternatives, span_score) =
                (&span.slot.alternatives, span.slot.weight + weights.score(&span.features));
            let is_in_beam = |each: &&Alternative| each.log_probability >= alternatives[0].log_probability - beam;
            for (index, alternative) in (0..).zip(alternatives.iter().take_while(is_in_beam)) {
                for place in
                    [Place::Main].into_iter().chain(alternative.stem.is_in_qualifiers.then_some(Place::Qualifier))
                {
                    let learned =
                        span_score + alternative.support + weights.score(place_feature(span, place).as_slice());
                    let gain = to_points(learned + term_cost(alternative.idf, place));
                    edges.push(Edge::new(&alternative.stem, place, span.slots, gain, (span_index, index)));
                }
            }
        }
        Self { query: Query::new(edges), spans }
    }

    pub fn source_of(&self, edge: &Edge) -> (&Span, &Alternative) {
        let span = &self.spans[usize::from(edge.source.0)];
        (span, &span.slot.alternatives[usize::from(edge.source.1)])
    }

    pub fn words(&self) -> impl Iterator<Item = &Span> + Clone {
        self.spans.iter().filter(|span| span.is_word)
    }

    /// The share of the mention's words that a pack has.
    pub fn translated_share(&self) -> f32 {
        self.words().filter(|word| word.slot.is_translated).count() as f32 / self.words().count().max(1) as f32
    }

    /// `None` if the index has no name with this number.
    pub fn cover(&self, index: &Index, name: u32) -> Option<Coverage> {
        let (tokens, mut points, mut slots, mut positions) = (index.tokens(name), index.name(name)?.base(), 0, 0_u64);
        self.query.align(tokens, |matched| {
            (points, slots) = (points + matched.edge.gain, slots | matched.edge.slots);
            positions |= 1 << matched.position;
        });
        let mean = |[matched, total]: [f32; 2], (weight, share): (f32, f32)| [matched + weight * share, total + weight];
        let main = (0..u64::BITS).zip(tokens).filter(|(_, token)| token.place() == Place::Main);
        let main = main.map(|(position, token)| {
            (term_cost(index.idf(token.stem()), Place::Main), flag(positions >> position & 1 == 1))
        });
        let words = self.words().map(|span| {
            let weight = if span.in_qualifier || span.slot.is_stop_word { 1e-4 } else { span.slot.weight.max(0.1) };
            (weight, (span.slots & slots).count_ones() as f32 / span.slots.count_ones() as f32)
        });
        let [name_share, mention_share] =
            [main.fold([0.0; 2], mean), words.fold([0.0; 2], mean)].map(|[matched, total]| matched / total.max(1e-4));
        Some(Coverage { score: points as f32 / POINTS_PER_UNIT, mention_share, name_share })
    }

    /// The derivative of a name's score by each weight.
    pub fn gradient(&self, index: &Index, name: u32) -> EnumMap<Feature, f32> {
        let mut gradient = EnumMap::<Feature, f32>::default();
        self.query.align(index.tokens(name), |matched| {
            let (span, alternative) = self.source_of(matched.edge);
            for evidence in &alternative.evidence {
                let share = (evidence.support - alternative.support).exp();
                evidence.features.iter().for_each(|&(feature, value)| gradient[feature] += share * value);
            }
            let of_span = span.slot.features.iter().chain(&span.features).copied();
            of_span
                .chain(place_feature(span, matched.edge.place()))
                .for_each(|(feature, value)| gradient[feature] += value);
        });
        gradient
    }

    /// The best word-by-word translations, scored by their words' mean probability.
    pub fn plausible(&self, count: usize) -> Vec<(String, f64)> {
        let columns = self.words().map(|Span { slot, .. }| {
            let column = slot.alternatives.iter().map(|each| (each.text.as_str(), f64::from(each.share)));
            column.chain(slot.alternatives.is_empty().then_some((slot.word.as_str(), 1.0))).take(count).collect()
        });
        let mut best = nms::best_combinations(&columns.collect::<Vec<_>>(), count);
        best.iter_mut().for_each(|(_, score)| *score = rounded(*score));
        best
    }

    pub fn best_translation(&self) -> String {
        self.plausible(1).pop().unwrap_or_default().0
    }

    /// For each word, the stems that it may mean other than by its spelling, with their probabilities.
    pub fn meanings(&self) -> Vec<Vec<(u32, f32)>> {
        let is_spelling = |source| matches!(source, Feature::Spelling | Feature::Root | Feature::Itself);
        let meanings_of = |word: &Span| {
            let all =
                self.spans.iter().filter(|span| span.slots & word.slots != 0).flat_map(|span| &span.slot.alternatives);
            let meanings = all.filter(|each| each.share >= MIN_MEANING_SHARE && !each.sources().all(is_spelling));
            meanings.map(|each| (each.stem.id, each.share)).collect()
        };
        self.words().map(meanings_of).collect()
    }
}

fn place_feature(span: &Span, place: Place) -> Option<(Feature, f32)> {
    match (span.in_qualifier, place == Place::Qualifier) {
        (true, true) => Some((Feature::BothInQualifier, 1.0)),
        (true, false) => Some((Feature::SlotInQualifier, 1.0)),
        (false, true) => Some((Feature::TermInQualifier, 1.0)),
        (false, false) => None,
    }
}
