//! Mention detection: spans are proposed and scored as names, and the likely ones are described for the ranker.

mod choose;
mod detection;
mod features;
mod gold;
mod kinds;
mod model;
mod propose;
mod spotter;
mod type_hints;
mod typing;
mod uses;

pub use choose::best_set;
pub use detection::Spot;
pub use gold::Gold;
pub use kinds::EntityKinds;
pub use model::SpotModel;
pub use propose::{FUNCTION_WORD, overlap};
pub use spotter::Spotter;
pub use type_hints::TypeHints;
pub use typing::TypeQuestion;
