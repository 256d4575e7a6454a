//! Finding the names that are written as a given text.

use std::io;
use std::ops::ControlFlow;

use smallvec::SmallVec;

use super::base::{self, to_points};
use super::names::{self, Form, Name, Token};
use super::postings::List;
use super::{Filter, Index, Phrase};
use crate::index::base::Place;
use crate::kb::Origin;
use crate::math::touch;

/// What a name with the wanted words may pay besides them: for its origin, and for a qualifier.
const SLACK: f32 = 8.0;

impl Index {
    /// The names that have the words of `text`, whatever their letter case, accents and qualifier. Initials that
    /// the index has made up are no names.
    pub fn names_like(&self, text: &str, filter: Filter) -> io::Result<Vec<(u32, Name)>> {
        let mut words = SmallVec::<Option<Token>, 8>::new();
        names::for_each_word(text, self.analyser, |spelt, place, form| {
            words.push(self.stem_number(&self.analyser.stem(spelt)).map(|stem| Token::new(stem, place, form)));
        });
        let Some(words) = words.into_iter().collect::<Option<SmallVec<Token, 8>>>() else { return Ok(Vec::new()) };
        let main = words.iter().filter(|word| word.place() == Place::Main);
        let Some(rarest) = main.max_by(|a, b| self.idf(a.stem()).total_cmp(&self.idf(b.stem()))) else {
            return Ok(Vec::new());
        };
        let cost: f32 = words.iter().map(|word| base::term_cost(self.idf(word.stem()), word.place())).sum();
        let letters = |token: &Token| (token.stem(), Form::ending(token.form()));
        let is_like = |tokens: &[Token]| {
            let (start, rest) = tokens.split_at(words.len().min(tokens.len()));
            let is_qualifier = rest.iter().all(|token| token.place() != Place::Main)
                && rest.last().is_none_or(|last| last.place() == Place::Qualifier);
            is_qualifier && start.iter().map(letters).eq(words.iter().map(letters))
        };
        let mut found = Vec::new();
        for layer in self.layers() {
            let end = layer.names.end_of(to_points(-cost - SLACK));
            layer.postings.read(List::Main, layer.list(List::Main, rarest.stem()), |block| {
                for number in
                    block.iter().map(|row| layer.first_name + row).filter(|&number| is_like(self.tokens(number)))
                {
                    found.extend(
                        self.name(number)
                            .filter(|name| name.origin() != Origin::Acronym && self.admits(filter, number, name))
                            .map(|name| (number, name)),
                    );
                }
                if block.last() < Some(&end) { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
        }
        Ok(found)
    }
}

impl Index {
    /// The names in the main language that have all of these `stems`, among the first `limit` with the rarest.
    pub fn names_containing(&self, stems: &[u32], limit: usize) -> Vec<(u32, Name)> {
        let mut numbers: Vec<u32> = Vec::new();
        let rarest = stems.iter().max_by(|&&a, &&b| self.idf(a).total_cmp(&self.idf(b)));
        for (layer, &rarest) in self.layers().zip(rarest.into_iter().cycle()) {
            // A failed read is reported by the search, which reads the same list.
            let _ = layer.postings.read(List::Main, layer.list(List::Main, rarest), |block| {
                numbers.extend(block.iter().map(|row| layer.first_name + row));
                if numbers.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            });
        }
        touch(numbers.iter().filter_map(|&number| Some(self.name(number)?.entity)));
        let names = numbers.into_iter().filter_map(|number| Some((number, self.name(number)?)));
        let mut names: Vec<_> = names
            .filter(|(number, name)| {
                name.language == 0 && name.origin() <= Origin::Redirect && self.counts(*number, name)
            })
            .collect();
        touch(names.iter().map(|&(number, _)| self.tokens(number).len() as u32));
        touch(names.iter().filter_map(|&(number, _)| Some(self.tokens(number).first()?.stem())));
        names.retain(|&(number, _)| {
            stems.iter().all(|&stem| self.tokens(number).iter().any(|token| token.stem() == stem))
        });
        names
    }

    /// The best name of a resource with just these main words, and its number. An update may have deleted it since.
    pub fn name_with(&self, phrase: Phrase) -> Option<(u32, Name)> {
        let found = self.layers().filter_map(|layer| Some(layer.first_name + layer.phrases.find(phrase)?));
        found
            .filter_map(|number| Some((number, self.name(number)?)))
            .max_by_key(|(number, name)| (self.counts(*number, name), name.base()))
    }

    /// [`Index::name_with`] for each, which is quicker for many at once.
    pub fn names_of(&self, phrases: impl Iterator<Item = Phrase> + Clone) -> Vec<Option<(u32, Name)>> {
        let slots: &[[u32; 2]] = &self.built.phrases.0;
        // A search that finds nothing mostly runs into the next cache line.
        let lines = phrases.clone().map(|phrase| phrase.first_place(slots)).flat_map(|at| [at, at + 8]);
        touch(lines.filter_map(|place| Some(slots.get(place)?[0])));
        phrases.map(|phrase| self.name_with(phrase)).collect()
    }

    /// The bag of a text's words without its stop words. `None` if one is in no name.
    pub fn phrase_of(&self, text: &str) -> Option<Phrase> {
        let mut all = Some(Phrase::default());
        super::names::for_each_word(text, self.analyser, |spelt, place, form| {
            if place != Place::Stop && !self.analyser.is_stop_word(spelt) {
                let word =
                    self.stem_number(&self.analyser.stem(spelt)).map(|stem| Phrase::of(Token::new(stem, place, form)));
                all = all.zip(word).map(|(phrase, word)| phrase + word);
            }
        });
        all
    }
}
