use std::fs;

use serde_json::{Value, json};

use crate::support::*;

fn retrieve(home: &Scratch, record: Value) -> Value {
    home.write("in.json", json!([record]).to_string());
    home.run(&["retrieve", "in.json", "--method", "paper"]).json()[0].take()
}

#[test]
fn a_combination_scores_the_mean_of_its_words_softmax() {
    let home = Scratch::with_kb(&labels(&["Red_Sea"]));
    let (three, one) = (3_f64.ln(), 0.0);
    let words =
        json!({"rotes": [["red,", three], ["reds", one], ["pink", one]], "meer": [["sea", three], ["lake", one]]});
    let output = retrieve(&home, json!({"keywords": ["Rotes Meer"], "simwords": {"Rotes Meer": words}}));
    let expected = [("red sea", 0.675), ("pink sea", 0.475), ("red lake", 0.425), ("pink lake", 0.225)];
    let found: Vec<(String, f64)> =
        serde_json::from_value(output["plausible_en_mentions"]["Rotes Meer"].clone()).unwrap();
    assert_eq!(found.len(), expected.len());
    for (found, (text, score)) in found.iter().zip(expected) {
        assert!(found.0 == text && (found.1 - score).abs() < 1e-12, "{found:?}");
    }
    assert!((output["xel_cr_results"]["Rotes Meer"][0][1].as_f64().unwrap() - 0.675).abs() < 1e-12);
}

#[test]
fn given_mentions_are_searched_among_titles_only() {
    let kb = labels(&["Red_Sea", "Sea", "Gulf"]) + &relations("wikiPageRedirects", &[("Red_Sea_gulf", "Gulf")]);
    let record = json!({"keywords": ["x"], "plausible_en_mentions": {"x": [["the red seas", 0.5]]}});
    let results = &retrieve(&Scratch::with_kb(&kb), record)["xel_cr_results"]["x"];
    assert_eq!(names(results), ["Red_Sea", "Sea"]);
    assert!((results[0][1].as_f64().unwrap() + results[1][1].as_f64().unwrap() - 0.5).abs() < 1e-9);
}

#[test]
#[ignore = "needs XEL_PUBLISHED, a folder with the paper's input_de.json and plausible_de.json"]
fn the_published_example_gives_the_published_mentions() {
    let folder = std::env::var("XEL_PUBLISHED").unwrap();
    let mentions = |output: Value| -> Vec<(String, f64)> {
        serde_json::from_value(output[0]["plausible_en_mentions"]["Sieben Wunder der Antiken Welt"].clone()).unwrap()
    };
    let expected = mentions(serde_json::from_slice(&fs::read(format!("{folder}/plausible_de.json")).unwrap()).unwrap());
    let found =
        mentions(Scratch::demo().run(&["retrieve", &format!("{folder}/input_de.json"), "--method", "paper"]).json());
    assert_eq!((found.len(), expected.len()), (20, 20));
    for (found, expected) in found.iter().zip(&expected) {
        assert!(found.0 == expected.0 && (found.1 - expected.1).abs() < 1e-6, "{found:?} is not {expected:?}");
    }
}
