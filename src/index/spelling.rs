//! Finding the words of the index that sound like a given one, through buckets of phonetic keys.

use std::io;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::base::SmallLog;
use crate::Result;
use crate::home::{Bundle, BundleWriter, MappedRows, Rows};
use crate::math::{touch, with_simd};
use crate::text::Sound;

/// What a differing bit of the signatures costs, in steps of prior.
const BIT_COST: i32 = 40;
const MIN_LETTERS: usize = 3;

/// How hard to look.
#[derive(Clone, Copy)]
pub struct SearchBreadth {
    /// How many words to return, chosen by signature.
    pub words: usize,
    /// In the bucket of another key than the word's own, only this many of the best-known words are tried.
    pub nearby: usize,
    /// Whether to allow any one wrong consonant, and not only one too many.
    pub typos: bool,
}

/// A word in a bucket: 8 bytes of signature, 4 of its row in `words`, and its prior.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, packed)]
struct Entry {
    signature: u64,
    word: u32,
    prior: SmallLog,
}

pub struct Spelling {
    /// The best-known word comes first in each.
    buckets: MappedRows<Entry>,
    words: MappedRows<u8>,
}

pub struct SimilarWord<'a> {
    pub text: &'a str,
    pub sound: Sound,
    /// Grows with the number of names that have the word, and with the popularity of the best of them.
    pub prior: f32,
}

pub struct SpellingTables {
    buckets: Rows<Entry>,
    words: Rows<u8>,
}

fn is_spelt(word: &str) -> bool {
    word.len() >= MIN_LETTERS && word.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn bucket(key: u32, buckets: usize) -> u32 {
    ((u64::from(key.wrapping_mul(0x9e37_79b1)) * buckets as u64) >> 32) as u32
}

impl SpellingTables {
    pub fn new(words: &[&str], word_priors: &[f32]) -> Self {
        let mut order: Vec<u32> = (0..words.len() as u32).filter(|&word| is_spelt(words[word as usize])).collect();
        order.par_sort_by_cached_key(|&word| std::cmp::Reverse(SmallLog::new(word_priors[word as usize])));
        let bucket_count = order.len() / 2 + 1;
        let entries = order.par_iter().enumerate().flat_map_iter(|(row, &word)| {
            let sound = Sound::of(words[word as usize].as_bytes());
            let (word, prior) = (row as u32, SmallLog::new(word_priors[word as usize]));
            let entry = move |signature| Entry { signature, word, prior };
            sound.keys().into_iter().map(move |(key, signature)| (bucket(key.number(), bucket_count), entry(signature)))
        });
        let buckets = Rows::group(bucket_count, entries.collect::<Vec<_>>().iter().copied());
        Self { buckets, words: order.iter().map(|&word| words[word as usize]).collect() }
    }

    pub fn write(&self, out: &mut BundleWriter) -> io::Result<()> {
        self.buckets.write("spelling.buckets", out)?;
        self.words.write("spelling.words", out)
    }
}

impl Spelling {
    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        Ok(Self {
            buckets: MappedRows::open(bundle, "spelling.buckets")?,
            words: MappedRows::open(bundle, "spelling.words")?,
        })
    }

    /// Words that may be `word` in another spelling.
    pub fn similar(&self, word: &str, sound: &Sound, breadth: SearchBreadth) -> impl Iterator<Item = SimilarWord<'_>> {
        let keys = if is_spelt(word) { sound.keys() } else { SmallVec::new() };
        let entries = |key: u32| self.buckets.row(bucket(key, self.buckets.len()));
        let mut buckets: Vec<(&[Entry], u64)> = Vec::with_capacity(if breadth.typos { 128 } else { 16 });
        buckets.extend(keys.iter().map(|(key, signature)| (entries(key.number()), *signature)));
        for (number, (key, signature)) in keys.iter().enumerate() {
            let typos = (breadth.typos && number == 0).then(|| key.mistyped()).into_iter().flatten();
            let nearby = key.shortened().chain(typos).map(entries).filter(|entries| !entries.is_empty());
            nearby.for_each(|entries| buckets.push((&entries[..entries.len().min(breadth.nearby)], *signature)));
        }
        touch(buckets.iter().map(|(entries, _)| entries.first().map_or(0, |first| first.word)));

        // Past this many differing bits, a word is too far off however well known it is.
        let mut limit = BIT_COST * (4 + keys.first().map_or(0, |(_, signature)| signature.count_ones()) as i32 / 2);
        let mut closest: Vec<(i32, u32, SmallLog)> = Vec::with_capacity(3 * breadth.words);
        let tighten = |closest: &mut Vec<(i32, u32, SmallLog)>| {
            closest.sort_unstable();
            closest.dedup();
            closest.truncate(breadth.words);
        };
        with_simd(
            #[inline(always)]
            || {
                for &(entries, signature) in &buckets {
                    for &entry in entries {
                        let cost = BIT_COST * (entry.signature ^ signature).count_ones() as i32 - entry.prior.steps();
                        if cost < limit {
                            closest.push((cost, entry.word, entry.prior));
                            if closest.len() == 3 * breadth.words {
                                tighten(&mut closest);
                                limit = closest.get(breadth.words - 1).map_or(limit, |worst| worst.0);
                            }
                        }
                    }
                }
            },
        );
        tighten(&mut closest);
        closest.sort_unstable_by_key(|&(_, word, _)| word);
        closest.dedup_by_key(|&mut (_, word, _)| word);
        let words: Vec<_> = closest.iter().map(|&(_, word, prior)| (self.words.row(word), prior.get())).collect();
        touch(words.iter().map(|(text, _)| text.first().map_or(0, |&first| first.into())));
        let similar =
            |(text, prior)| Some(SimilarWord { text: std::str::from_utf8(text).ok()?, sound: Sound::of(text), prior });
        words.into_iter().filter_map(similar)
    }
}
