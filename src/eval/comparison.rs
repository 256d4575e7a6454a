//! The difference between two runs on the same gold, with its interval from a paired bootstrap.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::tally::{Interval, bootstrap};
use crate::{Error, Progress, Result, files};

/// A few counts for each document of a file, of which the first is that of its gold. In JSON they are one string.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Counts(pub(super) Vec<Vec<usize>>);

impl From<Counts> for String {
    fn from(counts: Counts) -> Self {
        let joined = |one: &Vec<usize>| one.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        counts.0.iter().map(joined).collect::<Vec<_>>().join(" ")
    }
}

impl TryFrom<String> for Counts {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let numbers =
            |one: &str| one.split(',').map(|count| count.parse::<u32>().map(|count| count as usize)).collect();
        text.split_whitespace().map(numbers).collect::<Result<_, _>>().map(Self)
    }
}

/// A measure in this run against the other, in percent.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Difference {
    /// The other run's value.
    pub other: f64,
    /// This run's, less that.
    pub difference: f64,
    /// That of the difference, at 95%. If it has 0 in it, the difference may be chance.
    pub interval: Interval,
}

/// The scores of a file that can be compared with another run's.
pub trait Comparable {
    /// The measures that [`Comparable::measures`] gives.
    const MEASURES: &[&str];

    /// Those of each document.
    fn counts(&self) -> &Counts;

    /// From the sum of some documents' counts.
    fn measures(sum: &[usize]) -> Vec<f64>;
}

/// For each of `scores`, its differences from the file in the same place in the saved JSON output of the `other` run.
pub fn compare<T: Comparable>(scores: &[T], other: &Path) -> Result<Vec<BTreeMap<&'static str, Difference>>> {
    #[derive(Deserialize)]
    struct Run {
        files: Vec<File>,
    }
    #[derive(Deserialize)]
    struct File {
        by_document: Counts,
    }
    let fault = |cause: String| Error::input(other, None, cause, "save this command's JSON for the same gold with -o");
    let json = files::whole_text(files::open(other, None, &Progress::default())?, other)?;
    let run: Run = serde_json::from_str(&json).map_err(|error| fault(error.to_string()))?;
    let shape = |counts: &Counts| counts.0.iter().map(|one| (one.len(), one.first().copied())).collect::<Vec<_>>();
    if !scores.iter().map(|own| shape(own.counts())).eq(run.files.iter().map(|file| shape(&file.by_document))) {
        return Err(fault("it scores other gold, or another task".to_owned()));
    }
    Ok(scores.iter().zip(&run.files).map(|(own, file)| differences::<T>(own.counts(), &file.by_document)).collect())
}

fn differences<T: Comparable>(own: &Counts, other: &Counts) -> BTreeMap<&'static str, Difference> {
    let measures = |counts: &Counts, drawn: &[usize]| {
        let sum = |at: usize| drawn.iter().map(|&document| counts.0[document].get(at).unwrap_or(&0)).sum();
        T::measures(&(0..own.0.first().map_or(0, Vec::len)).map(sum).collect::<Vec<_>>())
    };
    let gaps = |drawn: &[usize]| measures(own, drawn).iter().zip(measures(other, drawn)).map(|(a, b)| a - b).collect();
    let all: Vec<usize> = (0..own.0.len()).collect();
    let values = measures(other, &all).into_iter().zip(gaps(&all)).zip(bootstrap(all.len(), gaps));
    let values = values.map(|((other, difference), interval)| Difference { other, difference, interval });
    T::MEASURES.iter().copied().zip(values).collect()
}
