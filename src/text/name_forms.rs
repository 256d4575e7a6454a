//! The conventional parts and variants of names. `scripts/make_name_tables.py` makes the tables.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};

/// Abbreviated honorifics, which precede a name, and degrees, which follow it.
const HONORIFICS: &str =
    "capt col dr dra fr gen gov he hon lt maj messrs miss mlle mme mr mrs ms mx prof rep rev sen sgt sir";
const DEGREES: &str = "bsc cbe cfa cpa dbe dds dphil dvm esq frs jd kbe llb llm mba mbe md mph msc obe ph phd ret rn";
const GREEK_LETTERS: [&str; 25] = [
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu", "xi",
    "omicron", "pi", "rho", "sigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega",
];
/// Greek letters are numbered from here, so that two different ones conflict as numbers do.
const FIRST_GREEK_NUMBER: usize = 1_000_000_000;

type Table = LazyLock<FxHashMap<&'static str, Vec<&'static str>>>;

fn parse_table(lines: &'static str) -> FxHashMap<&'static str, Vec<&'static str>> {
    lines
        .lines()
        .filter_map(|line| line.split_once('\t'))
        .map(|(key, values)| (key, values.split('\t').collect()))
        .collect()
}

/// `word` is in the index's spelling, and is the one with this `index` of a name's `count` words.
pub fn is_title(word: &str, index: usize, count: usize) -> bool {
    static LISTS: LazyLock<[FxHashSet<&str>; 2]> =
        LazyLock::new(|| [HONORIFICS, DEGREES].map(|list| list.split(' ').collect()));
    word.len() <= 6
        && count > 2
        && ((index + 1 < count && LISTS[0].contains(word)) || (index > 1 && LISTS[1].contains(word)))
}

/// The number that a generational suffix or the name of a Greek letter stands for.
pub fn parse_ordinal_word(word: &str) -> Option<usize> {
    match word {
        "sr" | "snr" => Some(1),
        "jr" | "jnr" | "filho" => Some(2),
        _ => GREEK_LETTERS
            .iter()
            .position(|&name| name == word && name.len() > 3)
            .map(|index| FIRST_GREEK_NUMBER + index),
    }
}

/// Each lower-case Greek letter with its name.
pub fn greek_letters() -> impl Iterator<Item = (char, &'static str)> {
    ('α'..='ω').zip(GREEK_LETTERS)
}

/// Whether one English given name is a nickname for the other.
pub fn are_nicknames(first: &str, second: &str) -> bool {
    static NICKNAMES: Table = LazyLock::new(|| parse_table(include_str!("tables/nicknames.tsv")));
    let has = |name: &str, nickname: &str| NICKNAMES.get(name).is_some_and(|all| all.contains(&nickname));
    has(first, second) || has(second, first)
}

/// The keys of the names of the countries and states that have this lower-case ISO 3166 code.
pub fn find_regions(code: &str) -> &'static [&'static str] {
    static REGIONS: Table = LazyLock::new(|| parse_table(include_str!("tables/regions.tsv")));
    Some(code).filter(|code| code.len() <= 3).and_then(|code| REGIONS.get(code)).map_or(&[], Vec::as_slice)
}

/// The words of a text that may be model or part numbers, in lower case and without their signs.
pub fn find_codes(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split(|c: char| c.is_whitespace() || ",;()[]|:".contains(c))
        .filter(|word| word.bytes().any(|byte| byte.is_ascii_digit()));
    words.map(squash).filter(|code| code.len() >= 4 + usize::from(code.bytes().all(|byte| byte.is_ascii_digit())))
}

/// The ASCII letters and digits of a text, in lower case.
pub fn squash(text: &str) -> String {
    text.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}
