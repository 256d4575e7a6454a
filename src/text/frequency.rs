//! How frequent a word is in each of 43 languages, by a table that `scripts/make_word_frequencies.py` makes.

use std::sync::LazyLock;

use super::Language;
use super::scripts::han;

const HASH_BITS: u32 = 22;

struct Table {
    languages: Vec<Language>,
    /// Rising. Each has the start of a word's CRC-32, six bits for the place of its language, and four for its frequency.
    entries: &'static [[u8; 4]],
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let bytes: &[u8] = include_bytes!("frequency.bin");
    let (codes, entries) = bytes.split_at(memchr::memchr(b'\n', bytes).map_or(0, |end| end + 1));
    let languages = String::from_utf8_lossy(codes).split(' ').filter_map(|code| code.parse().ok()).collect();
    Table { languages, entries: entries.as_chunks().0 }
});

/// A word's frequencies. Each is a logarithm, from 0 for a word that is rarer than one in a million to 1 for "the".
#[derive(Clone, Copy, Default)]
pub struct Frequencies(&'static [[u8; 4]]);

impl Frequencies {
    /// `word` is normalised.
    pub fn of(word: &str) -> Self {
        let mut crc = flate2::Crc::new();
        crc.update(word.as_bytes());
        let (wanted, entries) = (crc.sum() >> (32 - HASH_BITS), TABLE.entries);
        let hash = |entry: &[u8; 4]| u32::from_le_bytes(*entry) >> (32 - HASH_BITS);
        // Hashes are spread evenly, so a few corrected guesses come nearer than many halvings.
        let distance =
            |at: usize| ((i64::from(wanted) - i64::from(hash(&entries[at]))) * entries.len() as i64) >> HASH_BITS;
        let guess =
            (0..3).fold(0, |at: usize, _| (at as i64 + distance(at)).clamp(0, entries.len() as i64 - 1) as usize);
        let start = entries[..guess].iter().rposition(|entry| hash(entry) < wanted).unwrap_or(0);
        let rest = &entries[start + entries[start..].iter().take_while(|entry| hash(entry) < wanted).count()..];
        Self(&rest[..rest.iter().take_while(|entry| hash(entry) == wanted).count()])
    }

    /// That of a normalised word in `language`, or its highest in any if the table lacks that language.
    pub fn in_language(word: &str, language: Option<Language>) -> f32 {
        let is_chinese = language.is_some_and(|language| language.as_str() == "zh");
        Self::of(&if is_chinese { han::simplified(word) } else { word.into() }).get(language)
    }

    pub fn get(self, language: Option<Language>) -> f32 {
        let language = language.filter(|&language| Self::has_list(language)).map(Self::list_of);
        let wanted = self.all().filter(|each| language.is_none_or(|language| language == each.0));
        wanted.map(|each| each.1).fold(0.0, f32::max)
    }

    /// The languages that have the word.
    pub fn all(self) -> impl Iterator<Item = (Language, f32)> {
        let entries = self.0.iter().map(|&entry| u32::from_le_bytes(entry));
        entries.filter_map(|entry| Some((*TABLE.languages.get(entry as usize >> 4 & 63)?, (entry & 15) as f32 / 15.0)))
    }
    pub fn has_list(language: Language) -> bool {
        TABLE.languages.contains(&Self::list_of(language))
    }

    /// Some languages share one list.
    pub fn list_of(language: Language) -> Language {
        match language.as_str() {
            "hr" | "bs" => "sh".parse().unwrap_or(language),
            "nb" | "nn" => "no".parse().unwrap_or(language),
            _ => language,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::normalise;
    use super::*;

    #[test]
    fn the_script_and_the_program_spell_words_alike() {
        let of = |word: &str, code: &str| Frequencies::in_language(&normalise(word), code.parse().ok());
        let common = [("The", "en"), ("Straße", "de"), ("της", "el"), ("Nasıl", "tr"), ("我們", "zh"), ("ทำ", "th")];
        for (word, code) in common.into_iter().chain([("के", "hi"), ("إلى", "ar"), ("nije", "hr")]) {
            assert!(of(word, code) > 0.4, "{word}");
        }
        assert!(of("gick", "sv") > 0.4 && of("gick", "en") == 0.0 && of("Zwirbelmann", "") == 0.0);
    }
}
