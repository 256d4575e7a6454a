//! Cross-lingual entity retrieval and linking: a mention or a text in any language goes in, DBpedia entities come out.
//!
//! ```
//! use xel::{Engine, Home, Mention, Options};
//!
//! let engine = Engine::new(&Home::demo()?)?;
//! let mention = Mention::new("Sieben Wunder der Antiken Welt", "de".parse::<xel::Language>()?);
//! let found = engine.retrieve(&mention, &Options::default())?;
//! assert_eq!(found.candidates[0].entity.label(), "Seven Wonders of the Ancient World");
//! # Ok::<(), xel::Error>(())
//! ```
//!
//! A [`Home`] is the folder with an indexed knowledge base. The functions of [`build`] make and change one, and an
//! [`Engine`] answers from it. `examples/` has a program for each, and `docs/architecture.md` describes the modules.

// The command line uses every part. Without it, the parts of the features that are off are left over.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

// Each module imports only from those above it.
mod error; // the one error type
mod progress; // progress bars and notices

mod math; // matrices, quantised vectors, k-means, fitting weights
mod text; // normalising, tokens, stems; each script's rules are in text/scripts/

mod files; // opening users' files, and downloading
mod home; // the folder of mapped tables, and model files
mod kb; // sources to entities

mod index; // entities, names, and the searches over them
mod translate; // word vectors, CSLS, dictionaries

mod candidates;
mod embed; // whole names and sentences as vectors // mention to candidates

mod migrate;
mod rank; // candidates to a link or NIL; the features are in rank/features/ // homes and models of earlier releases

mod annotate; // text to mentions
mod relations; // linked mentions to triples

pub mod formats; // files to records, and answers to files; output formats are in formats/write.rs

mod engine; // the one door for queries

pub mod build; // the one door for changing a home
pub mod eval; // scoring against gold
#[cfg(feature = "mcp")]
pub mod mcp;
#[cfg(feature = "server")]
pub mod server;
#[cfg(feature = "train")]
pub mod train; // gold to models // HTTP // language-model agents

#[cfg(feature = "cli")]
pub mod cli; // the `xel` command

// The command uses only what any program may, and so under this name.
#[cfg(feature = "cli")]
extern crate self as xel;

pub use build::{BuildOptions, build_index};
#[cfg(feature = "packs")]
pub use build::{PackSources, add_language};
#[cfg(feature = "download")]
pub use build::{SetupOptions, setup};
pub use candidates::{Mention, Options};
pub use engine::{Engine, Models};
pub use error::{Error, Result, contain};
pub use formats::Record;
pub use home::Home;
pub use index::Entity;
pub use progress::Progress;
pub use text::Language;

/// What an [`Engine`] is asked, and what it answers.
pub mod query {
    pub use crate::annotate::{AnnotateOptions, Annotation};
    pub use crate::candidates::{Cancellation, Candidate, Explanation, Method, Retrieval, SimilarWords, Source};
    pub use crate::engine::{Info, RelationGold, RequestOptions, Task, pairs_of};
    pub use crate::kb::{ColumnKind, Kind};
    pub use crate::rank::{
        Alternative, Decision, Document, Evidence, Link, LinkExplanation, LinkOptions, Ranker, Row, Span, Staleness,
        Status,
    };
    pub use crate::relations::{Pair, Prediction, Relation, Triple};
}

/// Words and their vectors: translating single words, and aligning two languages' vectors.
pub mod words {
    #[cfg(feature = "train")]
    pub use crate::translate::{Alignment, AlignmentSources, Round, align};
    pub use crate::translate::{Translations, translate};
}
