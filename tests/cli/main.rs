//! Behaviour of the real binary.

#![allow(clippy::unwrap_used, reason = "a failed unwrap is a failed test")]

mod align;
mod annotate;
mod archive;
mod build_index;
mod confidence;
mod corpora;
mod decisions;
mod destinations;
mod docs;
mod encoder;
mod entities;
mod eval;
mod guesses;
mod home;
mod languages;
mod link;
mod mcp;
mod mention_files;
mod mirror;
mod names;
mod ner;
mod outputs;
mod own_data;
mod packs;
mod paper;
mod rebuilds;
mod records;
mod relations;
mod retrieve;
mod serve;
mod serve_protocols;
mod serve_requests;
mod server;
mod setup;
mod sheets;
mod spotting;
mod stored;
mod support;
mod train;
mod update;
mod wikimedia;
mod words;
mod workbooks;
