//! Wikimedia's language codes, some of which differ from those of ISO 639.

use super::Language;

/// A Wikipedia's code, and ISO's code for its language.
const DIFFERING_CODES: [(&str, &str); 12] = [
    ("no", "nb"),
    ("zh-yue", "yue"),
    ("zh-min-nan", "nan"),
    ("zh-classical", "lzh"),
    ("als", "gsw"),
    ("bat-smg", "sgs"),
    ("fiu-vro", "vro"),
    ("roa-rup", "rup"),
    ("nrm", "nrf"),
    ("cbk-zam", "cbk"),
    ("bh", "bho"),
    ("tl", "fil"),
];
/// Codes of languages that have no ISO code, and that start with the code of another.
const UNUSABLE_CODES: [&str; 2] = ["map-bms", "roa-tara"];

impl Language {
    /// The language of a Wikipedia, or of a label in Wikidata. One that both name differently has Wikipedia's code.
    pub(crate) fn from_wiki_code(code: &str) -> Option<Self> {
        let code = code.replace('_', "-");
        let pair = DIFFERING_CODES.iter().find(|pair| pair.0 == code || pair.1 == code);
        let usable = pair.map_or(&*code, |&(wiki, iso)| if wiki.len() == 2 { wiki } else { iso });
        usable.parse().ok().filter(|_| !UNUSABLE_CODES.contains(&&*code))
    }

    /// The code of its Wikipedia.
    pub(crate) fn as_wiki_code(&self) -> &str {
        DIFFERING_CODES.iter().find(|pair| pair.1 == self.as_str()).map_or(self.as_str(), |pair| pair.0)
    }

    /// The name of its Wikipedia's database, such as `dewiki`.
    pub(crate) fn to_wiki_name(self) -> String {
        format!("{}wiki", self.as_wiki_code().replace('-', "_"))
    }
}
