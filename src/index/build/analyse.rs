//! Numbering the names' stems, and putting the names in order of base score.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::draft::Draft;
use crate::home::Rows;
use crate::index::base::{self, SmallLog};
use crate::index::names::{Name, NameTables, Token};
use crate::index::spelling::SpellingTables;
use crate::index::{Index, IndexSummary};
use crate::kb::{Interner, Naming};
use crate::text::{Analyser, Language};
use crate::{Error, Result};

/// A name's language is stored in a byte.
const MAX_LANGUAGES: usize = 256;

/// Entities and stems are numbered within the layer.
pub struct Analysis {
    pub tables: NameTables,
    /// In byte order.
    pub stems: Rows<u8>,
    /// The stems that the layer below has too, as their numbers there and here.
    pub shared_stems: Vec<[u32; 2]>,
    words: Interner,
    word_priors: Vec<f32>,
}

impl Analysis {
    pub fn spelling(&self) -> SpellingTables {
        SpellingTables::new(&self.words.iter().map(|(_, word)| word).collect::<Vec<_>>(), &self.word_priors)
    }

    /// Gives entities and stems the numbers that they have across both layers.
    pub fn number_above(&mut self, below: Below) {
        let mut numbers: Vec<u32> = (below.index.built.names.stem_count()..).take(self.stems.len()).collect();
        self.shared_stems.iter().for_each(|&[there, here]| numbers[here as usize] = there);
        for token in self.tables.tokens.items_mut() {
            *token = token.renumbered(&numbers);
        }
        self.tables.names.iter_mut().for_each(|name| name.entity = below.ids[name.entity as usize]);
    }
}

/// Adds the languages of the aliases.
pub fn add_languages(naming: &Naming, languages: &mut IndexMap<Language, usize>) -> Result<()> {
    let used: BTreeSet<Language> = naming.aliases.iter().map(|alias| alias.language).collect();
    used.into_iter().for_each(|language| _ = languages.entry(language).or_default());
    if languages.len() > MAX_LANGUAGES {
        let what = format!("the number of languages of the names, {},", languages.len());
        return Err(Error::Limit { what, limit: "256; keep fewer with `languages`" });
    }
    Ok(())
}

/// `summary` has all entities and languages, and the names of the layer `below`.
pub fn analyse(
    kb: &Naming,
    popularities: &[SmallLog],
    summary: &IndexSummary,
    below: Option<&Index>,
) -> Result<Analysis> {
    let mut draft = Draft::new(kb, popularities, summary);
    if summary.stems + draft.words.len() > Token::MAX_STEMS {
        let limit = "67 million words; keep fewer with `languages`";
        return Err(Error::Limit { what: "the vocabulary of the names".to_owned(), limit });
    }

    let word_priors = draft.word_priors(popularities);
    let words: Vec<&str> = draft.words.iter().map(|(_, word)| word).collect();
    let (stems, stem_of_word) = number_stems(&words, draft.analyser);
    drop(words);
    let mut counts = vec![0_u32; stems.len()];
    for token in draft.tokens.items_mut() {
        *token = token.renumbered(&stem_of_word);
        counts[token.stem() as usize] += 1;
    }
    let all_names = summary.names + draft.names.len();
    let mut idfs: Vec<SmallLog> = counts.iter().map(|&count| SmallLog::new(base::idf(count, all_names))).collect();
    let mut shared_stems = Vec::new();
    for (below, here) in below.into_iter().cycle().zip(0..stems.len() as u32) {
        if let Some(there) = below.stem_number(stems.text(here)) {
            idfs[here as usize] = SmallLog::new(below.idf(there));
            shared_stems.push([there, here]);
        }
    }

    draft.names.par_iter_mut().zip(&draft.aliases).enumerate().for_each(|(number, (name, &alias))| {
        let cost = |token: &Token| base::term_cost(idfs[token.stem() as usize].get(), token.place());
        let share = kb.aliases.get(alias as usize).map_or(1.0, |alias| alias.share);
        let prior = base::prior(popularities[name.entity as usize].get(), name.origin(), share);
        name.set_base(prior - draft.tokens.row(number as u32).iter().map(cost).sum::<f32>());
    });
    let by_base_rank = Rows::group(1 << 16, draft.names.iter().map(Name::base_rank).zip(0_u32..));
    let order = || by_base_rank.iter().flatten().copied();
    let text =
        |number: u32| kb.aliases.get(draft.aliases[number as usize] as usize).map(|alias| kb.texts.row(alias.text));
    let (tokens, (names, texts)) = rayon::join(
        || Rows::copy_from(order().map(|number| draft.tokens.row(number))),
        || {
            let names = order().map(|number| draft.names[number as usize]).collect();
            (names, Rows::copy_from(order().map(|number| text(number).unwrap_or_default())))
        },
    );
    Ok(Analysis {
        tables: NameTables { names, tokens, texts, idfs },
        stems,
        shared_stems,
        words: draft.words,
        word_priors,
    })
}

/// The distinct stems in byte order, and each word's number among them.
fn number_stems(words: &[&str], analyser: Analyser) -> (Rows<u8>, Vec<u32>) {
    let mut stemmed: Vec<_> = words.par_iter().enumerate().map(|(word, spelt)| (analyser.stem(spelt), word)).collect();
    stemmed.par_sort_unstable();
    let (mut stems, mut stem_of_word) = (Rows::default(), vec![0; words.len()]);
    for same in stemmed.chunk_by(|a, b| a.0 == b.0) {
        let stem = stems.push(same[0].0.as_bytes());
        same.iter().for_each(|&(_, word)| stem_of_word[word] = stem);
    }
    (stems, stem_of_word)
}

/// What the layer of updates lies on.
#[derive(Clone, Copy)]
pub struct Below<'a> {
    pub index: &'a Index,
    /// The entity of each row of the new layer.
    pub ids: &'a [u32],
}
