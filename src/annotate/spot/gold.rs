//! What a text with marked names says of a span. Corpora differ in what they mark, so it may say nothing.

use std::ops::Range;

use super::features::{Feature, Features, is_phrase};
use super::propose::overlap;
use crate::annotate::ner::UNTYPED;

const MAX_AFFIX_BYTES: usize = 9;

/// A text's names.
pub struct Gold<'a> {
    /// Each one's bytes, and its type if that is given.
    pub names: Vec<(Range<usize>, Option<&'a str>)>,
    /// Whether the text has other names too.
    pub is_partial: bool,
}

impl<'a> Gold<'a> {
    pub fn is_near(&self, bytes: &Range<usize>) -> bool {
        self.names.iter().any(|name| overlap(&name.0, bytes))
    }

    /// Whether the span is a mention, or `None` where corpora differ.
    pub fn has(&self, bytes: &Range<usize>, features: &Features) -> Option<bool> {
        use Feature::*;
        let is = |feature: Feature| features[feature] > 0.0;
        // Corpora differ on whether a prefix or a particle is a part of the name.
        let is_affixed = |outer: &Range<usize>, inner: &Range<usize>| {
            outer.start <= inner.start && inner.end <= outer.end && outer.len() <= inner.len() + MAX_AFFIX_BYTES
        };
        if self.names.iter().any(|name| name.0 == *bytes || (is(Affix) && is_affixed(&name.0, bytes))) {
            return Some(true);
        }
        let (is_long, is_typed) = (is_phrase(features), is(Person) || is(Place) || is(Organisation));
        let is_known = (is(InLanguage) || !is(Native)) && !is(SpacedOtherwise) && is(Popularity);
        if self.is_near(bytes) {
            // A run of proper nouns leaves out the common nouns of its name.
            let is_part = |name: &(Range<usize>, Option<&str>)| {
                name.1 == Some(UNTYPED) && bytes.start <= name.0.start && name.0.end <= bytes.end
            };
            return (!(is_long && is_known && self.names.iter().any(is_part))).then_some(false);
        }
        let is_capitalised = is(FirstCapital) && is(LastCapital);
        // Most corpora leave out works, events and terms.
        let may_be_title = is_long
            && is_known
            && (is_typed || features[LabelUsualCase] > 0.0)
            && (is(FirstCapital) || is(Caseless) || !is(Native));
        let may_be_name = match is(Caseless) {
            true => {
                is(Recognised)
                    || (is_typed && is(InLanguage) && features[Languages] > 1.2)
                    || (!is(Known) && features[Frequency] < 0.3 && !is(Unspaced))
            }
            false => is_capitalised && (is_typed || !(is(CapitalNouns) || is(StartsSentence))),
        };
        (!(may_be_title || (self.is_partial && may_be_name))).then_some(false)
    }

    /// Where all names have types, a span that is none of them is MISC. Other texts never teach that, so they count
    /// only for the scripts that few corpora cover.
    pub fn type_of(&self, bytes: &Range<usize>, features: &Features) -> Option<&'a str> {
        let is_typed = !self.is_partial && self.names.iter().any(|name| name.1.is_some_and(|name| name != UNTYPED));
        let own =
            self.names.iter().find(|name| name.0 == *bytes).and_then(|name| name.1).filter(|&name| name != UNTYPED);
        let own = own.filter(|_| is_typed || features[Feature::Caseless] > features[Feature::Han]);
        own.or((is_typed && !self.is_near(bytes)).then_some("MISC"))
    }
}
