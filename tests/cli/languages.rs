use serde_json::json;

use crate::support::*;

const GERMAN: &str = "Welche Städte liegen an dem Fluss, der durch die Mitte des Landes nach Norden fließt?";
const FINNISH: &str = "Mitkä kaupungit sijaitsevat sen joen varrella, joka virtaa maan keskiosan halki pohjoiseen?";

/// The word `pain` means something else in each language.
fn false_friends() -> Scratch {
    let home = Scratch::with_kb(&labels(&["Bread", "Agony", "Pain"]));
    home.add_dictionary("fr", "pain bread");
    home.add_dictionary("de", "pain agony");
    home
}

fn found(home: &Scratch, file: &str, record: serde_json::Value, options: &[&str]) -> Vec<String> {
    home.write(file, json!(vec![record; 8]).to_string());
    let mut found = names(
        &home.run(&[&["retrieve", file, "--without", "names"], options].concat()).json()[0]["xel_cr_results"]["pain"],
    );
    found.retain(|name| name != "Pain");
    found.sort();
    found
}

#[test]
fn the_record_beats_the_option_which_beats_the_text_which_beats_the_name() {
    let home = false_friends();
    let german = json!({"keywords": ["pain"], "context": GERMAN});
    assert_eq!(found(&home, "q.json", german.clone(), &[]), ["Agony"]);
    assert_eq!(found(&home, "q_xx.json", german.clone(), &[]), ["Agony"]);
    assert_eq!(found(&home, "q_fr.json", german.clone(), &[]), ["Agony"]);
    assert_eq!(found(&home, "q_fr.json", json!({"keywords": ["pain"]}), &[]), ["Bread"]);
    assert_eq!(found(&home, "q_fr.json", german.clone(), &["--lang", "DE-at"]), ["Agony"]);
    assert_eq!(found(&home, "q.json", json!({"keywords": ["pain"], "lang": "fr"}), &["--lang", "de"]), ["Bread"]);
    assert!(found(&home, "q_en.json", json!({"keywords": ["pain"]}), &[]).is_empty());
}

#[test]
fn in_doubt_every_pack_is_searched() {
    assert_eq!(found(&false_friends(), "q.json", json!({"keywords": ["pain"]}), &[]), ["Agony", "Bread"]);
}

#[test]
fn only_the_papers_method_needs_a_pack() {
    let home = false_friends();
    assert_eq!(home.best("agonia", "it"), "Agony");
    home.run(&["retrieve", "-m", "pain", "--lang", "it", "--method", "paper"]).fails(1, "xel add-language it");
    home.write("q.json", json!(vec![json!({"keywords": ["joki"], "context": FINNISH}); 8]).to_string());
    home.run(&["retrieve", "q.json", "--method", "paper"]).fails(1, "xel add-language fi");
}

#[test]
fn simwords_need_no_pack() {
    let record = json!({"keywords": ["pain"], "simwords": {"pain": {"Pain": [["bread", 0.6], ["breads", 0.5]]}}});
    assert_eq!(found(&false_friends(), "q.json", record, &["--lang", "it"]), ["Bread"]);
}
