//! How a word roughly sounds, so that romanisations, cognates and typing errors come out close.

use smallvec::SmallVec;

/// One edit between unrelated letters.
const EDIT: u8 = 10;
const SWAP: u8 = 7;
/// Longer words are compared by their start.
const MAX_SOUNDS: usize = 24;
const KEY_CONSONANTS: usize = 6;
/// The classes of consonants in a key, as 1 to this number.
const CLASSES: u8 = 8;

/// Letter groups that some language writes for one sound, longest first. Capitals are sounds that have
/// no letter: `C` as in church, `S` as in ship, `J` as in jam, `G` a g before e or i, `H` as in loch.
#[rustfmt::skip]
const GROUPS: &[(&str, &str)] = &[
    ("schtsch", "SC"), ("shch", "SC"), ("tsch", "C"), ("dsch", "J"), ("dzh", "J"), ("tch", "C"), ("sch", "S"),
    ("chr", "kr"), ("chl", "kl"), ("dj", "J"), ("ch", "C"), ("cz", "C"), ("sh", "S"), ("sz", "S"), ("zh", "S"),
    ("ts", "c"), ("tz", "c"), ("ph", "f"), ("th", "t"), ("kh", "H"), ("gh", "g"), ("ck", "k"), ("qu", "kw"),
    ("ee", "i"), ("oo", "u"), ("ou", "u"),
];

/// Sounds that languages write for one another, and what exchanging them costs.
#[rustfmt::skip]
const NEAR: &[(&[u8; 2], u8)] = &[
    (b"ei", 3), (b"ou", 3), (b"ae", 3), (b"ao", 4), (b"ij", 1), (b"uw", 2), (b"uv", 5), (b"vw", 1), (b"fv", 3),
    (b"fw", 4), (b"bv", 5), (b"bp", 7), (b"dt", 6), (b"mn", 7), (b"ft", 7), (b"sz", 2), (b"cs", 2), (b"cz", 2),
    (b"ck", 4), (b"ct", 4), (b"tz", 5), (b"st", 8), (b"Ck", 3), (b"CS", 3), (b"Ch", 3), (b"Cc", 4), (b"Ss", 4),
    (b"Sz", 5), (b"Sj", 3), (b"SG", 4), (b"SJ", 4), (b"Jj", 1), (b"JG", 1), (b"Gg", 1), (b"Gj", 3), (b"Gh", 4),
    (b"Hh", 1), (b"CH", 2), (b"Hk", 4), (b"Hj", 4), (b"hj", 5), (b"gh", 4), (b"hk", 5), (b"gk", 6),
];

const fn is_vowel(sound: u8) -> bool {
    matches!(sound, b'a' | b'e' | b'i' | b'o' | b'u')
}

/// Letters have distinct indices below 64.
const fn index(sound: u8) -> usize {
    sound as usize % 64
}

static EXCHANGE: [[u8; 64]; 64] = {
    let mut costs = [[EDIT; 64]; 64];
    let mut n = 0;
    while n < 64 * 64 {
        let (a, b) = (n / 64, n % 64);
        if a == b {
            costs[a][b] = 0;
        } else if is_vowel(64 + a as u8) && is_vowel(64 + b as u8) {
            costs[a][b] = 5;
        }
        n += 1;
    }
    n = 0;
    while n < NEAR.len() {
        let (&[a, b], cost) = NEAR[n];
        costs[index(a)][index(b)] = cost;
        costs[index(b)][index(a)] = cost;
        n += 1;
    }
    costs
};

/// A word's sounds.
#[derive(Clone, Debug, PartialEq)]
pub struct Sound(SmallVec<u8, MAX_SOUNDS>);

/// A word's first consonants by class, after a mark for an initial vowel. Words that sound alike share one.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Key {
    /// Four bits for each, with the last in the lowest.
    classes: u64,
    length: usize,
}

