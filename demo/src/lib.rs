//! The files of the demo home that is compiled into xel. `scripts/make_demo.py` writes them.

#![no_std]

/// xel reads a part's tables in place.
#[repr(C, align(64))]
struct Aligned<Bytes: ?Sized>(Bytes);

/// The content of `manifest.json`.
pub const MANIFEST: &[u8] = include_bytes!("../manifest.json");

static INDEX: &Aligned<[u8]> = &Aligned(*include_bytes!("../index.1.xel"));
static FEATURES: &Aligned<[u8]> = &Aligned(*include_bytes!("../features.1.xel"));
static NAME_VECTORS: &Aligned<[u8]> = &Aligned(*include_bytes!("../name-vectors.1.xel"));
static GERMAN: &Aligned<[u8]> = &Aligned(*include_bytes!("../vectors-de.2.xel"));
static RUSSIAN: &Aligned<[u8]> = &Aligned(*include_bytes!("../vectors-ru.3.xel"));

/// The content of the part with this name.
pub fn get_part(name: &str) -> Option<&'static [u8]> {
    match name {
        "index" => Some(&INDEX.0),
        "features" => Some(&FEATURES.0),
        "name-vectors" => Some(&NAME_VECTORS.0),
        "vectors-de" => Some(&GERMAN.0),
        "vectors-ru" => Some(&RUSSIAN.0),
        _ => None,
    }
}
