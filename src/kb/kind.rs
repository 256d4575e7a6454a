//! The kinds of entity.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use crate::{Error, Result};

/// What sort of thing an entity is. Ties in a ranking go to the earlier kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// An article's subject.
    Resource,
    /// A Wikipedia category.
    Category,
    /// An ontology class.
    Class,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Self; 3] = [Self::Resource, Self::Category, Self::Class];
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["resource", "category", "class"][*self as usize])
    }
}

impl FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let kind = Self::ALL.into_iter().find(|kind| kind.to_string().eq_ignore_ascii_case(name.trim()));
        kind.ok_or_else(|| Error::Argument(format!("{name:?} is not a kind; use resource, category or class")))
    }
}
