//! Results never take the place of what they were made from, and nothing that was asked for is dropped.

use std::fs;

use serde_json::json;

use crate::support::{Run, Scratch, page};

#[test]
fn an_input_is_overwritten_only_by_its_own_records() {
    let scratch = Scratch::empty();
    let table = "id,label\n1,Bonn\n";
    scratch.write("kb/kb.csv", table);
    scratch.run(&["build-index", "kb/kb.csv", "-o", "kb/kb.csv"]).fails(2, "is among the input");
    scratch.run(&["build-index", "kb", "-o", "./kb/kb.csv"]).fails(2, "is among the input");
    assert_eq!(fs::read_to_string(scratch.path("kb/kb.csv")).unwrap(), table);
    scratch.run(&["build-index", "kb"]).json();
    scratch.write("text.txt", "In Bonn.");
    scratch.run(&["annotate", "text.txt", "-o", "text.txt", "--format", "table"]).fails(2, "is among the input");
    scratch.write("names.csv", "mention,note\nBonn,kept\n");
    scratch.run(&["link", "names.csv", "-o", "names.csv"]).text();
    assert!(fs::read_to_string(scratch.path("names.csv")).unwrap().contains("Bonn,kept,1,Bonn"));
}

#[test]
fn a_folder_is_annotated_without_its_earlier_results_and_lines_name_their_file() {
    let scratch = Scratch::demo();
    scratch.write("texts/a.txt", "Albert Einstein\nGermany\n");
    for _ in 0..2 {
        scratch.run(&["annotate", "texts", "--lines", "-o", "texts/out.json"]).text();
    }
    let records: serde_json::Value =
        serde_json::from_slice(&fs::read(scratch.path("texts/out.json")).unwrap()).unwrap();
    let ids: Vec<_> = records.as_array().unwrap().iter().map(|record| &record["id"]).collect();
    assert_eq!(ids, ["texts/a.txt:1", "texts/a.txt:2"]);
}

#[test]
fn a_table_on_standard_input_is_told_by_its_header() {
    let scratch = Scratch::demo();
    scratch.write("table", "n;mention\n1;Albert Einstein\n");
    let records = Run::of(scratch.xel(&["link", "-"]).stdin(fs::File::open(scratch.path("table")).unwrap())).json();
    assert_eq!(page(&records[0]["links"]["Albert Einstein"]), "Albert_Einstein");
}

#[test]
fn a_stray_quote_in_tsv_is_reported_and_a_quoted_line_break_is_read() {
    let scratch = Scratch::empty();
    scratch.write("kb.tsv", "id\tlabel\n1\t\"Heroes\n2\tLow\n3\t12\" single\n");
    scratch.run(&["build-index", "kb.tsv"]).fails(1, "kb.tsv:2: a stray quote swallows");
    scratch.write("kb.tsv", "id\tlabel\n1\t\"Two\nlines\"\n");
    scratch.run(&["build-index", "kb.tsv"]).json();
    scratch.write("changes.csv", "id,lable\n1,One\n");
    scratch.run(&["update", "changes.csv"]).fails(1, "no column to change among \"id, lable\"");
}

#[test]
fn nif_places_a_keyword_in_any_letter_case() {
    let arguments = ["link", "-m", "germany", "--context", "In Germany", "--format", "nif"];
    let turtle = Scratch::demo().run(&arguments).text();
    assert!(turtle.contains("\"In Germany\"") && turtle.contains("char=3,10"), "{turtle}");
}

#[test]
fn gold_without_places_is_not_scored_as_missed() {
    let scratch = Scratch::demo();
    scratch.write("gold.json", json!({"text": "In Bonn", "mentions": [{"text": "Bonn", "uri": "x"}]}).to_string());
    scratch.run(&["eval", "annotation", "gold.json"]).fails(1, "have no \"start\"");
}

#[test]
fn an_unknown_class_does_not_contradict_a_type() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", "id,label,type\n1,Avon,Stream\n2,Avon,Person\n");
    scratch.run(&["build-index", "kb.csv"]).json();
    let records = scratch.run(&["link", "-m", "Avon", "--type", "LOC", "--min-confidence", "0"]).json();
    assert_eq!(page(&records[0]["links"]["Avon"]), "1");
}

#[test]
fn completions_name_the_commands() {
    assert!(Scratch::demo().run(&["completions", "bash"]).text().contains("build-index"));
}
