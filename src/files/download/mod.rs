//! Fetching files over HTTP, with resumption and retries.

mod client;
pub mod hub;
mod transfer;

pub use client::{Client, DEFAULT_RETRIES, failure, without_password};
pub use transfer::{Enough, partial_bytes};
