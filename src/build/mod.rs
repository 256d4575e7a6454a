//! The one door for changing a home. Each function does so atomically: readers go on, and a failure leaves it as it was.

#[cfg(feature = "download")]
mod archive;
mod decisions;
#[cfg(feature = "encoder")]
mod encoder;
mod index;
#[cfg(feature = "packs")]
mod language;
mod names;
mod rebase;
#[cfg(feature = "download")]
mod setup;
mod update;

pub use crate::migrate::upgrade_home;
#[cfg(feature = "download")]
pub use archive::export;
pub use decisions::{forget, remember};
#[cfg(feature = "encoder")]
pub use encoder::{EncoderOptions, add_encoder};
pub use index::{BuildReport, build_index, from_entities};
#[cfg(feature = "packs")]
pub use language::{PackSources, add_language};
pub use names::embed_names;
pub use rebase::SupersededUpdate;
#[cfg(feature = "download")]
pub use setup::{Estimate, PlannedFile, SetupOptions, SetupReport, setup};
pub use update::{UpdateReport, UpdateSources, update};

pub use crate::embed::EncoderSummary;
pub use crate::index::IndexSummary;
pub use crate::kb::{BuildOptions, Columns, KbSummary, NewEntity, UpdateSummary, WikidataOptions};
pub use crate::translate::{NeighbourSearch, PackSummary};