impl Sound {
    /// `word` is spelt in lower-case ASCII. Anything but letters is skipped.
    pub fn of(word: &[u8]) -> Self {
        let mut sounds = SmallVec::new();
        let mut rest = word;
        while let [letter, after @ ..] = rest {
            let may_group = matches!(after.first(), Some(b'c' | b'e' | b'h' | b'j' | b'k' | b'o' | b's' | b'u' | b'z'));
            let begins =
                |(group, _): &&(&str, &str)| group.as_bytes()[0] == *letter && rest.starts_with(group.as_bytes());
            let group = if may_group { GROUPS.iter().find(begins) } else { None };
            let is_soft = matches!(after.first(), Some(b'e' | b'i' | b'y'));
            let next: &[u8] = match (group, letter) {
                (Some((_, sounds)), _) => sounds.as_bytes(),
                (_, b'c') if !is_soft => b"k",
                (_, b'g') if is_soft => b"G",
                (_, b'q') => b"k",
                (_, b'x') => b"ks",
                (_, b'y') => b"i",
                (_, b'a'..=b'z') => std::slice::from_ref(letter),
                _ => b"",
            };
            for &sound in next {
                if sounds.last() != Some(&sound) && sounds.len() < MAX_SOUNDS {
                    sounds.push(sound);
                }
            }
            rest = &rest[group.map_or(1, |(group, _)| group.len())..];
        }
        Self(sounds)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether both end in the same vowel, or both in a consonant.
    pub fn ends_like(&self, other: &Self) -> bool {
        let vowel = |word: &Self| word.0.last().copied().filter(|&last| is_vowel(last));
        vowel(self) == vowel(other)
    }

    /// One key, or two: ch, kh, j, w and a soft g are read differently from language to language.
    /// Each comes with the signature of its reading.
    pub fn keys(&self) -> SmallVec<(Key, u64), 2> {
        let mut keys = SmallVec::from([false, true].map(|is_soft| (self.key(is_soft), self.signature(is_soft))));
        keys.dedup_by(|a, b| a.0 == b.0);
        keys
    }

    fn key(&self, is_soft: bool) -> Key {
        let class = |sound: u8| match (sound, is_soft) {
            (b'b' | b'p', _) => Some(1),
            (b'f' | b'v', _) | (b'w', false) => Some(2),
            (b'd' | b't', _) => Some(3),
            (b'g' | b'k', _) | (b'C' | b'G' | b'H', false) => Some(4),
            (b'c' | b's' | b'z' | b'S' | b'J', _) | (b'C' | b'G' | b'j', true) => Some(5),
            (b'l', _) => Some(6),
            (b'r', _) => Some(7),
            (b'm' | b'n', _) => Some(8),
            _ => None,
        };
        let opening = self.0.first().filter(|&&first| class(first).is_none()).map(|_| CLASSES + 1);
        let classes = opening.into_iter().chain(self.0.iter().filter_map(|&sound| class(sound)));
        classes.take(KEY_CONSONANTS + 2).fold(Key::default(), Key::append)
    }

    /// Hashed sounds and pairs of sounds. The fewer bits differ, the more alike two words are likely to be.
    fn signature(&self, is_soft: bool) -> u64 {
        let blur = |sound: u8| match (sound, is_soft) {
            (b'j', _) => b'i',
            (b'w', _) => b'v',
            (b'c' | b'z', _) => b's',
            (b'G', _) => b'g',
            (b'C' | b'H', false) => b'k',
            (b'C', true) | (b'J', _) => b'S',
            (b'H', true) => b'h',
            (other, _) => other,
        };
        let bit = |a: u8, b: u8| 1 << ((u32::from(a) << 8 | u32::from(b)).wrapping_mul(0x9e37_79b1) >> 26);
        let mut previous = 0;
        let pairs = self.0.iter().map(|&sound| bit(std::mem::replace(&mut previous, blur(sound)), blur(sound)));
        let signature = pairs.fold(0_u64, |signature, bit| signature | bit);
        self.0.iter().fold(signature, |signature, &sound| signature | bit(1, blur(sound)))
    }

    /// An edit distance in which like sounds, vowels and endings cost less than 1.
    pub fn distance(&self, other: &Self) -> f32 {
        let (a, b) = (&self.0[..], &other.0[..]);
        let (skip_a, skip_b) = (self.skip_costs(), other.skip_costs());
        let mut rows = [[0_u16; MAX_SOUNDS + 1]; 3];
        for j in 0..b.len() {
            rows[0][j + 1] = rows[0][j] + skip_b[j];
        }
        for (i, &sound) in a.iter().enumerate() {
            let (before, above) = (rows[(i + 2) % 3], rows[i % 3]);
            let (row, exchange) = (&mut rows[(i + 1) % 3], &EXCHANGE[index(sound)]);
            row[0] = above[0] + skip_a[i];
            for (j, &theirs) in b.iter().enumerate().take(MAX_SOUNDS) {
                let mut cost = (above[j] + u16::from(exchange[index(theirs)])).min(above[j + 1] + skip_a[i]);
                if i > 0 && j > 0 && sound == b[j - 1] && theirs == a[i - 1] {
                    cost = cost.min(before[j - 1] + u16::from(SWAP));
                }
                row[j + 1] = cost.min(row[j] + skip_b[j]);
            }
        }
        f32::from(rows[a.len() % 3][b.len()]) / f32::from(EDIT)
    }

    fn skip_costs(&self) -> [u16; MAX_SOUNDS] {
        let mut costs = [0; MAX_SOUNDS];
        for (position, (cost, &sound)) in costs.iter_mut().zip(&self.0).enumerate() {
            let is_last = position + 1 == self.len();
            *cost = match sound {
                b'e' if is_last => 2,
                b'h' => 3,
                b'i' | b'j' | b'w' => 4,
                _ if is_vowel(sound) => 5 - u16::from(is_last),
                _ => u16::from(if is_last { EDIT - 3 } else { EDIT }),
            };
        }
        costs
    }

    /// 1 for the same sounds, near 0 for unrelated words.
    pub fn likeness(&self, other: &Self) -> f32 {
        (1.0 - 1.5 * self.distance(other) / self.len().max(other.len()).max(1) as f32).max(0.0).powi(2)
    }
}

impl Key {
    pub fn number(self) -> u32 {
        (self.classes >> (4 * self.length.saturating_sub(KEY_CONSONANTS))) as u32
    }

