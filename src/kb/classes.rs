//! More names for ontology classes, which come with one label each.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Alias, Origin};
use crate::home::Rows;
use crate::text::Language;

/// A class takes the names of the page that its label names (`Automobile` redirects to `Car`), and
/// lends its label to the two levels above it (a river is a body of water).
pub fn add_names<'a>(
    classes: impl Iterator<Item = u32>,
    label: impl Fn(u32) -> Cow<'a, str>,
    namesake: impl Fn(&str) -> Option<u32>,
    parents: impl Fn(u32) -> Vec<u32>,
    language: Language,
    aliases: &mut Vec<Alias>,
    texts: &mut Rows<u8>,
) {
    let mut borrowers: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    let mut added = Vec::new();
    let mut add = |entity: u32, origin: Origin, name: &str| {
        added.push(Alias { entity, origin, language, text: texts.push(name.as_bytes()), share: 1.0 });
    };
    for class in classes {
        let name = label(class);
        if let Some(page) = namesake(&name) {
            borrowers.entry(page).or_default().push(class);
            add(class, Origin::Redirect, &label(page));
        }
        for parent in parents(class) {
            [parent].into_iter().chain(parents(parent)).for_each(|above| add(above, Origin::Subclass, &name));
        }
    }
    for alias in aliases.iter().filter(|alias| alias.origin <= Origin::Redirect) {
        let classes = borrowers.get(&alias.entity).into_iter().flatten();
        added.extend(classes.map(|&entity| Alias { entity, origin: Origin::Redirect, ..*alias }));
    }
    aliases.append(&mut added);
}
