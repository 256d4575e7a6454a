//! Character properties, memoized for the Basic Multilingual Plane, since the Unicode tables are slow to search.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use unicode_normalization::char::{canonical_combining_class, is_combining_mark};
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

const IS_KNOWN: u32 = 1 << 31;
const IS_ALPHANUMERIC: u32 = 1 << 30;
const IS_MARK: u32 = 1 << 29;
/// Set if the low 21 bits are the character's normalized form in any context.
const HAS_FOLDED: u32 = 1 << 28;

static PROPERTIES: [AtomicU32; 1 << 16] = [const { AtomicU32::new(0) }; 1 << 16];

#[inline]
fn get_properties(c: char) -> u32 {
    let entry = PROPERTIES.get(c as usize);
    entry.map(|entry| entry.load(Relaxed)).filter(|&known| known != 0).unwrap_or_else(|| {
        let properties = compute_properties(c);
        entry.inspect(|entry| entry.store(properties, Relaxed));
        properties
    })
}

#[cold]
fn compute_properties(c: char) -> u32 {
    // Such a character neither composes nor is reordered with the one before it.
    let is_boundary = |c: char| canonical_combining_class(c) == 0 && is_nfc_quick([c].into_iter()) == IsNormalized::Yes;
    let normalized = super::normalise::normalise_in_context(c.encode_utf8(&mut [0; 4]));
    let folded = normalized.parse::<char>().ok().filter(|&folded| is_boundary(folded));
    let folded = folded.filter(|_| [c].into_iter().nfkd().next().is_some_and(is_boundary));
    IS_KNOWN
        | if c.is_alphanumeric() { IS_ALPHANUMERIC } else { 0 }
        | if is_combining_mark(c) { IS_MARK } else { 0 }
        | folded.map_or(0, |folded| HAS_FOLDED | u32::from(folded))
}

/// The same as [`char::is_alphanumeric`].
#[inline]
pub fn is_alphanumeric(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { get_properties(c) & IS_ALPHANUMERIC != 0 }
}

#[inline]
pub fn is_alphanumeric_or_mark(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { get_properties(c) & (IS_ALPHANUMERIC | IS_MARK) != 0 }
}

/// The normalized form of `c`, if that is one character that does not depend on its neighbors.
#[inline]
pub(super) fn fold(c: char) -> Option<char> {
    let properties = get_properties(c);
    char::from_u32(properties & 0x1f_ffff).filter(|_| properties & HAS_FOLDED != 0)
}
