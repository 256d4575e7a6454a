//! The options of a request, which the command line, HTTP and Python all fill, and what they mean for each stage.

use crate::annotate::AnnotateOptions;
use crate::candidates::{Cancellation, Method, Options, Source};
use crate::kb::Kind;
use crate::rank::{Evidence, LinkOptions, Ranker};
use crate::text::Language;
use crate::{Error, Result};
use std::time::Instant;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

/// What a caller asks for besides the mentions or texts. What is left out has its default.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[serde(default)]
#[non_exhaustive]
pub struct RequestOptions {
    /// The language of records without a "lang", such as de; by default it is told from their text.
    #[cfg_attr(feature = "cli", arg(long))]
    #[serde(deserialize_with = "language")]
    pub lang: Option<Language>,
    /// How many candidates a mention gets: by default 1000, 10 on a terminal, and 1 from table to table.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub top: Option<usize>,
    /// Answer NIL where the best candidate is less sure than this, from 0 to 1; by default 0.5.
    #[cfg_attr(feature = "cli", arg(long, value_name = "P"))]
    pub min_confidence: Option<f32>,
    /// Also list so many of the best candidates, with their labels and confidences.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    #[serde(deserialize_with = "count")]
    pub candidates: Option<usize>,
    /// Compare a column with a property of another name; may be repeated.
    #[cfg_attr(feature = "cli", arg(long, value_name = "COLUMN=PROPERTY"))]
    #[serde(deserialize_with = "list")]
    pub with: Vec<String>,
    /// Add the entity's values of this property to each link; may be repeated.
    #[cfg_attr(feature = "cli", arg(long, value_name = "PROPERTY"))]
    #[serde(deserialize_with = "list")]
    pub add: Vec<String>,
    /// Add each candidate's label and description to JSON.
    #[cfg_attr(feature = "cli", arg(long))]
    pub labels: bool,
    /// Show how the best candidates got their scores.
    #[cfg_attr(feature = "cli", arg(long))]
    pub explain: bool,
    /// The kinds of entity to search: resource, category, class; by default all, and resource to link.
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ','))]
    #[serde(deserialize_with = "kinds")]
    pub kinds: Option<Vec<Kind>>,
    /// How to find candidates; linking needs the lattice, which is the default.
    #[cfg_attr(feature = "cli", arg(long, help_heading = FURTHER))]
    #[serde(skip)]
    pub method: Option<Method>,
    /// Parts of the lattice method to switch off.
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "PARTS", help_heading = FURTHER))]
    #[serde(skip)]
    pub without: Vec<Source>,
    /// How to rank the candidates; by default as learned.
    #[cfg_attr(feature = "cli", arg(long, help_heading = FURTHER))]
    #[serde(skip)]
    pub ranker: Option<Ranker>,
    /// Evidence for the linker to leave out.
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "EVIDENCE", help_heading = FURTHER))]
    #[serde(skip)]
    pub ignore: Vec<Evidence>,
    /// Find mentions by letter case and the home's names alone.
    #[cfg_attr(feature = "cli", arg(long, help_heading = FURTHER))]
    #[serde(skip)]
    pub no_recogniser: bool,
    /// Link single common nouns too, such as "bishop".
    #[cfg_attr(feature = "cli", arg(long))]
    pub concepts: bool,
    /// Read the texts as HTML; a file that is named .html always is.
    #[cfg_attr(feature = "cli", arg(long))]
    pub html: bool,
    /// When to give up.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub deadline: Option<Instant>,
    /// Ends the request early.
    #[cfg_attr(feature = "cli", arg(skip))]
    #[serde(skip)]
    pub cancellation: Option<Cancellation>,
}

const MAX_CANDIDATES: usize = 100;
const FURTHER: &str = "Further options";

