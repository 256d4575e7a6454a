//! Finding the mentions in raw text. `known_names` finds the home's names, `ner` recognises others by their context,
//! and `spot` chooses the spans to link.

mod annotator;
mod html;
mod known_names;
pub mod ner;
mod spot;

pub use annotator::{AnnotateOptions, Annotation, Annotator};
pub use html::Plain;
pub use spot::{EntityKinds, FUNCTION_WORD, Gold, Spot, SpotModel, Spotter, TypeHints, best_set, overlap};
