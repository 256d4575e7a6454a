//! How many entities of an index a new knowledge base has too.

use rayon::prelude::*;

use super::Index;
use crate::kb::{Naming, iri};
use crate::text::{edit_similarity, normalise};

/// Two labels that are less alike than this name different things.
const MIN_SIMILARITY: f32 = 0.6;

/// Counts of entities, without the classes that tables give as mere words.
pub struct Overlap {
    /// Those of the last build that no update has deleted.
    pub old: usize,
    pub new: usize,
    pub shared: usize,
}

impl Overlap {
    /// `built` is the `current` index without its updates.
    pub fn of(current: &Index, built: &Index, new: &Naming) -> Self {
        let is_shared = |&row: &u32| {
            let key = new.keys.text(row);
            let Some((now, then)) = current.entities.with_key(key).zip(built.entities.with_key(key)) else {
                return false;
            };
            // Any two tables may number their rows 1, 2, 3, so only a URI is the same entity wherever it stands.
            let label = iri::label(key, new.labels.text(row), new.kinds[row as usize]);
            let aliases = new.aliases_of(row).iter().map(|alias| new.texts.text(alias.text));
            let is_known = |name: &str| are_alike(name, &now.label()) || are_alike(name, &then.label());
            iri::is_uri(&now.uri()) || is_known(&label) || aliases.into_iter().any(is_known)
        };
        let rows = (0..new.kinds.len() as u32).into_par_iter().filter(|&row| !iri::is_type_word(new.keys.text(row)));
        let old = current.entities.all().filter(|entity| entity.id() < built.entities.built_count());
        Self {
            old: old.filter(|entity| !iri::is_type_word(entity.key())).count(),
            new: rows.clone().count(),
            shared: rows.filter(is_shared).count(),
        }
    }
}

fn are_alike(a: &str, b: &str) -> bool {
    let [a, b] = [a, b].map(|name| normalise(&name[..name.floor_char_boundary(200)]));
    a.contains(&*b) || b.contains(&*a) || edit_similarity(&a, &b) >= MIN_SIMILARITY
}
