//! A link can be trusted: what gets none, why, and what a confidence depends on.

use serde_json::{Value, json};

use crate::support::{RESOURCE, Scratch, label, labels, namesakes, page, relations, repository};

fn link(scratch: &Scratch, mention: &str, options: &[&str]) -> Value {
    scratch.run(&[&["link", "-m", mention], options].concat()).json()[0].take()
}

#[test]
fn nil_says_whether_several_fit_or_none_and_candidates_are_listed_on_request() {
    let scratch = Scratch::with_kb(&namesakes());
    let status = |mention| link(&scratch, mention, &[])["status"][mention].take();
    assert_eq!(["Angela Merkel", "Mercury", "Xqzzvy"].map(status), ["linked", "ambiguous", "none"]);
    assert!(link(&scratch, "Mercury", &[])["candidates"].is_null());
    let record = link(&scratch, "Mercury", &["--candidates", "2"]);
    let listed = record["candidates"]["Mercury"].as_array().unwrap();
    assert!(record["links"]["Mercury"].is_null());
    assert!(listed.len() == 2 && listed.iter().all(|each| each["label"].as_str().unwrap().starts_with("Mercury (")));
    let sum: f64 = listed.iter().map(|each| each["confidence"].as_f64().unwrap()).sum();
    assert!((0.5..=1.001).contains(&sum), "{record}");
}

#[test]
fn a_confidence_depends_on_nothing_that_the_caller_asks_to_see() {
    let demo = Scratch::demo();
    for mention in ["Springfield", "Georgia", "Albert Einstein", "New York"] {
        let best = |options: &[&str]| {
            link(&demo, mention, &[&["--min-confidence", "0"], options].concat())["links"][mention].take()
        };
        for options in [&["--candidates", "7"][..], &["--explain"], &["--lang", "en"]] {
            assert_eq!(best(options), best(&[]), "{mention} {options:?}");
        }
    }
}

#[test]
fn placeholders_signs_and_invented_names_get_no_link() {
    let names = ["?", "-", "NULL", "#REF!", "k.A.", "n/a", "😀", "...", "Müller Zwiebelturm GmbH", "Europäische"];
    for name in names {
        assert_eq!(link(&Scratch::demo(), name, &[])["status"][name], "none", "{name}");
    }
}

#[test]
fn footnote_marks_are_no_part_of_a_name_unless_the_home_has_them() {
    for name in ["Germany*", "Germany [12]", "Germany[a][3]", "Germany †", "Germany 🇩🇪"] {
        assert_eq!(page(&link(&Scratch::demo(), name, &[])["links"][name]), "Germany", "{name}");
    }
    let scratch = Scratch::with_kb(&labels(&["Sagittarius_A", "Sagittarius_A*"]));
    for name in ["Sagittarius A", "Sagittarius A*"] {
        assert_eq!(page(&link(&scratch, name, &["--min-confidence", "0"])["links"][name]), name.replace(' ', "_"));
    }
}

#[test]
fn an_exact_name_wins_over_a_translation() {
    let scratch = Scratch::with_kb(&labels(&["El_País", "Country_music", "Country", "The_Country"]));
    scratch.add_dictionary("es", "país country\nel the\n");
    assert_eq!(page(&link(&scratch, "El País", &["--lang", "es"])["links"]["El País"]), "El_País");
}

#[test]
fn neighbours_are_no_context_of_a_mention() {
    let text = "Angela Merkel hat in Berlin gesagt, Deutschland brauche die SPD.";
    let record = &Scratch::demo().run(&["link", "-m", "Berlin", "-m", "Deutschland", "--context", text]).json()[0];
    assert_eq!(["Berlin", "Deutschland"].map(|name| page(&record["links"][name])), ["Berlin", "Germany"]);
}

