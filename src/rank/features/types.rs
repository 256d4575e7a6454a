//! Whether an entity is of the type that its mention is said to have.

use rustc_hash::FxHashMap;

use super::Feature;
use crate::index::{Entity, FAMILIES, Index, MAX_DEPTH, family_of, letters};
use crate::kb::iri;
use crate::math::flag;
use crate::rank::Scored;
use crate::{Error, Result, text};

/// These say nothing of an entity's class.
const VAGUE: [&str; 6] = ["", "o", "misc", "miscellany", "other", "thing"];

pub struct WantedType {
    /// Whether it is one that recognisers give.
    pub is_usual: bool,
    names: Vec<String>,
    known: FxHashMap<u32, bool>,
}

/// Fails if `given` is no usual type and none of these classes, and so would have no effect.
pub fn check_type<'a>(given: &str, classes: impl Iterator<Item = Entity<'a>>) -> Result<()> {
    let Some(wanted) = WantedType::new(given).filter(|wanted| !wanted.is_usual) else { return Ok(()) };
    let classes: Vec<Entity> = classes.collect();
    if classes.iter().any(|&class| wanted.is_named(class)) {
        return Ok(());
    }
    let spelling = given[..given.floor_char_boundary(100)].to_lowercase();
    let edits = |class: &&Entity| text::edit_distance(&letters(&class.label()), &spelling);
    let hint = classes.iter().min_by_key(edits).map(|class| format!(", or a class such as {:?}", class.label()));
    Err(Error::Argument(format!("the home has no type {given:?}; use PER, LOC, ORG{}", hint.unwrap_or_default())))
}

impl WantedType {
    pub fn new(given: &str) -> Option<Self> {
        let given = Some(letters(given)).filter(|name| !VAGUE.contains(&name.as_str()))?;
        let family = FAMILIES.iter().filter(|family| family.0.contains(&given.as_str())).flat_map(|family| family.1);
        Some(Self {
            is_usual: family.clone().count() > 0,
            names: family.map(|&name| name.to_owned()).chain([given.clone()]).collect(),
            known: FxHashMap::default(),
        })
    }

    pub fn add_features(mut self, index: &Index, candidates: &mut [Scored]) {
        let fits: Vec<_> = candidates.iter().map(|scored| self.fits(index.entities.get(scored.entity))).collect();
        // A type that no candidate has may be of another scheme altogether.
        let counts = self.is_usual || fits.contains(&Some(true));
        for (scored, fits) in candidates.iter_mut().zip(fits) {
            scored.features[Feature::TypeAgrees] = flag(fits == Some(true));
            scored.features[Feature::TypeDisagrees] = flag(counts && fits == Some(false));
        }
    }

    /// `None` where its types do not tell. Outside DBpedia, an unknown class may belong to any family.
    pub fn fits(&mut self, entity: Entity) -> Option<bool> {
        let first = entity.types().next()?;
        let fits = entity.types().any(|class| self.covers(class, MAX_DEPTH));
        (fits || !self.is_usual || iri::is_english_dbpedia(first.key()) || family_of(entity).is_some()).then_some(fits)
    }

    fn is_named(&self, class: Entity) -> bool {
        [letters(&class.label()), letters(&class.uri())].iter().any(|name| self.names.contains(name))
    }

    fn covers(&mut self, class: Entity, depth: usize) -> bool {
        if let Some(&known) = self.known.get(&class.id()) {
            return known;
        }
        // Noting it first ends a cycle.
        self.known.insert(class.id(), false);

        let covers = self.is_named(class) || (depth > 0 && class.types().any(|parent| self.covers(parent, depth - 1)));
        self.known.insert(class.id(), covers);
        covers
    }
}
