//! Counts of right and wrong answers, and the measures that come from them.

use std::collections::BTreeMap;

use super::report::percent;

const RESAMPLES: usize = 1000;
const CALIBRATION_BINS: usize = 10;

/// The 2.5th and the 97.5th percentile.
pub type Interval = [f64; 2];

/// Of one document, or of many.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub in_kb: usize,
    pub links: usize,
    pub right_links: usize,
    pub nil_gold: usize,
    pub nil_answers: usize,
    pub right_nils: usize,
}

/// Precision, recall and F1, in percent.
pub fn prf(right: usize, answers: usize, gold: usize) -> [f64; 3] {
    [percent(right, answers), percent(right, gold), percent(2 * right, answers + gold)]
}

impl Tally {
    pub fn count(&mut self, is_nil: bool, answers_nil: bool, is_right: bool) {
        *(if is_nil { &mut self.nil_gold } else { &mut self.in_kb }) += 1;
        *(if answers_nil { &mut self.nil_answers } else { &mut self.links }) += 1;
        *(if is_nil { &mut self.right_nils } else { &mut self.right_links }) += usize::from(is_right);
    }

    pub fn accuracy(&self) -> f64 {
        percent(self.right_links + self.right_nils, self.in_kb + self.nil_gold)
    }

    pub fn links_prf(&self) -> [f64; 3] {
        prf(self.right_links, self.links, self.in_kb)
    }

    pub fn nil_prf(&self) -> [f64; 3] {
        prf(self.right_nils, self.nil_answers, self.nil_gold)
    }

    /// The mean over documents. As in GERBIL, one with nothing to link and no link has full marks.
    pub fn macro_prf(documents: &[Self]) -> [f64; 3] {
        let each = documents.iter().map(|one| if one.links + one.in_kb == 0 { [100.0; 3] } else { one.links_prf() });
        [0, 1, 2].map(|measure| each.clone().map(|scores| scores[measure]).sum::<f64>() / documents.len().max(1) as f64)
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            in_kb: sum.in_kb + one.in_kb,
            links: sum.links + one.links,
            right_links: sum.right_links + one.right_links,
            nil_gold: sum.nil_gold + one.nil_gold,
            nil_answers: sum.nil_answers + one.nil_answers,
            right_nils: sum.right_nils + one.right_nils,
        })
    }
}

/// The 95% interval of each value that `measure` gives for the numbers of some documents, from drawing so many
/// `documents` anew, with a fixed seed.
pub fn bootstrap(documents: usize, measure: impl Fn(&[usize]) -> Vec<f64>) -> Vec<Interval> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut draw = |_| measure(&(0..documents).map(|_| random.usize(..documents)).collect::<Vec<_>>());
    let samples: Vec<Vec<f64>> = (0..RESAMPLES).map(&mut draw).collect();
    let interval = |at: usize| {
        let mut values: Vec<f64> = samples.iter().map(|sample| sample[at]).collect();
        values.sort_by(f64::total_cmp);
        [values[RESAMPLES / 40], values[RESAMPLES - 1 - RESAMPLES / 40]]
    };
    (0..samples[0].len()).map(interval).collect()
}

pub fn intervals(documents: &[Tally]) -> BTreeMap<&'static str, Interval> {
    let measures = |drawn: &[usize]| {
        let sum: Tally = drawn.iter().map(|&document| documents[document]).sum();
        [&[sum.accuracy()], &sum.links_prf()[..], &[sum.nil_prf()[2]]].concat()
    };
    let has_nil = documents.iter().any(|one| one.nil_gold > 0);
    let names = ["accuracy", "precision", "recall", "f1"].into_iter().chain(has_nil.then_some("nil_f1"));
    names.zip(bootstrap(documents.len(), measures)).collect()
}

/// The mentions whose confidence is within one tenth.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Bin {
    /// How many there are.
    pub mentions: usize,
    /// The sum of their confidences, which should be about `right`.
    pub confidence: f64,
    /// How many of their best candidates are right.
    pub right: usize,
}

pub fn calibration(verdicts: &[(f32, bool)]) -> [Bin; CALIBRATION_BINS] {
    let mut bins = [Bin::default(); CALIBRATION_BINS];
    for &(confidence, is_right) in verdicts {
        let bin = &mut bins[((confidence * CALIBRATION_BINS as f32) as usize).min(CALIBRATION_BINS - 1)];
        *bin = Bin {
            mentions: bin.mentions + 1,
            confidence: bin.confidence + f64::from(confidence),
            right: bin.right + usize::from(is_right),
        };
    }
    bins
}

/// The mean gap between confidence and the share that is right.
pub fn calibration_error(bins: &[Bin]) -> Option<f64> {
    let mentions: usize = bins.iter().map(|bin| bin.mentions).sum();
    (mentions > 0)
        .then(|| bins.iter().map(|bin| (bin.confidence - bin.right as f64).abs()).sum::<f64>() / mentions as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn calibration_is_the_gap_in_each_bin() {
        let verdicts = [(0.75, true), (0.75, true), (0.75, true), (0.75, false), (1.0, false)];
        assert_eq!([4, 5].map(|count| calibration_error(&calibration(&verdicts[..count]))), [Some(0.0), Some(0.2)]);
    }
}