#[test]
fn coherence_holds_when_one_name_stands_inside_another() {
    let mut kb = labels(&["Niger_(country)", "Niger_(painter)", "Nigeria", "Nigerian_Gallery", "Chad"]);
    kb += &relations("wikiPageWikiLink", &[("Niger_(country)", "Nigeria"), ("Niger_(painter)", "Nigerian_Gallery")]);
    let scratch = Scratch::with_kb(&kb);
    for (other, expected) in [("Nigeria", "Niger_(country)"), ("Nigerian Gallery", "Niger_(painter)")] {
        let record = link(&scratch, "Niger", &["-m", other, "--context", "", "--min-confidence", "0"]);
        assert_eq!(page(&record["links"]["Niger"]), expected);
    }
}

#[test]
fn in_a_users_table_variants_are_linked_and_near_misses_are_not() {
    let scratch = Scratch::empty();
    scratch.run(&["build-index", &repository("tests/near_misses/entities.csv")]).json();
    let records = scratch.run(&["link", &repository("tests/near_misses/names.tsv")]).json();
    let (mut lost, mut wrong) = (Vec::new(), Vec::new());
    for record in records.as_array().unwrap() {
        let name = record["name"].as_str().unwrap();
        match record["links"][name]["uri"].as_str().unwrap_or_default() {
            found if found == record["gold"] => {}
            "" => lost.push(name),
            _ => wrong.push(name),
        }
    }
    assert!(lost.len() <= 5 && wrong.len() <= 2, "lost {lost:?}, wrong {wrong:?}");
}

#[test]
fn a_word_or_unit_that_only_looks_alike_makes_another_name() {
    let scratch = Scratch::empty();
    scratch.write(
        "people.csv",
        "id,label\n1,Maria Garcia\n2,Paul Martin\n3,Katherine Johnson\n4,John Smith\n5,Ibuprofen 200 mg\n",
    );
    scratch.run(&["build-index", "people.csv"]).json();
    let uri = |name: &str| scratch.run(&["link", "-m", name]).json()[0]["links"][name]["uri"].clone();
    for other in ["Mario Garcia", "Paula Martin", "Martin, Paula", "Joan Smith", "Ibuprofen 200 mcg"] {
        assert_eq!(uri(other), Value::Null, "{other}");
    }
    assert_eq!([uri("Catherine Johnson"), uri("Jhon Smith"), uri("ibuprofen 200mg")], ["3", "4", "5"]);
}

#[test]
fn a_linker_of_format_1_comes_with_a_notice() {
    let run =
        Scratch::demo().run(&["link", "-m", "Germany", "--model", &repository("tests/homes/1/models/linker.json")]);
    assert!(run.stderr.contains("xel train linker"), "{}", run.stderr);
    assert_eq!(page(&run.json()[0]["links"]["Germany"]), "Germany");
}

#[test]
fn eval_tells_gold_that_the_home_lacks_searches_classes_and_compares_runs() {
    let scratch = Scratch::with_kb(&(namesakes() + &label("Category:Rivers", "Rivers", "en")));
    let record = |name: &str, gold: &str| json!({"keywords": [name], "uris": [format!("<{RESOURCE}{gold}>")]});
    let gold = [record("Germany", "Germany"), record("Rivers", "Category:Rivers"), record("Ulm", "Ulm")];
    scratch.write("gold.json", json!(gold).to_string());
    scratch.run(&["eval", "linking", "gold.json", "--min-confidence", "0", "-o", "forced.json"]).text();
    let forced: Value = serde_json::from_slice(&std::fs::read(scratch.path("forced.json")).unwrap()).unwrap();
    let file = &forced["files"][0];
    assert_eq!((&file["errors"]["not_in_home"], file["recall"].as_f64().unwrap().round()), (&json!(1), 67.0), "{file}");

    let strict =
        ["eval", "linking", "gold.json", "--min-confidence", "1", "--against", "forced.json", "--report", "r.html"];
    let report = scratch.run(&strict).json();
    assert!(report["files"][0]["against"]["recall"]["difference"].as_f64() < Some(-66.0), "{report}");
    scratch.run(&["eval", "retrieval", "gold.json", "--report", "s.html"]).json();
    for name in ["r.html", "s.html"] {
        assert!(std::fs::read_to_string(scratch.path(name)).unwrap().contains("Ulm"));
    }
}
