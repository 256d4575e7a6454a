//! Making a language pack from aligned vectors and dictionaries.

use crate::files::{self, Encoding};
use crate::home::{Home, Part, Publisher};
use crate::index::Index;
use crate::math::cluster;
use crate::text::Language;
use crate::translate::{
    DEFAULT_MAX_WORDS, Dictionary, LexiconBuilder, NeighbourSearch, Pack, PackSummary, Vectors, csls, dictionary,
};
use crate::{Error, Progress, Result};
use std::path::Path;
use std::path::PathBuf;

/// With fewer known translations than this, nothing can be said of an alignment.
const MIN_PAIRS_TO_JUDGE: usize = 100;

/// The files that a language pack is made from.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct PackSources {
    /// The language's word vectors (.vec, word2vec, fastText .bin or .fifu), most frequent word first.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub vectors: Option<PathBuf>,
    /// Word vectors of the language of the names, which is usually English, aligned with those.
    #[cfg_attr(feature = "cli", arg(long, value_name = "FILE"))]
    pub target_vectors: Option<PathBuf>,
    /// A dictionary with a word and its translation on each line; may be repeated.
    #[cfg_attr(feature = "cli", arg(long = "dictionary", value_name = "FILE"))]
    pub dictionaries: Vec<PathBuf>,
    /// How many words to read from each vector file, or all; by default 200000.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", value_parser = word_count))]
    pub max_words: Option<usize>,
    /// How to find each word's neighbours.
    #[cfg_attr(feature = "cli", arg(long, default_value = "auto"))]
    pub search: NeighbourSearch,
    /// That of the dictionaries, if it is not UTF-8.
    #[cfg_attr(feature = "cli", arg(from_global))]
    pub encoding: Option<Encoding>,
}

pub fn word_count(text: &str) -> Result<usize, &'static str> {
    if text == "all" {
        Ok(usize::MAX)
    } else {
        text.parse().ok().filter(|&count| count > 0).ok_or("give a number above 0, or all")
    }
}

/// Makes a language's pack in `home`. Vectors replace its vectors, and dictionaries its dictionary.
pub fn add_language(
    home: &Path,
    language: Language,
    sources: &PackSources,
    progress: &Progress,
) -> Result<PackSummary> {
    if language == Index::language_in(home).unwrap_or(Language::ENGLISH) {
        let remedy = "name the language to translate from, or first build the index with another `target_language`";
        return Err(Error::Argument(format!("'{language}' is the language of the names, and needs no pack: {remedy}")));
    }
    let paths = sources.vectors.as_deref().zip(sources.target_vectors.as_deref());
    if sources.vectors.is_some() != sources.target_vectors.is_some()
        || (paths.is_none() && sources.dictionaries.is_empty())
    {
        return Err(Error::Argument("a pack needs `vectors` with `target_vectors`, or `dictionaries`".to_owned()));
    }
    Publisher::check(home)?;
    let dictionary = dictionary::read(&sources.dictionaries, sources.encoding, progress)?;
    let limit = sources.max_words.unwrap_or(DEFAULT_MAX_WORDS);
    let vectors = paths.map(|paths| read_aligned(paths.into(), &dictionary, limit, progress)).transpose()?;
    let found = vectors.as_ref().map(|(source, target)| {
        let penalties = csls::hub_penalties(source.matrix(), target.matrix(), progress);
        (csls::neighbours(source.matrix(), target.matrix(), &penalties, sources.search, progress), penalties)
    });

    let mut publisher = Publisher::begin(home, progress)?;
    if let (Some((source, target)), Some((found, penalties))) = (&vectors, &found) {
        let mut lexicon = LexiconBuilder::default();
        for (word, list) in source.words.iter().zip(&found.lists) {
            lexicon.add(word, list.iter().map(|hit| (target.words[hit.row as usize].as_str(), hit.score)));
        }
        publisher.add(Part::Vectors(language), |out| {
            out.json("sources", &files::fingerprints(sources.vectors.iter().chain(&sources.target_vectors)))?;
            for (table, vectors) in [("clusters", source), ("target_clusters", target)] {
                let words = vectors.words.iter().map(String::as_str);
                out.table(table, &cluster::table(words, vectors.matrix(), cluster::SIZES))?;
            }
            out.json("recall", &found.recall)?;
            if let Some(ngrams) = &source.ngrams {
                ngrams.write(&target.words.iter().collect(), target.matrix(), penalties, out)?;
            }
            lexicon.write(out)
        })?;
    }
    if !dictionary.is_empty() {
        let mut lexicon = LexiconBuilder::default();
        for (word, translations) in &dictionary {
            lexicon.add(word, translations.iter().map(|english| (english.as_str(), 1.0)));
        }
        publisher.add(Part::Dictionary(language), |out| lexicon.write(out))?;
    }
    publisher.commit()?;
    Ok(Pack::open(&Home::open(home)?, language)?.summary())
}

fn read_aligned(
    paths: [&Path; 2],
    dictionary: &Dictionary,
    limit: usize,
    progress: &Progress,
) -> Result<(Vectors, Vectors)> {
    let (source, target) = Vectors::read_both(paths, limit, progress)?;
    let evidence = [source.pairs_in(&target, dictionary), source.identical_in(&target, 100_000)];
    if evidence
        .iter()
        .find(|pairs| pairs.len() >= MIN_PAIRS_TO_JUDGE)
        .is_some_and(|pairs| source.is_unrelated_to(&target, pairs))
    {
        let cause = format!("not aligned with {}: words of one meaning are no nearer than any two", paths[1].display());
        return Err(Error::input(paths[0], None, cause, "map them into that space with `xel align`"));
    }
    Ok((source, target))
}
