//! Training a recogniser.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::crf::{Crf, Tagging};
use super::crf_training::{Sequence, train_crf};
use super::features::{Extractor, Group, REACH, Word};
use super::knowledge::WordLookup;
use super::lexicon::Lexicon;
use super::model::{NerModel, Tagger};
use super::tags::Sentence;
use crate::Progress;
use crate::annotate::known_names::{self, NameCache};
use crate::candidates::Retriever;
use crate::index::Index;
use crate::math::Clustered;
use crate::text::{self, Language};

/// One sentence in so many is also learned in lower case, so that the model copes without capitals.
const LOWER_CASED_EVERY: usize = 3;
/// A language with fewer sentences than this, beside one with more, shares its features with all others.
const MIN_OWN_SENTENCES: usize = 2000;
const SAMPLED_ABSTRACTS: usize = 12_000;
const DEFAULT_RECALL_BIAS: f32 = 0.5;
const RECALL_BIASES: [f32; 13] = [-0.5, -0.25, 0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 3.5];
const NEAR_THE_BEST: f32 = 0.99;
const MAX_KNOWN_SHARE: f32 = 0.2;
/// An unlabelled sentence is learned from if it has an entity, and no token is less sure than this.
const MIN_SELF_TRAINING_CONFIDENCE: f32 = 0.7;

/// Settings of a recogniser's training.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct NerOptions {
    /// Groups of features to leave out.
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "GROUPS"))]
    pub without: Vec<Group>,
    /// Use the unlabelled text for clusters and letter case only.
    #[cfg_attr(feature = "cli", arg(long))]
    pub no_self_training: bool,
    /// Keep the clusters of only so many of each language's most frequent words, to make the model smaller.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub max_words: Option<usize>,
}

/// `tuning` sets the balance of precision and recall.
pub fn train(
    retriever: &Retriever,
    [labelled, unlabelled, tuning]: [&[Sentence]; 3],
    options: &NerOptions,
    progress: &Progress,
) -> NerModel {
    let languages: BTreeSet<Option<Language>> = labelled.iter().map(|sentence| sentence.language).collect();
    let clusters = |language| {
        let is_kept = |word: &&Clustered| options.max_words.is_none_or(|most| 1 << word.rarity < most);
        retriever.clusters(language).iter().filter(is_kept).copied().collect()
    };
    let lexicon = |&language: &Option<Language>| {
        let all =
            labelled.iter().chain(unlabelled).filter(|sentence| sentence.language == language || languages.len() == 1);
        let prose = if language == Some(retriever.index.language()) { abstracts(&retriever.index) } else { Vec::new() };
        let lexicon = Lexicon::new(
            &all.map(|sentence| &sentence.words[..]).chain(prose.iter().map(Vec::as_slice)).collect::<Vec<_>>(),
            clusters(language),
        );
        (language.map(String::from).unwrap_or_default(), lexicon)
    };
    let is_large = |language: &&Option<Language>| {
        labelled.iter().filter(|sentence| sentence.language == **language).count() >= MIN_OWN_SENTENCES
    };
    let all_count = languages.iter().filter(is_large).count() < 2;
    let own = languages.iter().filter(|language| all_count || (language.is_some() && is_large(language)));
    let (lexicons, names): (BTreeMap<String, Lexicon>, _) = (own.map(lexicon).collect(), NameCache::new(1 << 16));
    let main = retriever.index.language();
    let of_names = (!lexicons.contains_key(main.as_str())).then(|| {
        let prose = abstracts(&retriever.index);
        Lexicon::of_case(&prose.iter().map(Vec::as_slice).collect::<Vec<_>>(), clusters(Some(main)))
    });
    let untrained = NerModel {
        without: options.without.clone(),
        lexicons,
        main,
        of_names,
        crf: Crf::default(),
        languages: languages.iter().flatten().copied().collect(),
        is_advisory: false,
    };
    let sequence = |sentence: &Sentence, is_masked: bool| {
        features(sentence, is_masked, (retriever, &names), untrained.extractor(&retriever.index, sentence.language))
    };
    let lower_cased = |sentence: &Sentence| Sentence {
        words: sentence.words.iter().map(|word| word.to_lowercase()).collect(),
        ..sentence.clone()
    };
    let copies: Vec<Sentence> = labelled
        .iter()
        .step_by(LOWER_CASED_EVERY)
        .filter(|sentence| sentence.words.iter().any(|word| word.starts_with(char::is_uppercase)))
        .filter(|_| !options.without.contains(&Group::Case))
        .map(lower_cased)
        .collect();
    let mut sequences: Vec<Sequence> = labelled.par_iter().chain(&copies).map(|each| sequence(each, false)).collect();
    // Where most names will be new, it also learns each sentence without the words of its names.
    let novel: BTreeSet<_> = languages.iter().filter(|&&language| has_new_names(labelled, tuning, language)).collect();
    let masked = labelled.par_iter().filter(|each| !each.entities.is_empty() && novel.contains(&each.language));
    sequences.par_extend(masked.map(|each| sequence(each, true)));
    let fit = |sequences: &[Sequence]| {
        let _spinner = progress.spinner(format!("training on {} sentences", sequences.len()), false);
        let mut model = NerModel { crf: train_crf(sequences), ..untrained.clone() };
        model.crf.recall_bias = best_recall_bias(&Tagger::new(Arc::new(model.clone())), retriever, tuning);
        model
    };
    let model = fit(&sequences);
    if unlabelled.is_empty() || options.no_self_training {
        return model;
    }

    let tagger = Tagger::new(Arc::new(model));
    let tag = |sentence: &Sentence| {
        let language = languages.first().filter(|_| languages.len() == 1).map_or(sentence.language, |only| *only);
        let Tagging { entities, confidence: least, .. } = tagger.tag(
            retriever,
            &tagger.read(retriever, language, sentence.words.iter().map(String::as_str)),
            &sentence.parts,
        );
        (!entities.is_empty() && least >= MIN_SELF_TRAINING_CONFIDENCE)
            .then(|| (least, Sentence { entities, language, ..sentence.clone() }))
    };
    let mut confident: Vec<(f32, Sentence)> = unlabelled.par_iter().filter_map(tag).collect();
    confident.sort_by(|a, b| b.0.total_cmp(&a.0));
    confident.truncate(labelled.len());
    progress.notice(&format!("learning from {} of {} unlabelled sentences", confident.len(), unlabelled.len()));
    sequences.par_extend(confident.par_iter().map(|(_, sentence)| sequence(sentence, false)));
    fit(&sequences)
}

