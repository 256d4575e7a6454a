//! Keeping the parts that are derived from the index in step with it: name vectors and entity features.

use super::{Lists, NameModel};
use crate::home::{Part, Publisher};
use crate::index::Index;
use crate::{Progress, Result};

/// Derives the parts for the layer of updates, and those for the build unless the home has them.
pub fn refresh_derived_parts(publisher: &mut Publisher, progress: &Progress) -> Result<()> {
    let _spinner = progress.spinner("embedding names", false);
    [Part::UpdatedNameVectors, Part::UpdatedFeatures, Part::Catalogue]
        .into_iter()
        .for_each(|part| publisher.remove(part));
    let draft = publisher.draft()?;
    draft.guarded(|| {
        let (model, index, built) = (NameModel::of(&draft)?, Index::open(&draft)?, Index::without_updates(&draft)?);
        let [built_names, updated_names] = index.name_numbers();
        if !Lists::are_stored(&draft, &model) {
            publisher.add(Part::NameVectors, |out| Lists::write(&built, built_names, &model, out))?;
        }
        if !updated_names.is_empty() {
            publisher.add(Part::UpdatedNameVectors, |out| Lists::write(&index, updated_names, &model, out))?;
        }
        if !draft.has(Part::Features) {
            publisher.add(Part::Features, |out| built.write_features(out))?;
        }
        if draft.has(Part::Updates) {
            publisher.add(Part::UpdatedFeatures, |out| index.write_features(out))?;
        }
        Ok(())
    })
}
