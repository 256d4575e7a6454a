//! A reviewer's decisions are never overwritten, moved to another entity or altered.

use std::fs;

use crate::support::{Scratch, get_column};

const COMPANIES: &str = "id,label\n1,Acme Tools\n2,Bolt Works\n3,Crane Steel\n";

fn build_home(csv: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.build_table(csv);
    scratch
}

fn write_workbook(scratch: &Scratch, name: &str, sheets: &[&[&[&str]]]) {
    let mut workbook = rust_xlsxwriter::Workbook::new();
    for rows in sheets {
        workbook.add_worksheet().write_row_matrix(0, 0, rows.iter().map(|row| row.iter().copied())).unwrap();
    }
    workbook.save(scratch.path(name)).unwrap();
}

#[test]
fn an_existing_table_is_replaced_only_if_it_is_readable_and_has_no_decision() {
    let scratch = build_home(COMPANIES);
    scratch.write("sheet.csv", "name\nAcme Tools\n");
    let (notes, header): (&[&[&str]], &[&str]) = (&[&["to do"]], &["name", "xel_decision"]);
    write_workbook(&scratch, "second-sheet.xlsx", &[notes, &[header, &["Acme", "1"]]]);
    write_workbook(&scratch, "undecided.xlsx", &[notes, &[header, &["Acme", ""]]]);
    scratch.write("damaged.xlsx", b"PK\x03\x04 truncated");
    scratch.write("windows.csv", b"name,xel_decision\nM\xfcller,\nAcme,1\n");
    scratch.write("ragged.csv", "name,xel_decision\nBolt,,note\nAcme,1\n");
    scratch.write("renamed.txt", "name;XEL Decision\nAcme;1\n");
    scratch.write("wide.csv", format!("name,{},xel_decision\nAcme,,1\n", "x".repeat(100_000)));
    for name in ["second-sheet.xlsx", "damaged.xlsx", "windows.csv", "ragged.csv", "renamed.txt", "wide.csv"] {
        let (before, format) =
            (fs::read(scratch.path(name)).unwrap(), if name.ends_with("xlsx") { "xlsx" } else { "csv" });
        scratch.run(&["link", "sheet.csv", "-o", name, "--format", format]).fails(2, "your decisions");
        assert_eq!(fs::read(scratch.path(name)).unwrap(), before);
    }
    scratch.run(&["link", "sheet.csv", "-o", "undecided.xlsx"]).text();
}

#[test]
fn ok_stays_with_the_entity_that_the_reviewer_saw() {
    let scratch = build_home("id,label\n1,Acme Tools\n2,Bolt Works\n3,Crane Steel\n4,Acme\n5,Delta Paper\n");
    scratch.write(
        "reviewed.csv",
        "name,xel_uri,xel_label,xel_decision\nAcme,1,Acme Tools,ok\nBolt Works,2,Bolt Works,ok\n\
         Crane Steel,,,ok\nDelta Paper,5,Delta Mills,ok\n",
    );
    let linked = scratch.run(&["link", "reviewed.csv", "--format", "csv"]).text();
    assert_eq!(get_column(&linked, "xel_uri"), ["4", "2", "3", "5"]);
    assert_eq!(
        get_column(&linked, "xel_decision"),
        ["Acme Tools <1>", "ok", "no match", "stale: ok for Delta Mills (5)"]
    );
    scratch.write("reassigned.csv", "name,xel_uri,xel_label,xel_decision\nDelta,5,Delta Mills,ok\n");
    scratch.run(&["remember", "reassigned.csv"]).fails(1, "now denotes another entity");
}

#[test]
fn a_chosen_or_typed_id_is_stale_once_it_denotes_another_entity() {
    let scratch = build_home("id,label\n1,Aachen\n2,=Bolt: Works\n");
    let header = "name,xel_uri,xel_label,xel_decision";
    for row in ["Berlin,,,Berlin: A capital <1>", "Berlin,1,Berlin,1"] {
        scratch.write("reviewed.csv", format!("{header}\n{row}\n"));
        scratch.run(&["remember", "reviewed.csv"]).fails(1, "now denotes another entity");
        scratch.run(&["link", "reviewed.csv", "-o", "again.csv"]).text();
        scratch.run(&["remember", "again.csv"]).fails(1, "decision is stale");
        std::fs::remove_file(scratch.path("again.csv")).unwrap();
    }
    scratch.write("reviewed.csv", format!("{header}\nBolt,,,Bolt: Works: A maker <2>\n"));
    assert_eq!(scratch.run(&["remember", "reviewed.csv"]).json()["stored"], 1);
}

