//! The parts that a home can have, and the names of their files.

use std::fmt;

use crate::text::Language;

#[derive(Clone, Copy)]
pub enum Part {
    Index,
    /// What updates have said, and the layer that they make over the index.
    Updates,
    /// The entities that updates deleted and builds leave out.
    Tombstones,
    Vectors(Language),
    Dictionary(Language),
    /// What a user has decided that names mean.
    Decisions,
    Encoder,
    /// Format version 1 has it for the name vectors that the encoder made. The migration deletes it.
    Catalogue,
    /// A name model that takes the place of the built-in one.
    NameModel,
    /// The vectors of the build's names, and of those in the layer of updates.
    NameVectors,
    UpdatedNameVectors,
    /// What ranking needs of the build's entities, and of those in the layer of updates.
    Features,
    UpdatedFeatures,
}

impl Part {
    pub fn named(name: &str) -> Option<Self> {
        match name.split_once('-') {
            None if name == "index" => Some(Self::Index),
            None if name == "updates" => Some(Self::Updates),
            None if name == "decisions" => Some(Self::Decisions),
            None if name == "tombstones" => Some(Self::Tombstones),
            None if name == "encoder" => Some(Self::Encoder),
            None if name == "catalogue" => Some(Self::Catalogue),
            None if name == "features" => Some(Self::Features),
            Some(("feature", "updates")) => Some(Self::UpdatedFeatures),
            Some(("name", "model")) => Some(Self::NameModel),
            Some(("name", "vectors")) => Some(Self::NameVectors),
            Some(("name", "updates")) => Some(Self::UpdatedNameVectors),
            Some(("vectors", code)) => code.parse().ok().map(Self::Vectors),
            Some(("dictionary", code)) => code.parse().ok().map(Self::Dictionary),
            _ => None,
        }
    }

    pub fn file(self, generation: u64) -> String {
        format!("{self}.{generation}.xel")
    }

    /// The part in a file, if xel could have given the file that name.
    pub fn of_file(file: &str) -> Option<Self> {
        let mut pieces = file.split('.');
        let (part, generation) = (Self::named(pieces.next()?)?, pieces.next()?.parse().ok()?);
        (part.file(generation) == file).then_some(part)
    }

    pub fn language(self) -> Option<Language> {
        match self {
            Self::Vectors(language) | Self::Dictionary(language) => Some(language),
            _ => None,
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index => f.write_str("index"),
            Self::Updates => f.write_str("updates"),
            Self::Decisions => f.write_str("decisions"),
            Self::Tombstones => f.write_str("tombstones"),
            Self::Encoder => f.write_str("encoder"),
            Self::Catalogue => f.write_str("catalogue"),
            Self::NameModel => f.write_str("name-model"),
            Self::NameVectors => f.write_str("name-vectors"),
            Self::UpdatedNameVectors => f.write_str("name-updates"),
            Self::Features => f.write_str("features"),
            Self::UpdatedFeatures => f.write_str("feature-updates"),
            Self::Vectors(language) => write!(f, "vectors-{language}"),
            Self::Dictionary(language) => write!(f, "dictionary-{language}"),
        }
    }
}
