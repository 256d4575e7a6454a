//! The stored home and models of each format version: they open whole, and no damage to them panics.

use std::fs;
use std::path::Path;

use xel::build::{UpdateSources, update};
use xel::query::{Document, Info, Method};
use xel::{Engine, Home, Mention, Options, Progress};

use crate::support::{Scratch, page, repository};

const TEXT: &str = "Albert Einstein was born in Ulm.";

fn files_of(version: u32) -> impl Iterator<Item = fs::DirEntry> {
    fs::read_dir(repository(&format!("tests/homes/{version}/home"))).unwrap().map(Result::unwrap)
}

fn copy_of(version: u32) -> Scratch {
    let scratch = Scratch::empty();
    for file in files_of(version) {
        scratch.write(&format!("home/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    scratch.write("more.csv", "id,label\nr2,Green Lake\n");
    scratch
}

#[test]
fn version_1_opens_whole() {
    let scratch = copy_of(1);
    assert_eq!(scratch.run(&["verify"]).json()["intact"], true);
    assert_eq!(scratch.run(&["info"]).json()["encoder"]["model"], "bert");
    let model = |name: &str| repository(&format!("tests/homes/1/models/{name}.json"));
    assert_eq!(scratch.best("アインシュタイン", "ja"), "Albert_Einstein");
    assert_eq!(scratch.run(&["info"]).json()["name_vectors"], true);
    scratch.run(&["update", "more.csv"]).json();
    let answers = [("Hund", "Dog"), ("Chat", "Cat"), ("Hound", "Dog"), ("Blue Fluss", "r1"), ("Green Lake", "r2")];
    for (mention, expected) in answers {
        let records =
            scratch.run(&["link", "-m", mention, "--model", &model("retrieval"), "--model", &model("linker")]).json();
        assert_eq!(page(&records[0]["links"][mention]), expected);
    }
    assert!(scratch.find("Old Town", &[]).is_empty());

    let annotate =
        |text, options: &[&str]| scratch.run(&[&["annotate", "--lang", "en", "-t", text], options].concat()).json();
    assert_eq!(annotate("Einstein saw Ulm", &["--model", &model("ner")])[0]["mentions"][0]["type"], "GENIUS");
    assert_eq!(annotate(TEXT, &["--relations", &model("relations-linear")])[0]["triples"][0]["known"], true);
    assert!(annotate(TEXT, &["--relations", &model("relations-encoder")])[0]["triples"].is_array());
}

#[test]
fn versions_2_and_3_open_whole() {
    [2, 3].into_iter().for_each(check_home_and_models);
}

fn check_home_and_models(version: u32) {
    let scratch = copy_of(version);
    assert_eq!(scratch.run(&["verify"]).json()["intact"], true);
    let [retrieval, linker, spotter] =
        ["retrieval", "linker", "spotter"].map(|name| repository(&format!("tests/homes/{version}/models/{name}.json")));
    assert_eq!([scratch.best("アインシュタイン", "ja"), scratch.best("Red Lake", "en")], ["p1", "l1"]);
    assert!(!scratch.find("Old Town", &[]).contains(&"r9".to_owned()));
    scratch.write("sheet.csv", "name,country\nParis,United States\nParis,France\nThe Professor,\n");
    let link = ["link", "sheet.csv", "--column", "name", "--format", "csv", "--model", &retrieval, "--model", &linker];
    let table = scratch.run(&link).text();
    let ids: Vec<&str> = table.lines().skip(1).filter_map(|line| line.split(',').nth(2)).collect();
    assert_eq!(ids, ["c3", "c2", "p1"]);
    let records = scratch.run(&["annotate", "--lang", "en", "-t", TEXT, "--model", &spotter]).json();
    assert_eq!(records[0]["mentions"][0]["uri"], "p1");
}

#[test]
fn an_older_home_is_upgraded_once_and_keeps_its_parts() {
    for version in [1, 2] {
        let scratch = copy_of(version);
        let read_manifest = || {
            serde_json::from_slice::<serde_json::Value>(&fs::read(scratch.path("home/manifest.json")).unwrap()).unwrap()
        };
        let before = read_manifest();
        Engine::new(&Home::open(scratch.path("home")).unwrap()).unwrap();
        let upgraded = read_manifest();
        assert_eq!(upgraded["format_version"], Home::FORMAT_VERSION);
        for (name, entry) in before["parts"].as_object().unwrap() {
            assert!(
                ["catalogue", "name-updates"].contains(&name.as_str()) || upgraded["parts"][name] == *entry,
                "{name}"
            );
        }
        assert_eq!(scratch.run(&["verify"]).json()["intact"], true);
        scratch.find("Paris", &[]);
        assert_eq!(read_manifest(), upgraded);
    }
}

#[test]
fn a_model_with_weights_of_a_removed_stage_names_the_training_command() {
    let read = |version: u32, kind: &str| {
        xel::Models::read(&[repository(&format!("tests/homes/{version}/models/{kind}.json"))]).unwrap()
    };
    assert!(read(1, "linker").notice().unwrap().contains("`xel train linker`"));
    assert!(read(2, "retrieval").notice().unwrap().contains("`xel train retrieval`"));
    assert_eq!([read(2, "linker").notice(), read(3, "retrieval").notice()], [None; 2]);
}

#[test]
fn a_linker_of_version_2_scores_no_worse_on_its_gold() {
    let [gold, model, released] =
        ["gold", "linker", "scores"].map(|name| repository(&format!("tests/homes/2/surnames/{name}.json")));
    let released: serde_json::Value = serde_json::from_slice(&fs::read(released).unwrap()).unwrap();
    let evaluate = |options: &[&str]| {
        Scratch::empty().run(&[&["eval", "linking", &gold, "--home", &repository("demo")], options].concat()).json()
    };
    let [built_in, migrated] =
        [evaluate(&[]), evaluate(&["--model", &model])].map(|report| report["files"][0]["accuracy"].as_f64().unwrap());
    assert!(
        migrated >= released["accuracy"].as_f64().unwrap() && migrated > built_in + 10.0,
        "{built_in} {migrated} {released}"
    );
}

/// Errors are welcome here.
fn use_every_part(folder: &Path) -> xel::Result<()> {
    let home = Home::open(folder)?;
    let _ = (Info::of(&home), xel::words::translate(&home, &["Hund", "Fluss"], None));
    let engine = Engine::new(&home)?;
    for method in [Method::Lattice, Method::Paper] {
        let mut options = Options::default();
        (options.method, options.explain) = (method, true);
        let found = engine.retrieve(&Mention::new("Blue Fluss Hunde (Einstien)", None), &options).unwrap_or_default();
        for entity in found.candidates.iter().map(|candidate| candidate.entity) {
            let related = entity.types().chain(entity.links()).chain(entity.facts().map(|fact| fact.1));
            related.for_each(|other| drop((other.label(), other.description(), engine.resolve(&other.uri()))));
        }
    }
    let _ = engine.link(&Document::new("the pet", None, &["Hund", "Katze", "Xqz"]), &Default::default());
    engine.annotate(TEXT, None, &Default::default()).map(drop)
}

/// `XEL_FLIPS` sets how many bytes of each file are changed, one at a time.
#[test]
fn no_changed_byte_or_cut_panics() {
    let flips: u64 = std::env::var("XEL_FLIPS").map_or(150, |count| count.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(9);
    for (version, file) in [1, 2, 3].into_iter().flat_map(|version| files_of(version).map(move |file| (version, file)))
    {
        let (intact, name) = (fs::read(file.path()).unwrap(), format!("home/{}", file.file_name().display()));
        for round in (0..flips).filter(|_| !intact.is_empty()) {
            let (scratch, mut changed, place) = (copy_of(version), intact.clone(), random.usize(..intact.len()));
            if round % 25 == 0 {
                changed.truncate(place);
            } else {
                changed[place] ^= random.u8(1..);
            }
            scratch.write(&name, &changed);
            let home = scratch.path("home");
            assert!(Home::open(&home).map_or(true, |home| !home.verify().is_empty()), "{name} at {place}");
            let _ = use_every_part(&home);
            if round % 10 == 1 {
                let mut sources = UpdateSources::default();
                sources.paths.push(scratch.path("more.csv"));
                let _ = update(&home, &sources, &Progress::default());
            }
        }
    }
}
