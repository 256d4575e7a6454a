//! Splitting every name of every entity into words.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashSet;
use string_interner::Symbol;

use crate::home::Rows;
use crate::index::IndexSummary;
use crate::index::base::SmallLog;
use crate::index::names::{self, Name, Token};
use crate::kb::{Interner, Kind, Naming, Origin, iri};
use crate::text::{Analyser, is_legal_form};

/// So many of the best-known entities can be found by their initials.
const ENTITIES_WITH_ACRONYMS: f32 = 30_000.0;
const NO_ALIAS: u32 = u32::MAX;
const RUN_ENTITIES: u32 = if cfg!(test) { 1000 } else { 100_000 };
const RUNS_AT_ONCE: usize = 6;

/// Names in order of entity. Their tokens hold a number from `words` where the stem will go.
pub struct Draft {
    pub analyser: Analyser,
    pub names: Vec<Name>,
    pub aliases: Vec<u32>,
    pub tokens: Rows<Token>,
    pub words: Interner,
}

impl Draft {
    /// Runs of entities are drafted side by side, each with a vocabulary that is small enough to stay cached.
    pub fn new(kb: &Naming, popularities: &[SmallLog], summary: &IndexSummary) -> Self {
        let count = kb.kinds.len() as u32;
        let of_run = |&first: &u32| Self::of_run(first..count.min(first + RUN_ENTITIES), kb, popularities, summary);
        let firsts: Vec<u32> = (0..count).step_by(RUN_ENTITIES as usize).collect();
        let (mut whole, mut drafted) = (Self::empty(kb), Vec::new());
        for wave in firsts.chunks(RUNS_AT_ONCE).chain([&[][..]]) {
            let append = || drafted.into_iter().for_each(|run| whole.append(run));
            drafted = rayon::join(append, || wave.par_iter().map(of_run).collect()).1;
        }
        whole
    }

    fn empty(kb: &Naming) -> Self {
        let (names, aliases, tokens, words) = Default::default();
        Self { analyser: Analyser::of(kb.language), names, aliases, tokens, words }
    }

    fn append(&mut self, mut run: Self) {
        let numbers: Vec<u32> =
            run.words.iter().map(|(_, word)| self.words.get_or_intern(word).to_usize() as u32).collect();
        run.tokens.items_mut().iter_mut().for_each(|token| *token = token.renumbered(&numbers));
        for ((name, alias), tokens) in run.names.into_iter().zip(run.aliases).zip(run.tokens.iter()) {
            self.push(name, alias, tokens);
        }
    }

    fn of_run(entities: Range<u32>, kb: &Naming, popularities: &[SmallLog], summary: &IndexSummary) -> Self {
        let mut draft = Self::empty(kb);
        let first = kb.aliases.partition_point(|alias| alias.entity < entities.start);
        let mut aliases = kb.aliases[first..].iter().zip(first as u32..).peekable();
        let mut tokens = Vec::new();

        let well_known = (summary.entities() as f32 / ENTITIES_WITH_ACRONYMS).ln().max(0.0);
        for entity in entities.filter(|&entity| !iri::is_type_word(kb.keys.text(entity))) {
            let kind = kb.kinds[entity as usize];
            while aliases.next_if(|(alias, _)| alias.entity < entity).is_some() {}
            let label = iri::label(kb.keys.text(entity), kb.labels.text(entity), kind);
            draft.tokenise(&label, &mut tokens);
            let title = draft.push(Name::new(entity, Origin::Title, 0), NO_ALIAS, &tokens);
            // Many redirects and foreign labels differ from an earlier name only in case or accents.
            let mut seen = FxHashSet::default();
            while let Some((alias, number)) = aliases.next_if(|(alias, _)| alias.entity == entity) {
                draft.tokenise(kb.texts.text(alias.text), &mut tokens);
                let Some(language) = summary.label_languages.get_index_of(&alias.language).map(|place| place as u8)
                else {
                    continue;
                };
                let hash = xxhash_rust::xxh3::xxh3_64(bytemuck::cast_slice(&tokens));
                if draft.tokens.row(title) != tokens && !seen.contains(&(hash, 0)) && seen.insert((hash, language)) {
                    draft.push(Name::new(entity, alias.origin, language), number, &tokens);
                }
            }
            let is_well_known = kind == Kind::Resource && popularities[entity as usize].get() >= well_known;
            if let Some(acronym) = is_well_known.then(|| acronym(&label, draft.analyser)).flatten() {
                draft.tokenise(&acronym, &mut tokens);
                draft.push(Name::new(entity, Origin::Acronym, 0), NO_ALIAS, &tokens);
            }
        }
        draft
    }

    /// By word: how many names have it, and how popular the best of them is, as one logarithm.
    pub fn word_priors(&self, popularities: &[SmallLog]) -> Vec<f32> {
        let mut uses = vec![(0_u32, SmallLog::new(0.0)); self.words.len()];
        for (name, tokens) in
            self.names.iter().zip(self.tokens.iter()).filter(|(name, _)| name.origin() != Origin::Acronym)
        {
            for token in tokens {
                let (count, best) = &mut uses[token.stem() as usize];
                (*count, *best) = (*count + 1, popularities[name.entity as usize].max(*best));
            }
        }
        uses.iter().map(|&(count, best)| (count as f32).ln_1p() + best.get() / 2.0).collect()
    }

    fn push(&mut self, name: Name, alias: u32, tokens: &[Token]) -> u32 {
        self.names.push(name);
        self.aliases.push(alias);
        self.tokens.push(tokens)
    }

    fn tokenise(&mut self, name: &str, tokens: &mut Vec<Token>) {
        tokens.clear();
        names::for_each_word(name, self.analyser, |spelt, place, form| {
            tokens.push(Token::new(self.words.get_or_intern(spelt).to_usize() as u32, place, form));
        });
    }
}

/// The initials of a title's main words, if there are a few and all are letters.
fn acronym(title: &str, analyser: Analyser) -> Option<String> {
    let words = analyser.main_words(title);
    let initials: String =
        words.iter().filter(|word| !is_legal_form(word)).filter_map(|word| word.chars().next()).collect();
    let is_acronym = (2..=6).contains(&initials.len()) && initials.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_acronym && !analyser.is_stop_word(&initials)).then_some(initials)
}
