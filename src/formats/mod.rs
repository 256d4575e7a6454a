//! Files of mentions, texts and gold to typed records, and answers back to files.

mod annotations;
mod candidates;
mod cells;
pub(crate) mod conll;
pub(crate) mod detect;
mod entity;
mod gold;
mod input;
mod json;
mod links;
pub(crate) mod nif;
mod object;
mod options;
mod qald;
mod read;
mod record;
pub(crate) mod relations;
mod review;
#[cfg(feature = "workbooks")]
mod reviewable;
mod rewrite;
pub(crate) mod sheet;
mod spans;
mod summary;
mod texts;
#[cfg(feature = "workbooks")]
mod workbook;
mod write;

pub use annotations::Annotated;
pub use entity::{EntityDetails, ListedEntity, Neighbour, OtherIds};
pub use gold::Fold;
pub(crate) use gold::{GOLD_FORM, gold_fault};
pub use input::Input;
pub(crate) use json::for_each_json;
pub(crate) use links::{is_fixed_column, link_columns};
pub use options::ReadOptions;
pub use record::Record;
pub(crate) use record::{MAX_DOCUMENT_BYTES, Subject};
pub(crate) use review::{Mark, to_choice_text};
pub use summary::{EntitySummary, Summary};
#[cfg(feature = "workbooks")]
pub use workbook::WorkbookWriter;
pub use write::{Answer, Finding, Format};
#[cfg(feature = "server")]
pub(crate) use {object::Object, review::list_choices};

pub use crate::files::Encoding;
#[cfg(feature = "workbooks")]
pub use crate::files::has_decisions;
