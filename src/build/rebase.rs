//! Carrying updates over to a new build. An update stays only where the source's field has not changed since.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::index::{Entity, Index};
use crate::kb::{Change, Changes, Origin, Rank, iri};
use crate::text::Language;

/// A field that an update had set, and that now has the value of the newer source.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SupersededUpdate {
    /// The entity.
    pub id: String,
    /// Such as `label (en)`, `description`, or the name of a property.
    pub field: String,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Field {
    Label(Language),
    Aliases(Language),
    Description,
    Types,
    Links,
    Popularity,
    Redirect,
    Property(String),
}

/// Without the empty fields.
type Fields = BTreeMap<Field, BTreeSet<String>>;

/// The indexes that a rebase compares.
pub struct Versions<'a> {
    pub previous_source: &'a Index,
    /// The previous source with the updates.
    pub updated: &'a Index,
    pub new_source: &'a Index,
}

/// Removes from `changes` what the new source supersedes, and the deletions that the build has applied.
pub fn rebase_changes(changes: &mut Changes, versions: &Versions) -> Vec<SupersededUpdate> {
    let [previous, updated, new] =
        [versions.previous_source, versions.updated, versions.new_source].map(|index| collect_fields(index, changes));
    let mut superseded = Vec::new();
    let mut all_fields = previous.into_iter().zip(updated).zip(new);
    changes.0.retain(|key, change| {
        let ((previous, updated), new) = all_fields.next().unwrap_or_default();
        let mut report = |field: String| superseded.push(SupersededUpdate { id: iri::uri(key.as_bytes()), field });
        let [was_entity, is_entity] =
            [versions.previous_source, versions.new_source].map(|index| index.entities.with_key(key).is_some());
        if change.deleted && is_entity {
            // The id is reassigned, which the build reports.
            return false;
        }
        if change.deleted {
            // A redirect has no tombstone, so its deletion remains an update.
            return change.describes_an_entity() || change.is_page() || new.contains_key(&Field::Redirect);
        }
        if was_entity && !is_entity {
            change.describes_an_entity().then(|| report("entity, which the source has removed".to_owned()));
            return false;
        }
        let fields: BTreeSet<&Field> = previous.keys().chain(new.keys()).collect();
        // Aliases come last, since they depend on whether the label stays.
        let (aliases, others): (Vec<_>, Vec<_>) =
            fields.into_iter().partition(|field| matches!(field, Field::Aliases(_)));
        for field in others.into_iter().chain(aliases).filter(|field| previous.get(field) != new.get(field)) {
            if discard_field(change, field, &new) && updated.get(field) != new.get(field) {
                report(field.to_string());
            }
        }
        change.describes_an_entity() || change.is_page() || change.is_class
    });
    superseded
}

/// Returns whether `change` had set `field`.
fn discard_field(change: &mut Change, field: &Field, source: &Fields) -> bool {
    let name_count = change.names.len();
    match field {
        Field::Label(language) => {
            change.names.retain(|name| name.1 != *language || name.0 == Rank::Alias);
            change.names.len() < name_count
        }
        Field::Aliases(language) => {
            change.names.retain(|name| name.1 != *language || name.0 != Rank::Alias);
            let had_aliases = change.names.len() < name_count;
            // A new label replaces the source's aliases too, so the update has to repeat them.
            let aliases = source.get(field).filter(|_| change.renames(*language)).into_iter().flatten();
            change.names.extend(aliases.map(|alias| (Rank::Alias, *language, alias.clone())));
            had_aliases || change.renames(*language)
        }
        Field::Description => change.description.take().is_some(),
        Field::Types => change.types.take().is_some(),
        Field::Links => change.links.take().is_some(),
        Field::Popularity => change.popularity.take().is_some(),
        Field::Redirect => change.redirects_to.take().is_some(),
        Field::Property(name) => change.values.remove(name).is_some(),
    }
}

/// The fields that `index` has for each key of `changes`, in their order.
fn collect_fields(index: &Index, changes: &Changes) -> Vec<Fields> {
    let entities: Vec<Option<Entity>> = changes.0.keys().map(|key| index.entities.with_key(key)).collect();
    let rows: FxHashMap<u32, usize> =
        entities.iter().zip(0..).filter_map(|(entity, row)| Some((entity.as_ref()?.id(), row))).collect();
    let mut all_fields = vec![Fields::new(); entities.len()];
    let mut add = |row: usize, field: Field, text: String| all_fields[row].entry(field).or_default().insert(text);
    for (number, name) in index.names().filter(|(_, name)| name.origin() <= Origin::Alias) {
        if let Some((&row, language)) = rows.get(&name.entity).zip(index.language_of(name)) {
            let field = if name.origin() == Origin::Alias { Field::Aliases(language) } else { Field::Label(language) };
            add(row, field, index.text_of(number).into_owned());
        }
    }
    for (row, (key, entity)) in changes.0.keys().zip(entities).enumerate() {
        let redirect = index.entities.redirect(key).map(|target| (Field::Redirect, target.uri()));
        let own_fields = entity.into_iter().flat_map(|entity| {
            let popularity = Some(entity.counts().given).filter(|&popularity| popularity > 0.0);
            (entity.description().map(|text| (Field::Description, text.to_owned())).into_iter())
                .chain(popularity.map(|popularity| (Field::Popularity, popularity.to_string())))
                .chain(entity.types().map(|class| (Field::Types, class.uri())))
                .chain(entity.links().map(|target| (Field::Links, target.uri())))
                .chain(entity.values().map(|(name, text)| (Field::Property(name.to_owned()), text.to_owned())))
        });
        own_fields.chain(redirect).for_each(|(field, text)| _ = add(row, field, text));
    }
    all_fields
}

impl fmt::Display for Field {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Label(language) => write!(formatter, "label ({language})"),
            Self::Aliases(language) => write!(formatter, "aliases ({language})"),
            Self::Description => formatter.write_str("description"),
            Self::Types => formatter.write_str("type"),
            Self::Links => formatter.write_str("links"),
            Self::Popularity => formatter.write_str("popularity"),
            Self::Redirect => formatter.write_str("redirect"),
            Self::Property(name) => formatter.write_str(name),
        }
    }
}
