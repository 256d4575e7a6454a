//! The broad type of an entity, such as PER or LOC, as its classes or its qualifier tell it.

use super::Entity;
use crate::kb::iri;

/// What recognisers call a type, and what knowledge bases call its classes.
pub const FAMILIES: [(&[&str], &[&str]); 4] = [
    (&["per", "person", "people"], &["person", "human", "fictionalcharacter", "per"]),
    (&["loc", "location", "place", "gpe"], &["place", "location", "loc", "city", "town", "village", "country"]),
    (
        &["org", "organisation", "organization", "corporation", "group"],
        &["organisation", "organization", "org", "company", "periodicalliterature", "website"],
    ),
    (&["creativework", "workofart"], &["work", "creativework"]),
];
pub const MAX_DEPTH: usize = 12;

/// `film` for `Heat (1995 film)`.
pub fn qualifier_head(label: &str) -> Option<&str> {
    label.strip_suffix(')')?.rsplit(['(', ' ']).next()
}

/// PER, LOC, ORG or MISC, if its types tell.
pub fn family_of(entity: Entity) -> Option<&'static str> {
    family_among(entity.all_types())
}

/// The same for the members of a class.
pub fn family_of_class(class: Entity) -> Option<&'static str> {
    family_among([class].into_iter().chain(class.all_types()))
}

fn family_among<'a>(classes: impl IntoIterator<Item = Entity<'a>>) -> Option<&'static str> {
    let place = |class: Entity| {
        let name = letters(&class.label());
        FAMILIES.iter().position(|family| family.1.contains(&name.as_str()))
    };
    classes.into_iter().find_map(place).map(|place| ["PER", "LOC", "ORG", "MISC"][place])
}

/// The last part of a URI, in lower-case letters and digits.
pub fn letters(name: &str) -> String {
    iri::local_name(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// "band" in "Queen are a British rock band formed in 1970".
pub fn head_noun(description: &str) -> Option<&str> {
    const ENDS: [&str; 14] =
        ["of", "in", "and", "who", "that", "which", "from", "for", "on", "by", "with", "at", "to", "best"];
    let mut words =
        description.split(' ').take(60).skip_while(|word| !["is", "was", "are", "were"].contains(word)).skip(2);
    let mut head = words.next()?;
    for word in words {
        if head.ends_with(['.', ',', ';'])
            || ENDS.contains(&word)
            || (word.ends_with("ed") && head.starts_with(char::is_lowercase))
        {
            break;
        }
        head = word;
    }
    Some(head.trim_end_matches(['.', ',', ';']))
}
