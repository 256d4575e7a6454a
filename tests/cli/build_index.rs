use std::fs;
use std::io::Write;

use xel::query::Kind;
use xel::{Engine, Home};

use crate::support::*;

fn bzip2(text: &str) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn redirects_become_names_through_chains_and_cycles_are_dropped() {
    let pairs =
        [("NYC", "Big_Apple"), ("Big_Apple", "New_York_City"), ("Ping", "Pong"), ("Pong", "Ping"), ("Oslo", "Oslo")];
    let home = Scratch::with_kb(
        &(labels(&["New_York_City", "NYC", "Ping", "Pong", "Oslo"]) + &relations("wikiPageRedirects", &pairs)),
    );
    assert_eq!(home.find("nyc", &[]), ["New_York_City"]);
    assert_eq!(home.find("big apple", &[]), ["New_York_City"]);
    assert_eq!(home.find("oslo ping pong", &[]), ["Oslo"]);
    let index = &home.run(&["info"]).json()["index"];
    assert_eq!([&index["resources"], &index["redirects"], &index["broken_redirects"]], [2, 2, 2]);
}

#[test]
fn a_disambiguation_page_names_its_targets_and_is_no_candidate() {
    let page = "Mercury_(disambiguation)";
    let kb = labels(&[page, "Hermes", "Quicksilver"])
        + &relations("wikiPageDisambiguates", &[(page, "Hermes"), (page, "Hg")])
        + &relations("wikiPageRedirects", &[("Hg", "Quicksilver"), ("Merkur", page)]);
    let home = Scratch::with_kb(&kb);
    for mention in ["Mercury", "Merkur"] {
        assert_eq!(home.find(mention, &[]), ["Quicksilver", "Hermes"]);
    }
    assert!(home.find("disambiguation", &[]).is_empty());
}

#[test]
fn classes_types_links_and_abstracts_are_told_apart_by_predicate() {
    let owl = "http://www.w3.org/2002/07/owl#";
    let kb = labels(&["Düsseldorf", "Rhine", "Lonely"])
        + &relations("wikiPageWikiLink", &[("D%C3%BCsseldorf", "Rhein"), ("Rhine", "Nowhere")])
        + &relations("wikiPageRedirects", &[("Rhein", "Rhine")])
        + &format!(
            "<{RESOURCE}D%c3%bcsseldorf> <{owl}sameAs> <{RESOURCE}Düsseldorf> .
             <{RESOURCE}Düsseldorf> <http://www.w3.org/2000/01/rdf-schema#comment> \"A \\\"city\\\".\"@en .
             <{RESOURCE}Rhine> <{TYPE}> <{ONTOLOGY}BodyOfWater> .
             <{RESOURCE}Rhine> <{TYPE}> <{owl}Thing> .
             <{RESOURCE}Rhine__1> <{TYPE}> <{ONTOLOGY}BodyOfWater> .
             <{ONTOLOGY}Town> <{TYPE}> <{owl}Class> .
             <{ONTOLOGY}Town> <{LABEL}> \"small town\"@en .
             <{ONTOLOGY}town> <{TYPE}> <{owl}ObjectProperty> .
             <{ONTOLOGY}town> <{LABEL}> \"town\"@en .\n"
        );
    let home = Scratch::with_kb(&kb);
    assert_eq!(home.find("body of water", &[]), ["dbo:BodyOfWater"]);
    assert_eq!(home.find("town thing", &[]), ["dbo:Town"]);

    let engine = Engine::new(&Home::open(home.path("home")).unwrap()).unwrap();
    let city = engine.entity(&format!("<{RESOURCE}D%C3%BCsseldorf>")).unwrap();
    assert_eq!((city.kind(), city.description()), (Kind::Resource, Some("A \"city\".")));
    let rhine = city.links().next().unwrap();
    assert_eq!(rhine.uri(), format!("{RESOURCE}Rhine"));
    assert_eq!(rhine.types().map(|class| class.label()).collect::<Vec<_>>(), ["body of water"]);
    assert!(rhine.popularity() > city.popularity());

    assert_eq!(home.run(&["build-index", "kb.nt", "--drop-isolated"]).json()["dropped_isolated"], 1);
    assert_eq!(home.find("lonely rhine", &[]), ["Rhine"]);
}

#[test]
fn any_packing_and_order_of_the_files_gives_the_same_index() {
    let (first, second) = (labels(&["Bonn", "Köln"]), labels(&["Mainz"]) + &label("Köln", "Cologne", "en"));
    // All but the names of the files, which come last.
    let index = |home: &Scratch| {
        let bytes = fs::read(home.path("home/index.1.xel")).unwrap();
        bytes[..memchr::memmem::find(&bytes, b"\"sources\":").unwrap()].to_vec()
    };
    let expected = index(&Scratch::with_kb(&(first.clone() + &second)));
    let forms = [
        vec![("all.ttl.bz2", [bzip2(&second), bzip2(&first)].concat()), ("notes.txt", b"no dump".to_vec())],
        vec![("a.nt.gz", [gzip(&first), gzip("")].concat()), ("deep/b.TTL.bzip2", bzip2(&second))],
        vec![("a.nt", utf16(&second)), ("b.nt", format!("\u{feff}{}", first.replace('\n', "\r\n\r\n")).into_bytes())],
    ];
    for files in forms {
        let home = Scratch::empty();
        files.iter().for_each(|(name, content)| home.write(&format!("dumps/{name}"), content));
        home.run(&["build-index", "dumps"]).json();
        assert!(index(&home) == expected, "{}", files[0].0);
    }
}

#[test]
fn bad_lines_are_skipped_counted_and_sampled() {
    let home = Scratch::empty();
    let lines = [b"# started now\n<open <p> \"x\" .\n", labels(&["Bonn"]).as_bytes(), b"<a> <b> \"\xff\" .\n"].concat();
    home.write("kb.ttl", lines);
    let summary = home.run(&["build-index", "kb.ttl"]).json();
    assert_eq!([&summary["resources"], &summary["bad_lines"]], [1, 2]);
    let warnings = summary["warnings"].to_string();
    assert!(["kb.ttl:2: ", "kb.ttl:4: ", "cut off"].iter().all(|part| warnings.contains(part)), "{warnings}");
}

#[test]
fn a_failed_build_leaves_the_old_index() {
    let home = Scratch::with_kb(&labels(&["Bonn"]));
    let new = labels(&["Mainz", "Trier"]);
    for packed in [bzip2(&new), gzip(&new)] {
        home.write("cut.nt", &packed[..packed.len() - 5]);
        home.run(&["build-index", "cut.nt"]).fails(1, "cut.nt:");
    }
    home.write("page.nt", "<!DOCTYPE html>\n");
    home.run(&["build-index", "page.nt"]).fails(1, "no entity found (page.nt:1:");
    home.write("long.nt", vec![b'x'; 65 << 20]);
    home.run(&["build-index", "long.nt"]).fails(1, "long.nt:1: the line or record is over the limit of 64 MB");
    home.run(&["build-index", "kb.nt", "absent.nt"]).fails(1, "absent.nt");
    assert_eq!(home.find("bonn mainz", &[]), ["Bonn"]);
}
