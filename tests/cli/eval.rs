use serde_json::json;

use crate::support::*;

#[test]
fn a_gold_uri_has_its_best_rank_under_any_keyword() {
    let demo = Scratch::demo();
    let uri = |page: &str| format!("<{RESOURCE}{page}>");
    let results = json!({"a": [[uri("X"), 2], [uri("B_(b)"), 1]], "b": [[uri("A"), 1]]});
    let gold = [uri("A"), uri("B_%28b%29"), uri("Category:C"), format!("<{ONTOLOGY}City>")];
    demo.write("given.json", json!([{"keywords": ["a", "b"], "uris": gold, "xel_cr_results": results}]).to_string());
    let file = &demo.run(&["eval", "retrieval", "given.json"]).json()["files"][0];
    assert_eq!([&file["recall@1"], &file["recall@10"], &file["mrr"]], [25.0, 50.0, 37.5]);
    assert_eq!([&file["kinds"]["resource"]["recall@10"], &file["kinds"]["class"]["recall@1000"]], [100.0, 0.0]);
}

#[test]
fn the_samples_score_the_same_directly_and_from_saved_results() {
    let demo = Scratch::demo();
    let [german, russian] = ["de", "ru"].map(|language| repository(&format!("QALD_data/sample_{language}.json")));
    let report = demo.run(&["eval", "retrieval", &german, &russian]).json();
    let recall = |file: usize| report["files"][file]["recall@10"].as_f64().unwrap();
    assert_eq!(report["mean"]["recall@10"], (recall(0) + recall(1)) / 2.0);
    assert!(recall(0) > 60.0 && recall(1) > 60.0, "{report}");
    demo.run(&["retrieve", &german, "-o", "saved.json"]).text();
    assert_eq!(demo.run(&["eval", "retrieval", "saved.json"]).json()["mean"]["mrr"], report["files"][0]["mrr"]);
}

#[test]
fn missing_gold_is_named_with_its_line() {
    let demo = Scratch::demo();
    demo.write("q.json", "[\n{\"keywords\": [\"Berlin\"]}]");
    demo.run(&["eval", "retrieval", "q.json"]).fails(1, "q.json:2: the record has no \"uris\"");
}

#[test]
fn the_report_lists_a_wrong_link_of_a_keyword_without_gold() {
    let demo = Scratch::demo();
    demo.write("q.json", json!([{"keywords": ["Berlin", "Wien"], "uris": [format!("{RESOURCE}Berlin")]}]).to_string());
    demo.run(&["eval", "linking", "q.json", "--report", "report.html"]).json();
    let report = demo.read("report.html");
    let section = report.split("id=\"wrong-links\"").nth(1).unwrap().split("<h2>").next().unwrap();
    assert!(section.contains("resource/Vienna") && !section.contains("resource/Berlin"), "{section}");
    demo.run(&["eval", "linking", "q.json", "--report", "absent/report.html"]).fails(1, "absent does not exist");
}
