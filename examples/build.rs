//! Builds a home from entities in memory, and searches it: `cargo run --example build`.

use xel::build::{self, BuildOptions, NewEntity};
use xel::{Engine, Home, Mention, Options};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut munich = NewEntity::new("city-2", "Munich");
    munich.aliases.push("München".to_owned());
    let entities = [NewEntity::new("city-1", "Moscow"), munich];

    let folder = tempfile::tempdir()?;
    build::from_entities(folder.path(), &entities, &BuildOptions::default())?;

    let engine = Engine::new(&Home::open(folder.path())?)?;
    for candidate in engine.retrieve(&Mention::new("Muenchen", None), &Options::default())?.candidates {
        println!("{} {}", candidate.entity.uri(), candidate.entity.label());
    }
    Ok(())
}
