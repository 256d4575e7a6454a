//! The second half of xel's built-in name model. The whole is over the registry's size limit for a crate.

#![no_std]

/// Both halves have the same length.
pub const BYTES: &[u8; include_bytes!("../model.bin").len()] = include_bytes!("../model.bin");
