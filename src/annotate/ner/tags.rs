//! Tagged sentences, and the entities that their tags mark.

use std::ops::Range;

use crate::text::{self, Language};

/// The type of a name in a corpus that marks names without types.
pub const UNTYPED: &str = "*";

/// Tokens, with what a file says of them.
#[derive(Clone, Default)]
pub struct Sentence {
    pub language: Option<Language>,
    pub words: Vec<String>,
    /// Parts of speech: one for each word, or none.
    pub parts: Vec<String>,
    pub entities: Vec<Named>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Named {
    pub tokens: Range<usize>,
    pub class: String,
    pub confidence: f32,
}

impl Named {
    pub fn is_same(&self, other: &Self) -> bool {
        self.tokens == other.tokens && self.class == other.class
    }
}

/// Reads IOB1, IOB2, BIOES and BILOU alike, as conlleval does.
pub fn entities_of<'a>(tags: impl Iterator<Item = &'a str>) -> Vec<Named> {
    let (mut entities, mut is_open) = (Vec::<Named>::new(), false);
    for (place, (mark, class)) in tags.map(|tag| tag.split_once('-').unwrap_or((tag, ""))).enumerate() {
        match entities.last_mut() {
            _ if mark == "O" => {}
            Some(last) if is_open && last.class == class && matches!(mark, "I" | "E" | "L") => last.tokens.end += 1,
            _ => entities.push(Named { tokens: place..place + 1, class: class.to_owned(), confidence: 1.0 }),
        }
        is_open = matches!(mark, "B" | "I");
    }
    entities
}

impl Sentence {
    /// With the words of scripts without spaces cut into the tokens that running text has.
    pub fn in_characters(self) -> Self {
        if !self.words.iter().any(|word| word.contains(text::scripts::is_unspaced)) {
            return self;
        }
        let (mut cut, mut starts) = (Self::default(), Vec::new());
        for (place, word) in self.words.iter().enumerate() {
            starts.push(cut.words.len());
            match word.contains(text::scripts::is_unspaced) {
                true => cut.words.extend(text::tokens(word).map(|token| word[token].to_owned())),
                false => cut.words.push(word.clone()),
            }
            self.parts.get(place).into_iter().for_each(|part| cut.parts.resize(cut.words.len(), part.clone()));
        }
        starts.push(cut.words.len());
        let moved = |entity: Named| Named { tokens: starts[entity.tokens.start]..starts[entity.tokens.end], ..entity };
        Self { entities: self.entities.into_iter().map(moved).collect(), ..cut }
    }

    /// In IOB2.
    pub fn tags(&self) -> Vec<String> {
        let mut tags = vec!["O".to_owned(); self.words.len()];
        for Named { tokens, class, .. } in &self.entities {
            tokens
                .clone()
                .for_each(|place| tags[place] = format!("{}-{class}", if place == tokens.start { 'B' } else { 'I' }));
        }
        tags
    }
}
