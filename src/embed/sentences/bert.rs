//! A BERT model whose weights stay in the home's map.

use std::ops::Range;

use super::kernels::{Affine, add};
use super::layer::{Layer, PARTS};
use super::tokenizer::Tokenizer;
use crate::home::{Bundle, Table};
use crate::math::make_unit;
use serde::{Deserialize, Serialize};

pub use super::tokenizer::Result;

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    Mean,
    First,
}

/// What the sizes of the stored tensors do not tell.
#[derive(Serialize, Deserialize)]
pub struct Layout {
    pub layers: usize,
    pub heads: usize,
    pub epsilon: f32,
    pub max_tokens: usize,
    pub lower_case: bool,
    pub pooling: Pooling,
    /// An entry for each linear layer after the pooling.
    pub head_has_tanh: Vec<bool>,
}

type Stored = Affine<Table<f32>>;

pub struct Bert {
    layout: Layout,
    pub width: usize,
    tokenizer: Tokenizer,
    /// Most of the model, of which only the rows that are used are ever read.
    words: Table<f32>,
    positions: Table<f32>,
    norm: Stored,
    layers: Vec<[Stored; 8]>,
    head: Vec<Stored>,
}

impl Stored {
    fn view(&self) -> Affine<&[f32]> {
        Affine { weight: &self.weight, bias: &self.bias }
    }
}

impl Bert {
    pub fn load(bundle: &Bundle) -> Result<Self> {
        let layout: Layout = bundle.json("layout")?;
        let stored = |name: String| -> Result<Stored> {
            Ok(Affine {
                weight: bundle.table(&format!("{name}.weight"))?,
                bias: bundle.table(&format!("{name}.bias"))?,
            })
        };
        let norm = stored("norm".to_owned())?;
        let (width, positions) = (norm.weight.len(), bundle.table::<f32>("positions")?);
        if width == 0 || !width.is_multiple_of(layout.heads) {
            return Err("the model's width is no multiple of its number of heads".into());
        }

        let max_length = layout.max_tokens.min(positions.len() / width);
        let tokenizer = Tokenizer::new(&bundle.bytes("tokenizer")?, max_length)?;
        let layer = |number: usize| {
            let parts = PARTS.iter().map(|part| stored(format!("{number}.{part}"))).collect::<Result<Vec<_>>>()?;
            parts.try_into().map_err(|_| "a layer lacks a part".into())
        };
        let layers = (0..layout.layers).map(layer).collect::<Result<_>>()?;
        let head =
            (0..layout.head_has_tanh.len()).map(|number| stored(format!("head.{number}"))).collect::<Result<_>>()?;
        Ok(Self { words: bundle.table("words")?, layout, width, tokenizer, positions, norm, layers, head })
    }

    pub fn layers(&self) -> Vec<Layer<'_>> {
        let Layout { heads, epsilon, .. } = self.layout;
        self.layers.iter().map(|parts| Layer { parts: parts.each_ref().map(Stored::view), heads, epsilon }).collect()
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.len() / self.width
    }

    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>> {
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let tokens = texts.iter().map(|text| self.tokens(text.as_ref(), true)).collect::<Result<Vec<_>>>()?;
        let (states, rows) = self.states(&tokens, self.layers.len());
        let pool = |rows: Range<usize>| {
            let count = if matches!(self.layout.pooling, Pooling::Mean) { rows.len() } else { 1 };
            let mut vector = vec![0.0; self.width];
            states[rows.start * self.width..]
                .chunks_exact(self.width)
                .take(count)
                .for_each(|row| add(&mut vector, row));
            vector.iter_mut().for_each(|value| *value /= count.max(1) as f32);
            for (linear, &has_tanh) in self.head.iter().zip(&self.layout.head_has_tanh) {
                vector = linear.view().project(&vector);
                vector.iter_mut().filter(|_| has_tanh).for_each(|value| *value = value.tanh());
            }
            make_unit(&mut vector);
            vector
        };
        Ok(rows.into_iter().map(pool).collect())
    }

    /// The numbers of a text's tokens. One that `is_whole` also gets those that the model expects at its ends.
    pub fn tokens(&self, text: &str, is_whole: bool) -> Result<Vec<u32>> {
        let text = if self.layout.lower_case { text.trim().to_lowercase() } else { text.trim().into() };
        let tokens = self.tokenizer.encode(&text, is_whole)?;
        let is_known = tokens.iter().all(|&token| (token as usize) < self.words.len() / self.width);
        if is_known { Ok(tokens) } else { Err("the tokenizer is not the model's".into()) }
    }

    /// A row for each token after the first so many layers, and the rows of each text.
    pub fn states(&self, texts: &[impl AsRef<[u32]>], depth: usize) -> (Vec<f32>, Vec<Range<usize>>) {
        let (mut states, mut rows) = (Vec::new(), Vec::new());
        for tokens in texts {
            let start = states.len() / self.width;
            for (&token, position) in tokens.as_ref().iter().zip(self.positions.chunks_exact(self.width)) {
                let word = &self.words[token as usize * self.width..][..self.width];
                states.extend(word.iter().zip(position).map(|(word, position)| word + position));
            }
            rows.push(start..states.len() / self.width);
        }
        self.norm.view().normalise(&mut states, self.layout.epsilon, None);
        let filled: Vec<_> = rows.iter().filter(|rows| !rows.is_empty()).cloned().collect();
        (self.layers().iter().take(depth).fold(states, |states, layer| layer.forward(states, &filled, None)), rows)
    }
}
