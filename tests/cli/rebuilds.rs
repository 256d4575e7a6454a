//! What `build-index` makes of earlier updates.

use std::fs;

use serde_json::json;

use crate::support::Scratch;

const HEADER: &str = "id,label,aliases,description,country\n";
const OTHERS: &str = "2,Bolt Works,,,Peru\n3,Crane Steel,,,Chad\n";

#[test]
fn an_update_stays_only_where_the_source_field_is_unchanged() {
    let scratch = Scratch::empty();
    scratch.build_table(&format!("{HEADER}1,Acme Tols,,Makes tools,Mali\n{OTHERS}"));
    scratch.write("fix.csv", "id,label,description,country\n1,Acme Tool,Makes hammers,Togo\n4,Delta Paper,,\n");
    scratch.run(&["update", "fix.csv"]).json();
    for round in 0..2 {
        let report = scratch.build_table(&format!("{HEADER}1,Acme Tools,,Makes tools,Niger\n{OTHERS}"));
        let expected = [json!([{"id": "1", "field": "label (en)"}, {"id": "1", "field": "country"}]), json!([])];
        assert_eq!(report["superseded"], expected[round]);
        let entity = scratch.run(&["entity", "1"]).json();
        let fields = [&entity["label"], &entity["description"], &entity["properties"]["country"][0]];
        assert_eq!(fields, ["Acme Tools", "Makes hammers", "Niger"]);
        assert_eq!(scratch.run(&["entity", "4"]).json()["label"], "Delta Paper");
    }
}

#[test]
fn a_corrected_label_does_not_hide_the_new_aliases_of_the_source() {
    let scratch = Scratch::empty();
    scratch.build_table(&format!("{HEADER}1,Acme Tols,,,Mali\n{OTHERS}"));
    scratch.write("fix.csv", "id,label\n1,Acme Tools\n");
    scratch.run(&["update", "fix.csv"]).json();
    scratch.build_table(&format!("{HEADER}1,Acme Tols,Hammer House,,Mali\n{OTHERS}"));
    assert_eq!(scratch.run(&["entity", "1"]).json()["names"]["en"], json!(["Acme Tools", "Hammer House"]));
}

#[test]
fn a_deleted_entity_leaves_no_text_after_a_build_and_stays_deleted() {
    let scratch = Scratch::empty();
    let source = format!("{HEADER}patient-7,Zebulon Quarrington,Zebbie,Has xanthomatosis,Ruritania\n{OTHERS}");
    scratch.build_table(&source);
    scratch.write("deleted.txt", "patient-7\n");
    scratch.run(&["update", "--delete", "deleted.txt"]).json();
    for _ in 0..2 {
        assert_eq!(scratch.build_table(&source)["deleted"], 1);
        scratch.run(&["export", "home.tar"]).text();
        let files = fs::read_dir(scratch.path("home")).unwrap().map(|file| file.unwrap().path());
        for path in files.chain([scratch.path("home.tar")]) {
            let content = String::from_utf8_lossy(&fs::read(&path).unwrap()).to_lowercase();
            for text in ["patient-7", "quarrington", "zebbie", "xanthomatosis", "ruritania"] {
                assert!(!content.contains(text), "{text} is in {}", path.display());
            }
        }
    }
    let report = scratch.build_table(&format!("{HEADER}patient-7,Another Person,,,\n{OTHERS}"));
    assert_eq!((&report["resources"], &report["superseded"][0]["field"]), (&json!(3), &json!("deletion")));
}
