use serde_json::json;
use unicode_normalization::UnicodeNormalization;

use crate::support::*;

#[test]
fn the_readme_command_finds_the_seven_wonders_in_the_demo() {
    let run = Scratch::demo().run(&["retrieve", &repository("toydata/input_de.json")]);
    assert!(run.stderr.contains("demo"));
    let record = &run.json()[0];
    let mention = "Sieben Wunder der Antiken Welt";
    assert_eq!(names(&record["xel_cr_results"][mention])[0], "Seven_Wonders_of_the_Ancient_World");
    assert_eq!(record["plausible_en_mentions"][mention].as_array().unwrap().len(), 20);
}

#[test]
fn unicode_form_and_letter_case_do_not_matter() {
    let demo = Scratch::demo();
    for mention in ["Alexander der Große", "Römisches Reich", "Чёрное море"] {
        for method in ["lattice", "paper"] {
            let find = |mention: &str| demo.find(mention, &["--method", method]);
            let expected = find(mention);
            assert!(!expected.is_empty());
            for variant in [mention.nfd().collect(), mention.to_uppercase(), format!(" {}\t", mention.to_lowercase())] {
                assert_eq!(find(&variant), expected, "{variant}");
            }
        }
    }
}

#[test]
fn any_name_is_searchable_and_no_mention_is_query_syntax() {
    let pages = ["The_The", "The_Who", "A", "Vitamin", "Vitamin_A", "1984", "AC/DC", "C", "C++", "!!!", "Not_Or_And"];
    let home = Scratch::with_kb(&labels(&pages));
    for page in pages {
        assert_eq!(home.best(&page.replace('_', " "), "en"), page);
    }
    for method in ["lattice", "paper"] {
        assert_eq!(home.find("-title:(1984* AND \"", &["--method", method])[0], "1984");
        assert_eq!(home.find("the the", &["--method", method])[0], "The_The");
        assert!(home.find("", &["--method", method]).is_empty());
        assert!(home.find(" \t", &["--method", method]).is_empty());
    }
}

#[test]
fn ties_go_to_articles_before_categories_and_then_by_uri() {
    let kb = labels(&["Category:Physics"]) + &label("Zeta", "Physics", "en") + &label("Delta", "Physics", "en");
    let home = Scratch::with_kb(&kb);
    assert_eq!(home.find("physics", &["--method", "paper"]), ["Delta", "Zeta", "Category:Physics"]);
    assert_eq!(home.find("physics", &["--without", "reranking"]), ["Delta", "Zeta", "Category:Physics"]);
    assert_eq!(home.find("physics", &["--kinds", "category,class"]), ["Category:Physics"]);
}

#[test]
fn scores_fall_and_a_short_list_is_the_start_of_a_long_one() {
    let demo = Scratch::demo();
    let mention = "Geschichte des Krieges im Land der Stadt";
    let results = &demo.run(&["retrieve", "-m", mention]).json()[0]["xel_cr_results"][mention];
    let scores: Vec<f64> = results.as_array().unwrap().iter().map(|pair| pair[1].as_f64().unwrap()).collect();
    assert!(scores.len() > 150 && scores.is_sorted_by(|a, b| a >= b));
    for top in [1, 7, 150] {
        assert_eq!(demo.find(mention, &["--top", &top.to_string()]), names(results)[..top]);
    }
}

#[test]
fn output_is_the_same_on_any_number_of_threads() {
    let demo = Scratch::demo();
    let words = ["Krieg", "Meer", "König", "der", "Stadt", "война", "Sprache", "Berlin", "2", "Weltmeer"];
    let mut random = fastrand::Rng::with_seed(6);
    let mut mention = || (0..3).filter_map(|_| random.choice(words)).collect::<Vec<_>>().join(" ");
    let records: Vec<_> = (0..300).map(|id| json!({"id": id, "keywords": [mention(), mention()]})).collect();
    demo.write("many.json", json!(records).to_string());
    for method in ["lattice", "paper"] {
        let run = |threads| demo.run(&["retrieve", "many.json", "--method", method, "--threads", threads]).text();
        assert!(run("1") == run("5"));
    }
}

#[test]
fn the_parts_of_an_explanation_add_up_to_the_score() {
    let output = Scratch::demo().run(&["retrieve", "-m", "Schwarzes Meer", "--lang", "de", "--explain"]).json();
    let explanation = &output[0]["explanation"]["Schwarzes Meer"];
    assert!(explanation["words"][1]["alternatives"].as_array().unwrap().iter().any(|each| each["text"] == "sea"));
    assert_eq!(explanation["candidates"][0]["uri"], "<http://dbpedia.org/resource/Black_Sea>");
    for candidate in explanation["candidates"].as_array().unwrap() {
        let sum: f64 = candidate["parts"].as_object().unwrap().values().map(|part| part.as_f64().unwrap()).sum();
        assert!((sum - candidate["score"].as_f64().unwrap()).abs() < 0.02);
    }
}

#[test]
fn a_wrong_call_exits_with_2() {
    let demo = Scratch::demo();
    demo.run(&["retrieve"]).fails(2, "FILE");
    demo.run(&["retrieve", "-m", "x", "--top", "0"]).fails(2, "--top");
    demo.run(&["retrieve", "-m", "x", "--kinds", "planet"]).fails(2, "resource, category or class");
    demo.run(&["add-language", "de"]).fails(2, "--dictionary");
}
