//! The encoder model: markers around the entities, the encoder with its own top layers, pooling, and a head.

use std::ops::Range;

use super::pair::Pair;
use crate::Result;
use crate::embed::{Affine, Bert, Encoder, Layer, Standard, Tape};
use crate::kb::iri;

/// A longer sentence loses words far from its entities.
const MAX_TOKENS: usize = 128;
const PIECES: usize = 5;
const EPSILON: f32 = 1e-5;

/// A pair as the encoder reads it.
pub struct Marked {
    pub tokens: Vec<u32>,
    /// The tokens of each of [`Pair::pieces`]. That between the entities takes in their inner markers, and so is never empty.
    pieces: [Range<usize>; PIECES],
}

impl Marked {
    /// The markers are signs that any vocabulary has: `@ * PER * Curie @` and `# ^ LOC ^ Paris #`.
    pub fn new(pair: &Pair, is_typed: bool, encoder: &Encoder) -> Result<Self> {
        let bert = encoder.model()?;
        let tokens = |text: &str, is_whole| bert.tokens(text, is_whole).map_err(|cause| encoder.fault(cause));
        let [before, first, between, second, after] = pair.pieces().unwrap_or_default();
        let marked =
            |side: usize, name: &str, outer: char, inner: char| match pair.types[side].as_ref().filter(|_| is_typed) {
                Some(class) => format!("{outer} {inner} {} {inner} {name} {outer}", type_word(class)),
                None => format!("{outer} {name} {outer}"),
            };
        let before = &before[before.floor_char_boundary(before.len().saturating_sub(MAX_TOKENS * 2))..];
        let texts = [before, &marked(0, first, '@', '*'), between, &marked(1, second, '#', '^'), after];
        let (ends, eighth) = (tokens("", true)?, bert.max_tokens().min(MAX_TOKENS) / 8);
        // How many tokens of each piece are kept at its start, and at its end.
        let (half, inner) = (eighth / 2, (2 * eighth).saturating_sub(1));
        let limits = [(0, eighth), (half, half), (inner, inner), (half, half), (eighth, 0)];
        let (mut all, mut pieces) =
            (ends.iter().take(1).copied().collect::<Vec<_>>(), <[Range<usize>; PIECES]>::default());
        for ((text, (at_start, at_end)), piece) in texts.into_iter().zip(limits).zip(&mut pieces) {
            let mut own = tokens(text, false)?;
            own.drain(at_start.min(own.len())..own.len().saturating_sub(at_end).max(at_start.min(own.len())));
            *piece = all.len()..all.len() + own.len();
            all.extend(own);
        }
        all.extend(ends.get(1));
        pieces[0].start = 0;
        pieces[2] = pieces[2].start.saturating_sub(1)..(pieces[2].end + 1).min(all.len());
        pieces[4].end = all.len();
        Ok(Self { tokens: all, pieces })
    }
}

/// The encoder knows words, and not tags or URIs.
fn type_word(class: &str) -> String {
    match class {
        "PER" => "person".to_owned(),
        "LOC" => "place".to_owned(),
        "ORG" => "organisation".to_owned(),
        _ => iri::local_name(class).to_lowercase(),
    }
}

/// The part that is trained, whose values are those of its layers and then those of its head.
#[derive(Clone, Copy)]
pub struct Network<'a> {
    pub bert: &'a Bert,
    pub layers: usize,
    pub classes: usize,
}

/// What a pass forwards leaves for the one backwards.
#[derive(Default)]
pub struct Trace {
    tapes: Vec<Tape>,
    texts: Vec<Range<usize>>,
    /// Where each pooled value came from, and its factor from dropout.
    sources: Vec<(usize, f32)>,
    standard: Standard,
    pooled: Vec<f32>,
}

impl<'a> Network<'a> {
    pub fn frozen_layers(&self) -> usize {
        self.bert.layers().len().saturating_sub(self.layers)
    }

