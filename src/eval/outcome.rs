//! How one gold entity fared, and which stage an error is due to.

use serde::Serialize;

use crate::engine::Engine;
use crate::kb::Kind;
use crate::text::Language;

/// What an error is due to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// The home lacks the gold entity.
    NotInHome,
    /// It is of a kind that the options leave out.
    NotSearched,
    /// It is no candidate, and a word of its label is among the translations of no word of the mention.
    Translation,
    /// It is no candidate for another reason.
    Retrieval,
    /// Another candidate came first.
    Ranking,
    /// The gold came first and was not sure enough, or there is no entity and one was linked.
    Nil,
}

impl Cause {
    /// Why none of these `gold` URIs can be a candidate, if that is so.
    pub(super) fn of_gold(engine: &Engine, gold: &[String], kinds: &[Kind]) -> Option<Self> {
        let mut entities = gold.iter().filter_map(|uri| engine.resolve(uri)).peekable();
        match entities.peek() {
            None => (!gold.is_empty()).then_some(Self::NotInHome),
            Some(_) => entities.all(|entity| !kinds.contains(&entity.kind())).then_some(Self::NotSearched),
        }
    }
}

/// How one gold annotation fared.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "shown in the report under these names")]
pub struct Outcome {
    pub mention: String,
    /// Some text around the mention.
    pub context: String,
    pub language: Option<Language>,
    /// `None` is NIL, as for `linked`.
    pub gold: Option<String>,
    pub linked: Option<String>,
    pub confidence: Option<f32>,
    /// The gold's place from 1 after retrieval, and after ranking.
    pub ranks: [Option<usize>; 2],
    /// `None` if the answer is right.
    pub error: Option<Cause>,
}

/// A record's gold entities are not paired with its keywords. This gives each the keyword that ranks it best, and
/// where none has it, the one most like its names of those that are still free. `ranks` is by gold and keyword.
pub(super) fn paired(
    engine: &Engine,
    gold: &[String],
    keywords: &[&str],
    ranks: &[Vec<Option<usize>>],
) -> Vec<Option<usize>> {
    let best = |ranks: &Vec<Option<usize>>| {
        Some((0..).zip(ranks).filter_map(|(place, rank)| Some(((*rank)?, place))).min()?.1)
    };
    let mut places: Vec<Option<usize>> = ranks.iter().map(best).collect();
    // A keyword belongs to the entity that it has first, and another entity may be among its candidates by chance.
    let is_first = |place: usize| ranks.iter().any(|ranks| ranks[place] == Some(1));
    for (number, uri) in gold.iter().enumerate() {
        if places[number].is_some_and(|place| ranks[number][place] == Some(1) || !is_first(place)) {
            continue;
        }
        let fit =
            |&place: &usize| (ranks[number][place].is_some(), (1e3 * engine.likeness(keywords[place], uri)) as i32);
        let free = (0..keywords.len()).filter(|&place| !is_first(place)).max_by_key(fit);
        places[number] = free.or(places[number]).or_else(|| (0..keywords.len()).max_by_key(fit));
    }
    places
}