#[test]
fn linking_again_refreshes_the_added_properties_and_candidates() {
    let scratch = build_home("id,label,country\n1,Acme Tools,Mali\n2,Bolt Works,Peru\n");
    let header = "name,xel_uri,xel_country,xel_candidate_1_uri,xel_note";
    scratch.write("linked.csv", format!("{header}\nBolt Works,9,Atlantis,9,mine\n"));
    let linked = scratch.run(&["link", "linked.csv", "--format", "csv"]).text();
    let cells = ["xel_candidate_1_uri", "xel_country", "xel_note"].map(|column| get_column(&linked, column).concat());
    assert_eq!(cells, ["2", "Peru", "mine"]);
}

#[test]
fn a_decision_survives_a_new_property_and_is_stale_once_its_id_moves_or_vanishes() {
    let scratch = build_home(COMPANIES);
    scratch.write("reviewed.csv", "name,country,xel_decision\nthe usual,Peru,2\nthe other,Chad,3\n");
    scratch.run(&["remember", "reviewed.csv"]).json();
    let link_rows = || scratch.link_rows("name,country\nthe usual,Peru\nthe other,Chad\n");
    let report = scratch.build_table("id,label,country\n1,Acme Tools,Mali\n2,Bolt Works,Peru\n3,Crane Steel,Chad\n");
    assert_eq!((link_rows(), &report["stale_decisions"]), (vec!["2".to_owned(), "3".to_owned()], &0.into()));

    scratch.write("source.csv", "id,label\n1,Acme Tools\n2,Crane Steel\n");
    let report = scratch.run(&["build-index", "source.csv", "--replace-index"]).json();
    assert_eq!((link_rows(), &report["stale_decisions"]), (vec![String::new(); 2], &2.into()));
    assert!(report["warnings"][0].as_str().unwrap().contains("\"the usual\" is stale"));
    let listed = scratch.run(&["remember", "--list", "--format", "csv"]).text();
    assert!(get_column(&listed, "status").iter().all(|status| status.starts_with("stale")), "{listed}");

    scratch.write("source.csv", COMPANIES);
    scratch.run(&["build-index", "source.csv", "--replace-index"]).json();
    assert_eq!(link_rows(), ["2", "3"]);
}

#[test]
fn a_decision_follows_an_update_of_its_entity_but_not_a_namesake_that_takes_its_id() {
    let scratch = build_home("id,label,country\n1,Lagos,Nigeria\n2,Lagos,Portugal\n3,Faro,Portugal\n");
    scratch.write("reviewed.csv", "name,xel_decision\nthe beach,2\nthe airport,3\n");
    scratch.run(&["remember", "reviewed.csv"]).json();
    scratch.write("renamed.csv", "id,label\n3,Faro City\n");
    scratch.run(&["update", "renamed.csv"]).json();
    assert_eq!(scratch.link_rows("name\nthe beach\nthe airport\n"), ["2", "3"]);
    scratch.build_table("id,label,country\n1,Lagos,Portugal\n2,Lagos,Nigeria\n3,Faro,Portugal\n");
    assert_eq!(scratch.link_rows("name\nthe beach\nthe airport\n"), ["", "3"]);
}

#[test]
fn the_formula_guard_round_trips_and_spares_phone_numbers() {
    let scratch = build_home(COMPANIES);
    scratch.write("sheet.csv", "name,phone,note\n@support,+49 30 1234,=1+1\nAcme Tools,-(0)5/7.1,+cmd\n");
    scratch.run(&["link", "sheet.csv", "-o", "first.csv"]).text();
    let first = scratch.read("first.csv");
    assert_eq!(get_column(&first, "phone"), ["+49 30 1234", "-(0)5/7.1"]);
    assert_eq!(get_column(&first, "note"), ["'=1+1", "'+cmd"]);
    scratch.run(&["link", "first.csv", "-o", "first.csv"]).text();
    assert_eq!(get_column(&scratch.read("first.csv"), "name"), ["'@support", "Acme Tools"]);
    scratch.write("reviewed.csv", "name,xel_decision\n'@support,2\n");
    scratch.run(&["remember", "reviewed.csv"]).json();
    assert_eq!(scratch.run(&["remember", "--list"]).json()[0]["name"], "@support");
}
