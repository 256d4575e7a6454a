//! Updates, against fresh builds of the same entities.

use std::collections::BTreeMap;
use std::process::Stdio;
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;
use xel::{Engine, Home, Mention, Options};

use crate::support::*;

fn engine(scratch: &Scratch) -> Engine {
    Engine::new(&Home::open(scratch.path("home")).unwrap()).unwrap()
}

#[test]
fn entities_are_added_changed_and_deleted_and_a_rebuild_keeps_that() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", "id,label,aliases,description\nb,Mercury,,Metal\nc,Venus,Morning star,Planet\nd,Pluto,,\n");
    scratch.run(&["build-index", "kb.csv"]).json();
    let reader = engine(&scratch);
    scratch.write("new.csv", "id,label\na,Mercury\nc,Hesperus\ne,Zyxwarp\n");
    scratch.write("gone.txt", "d\nnobody\n");
    let report = scratch.run(&["update", "new.csv", "--delete", "gone.txt"]).json();
    assert_eq!(["added", "changed", "deleted", "unknown"].map(|count| report[count].as_u64().unwrap()), [2, 1, 1, 1]);
    assert_eq!(reader.entity("d").unwrap().label(), "Pluto");

    for _ in 0..2 {
        assert_eq!(scratch.find("mercury", &[]), ["a", "b"]);
        assert_eq!(scratch.find("mercury", &["--method", "paper"]), ["a", "b"]);
        assert_eq!([scratch.best("Hesperus", "en"), scratch.best("Zyxwarpp", "en")], ["c", "e"]);
        assert!(
            ["Venus", "Morning star", "Pluto"].iter().all(|old| scratch.find(old, &["--without", "names"]).is_empty())
        );
        assert_eq!(engine(&scratch).entity("c").unwrap().description(), Some("Planet"));
        assert_eq!(scratch.run(&["info"]).json()["index"]["resources"], 4);
        scratch.run(&["build-index", "kb.csv"]).json();
    }
    scratch.write("more.jsonl", json!({"id": "b", "aliases": ["Quicksilver"], "popularity": 5}).to_string());
    scratch.run(&["update", "more.jsonl"]).json();
    assert_eq!([scratch.best("mercury", "en"), scratch.best("quicksilver", "en")], ["b", "b"]);
    scratch.run(&["build-index", "kb.csv", "--drop-updates"]).json();
    assert_eq!(scratch.best("Pluto", "en"), "d");
}

#[test]
fn a_moved_page_takes_its_redirects_and_links_along() {
    let kb = labels(&["Kiev", "Ukraine", "Moscow"])
        + &relations("wikiPageRedirects", &[("Kiew", "Kiev"), ("Capital", "Moscow")])
        + &relations("capital", &[("Ukraine", "Kiev")]);
    let scratch = Scratch::with_kb(&kb);
    scratch.write(
        "move.nt",
        labels(&["Kyiv"]) + &relations("wikiPageRedirects", &[("Kiev", "Kyiv"), ("Capital", "Kiev")]),
    );
    scratch.run(&["update", "move.nt"]).json();
    for name in ["Kiev", "Kiew", "Capital"] {
        assert_eq!(scratch.find(name, &[]), ["Kyiv"]);
    }
    let engine = engine(&scratch);
    assert!(engine.entity(&format!("{RESOURCE}Kyiv")).unwrap().popularity() > 1.0);
    let links: Vec<String> = engine.entity(&format!("{RESOURCE}Ukraine")).unwrap().links().map(|to| to.uri()).collect();
    assert_eq!(links, [format!("{RESOURCE}Kyiv")]);
}

/// Each page's triples.
type Pages = BTreeMap<u32, String>;

fn word(random: &mut Rng) -> String {
    format!("w{}", random.u32(100..400))
}

/// Some numbers are classes, some are redirects, and the rest are articles.
fn uri(number: u32) -> String {
    match number % 10 {
        8 => format!("<http://dbpedia.org/ontology/C{number}>"),
        9 => format!("<{RESOURCE}W{}>", 100 + number / 3),
        _ => format!("<{RESOURCE}E{number}>"),
    }
}

