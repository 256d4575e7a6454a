//! Language codes.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// A language, by its two- or three-letter code. Letter case and a region are ignored: `pt_BR` is `pt`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Language([u8; 3]);

impl Language {
    /// The language of the entities' names, which needs no pack.
    pub const ENGLISH: Self = Self(*b"en\0");

    /// The language of a code that may say nothing: an empty one, or `und`, as Twitter writes when it cannot tell.
    pub fn optional(code: &str) -> Result<Option<Self>, Error> {
        (!matches!(code.trim(), "" | "und")).then(|| code.parse()).transpose()
    }

    /// Whether it gives every noun a capital.
    pub(crate) fn capitalises_nouns(self) -> bool {
        matches!(self.as_str(), "de" | "lb")
    }

    /// Its English name, if ISO 639 has the code.
    pub fn get_name(self) -> Option<&'static str> {
        isolang::Language::from_639_1(self.as_str())
            .or_else(|| isolang::Language::from_639_3(self.as_str()))
            .map(|each| each.to_name())
    }

    /// The code, in lower case.
    pub fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(tag: &str) -> Result<Self, Error> {
        let code = tag.trim().split(['-', '_']).next().unwrap_or_default().to_ascii_lowercase();
        match *code.as_bytes() {
            [a @ b'a'..=b'z', b @ b'a'..=b'z'] => Ok(Self([a, b, 0])),
            [a @ b'a'..=b'z', b @ b'a'..=b'z', c @ b'a'..=b'z'] => {
                // Detectors give the standard variety, where labels have the macrolanguage.
                let macrolanguage = [("cmn", "zh"), ("pes", "fa"), ("arb", "ar"), ("nob", "no")]
                    .into_iter()
                    .find(|pair| pair.0 == code);
                let short =
                    macrolanguage.map(|pair| pair.1).or_else(|| isolang::Language::from_639_3(&code)?.to_639_1());
                short.map_or(Ok(Self([a, b, c])), str::parse)
            }
            _ => Err(Error::Argument(format!("{tag:?} is not a language code; use one such as de or ru"))),
        }
    }
}

impl TryFrom<String> for Language {
    type Error = Error;

    fn try_from(tag: String) -> Result<Self, Error> {
        tag.parse()
    }
}

impl From<Language> for String {
    fn from(language: Language) -> Self {
        language.as_str().to_owned()
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