    /// The numbers of the keys with one consonant less.
    pub fn shortened(self) -> impl Iterator<Item = u32> {
        (0..self.length).rev().map(move |index| self.splice(index, 1, Self::default()).number())
    }

    /// The numbers of the keys with a consonant added or changed, or with two swapped.
    pub fn mistyped(self) -> impl Iterator<Item = u32> {
        let get_class = move |index: usize| (self.classes >> (4 * (self.length - 1 - index))) as u8 & 15;
        let swapped = (1..self.length).map(move |index| {
            self.splice(index - 1, 2, Self::default().append(get_class(index)).append(get_class(index - 1)))
        });
        let with_class = move |class: u8| {
            let (count, inserted) = (self.length.min(KEY_CONSONANTS), Self::default().append(class));
            let added = (0..count + 1).map(move |index| self.splice(index, 0, inserted));
            added.chain((0..count).map(move |index| self.splice(index, 1, inserted)))
        };
        (1..CLASSES + 1).flat_map(with_class).chain(swapped).map(Self::number)
    }

    fn append(self, class: u8) -> Self {
        Self { classes: self.classes << 4 | u64::from(class), length: self.length + 1 }
    }

    fn splice(self, index: usize, removed_count: usize, inserted: Self) -> Self {
        let (head, tail_bits) =
            (self.classes >> (4 * (self.length - index)), 4 * (self.length - index - removed_count));
        Self {
            classes: (head << (4 * inserted.length) | inserted.classes) << tail_bits
                | self.classes & ((1 << tail_bits) - 1),
            length: self.length - removed_count + inserted.length,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sound(word: &str) -> Sound {
        Sound::of(crate::text::ascii(word).as_bytes())
    }

    #[test]
    fn romanisations_share_a_key_and_are_close() {
        let pairs =
            [("джордж", "george"), ("gorbatschow", "gorbachev"), ("poutine", "putin"), ("φιλοσοφία", "philosophy")];
        for (foreign, english) in pairs.map(|(a, b)| (sound(a), sound(b))) {
            assert!(foreign.keys().iter().any(|(key, _)| english.keys().iter().any(|(other, _)| other == key)));
            assert!(foreign.distance(&english) <= 1.0, "{foreign:?}");
            assert!(foreign.distance(&sound("london")) > 2.0);
        }
    }

    #[test]
    fn packed_keys_splice_as_lists_do() {
        let (mut random, pack) =
            (fastrand::Rng::with_seed(4), |list: &[u8]| list.iter().copied().fold(Key::default(), Key::append));
        for _ in 0..500 {
            let [mut classes, inserted] = [KEY_CONSONANTS + 2, 2]
                .map(|max_length| (0..random.usize(..=max_length)).map(|_| random.u8(1..=CLASSES)).collect::<Vec<_>>());
            let (key, index) = (pack(&classes), random.usize(..=classes.len()));
            let removed_count = random.usize(..=classes.len() - index);
            classes.splice(index..index + removed_count, inserted.iter().copied());
            classes.truncate(KEY_CONSONANTS);
            assert_eq!(u64::from(key.splice(index, removed_count, pack(&inserted)).number()), pack(&classes).classes);
        }
    }

    #[test]
    fn distance_is_symmetric_and_zero_only_for_the_same_sounds() {
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..3000 {
            let mut word = || sound(&(0..random.usize(..40)).map(|_| random.lowercase()).collect::<String>());
            let (a, b) = (word(), word());
            assert_eq!(a.distance(&b), b.distance(&a));
            assert_eq!((a.distance(&a), a.distance(&b) == 0.0), (0.0, a == b));
        }
    }
}