/// What a page points to is never added by an update, since a build keeps no link to an unknown page.
fn random_page(number: u32, random: &mut Rng) -> String {
    const RDFS: &str = "http://www.w3.org/2000/01/rdf-schema#";
    const TYPE: &str = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>";
    let (page, target) = (format!("E{number}"), format!("E{}", 10 * random.u32(..4) + random.u32(..8)));
    let (this, class) = (uri(number), uri(10 * random.u32(..4) + 8));
    match number % 10 {
        8 => format!(
            "{this} {TYPE} <http://www.w3.org/2002/07/owl#Class> .\n{this} <{RDFS}subClassOf> {class} .\n{this} <{RDFS}label> \"{}\"@en .\n",
            if random.bool() { format!("E{}", random.u32(..700)) } else { word(random) }
        ),
        9 => relations("wikiPageRedirects", &[(&format!("W{}", 100 + number / 3), &target)]),
        _ => {
            label(&page, &format!("{} {}", word(random), word(random)), "en")
                + &label(&page, &word(random), "de")
                + &relations("near", &[(&page, &target)])
                + &format!("{this} {TYPE} {class} .\n")
        }
    }
}

#[test]
fn any_run_of_updates_answers_as_a_fresh_build() {
    let mut random = Rng::with_seed(11);
    let mut pages: Pages = (0..600).map(|number| (number, random_page(number, &mut random))).collect();
    let updated = Scratch::with_kb(&pages.values().cloned().collect::<String>());
    for _ in 0..4 {
        let gone: Vec<u32> = (0..30).map(|_| random.u32(..700)).collect();
        let new: Pages = (0..60)
            .map(|_| random.u32(40..700))
            .collect::<Vec<_>>()
            .into_iter()
            .map(|n| (n, random_page(n, &mut random)))
            .collect();
        updated.write("gone.txt", gone.iter().map(|&number| uri(number) + "\n").collect::<String>());
        updated.write("new.nt", new.values().cloned().collect::<String>());
        updated.run(&["update", "new.nt", "--delete", "gone.txt"]).json();
        pages.retain(|number, _| !gone.contains(number));
        pages.extend(new);
    }
    let fresh = Scratch::with_kb(&pages.values().cloned().collect::<String>());
    let engines = [engine(&updated), engine(&fresh)];
    // Which synonyms are tried depends on the statistics of terms, which may drift.
    let mut options = Options::default();
    options.without = vec![xel::query::Source::Words];
    for _ in 0..200 {
        let text = format!("{} {}", word(&mut random), word(&mut random));
        let [ours, theirs] = engines.each_ref().map(|engine| {
            let found = engine.retrieve(&Mention::new(&text, None), &options).unwrap().candidates;
            let facts =
                |entity: xel::Entity| (entity.label().into_owned(), entity.links().count(), entity.types().count());
            found
                .iter()
                .map(|each| (each.entity.uri(), (facts(each.entity), each.entity.popularity())))
                .collect::<BTreeMap<_, _>>()
        });
        assert!(ours.keys().eq(theirs.keys()), "{text}");
        for (ours, theirs) in ours.values().zip(theirs.values()) {
            assert!(ours.0 == theirs.0 && (ours.1 - theirs.1).abs() < 0.1, "{ours:?} {theirs:?}");
        }
    }
}

#[test]
fn a_kill_at_any_moment_leaves_the_old_home_or_the_new() {
    let mut random = Rng::with_seed(12);
    let table =
        |version: u32| (0..1500).fold("id,label\n".to_owned(), |all, id| all + &format!("{id},v{version} n{id}\n"));
    for command in ["update", "build-index"] {
        let scratch = Scratch::empty();
        scratch.write("kb.csv", table(0));
        scratch.run(&["build-index", "kb.csv"]).json();
        let start = Instant::now();
        scratch.run(&[command, "kb.csv"]).json();
        let (whole, mut current) = (start.elapsed(), 0);
        for version in 1..=100 {
            scratch.write("kb.csv", table(version));
            let mut child = scratch.xel(&[command, "kb.csv"]).stdout(Stdio::null()).spawn().unwrap();
            std::thread::sleep(whole.mul_f64(1.3 * random.f64()).min(Duration::from_secs(1)));
            child.kill().unwrap();
            child.wait().unwrap();
            assert!(Home::open(scratch.path("home")).unwrap().verify().is_empty());
            let engine = engine(&scratch);
            if engine.entity("0").unwrap().label() == format!("v{version} n0") {
                current = version;
            }
            assert!((0..1500).all(|id| engine.entity(&id.to_string()).unwrap().label() == format!("v{current} n{id}")));
        }
        scratch.run(&[command, "kb.csv"]).json();
        assert!(std::fs::read_dir(scratch.path("home")).unwrap().count() <= 8, "what the kills left is cleared away");
    }
}