    fn top(&self) -> Vec<Layer<'a>> {
        self.bert.layers().split_off(self.frozen_layers())
    }

    /// How many values the layers have.
    pub fn body_size(&self) -> usize {
        self.top().iter().map(Layer::size).sum()
    }

    fn head_sizes(&self) -> [usize; 4] {
        let width = PIECES * self.bert.width;
        [width, width, width * self.classes, self.classes]
    }

    /// The encoder's own layers, and a head that knows nothing.
    pub fn untrained(&self) -> Vec<f32> {
        let head = self
            .head_sizes()
            .into_iter()
            .zip([1.0, 0.0, 0.0, 0.0])
            .flat_map(|(size, value)| std::iter::repeat_n(value, size));
        self.top().iter().flat_map(Layer::values).chain(head).collect()
    }

    fn parts<'v>(&self, mut values: &'v [f32]) -> (Vec<Layer<'v>>, [Affine<&'v [f32]>; 2]) {
        let mut take = |size: usize| values.split_off(..size).unwrap_or_default();
        let layers = self.top().iter().map(|layer| layer.with(take(layer.size()))).collect();
        let [a, b, c, d] = self.head_sizes().map(take);
        (layers, [Affine { weight: a, bias: b }, Affine { weight: c, bias: d }])
    }

    /// Each pair's score for each class, from the `states` that the frozen layers give its tokens.
    /// In training, `dropout` gives a factor for each pooled value.
    pub fn forward(
        &self,
        values: &[f32],
        batch: &[&Marked],
        mut states: Vec<f32>,
        mut training: Option<(&mut Trace, &mut dyn FnMut() -> f32)>,
    ) -> Vec<f32> {
        let ((layers, [norm, linear]), width) = (self.parts(values), self.bert.width);
        let rows = |end: &mut usize, marked: &&Marked| Some(std::mem::replace(end, *end + marked.tokens.len())..*end);
        let texts: Vec<_> = batch.iter().scan(0, rows).collect();
        let mut tapes: Vec<Tape> = layers.iter().map(|_| Tape::default()).collect();
        for (layer, tape) in layers.iter().zip(&mut tapes) {
            states = layer.forward(states, &texts, training.is_some().then_some(tape));
        }
        let mut sources = Vec::with_capacity(batch.len() * PIECES * width);
        for (piece, text) in
            batch.iter().zip(&texts).flat_map(|(marked, text)| marked.pieces.iter().map(move |piece| (piece, text)))
        {
            for column in 0..width {
                let places = piece.clone().map(|row| (text.start + row) * width + column);
                let highest = places.max_by(|&a, &b| states[a].total_cmp(&states[b]));
                sources.push(
                    highest.map_or((0, 0.0), |place| (place, training.as_mut().map_or(1.0, |(_, dropout)| dropout()))),
                );
            }
        }
        let mut pooled: Vec<f32> = sources.iter().map(|&(place, factor)| states[place] * factor).collect();
        let mut standard = Standard::default();
        norm.normalise(&mut pooled, EPSILON, Some(&mut standard));
        let scores = linear.project(&pooled);
        if let Some((trace, _)) = training {
            *trace = Trace { tapes, texts, sources, standard, pooled };
        }
        scores
    }

    /// Sets the slope of each value, from those of the scores.
    pub fn backward(&self, values: &[f32], trace: &Trace, of_scores: &[f32], slopes: &mut [f32]) {
        let (layers, [norm, linear]) = self.parts(values);
        let (mut of_body, mut of_head) = slopes.split_at_mut(self.body_size());
        let [a, b, c, d] = self.head_sizes().map(|size| of_head.split_off_mut(..size).unwrap_or_default());
        let mut of_pooled = vec![0.0; trace.pooled.len()];
        linear.project_back(&trace.pooled, of_scores, Affine { weight: c, bias: d }, &mut of_pooled);
        norm.normalise_back(&trace.standard, &mut of_pooled, Affine { weight: a, bias: b });
        let mut of_states = vec![0.0; trace.texts.last().map_or(0, |last| last.end) * self.bert.width];
        trace.sources.iter().zip(of_pooled).for_each(|(&(place, factor), slope)| of_states[place] += slope * factor);
        for (layer, tape) in layers.iter().zip(&trace.tapes).rev() {
            let own = of_body.split_off_mut(of_body.len() - layer.size()..).unwrap_or_default();
            layer.backward(tape, &trace.texts, &mut of_states, own);
        }
    }
}
