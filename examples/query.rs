//! Links the mentions of a sentence on the built-in demo: `cargo run --example query`.

use xel::query::{Document, LinkOptions};
use xel::{Engine, Home};

fn main() -> xel::Result<()> {
    let engine = Engine::new(&Home::demo()?)?;
    let mentions = ["Albert Einstein", "Deutschland"];
    let document = Document::new("Albert Einstein wurde in Deutschland geboren.", Some("de".parse()?), &mentions);
    for (mention, link) in mentions.iter().zip(engine.link(&document, &LinkOptions::default())?) {
        let uri = link.entity.map_or("NIL".to_owned(), |entity| entity.uri());
        println!("{mention}: {uri} ({:.2})", link.confidence);
    }
    Ok(())
}
