//! String similarity, on the bytes of text in the index's spelling.

use rapidfuzz::distance::osa;
use smallvec::SmallVec;

/// The number of insertions, deletions, substitutions and adjacent transpositions that turn one text into the other.
pub fn edit_distance(first: &str, second: &str) -> usize {
    if first == second { 0 } else { osa::distance(first.bytes(), second.bytes()) }
}

/// 1 minus the edit distance divided by the greater length.
pub fn edit_similarity(first: &str, second: &str) -> f32 {
    1.0 - edit_distance(first, second) as f32 / first.len().max(second.len()).max(1) as f32
}

/// The sorted set of a text's trigrams, with a space at each end.
#[derive(Clone)]
pub struct Trigrams(SmallVec<u32, 48>);

impl Trigrams {
    pub fn new(text: &str) -> Self {
        let mut window = u32::from(b' ');
        let shift = |byte: u8| {
            window = (window << 8 | u32::from(byte)) & 0xff_ffff;
            window
        };
        let mut trigrams: SmallVec<u32, 48> = text.bytes().chain(*b" ").map(shift).skip(1).collect();
        trigrams.sort_unstable();
        trigrams.dedup();
        Self(trigrams)
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.0.iter().copied()
    }

    /// The cosine of the two sets, with a weight for each trigram.
    pub fn cosine(&self, other: &Self, get_weight: impl Fn(u32) -> f32) -> f32 {
        let square = |trigram: u32| get_weight(trigram).powi(2);
        let shared: f32 = self.iter().filter(|trigram| other.0.binary_search(trigram).is_ok()).map(square).sum();
        shared / (self.iter().map(square).sum::<f32>() * other.iter().map(square).sum::<f32>()).sqrt().max(1e-3)
    }

    /// The Dice coefficient, which unlike the edit distance ignores word order.
    pub fn dice(&self, other: &Self) -> f32 {
        let (first, second, [mut left, mut right, mut shared]) = (&self.0[..], &other.0[..], [0; 3]);
        while let (Some(a), Some(b)) = (first.get(left), second.get(right)) {
            (left, right, shared) =
                (left + usize::from(a <= b), right + usize::from(b <= a), shared + usize::from(a == b));
        }
        2.0 * shared as f32 / (first.len() + second.len()).max(1) as f32
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn dice_matches_the_set_formula() {
        let mut random = fastrand::Rng::with_seed(5);
        let to_set =
            |text: &str| format!(" {text} ").as_bytes().windows(3).map(<[u8]>::to_vec).collect::<BTreeSet<_>>();
        for _ in 0..500 {
            let [first, second] =
                [0; 2].map(|_| (0..random.usize(..12)).map(|_| random.char('a'..'d')).collect::<String>());
            let (a, b) = (to_set(&first), to_set(&second));
            let expected = 2.0 * a.intersection(&b).count() as f32 / (a.len() + b.len()).max(1) as f32;
            assert_eq!(Trigrams::new(&first).dice(&Trigrams::new(&second)), expected, "{first} {second}");
        }
    }

    #[test]
    fn a_transposition_is_one_edit() {
        assert_eq!((edit_distance("paris", "pairs"), edit_similarity("rome", "roma")), (1, 0.75));
    }
}
