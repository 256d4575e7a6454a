//! A name's base score: what it scores before any of its words is matched.
//!
//! A name pays for each word, and gets the price back when the mention matches that word. Names are
//! stored in falling order of base score, which lets a search stop early. These constants are therefore
//! part of the stored format; the learned weights correct them among the best candidates.

use rayon::prelude::*;

use crate::kb::Origin;

/// Scores are whole numbers, so that sums do not depend on their order and ties are exact.
pub type Points = i32;

pub const POINTS_PER_UNIT: f32 = 1000.0;

pub fn to_points(score: f32) -> Points {
    // `round` is a call into the C library on most builds.
    (score * POINTS_PER_UNIT + 0.5_f32.copysign(score)) as Points
}

pub const MAX_IDF: f32 = 15.6;

/// Inverse document frequency, scaled so that a word of one name has the same in an index of any size.
pub fn idf(uses: u32, names: usize) -> f32 {
    MAX_IDF * (names as f32 / uses as f32).ln_1p() / (names as f32).ln_1p()
}

/// What a name pays for a word with this inverse document frequency.
pub fn term_cost(idf: f32, place: Place) -> f32 {
    let full = 1.0 + 0.15 * idf;
    match place {
        Place::Main => full,
        Place::Qualifier => full / 4.0,
        Place::Stop => 0.3,
    }
}

/// What a name starts with. `share` is that of the links with this text which lead to the entity.
pub fn prior(popularity: f32, origin: Origin, share: f32) -> f32 {
    let doubt = match origin {
        Origin::Title | Origin::Label => 0.0,
        Origin::Alias => 0.4,
        Origin::Redirect => 0.8,
        Origin::Disambiguation => 1.5,
        Origin::Anchor => -share.ln(),
        Origin::Acronym => 3.0,
        Origin::Subclass => 5.0,
    };
    0.5 * popularity - doubt
}

/// `ln(entities / rank)` by raw popularity, so that it means the same whichever links a knowledge base has.
/// Equals share the last of their ranks, which gives 0 to those that nothing leads to.
pub fn popularities(raw_popularity: &[f64], entities: usize) -> Vec<SmallLog> {
    let least = raw_popularity.iter().copied().fold(f64::INFINITY, f64::min);
    let mut known: Vec<f64> = raw_popularity.iter().copied().filter(|&value| value > least).collect();
    known.par_sort_unstable_by(|a, b| b.total_cmp(a));
    let rank = |value: f64| if value > least { known.partition_point(|&other| other >= value) } else { entities };
    raw_popularity.par_iter().map(|&value| SmallLog::new((entities as f32 / rank(value) as f32).ln())).collect()
}

/// Popularities and inverse document frequencies are logarithms below 21, stored in a byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct SmallLog(u8);

impl SmallLog {
    const STEPS: f32 = 12.0;

    pub fn new(value: f32) -> Self {
        Self((value * Self::STEPS).round() as u8)
    }

    pub fn steps(self) -> i32 {
        self.0.into()
    }

    pub fn get(self) -> f32 {
        f32::from(self.0) / Self::STEPS
    }
}

/// The part that a word plays in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Main,
    Qualifier,
    /// A stop word in a name that has other words. It is in no posting list.
    Stop,
}
