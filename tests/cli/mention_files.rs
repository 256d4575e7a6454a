//! Mentions in lists, tables and QALD's own files.

use serde_json::{Value, json};

use crate::support::*;

fn cities() -> Scratch {
    let scratch = Scratch::with_kb(&labels(&["Munich", "Cologne", "Nile"]));
    scratch.add_dictionary("de", "münchen munich\nköln cologne\nnil nile\n");
    scratch
}

fn best(records: &Value) -> Vec<String> {
    let lists =
        records.as_array().unwrap().iter().flat_map(|record| record["xel_cr_results"].as_object().unwrap().values());
    lists.filter_map(|list| names(list).into_iter().next()).collect()
}

#[test]
fn lists_tables_and_objects_give_the_same_candidates() {
    let scratch = cities();
    for (name, content, options) in [
        ("list.txt", "München\n\n  Köln \n", &[][..]),
        ("mac.txt", "München\rKöln\r", &[]),
        ("table.tsv", "Visits\n\nn\tMention\n1\tMünchen\n\t\n2\tKöln\n", &[]),
        ("table.csv", "Stadt\nMünchen\nKöln", &["--column", "stadt"]),
        ("objects.jsonl", "{\"mention\": \"München\"}\n\"Köln\"", &[]),
        ("objects.json", r#"[{"to": "München"}, {"to": ["Köln"]}]"#, &["--column", "to"]),
    ] {
        scratch.write(name, content);
        assert_eq!(
            best(&scratch.run(&[&["retrieve", name], options].concat()).json()),
            ["Munich", "Cologne"],
            "{name}"
        );
    }
    scratch.run(&["retrieve", "table.csv"]).fails(1, "among \"Stadt\"; name the column of mentions with --column");
}

#[test]
fn a_table_comes_back_with_its_columns_and_no_formula() {
    let scratch = cities();
    scratch.write("in.csv", "Name;Note;Sum\r\nKöln;\"a, b\r\nc\";-1,5\r\n;=1+1;@x\r\n");
    scratch.run(&["retrieve", "in.csv", "-o", "out.csv"]).text();
    let written = std::fs::read_to_string(scratch.path("out.csv")).unwrap();
    let rows: Vec<_> = csv::ReaderBuilder::new()
        .delimiter(b';')
        .from_reader(written.as_bytes())
        .into_records()
        .map(Result::unwrap)
        .collect();
    assert!(written.starts_with("Name;Note;Sum;xel_rank;xel_uri;xel_score;xel_label;xel_error\r\n"));
    assert_eq!(
        rows[0].iter().take(5).collect::<Vec<_>>(),
        ["Köln", "a, b\r\nc", "-1,5", "1", &format!("{RESOURCE}Cologne")]
    );
    assert_eq!(rows[1], vec!["", "'=1+1", "'@x", "", "", "", "", ""]);
    assert_eq!(scratch.run(&["retrieve", "out.csv", "--format", "csv"]).text(), written);

    scratch.write("other.csv", "Name\nKöln\n");
    scratch.run(&["retrieve", "in.csv", "other.csv", "-o", "both.csv"]).fails(2, "different columns");
}

#[test]
fn qald_files_bring_their_gold() {
    let scratch = cities();
    let query = "PREFIX res: <http://dbpedia.org/resource/> SELECT ?x { res:Nile dbo:source ?x }";
    let wordings = json!([
        {"language": "de", "string": "Wo entspringt der Nil? ", "keywords": "Nil ,  entspringen "},
        {"language": "fa", "keywords": "نیل"},
        {"language": "en", "string": "No keywords"},
    ]);
    let questions =
        json!({"dataset": {}, "questions": [{"id": "7", "question": wordings, "query": {"sparql": query}}]});
    scratch.write("qald.json", questions.to_string());
    scratch.write(
        "qald.xml",
        format!(
            "<?xml version='1.0'?><dataset><question id='7'><string lang='de'>Wo entspringt der Nil?</string>
             <keywords lang='de'><![CDATA[Nil, entspringen]]></keywords><query><![CDATA[{query}]]>\n</query></question></dataset>"
        ),
    );
    let records = scratch.run(&["retrieve", "qald.json"]).json();
    assert_eq!(records, scratch.run(&["retrieve", "qald.xml"]).json());
    assert_eq!((&records[0]["keywords"], &records[0]["lang"]), (&json!(["Nil", "entspringen"]), &json!("de")));
    assert_eq!(scratch.run(&["eval", "retrieval", "qald.xml", "qald.json"]).json()["mean"]["recall@1"], 100.0);
    scratch.run(&["retrieve", "qald.xml", "--lang", "en"]).fails(1, "no question has keywords");
}
