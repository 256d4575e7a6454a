//! What a caller asks of the linker, and what it answers.

use std::ops::Range;

use super::{LinkExplanation, Row};
use crate::candidates::{Candidate, Mention, Options, Stage};
use crate::index::Entity;
use crate::kb::Kind;
use crate::text::Language;

/// Mentions that are linked together.
#[derive(Clone, Debug, Default)]
pub struct Document<'a> {
    /// The text around them, which may be empty.
    pub text: &'a str,
    /// That of the text. `None` is unknown.
    pub language: Option<Language>,
    /// The mentions, in any order.
    pub spans: Vec<Span<'a>>,
}

/// A mention of a document.
#[derive(Clone, Debug, Default)]
pub struct Span<'a> {
    /// Its text and language.
    pub mention: Mention<'a>,
    /// Where it is in the document's text, in bytes, if that is known.
    pub place: Option<Range<usize>>,
    /// What it names, if that is known: `PER`, `LOC`, `ORG`, or a class's label or URI.
    pub entity_type: Option<&'a str>,
    /// The other cells of its row, if it is in a table.
    pub row: Option<&'a Row>,
}

impl Span<'_> {
    pub(crate) fn search_stage(&self) -> Stage {
        if self.place.is_some() { Stage::Shallow } else { Stage::Search }
    }
}

impl<'a> Document<'a> {
    pub(crate) fn with_row(mut self, row: &'a Row) -> Self {
        self.spans.iter_mut().for_each(|span| span.row = Some(row));
        self
    }

    /// Keywords with the text that they come from.
    pub fn new(text: &'a str, language: impl Into<Option<Language>>, keywords: &[&'a str]) -> Self {
        let language = language.into();
        let span = |keyword: &&'a str| Span { mention: Mention::new(keyword, language), ..Span::default() };
        Self { text, language, spans: keywords.iter().map(span).collect() }
    }
}

/// How candidates are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Ranker {
    /// By the learned model
    #[default]
    Learned,
    /// By 0.7 x name similarity + 0.3 x context cosine + popularity, whose confidence is not calibrated
    Baseline,
}

/// Evidence that can be ignored, to measure what it adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Evidence {
    /// The text around the mention
    Context,
    /// The document's other mentions
    Coherence,
    /// The mention's given type
    Type,
}

/// Whether a mention got a link, or else why not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// One entity is sure enough.
    Linked,
    /// Several fit, and none of them is sure enough.
    Ambiguous,
    /// None fits well enough.
    #[default]
    None,
}

/// Settings of the linker.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LinkOptions {
    /// How to find candidates. Its `top` has no effect, and its method is always the lattice.
    pub retrieval: Options,
    /// A mention whose best candidate is less sure than this gets NIL.
    pub min_confidence: f32,
    /// How to rank.
    pub ranker: Ranker,
    /// Evidence to leave out.
    pub ignored: Vec<Evidence>,
    /// How many of the best candidates each link lists.
    pub candidates: usize,
    /// Columns, each with the property to compare it with. One that has the name of a property is compared anyway.
    pub pairs: Vec<(String, String)>,
    /// The properties whose values each link lists.
    pub added: Vec<String>,
    /// Whether each link lists its [`Link::alternatives`].
    pub is_reviewed: bool,
}

impl Default for LinkOptions {
    fn default() -> Self {
        let retrieval = Options { kinds: vec![Kind::Resource], ..Options::default() };
        Self {
            retrieval,
            min_confidence: 0.5,
            ranker: Ranker::default(),
            ignored: Vec::new(),
            candidates: 0,
            pairs: Vec::new(),
            added: Vec::new(),
            is_reviewed: false,
        }
    }
}

/// The answer for one mention.
#[derive(Clone, Debug, Default)]
pub struct Link<'a> {
    /// `None` is NIL: no entity is sure enough.
    pub entity: Option<Entity<'a>>,
    /// The probability that the best candidate is right, also where that was too low.
    pub confidence: f32,
    /// Whether there is an entity, or else why not.
    pub status: Status,
    /// The best candidates, also for NIL. Each one's score is the probability that it is right.
    pub candidates: Vec<Candidate<'a>>,
    /// Each of [`LinkOptions::added`], with the entity's values.
    pub properties: Vec<(String, Vec<String>)>,
    /// The properties in which the best candidate agrees with the mention's row, also for NIL.
    pub agrees: Vec<String>,
    /// Those in which it clearly differs.
    pub conflicts: Vec<String>,
    /// The candidates that a reviewer may choose from, if [`LinkOptions::is_reviewed`] is set.
    pub alternatives: Vec<Alternative<'a>>,
    /// Why, if [`Options::explain`](crate::Options::explain) is set.
    pub explanation: Option<LinkExplanation>,
}

pub const MAX_ALTERNATIVES: usize = 5;
/// A reviewer should look at a mention whose best candidate has a probability in this range.
const DOUBTFUL_CONFIDENCES: std::ops::Range<f32> = 0.15..0.9;

/// A candidate as a reviewer sees it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Alternative<'a> {
    /// The candidate.
    pub entity: Entity<'a>,
    /// The probability that it is right.
    pub confidence: f32,
    /// The properties in which it agrees with the mention's row.
    pub agrees: Vec<String>,
    /// Those in which it clearly differs.
    pub conflicts: Vec<String>,
}

impl Link<'_> {
    /// Whether a person should check it: several entities fit, or the best one is neither nearly certain nor unlikely.
    pub fn is_doubtful(&self) -> bool {
        self.status == Status::Ambiguous || DOUBTFUL_CONFIDENCES.contains(&self.confidence)
    }
}
