//! The learned models that an engine uses.

use std::path::Path;
use std::sync::Arc;

use crate::annotate::SpotModel;
use crate::annotate::ner::NerModel;
use crate::home::ModelFile;
use crate::rank::{LinkModel, Weights};
use crate::relations::RelationModel;
use crate::{Error, Result, migrate};

/// One model of each kind. The default is those that come with xel.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Models {
    /// From `xel train retrieval`.
    pub retrieval: Weights,
    /// From `xel train linker`.
    pub linker: LinkModel,
    /// From `xel train ner`. `None` is the built-in one, which is loaded only when needed.
    pub ner: Option<Arc<NerModel>>,
    /// From `xel train spotter`. `None` is the built-in one.
    pub spotter: Option<Arc<SpotModel>>,
    /// From `xel train relations`. None comes with xel.
    pub relations: Option<Arc<RelationModel>>,
    notices: Vec<&'static str>,
}

impl Models {
    /// What their user should know of them: which files have weights that are no longer used.
    pub fn notices(&self) -> &[&'static str] {
        &self.notices
    }

    /// The first of [`Models::notices`].
    pub fn notice(&self) -> Option<&'static str> {
        self.notices.first().copied()
    }

    /// The built-in models, with each of these files in the place of its kind.
    pub fn read(paths: &[impl AsRef<Path>]) -> Result<Self> {
        let (mut models, mut kinds) = (Self::default(), Vec::new());
        for path in paths {
            let file = ModelFile::read(path.as_ref())?;
            if kinds.contains(&file.kind) {
                return Err(Error::Argument(format!("there are two models for {}; give one of each kind", file.kind)));
            }
            match file.kind.as_str() {
                Weights::KIND => models.retrieval = Weights::of(&file)?,
                LinkModel::KIND => models.linker = migrate::read_linker(&file)?,
                NerModel::KIND => models.ner = Some(Arc::new(NerModel::of(&file)?)),
                SpotModel::KIND => models.spotter = Some(Arc::new(SpotModel::of(&file)?)),
                RelationModel::KIND => models.relations = Some(Arc::new(RelationModel::of(&file)?)),
                kind => return Err(file.fault(format!("a model for {kind} cannot be used here"))),
            }
            models.notices.extend(migrate::describe_dropped_weights(&file));
            kinds.push(file.kind);
        }
        Ok(models)
    }
}