impl RequestOptions {
    /// These, with those of `fallback` where they say nothing.
    pub fn or(self, fallback: Self) -> Self {
        Self {
            lang: self.lang.or(fallback.lang),
            top: self.top.or(fallback.top),
            min_confidence: self.min_confidence.or(fallback.min_confidence),
            candidates: self.candidates.or(fallback.candidates),
            with: if self.with.is_empty() { fallback.with } else { self.with },
            add: if self.add.is_empty() { fallback.add } else { self.add },
            concepts: self.concepts || fallback.concepts,
            html: self.html || fallback.html,
            explain: self.explain || fallback.explain,
            labels: self.labels || fallback.labels,
            kinds: self.kinds.or(fallback.kinds),
            ..fallback
        }
    }

    /// How to retrieve, with `top` candidates unless the request says otherwise.
    pub fn retrieval(&self, top: usize) -> Result<Options> {
        self.applied_to(Options { top, ..Options::default() })
    }

    /// How to link.
    pub fn linking(&self) -> Result<LinkOptions> {
        let LinkOptions { retrieval, min_confidence, .. } = LinkOptions::default();
        let candidates = self.candidates.unwrap_or(0);
        if candidates > MAX_CANDIDATES {
            return Err(Error::Argument(format!("`candidates` must be from 0 to {MAX_CANDIDATES}")));
        }
        let (min_confidence, ranker) = (self.min_confidence.unwrap_or(min_confidence), self.ranker.unwrap_or_default());
        if !(0.0..=1.0).contains(&min_confidence) {
            return Err(Error::Argument("`min_confidence` must be from 0 to 1".to_owned()));
        }
        let retrieval = self.applied_to(retrieval)?;
        Ok(LinkOptions {
            retrieval,
            min_confidence,
            ranker,
            ignored: self.ignore.clone(),
            candidates,
            pairs: pairs_of(&self.with)?,
            added: self.add.clone(),
            is_reviewed: false,
        })
    }

    /// How to annotate.
    pub fn annotation(&self) -> Result<AnnotateOptions> {
        Ok(AnnotateOptions {
            linking: self.linking()?,
            no_recogniser: self.no_recogniser,
            concepts: self.concepts,
            html: self.html,
        })
    }

    fn applied_to(&self, defaults: Options) -> Result<Options> {
        if self.top == Some(0) {
            return Err(Error::Argument("`top` must be 1 or more".to_owned()));
        }
        Ok(Options {
            top: self.top.unwrap_or(defaults.top),
            method: self.method.unwrap_or_default(),
            kinds: self.kinds.clone().unwrap_or(defaults.kinds),
            without: self.without.clone(),
            explain: self.explain,
            labels: self.labels,
            deadline: self.deadline,
            cancellation: self.cancellation.clone(),
        })
    }
}

/// Columns and properties, from texts such as `Land=country`.
pub fn pairs_of(texts: &[String]) -> Result<Vec<(String, String)>> {
    let pair = |text: &String| {
        let wrong = || Error::Argument(format!("{text:?} is no pair; write `with` COLUMN=PROPERTY"));
        text.split_once('=').map(|(column, property)| (column.to_owned(), property.to_owned())).ok_or_else(wrong)
    };
    texts.iter().map(pair).collect()
}

/// Texts with commas between them, as a URL has them.
fn list<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Ok(Option::<String>::deserialize(from)?.iter().flat_map(|all| all.split(',')).map(str::to_owned).collect())
}

fn language<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Language>, D::Error> {
    Language::optional(&Option::<String>::deserialize(from)?.unwrap_or_default()).map_err(D::Error::custom)
}

/// Names with commas between them, as a URL has them.
fn kinds<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Kind>>, D::Error> {
    let parse = |names: String| names.split(',').map(str::parse).collect::<Result<_>>();
    Option::deserialize(from)?.map(parse).transpose().map_err(D::Error::custom)
}

/// A record that was answered before has its candidates in this field.
fn count<'de, D: Deserializer<'de>>(from: D) -> Result<Option<usize>, D::Error> {
    match serde_json::Value::deserialize(from)? {
        serde_json::Value::String(digits) => digits.parse().map(Some).map_err(D::Error::custom),
        number @ serde_json::Value::Number(_) => serde_json::from_value(number).map_err(D::Error::custom),
        _ => Ok(None),
    }
}
