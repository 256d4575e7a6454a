//! Mapping one language's word vectors into the space of another's.

mod map;
mod rcsls;
mod self_learning;

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;

use super::dictionary;
use super::vector_file::for_each_row;
use super::vectors::{Pair, Vectors};
use crate::math::{Matrix, make_unit};
use crate::translate::DEFAULT_MAX_WORDS;
use crate::{Error, Progress, Result};
use map::Map;
use rcsls::Descent;
use self_learning::Spaces;

/// The map is learned on the most frequent words, whose vectors are the best.
const LEARNING_WORDS: usize = 50_000;
const RCSLS_ROUNDS: usize = 3;
/// One in so many of the dictionary's words is held out to choose the best round, if that leaves enough to tell.
const HELD_OUT_EVERY: usize = 10;
const MIN_HELD_OUT: usize = 20;
const ROWS_PER_WRITE: usize = 4096;

/// The files of an alignment.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct AlignmentSources {
    /// The vectors to map, most frequent word first.
    pub source: PathBuf,
    /// The vectors of the space to map them into.
    pub target: PathBuf,
    /// A source word and its translation on each line; may be repeated. Without one, it learns from the vectors alone.
    #[cfg_attr(feature = "cli", arg(long = "dictionary", value_name = "FILE"))]
    pub dictionaries: Vec<PathBuf>,
    /// That of the dictionaries, if it is not UTF-8.
    #[cfg_attr(feature = "cli", arg(from_global))]
    pub encoding: Option<crate::files::Encoding>,
}

/// A step of an alignment.
#[derive(Clone, Debug, Serialize)]
pub struct Round {
    /// What it did.
    pub method: String,
    /// How many pairs of words it learned from.
    pub pairs: usize,
    /// P@1 in percent on the held-out words of the dictionary; without those, 100 times the mean CSLS of best matches.
    pub score: f64,
}

/// A learned map, which [`Alignment::write`] applies.
#[derive(Serialize)]
pub struct Alignment {
    /// Every round, in order.
    pub rounds: Vec<Round>,
    /// The method of the round that scored best, and was kept.
    pub best: String,
    #[serde(skip)]
    map: Map,
    #[serde(skip)]
    source: PathBuf,
}

/// Learns to map the source vectors into the target's space. The same files always give the same map.
pub fn align(sources: &AlignmentSources, progress: &Progress) -> Result<Alignment> {
    if sources.source == Path::new("-") {
        return Err(Error::Argument("the source vectors are read twice, so give a file and not -".to_owned()));
    }
    let dictionary = dictionary::read(&sources.dictionaries, sources.encoding, progress)?;
    let words = DEFAULT_MAX_WORDS;
    let (source, target) = Vectors::read_both([&sources.source, &sources.target], words, progress)?;
    let known = source.pairs_in(&target, &dictionary);
    if let Some(path) = sources.dictionaries.first().filter(|_| known.is_empty()) {
        let cause = "none of its pairs has a vector for both words";
        return Err(Error::input(
            path,
            None,
            cause,
            "put the source word first, and check the order of the vector files",
        ));
    }
    let words = || known.chunk_by(|a, b| a.0 == b.0);
    let every = if words().count() < MIN_HELD_OUT * HELD_OUT_EVERY { usize::MAX } else { HELD_OUT_EVERY };
    let held_out: Vec<&[Pair]> = words().skip(every - 1).step_by(every).collect();
    let training: Vec<Pair> =
        words().enumerate().filter(|(n, _)| n % every != every - 1).flat_map(|(_, pairs)| pairs).copied().collect();

    let _spinner = progress.spinner("aligning", false);
    let spaces = Spaces::new(source.matrix(), target.matrix(), LEARNING_WORDS);
    let descent = Descent::new(source.matrix(), target.matrix().head(LEARNING_WORDS), &held_out);
    let (mut rounds, mut best): (Vec<Round>, Option<(usize, Map)>) = (Vec::new(), None);
    let mut judge = |method: String, pairs: usize, map: &Map| {
        let round = Round { method, pairs, score: descent.score(map) };
        progress.notice(&format!("{}: {pairs} pairs, score {:.1}", round.method, round.score));
        if best.as_ref().is_none_or(|(place, _)| round.score > rounds[*place].score) {
            best = Some((rounds.len(), map.clone()));
        }
        rounds.push(round);
    };

    let (start, induced) = match training.is_empty() {
        true => spaces.bootstrap(source.identical_in(&target, LEARNING_WORDS)),
        false => ("dictionary", spaces.refine(&training, &training).0),
    };
    let first = if training.is_empty() { &induced } else { &training };
    judge(format!("Procrustes from {start}"), first.len(), &Map::orthogonal(source.matrix(), target.matrix(), first));
    let mut pairs = [&training[..], &induced].concat();
    let mut map = spaces.map(&pairs);
    judge("refinement".to_owned(), pairs.len(), &map);
    for round in 1..=RCSLS_ROUNDS {
        if round > 1 {
            pairs = [training.clone(), descent.mutual_matches(&map)].concat();
        }
        descent.improve(&mut map, &pairs, round as u64);
        judge(format!("RCSLS {round}"), pairs.len(), &map);
    }

    let (place, mut map) = best.unwrap_or((0, map));
    // The held-out words have done their work, and can be learned from too.
    match place {
        _ if held_out.is_empty() => {}
        0 => map = Map::orthogonal(source.matrix(), target.matrix(), &known),
        1 => map = spaces.map(&[known.clone(), induced].concat()),
        _ => {
            let pairs = [known.clone(), descent.mutual_matches(&map)].concat();
            descent.improve(&mut map, &pairs, 0);
        }
    }
    Ok(Alignment { best: rounds[place].method.clone(), rounds, map, source: sources.source.clone() })
}

impl Alignment {
    /// Hands `write` a `.vec` file, piece by piece, with every row of the source mapped to a unit vector.
    pub fn write(&self, write: &mut dyn FnMut(&[u8]) -> Result<()>, progress: &Progress) -> Result<()> {
        let (mut count, dimensions) = (0_usize, self.map.dimensions());
        for_each_row(&self.source, progress, &mut |_, _| {
            count += 1;
            Ok(ControlFlow::Continue(()))
        })?;
        write(format!("{count} {dimensions}\n").as_bytes())?;
        let (mut words, mut values) = (Vec::new(), Vec::new());
        for_each_row(&self.source, progress, &mut |word, vector| {
            words.push((word.to_vec(), make_unit(vector)));
            values.extend_from_slice(vector);
            count = count.saturating_sub(1);
            if words.len() == ROWS_PER_WRITE || count == 0 {
                let mapped = self.map.apply(Matrix { values: &values, dimensions });
                let lines: Vec<Vec<u8>> = words.par_iter().zip(mapped.par_chunks(dimensions)).map(line).collect();
                write(&lines.concat())?;
                (words, values) = Default::default();
            }
            Ok(ControlFlow::Continue(()))
        })
        .map(drop)
    }
}

/// A word without a direction keeps its zeros.
fn line(((word, has_direction), vector): (&(Vec<u8>, bool), &[f32])) -> Vec<u8> {
    let mut line = word.clone();
    for value in vector {
        let steps = (value.abs() * 1e5 + 0.5) as u32 * u32::from(*has_direction);
        let _ = write!(
            line,
            " {}{}.{:05}",
            if *value < 0.0 && steps > 0 { "-" } else { "" },
            steps / 100_000,
            steps % 100_000
        );
    }
    line.push(b'\n');
    line
}
