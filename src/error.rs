//! The one error type. Every message names what failed, why, and what to do about it. It names an option as its field,
//! in backticks, and the command line puts its flag there.

use std::fmt::Display;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

/// A result with xel's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message shows what its fields are")]
pub enum Error {
    /// The operating system refused to read or write a file.
    #[error("{}: cannot {action}: {source}", path.display())]
    Io { path: PathBuf, action: &'static str, source: io::Error },

    /// A file is not in the form that xel reads.
    #[error("{}{}: {cause}; {remedy}", path.display(), line.map(|n| format!(":{n}")).unwrap_or_default())]
    Input { path: PathBuf, line: Option<u64>, cause: String, remedy: &'static str },

    /// Something is larger than xel accepts.
    #[error("{what} is over the limit of {limit}")]
    Limit { what: String, limit: &'static str },

    /// The folder is missing, or lacks what the call needs.
    #[error("{}: {cause}; {remedy}", path.display())]
    Home { path: PathBuf, cause: String, remedy: &'static str },

    /// A stored file is not as xel wrote it.
    #[error("{}: damaged: {cause}; `xel verify` lists the damaged files: build them again", path.display())]
    Damaged { path: PathBuf, cause: String },

    /// The published method cannot translate this language.
    #[error(
        "the paper's `method` needs word vectors for language '{0}'; run `xel setup {0}` or `xel add-language {0}`, \
         or use the default method"
    )]
    MissingLanguage(String),

    /// A linear relation model reads this language through a pack, which the home lacks.
    #[error("a linear relation model needs a pack for '{0}'; run `xel setup {0}`")]
    MissingPack(String),

    /// xel itself is at fault: it panicked on a home that is whole.
    #[error("internal error: {0}; run again with RUST_BACKTRACE=1, and report what it prints")]
    Internal(String),

    /// A server did not deliver a file.
    #[error(
        "{url}: cannot download: {cause}; check the name and the network and run again, or fetch the files yourself \
         and give their folder"
    )]
    Download { url: String, cause: String },

    /// The call ran past [`Options::deadline`](crate::Options::deadline).
    #[error("the time is up; ask for less at once")]
    Deadline,

    /// A set-up would download from Wikimedia, and has no address to give it.
    #[error(
        "Wikimedia asks who downloads its dumps; give your e-mail or web address with `contact`, or take DBpedia of 2016 \
         with `release` 2016-10"
    )]
    MissingContact,

    /// An argument makes no sense.
    #[error("{0}")]
    Argument(String),
}

impl Error {
    pub(crate) fn input(path: &Path, line: Option<u64>, cause: impl Display, remedy: &'static str) -> Self {
        Self::Input { path: path.to_owned(), line, cause: cause.to_string(), remedy }
    }

    pub(crate) fn home(path: &Path, cause: impl Display, remedy: &'static str) -> Self {
        Self::Home { path: path.to_owned(), cause: cause.to_string(), remedy }
    }

    pub(crate) fn damaged(path: &Path, cause: impl Display) -> Self {
        Self::Damaged { path: path.to_owned(), cause: cause.to_string() }
    }

    /// An adapter for `map_err` that names the file and what was being done to it. A wrapped [`Error`] is unwrapped.
    pub fn io<'a>(action: &'static str, path: &'a Path) -> impl Fn(io::Error) -> Self + Copy + 'a {
        move |source| source.downcast().unwrap_or_else(|source| Self::Io { path: path.to_owned(), action, source })
    }
}

/// Runs library code that panics on malformed bytes, and returns the panic's message instead.
pub fn contain<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("unreadable data").to_owned()
    })
}
