//! What a home tells of the type of a name that has no class: by its classes' names, and by its other names.

use quick_cache::sync::Cache;
use rustc_hash::FxHashMap;

use crate::index::{Entity, Index, Place, family_of_class, head_noun, letters, qualifier_head};

/// So many of the best-known names with a word are asked for their types.
const NAMES_READ: usize = 120;
const CACHED_WORDS: usize = 16_384;

/// Each type, with its share.
pub type Shares = [(&'static str, f32); 4];
const NO_SHARES: Shares = [("PER", 0.0), ("LOC", 0.0), ("ORG", 0.0), ("MISC", 0.0)];

pub struct TypeHints {
    /// The family of each class, by the letters of its label and of its URI.
    classes: FxHashMap<String, &'static str>,
    /// By a stem, and whether it is the last word of a name.
    words: Cache<(u32, bool), Shares>,
}

impl TypeHints {
    pub fn of(index: &Index) -> Self {
        let named = |class: Entity| {
            [letters(&class.label()), letters(&class.uri())]
                .map(|name| (name, family_of_class(class).unwrap_or("MISC")))
        };
        Self { classes: index.entities.classes().flat_map(named).collect(), words: Cache::new(CACHED_WORDS) }
    }

    /// That of a class which is called like the head of the entity's description, its qualifier, or its label.
    pub fn described(&self, entity: Entity) -> Option<&'static str> {
        let label = entity.label();
        let words = [
            entity.description().and_then(head_noun),
            qualifier_head(&label),
            head(&label).filter(|_| label.contains(' ')),
        ];
        words.into_iter().flatten().find_map(|word| self.classes.get(&letters(word)).copied())
    }

    /// The types of the entities that share the first word of `label`, its last, and its head.
    pub fn by_words(&self, label: &str, index: &Index) -> [Shares; 3] {
        let words = index.analyser.main_words(label);
        let head =
            head(label).filter(|_| label.contains(" of ")).and_then(|head| index.analyser.main_words(head).pop());
        [(words.first(), false), (words.last(), true), (head.as_ref(), false)].map(|(word, is_last)| {
            let stem = word.and_then(|word| index.stem_number(&index.analyser.stem(word)));
            let count = |stem| {
                self.words.get_or_insert_with(&(stem, is_last), || Ok::<_, ()>(shares(stem, is_last, index))).ok()
            };
            stem.and_then(count).unwrap_or(NO_SHARES)
        })
    }
}

/// `Court` for `Supreme Court of Japan`, and `Islands` for `Line Islands`.
fn head(label: &str) -> Option<&str> {
    label.split(" of ").next()?.rsplit(' ').next()
}

fn shares(stem: u32, is_last: bool, index: &Index) -> Shares {
    let (mut shares, mut total) = (NO_SHARES, 1.0);
    for (number, name) in index.names_containing(&[stem], NAMES_READ) {
        let mut main = index.tokens(number).iter().filter(|token| token.place() == Place::Main);
        if main.next_back().is_some_and(|last| (last.stem() == stem) == is_last) {
            let entity = index.entities.get(name.entity);
            let family = index.record(name.entity).family().or_else(|| entity.is_of_other_family().then_some("MISC"));
            if let Some(share) = shares.iter_mut().find(|share| Some(share.0) == family) {
                (share.1, total) = (share.1 + 1.0, total + 1.0);
            }
        }
    }
    shares.map(|(name, count)| (name, count / total))
}