/// Whether few of the names in the `tuning` sentences of this language are among the `labelled` ones, or there are none.
fn has_new_names(labelled: &[Sentence], tuning: &[Sentence], language: Option<Language>) -> bool {
    let [known, tried] = [labelled, tuning].map(|all| {
        let own = all.iter().filter(|sentence| sentence.language == language);
        own.flat_map(|each| each.entities.iter().map(|entity| &each.words[entity.tokens.clone()])).collect::<Vec<_>>()
    });
    let known: BTreeSet<_> = known.into_iter().collect();
    tried.iter().filter(|name| known.contains(*name)).count() as f32 <= MAX_KNOWN_SHARE * tried.len() as f32
}

/// The sentences of a sample of the home's abstracts, which show how words are usually written and used.
fn abstracts(index: &Index) -> Vec<Vec<String>> {
    let all = index.entities.all().filter_map(|entity| entity.description());
    let sample = all.step_by(index.summary.kb.abstracts.div_ceil(SAMPLED_ABSTRACTS).max(1));
    sample.flat_map(text::sentence_words).collect()
}

fn features(
    sentence: &Sentence,
    is_masked: bool,
    (retriever, cache): (&Retriever, &NameCache),
    extractor: Extractor,
) -> Sequence {
    let mut tokens: Sequence = sentence.tags().into_iter().map(|tag| (Vec::new(), tag)).collect();
    let lookup = WordLookup { retriever, language: sentence.language, finds_terms: false };
    let word = |(place, token): (usize, &String)| {
        let is_named = tokens[place].1 != "O";
        let add = |at: usize, feature| {
            tokens.get_mut((place + at).wrapping_sub(REACH)).into_iter().for_each(|token| token.0.push(feature))
        };

        extractor.word(token, lookup.look_up(token), is_named && is_masked, add)
    };
    let words: Vec<Word> = sentence.words.iter().enumerate().map(word).collect();
    let names = lookup.names(&words.iter().map(|word| &word.known).collect::<Vec<_>>());
    let readings: Vec<_> = words.iter().map(|word| &word.known.readings).collect();
    let known = known_names::find(&readings, retriever, sentence.language, cache);
    extractor.sentence(&words.iter().collect::<Vec<_>>(), &sentence.parts, (&names, &known), |place, feature| {
        tokens[place].0.push(feature)
    });
    tokens
}

/// The highest whose F1 is near the best, since new text has more names that are hard to see.
fn best_recall_bias(tagger: &Tagger, retriever: &Retriever, tuning: &[Sentence]) -> f32 {
    let scores = |sentence: &Sentence| {
        tagger.scores(
            retriever,
            &tagger.read(retriever, sentence.language, sentence.words.iter().map(String::as_str)),
            &sentence.parts,
        )
    };
    let scores: Vec<Vec<f32>> = tuning.par_iter().map(scores).collect();
    let f1 = |recall_bias: f32| {
        let (mut right, mut all) = (0, 0);
        for (sentence, scores) in tuning.iter().zip(&scores) {
            let found = tagger.decoder().decode(scores.clone(), recall_bias).entities;
            right += found.iter().filter(|each| sentence.entities.iter().any(|gold| gold.is_same(each))).count();
            all += found.len() + sentence.entities.len();
        }
        right as f32 / all.max(1) as f32
    };
    let tried =
        RECALL_BIASES.into_iter().filter(|_| !tuning.is_empty()).map(|recall_bias| (f1(recall_bias), recall_bias));
    let tried: Vec<(f32, f32)> = tried.collect();
    let best = tried.iter().map(|each| each.0).fold(0.0, f32::max);
    tried.iter().rfind(|each| each.0 >= NEAR_THE_BEST * best && best > 0.0).map_or(DEFAULT_RECALL_BIAS, |each| each.1)
}
