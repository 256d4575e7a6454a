//! Reconciling a sheet: properties, a row and a column as evidence, workbooks, and remembered decisions.

use std::fs;

use calamine::{Data, Reader, Xlsx};
use serde_json::{Value, json};

use crate::server::{Server, form};
use crate::support::Scratch;

const CITIES: &str = "id,label,country,population,founded
paris-fr,Paris,France,2100000,0259-01-01
paris-us,Paris,United States,24000,1844-01-01
goirle,Goirle,Netherlands,23000,
berlin,Berlin,Germany,3600000,1237-10-28
zinder,Zinder,Niger,230000,
lagos-ng,Lagos,Nigeria,8000000,
lagos-pt,Lagos,Portugal,31000,
";

fn cities() -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("cities.csv", CITIES);
    scratch.run(&["build-index", "cities.csv"]).json();
    scratch
}

/// Each row's id, or else its status.
fn answers(scratch: &Scratch, sheet: &str, options: &[&str]) -> Vec<String> {
    scratch.write("sheet.csv", sheet);
    let answer = |record: &Value| {
        let name = record["keywords"][0].as_str().unwrap();
        record["links"][name]["uri"].as_str().or(record["status"][name].as_str()).unwrap().to_owned()
    };
    scratch.run(&[&["link", "sheet.csv"], options].concat()).json().as_array().unwrap().iter().map(answer).collect()
}

#[test]
fn a_column_with_a_propertys_name_decides_rules_out_or_says_nothing() {
    let scratch = cities();
    assert_eq!(scratch.run(&["info"]).json()["properties"], json!(["country", "population", "founded"]));
    let sheet =
        "name,Country\nParis,France\nParis,USA\nParis,Vereinigte Staaten\nParis,\nGorle,Italy\nZinder,Nigeria\n";
    assert_eq!(answers(&scratch, sheet, &[]), ["paris-fr", "paris-us", "paris-us", "ambiguous", "none", "none"]);
    let log = scratch.run(&["link", "sheet.csv"]).stderr;
    assert!(log.contains(r#"column "Country" with the property "country""#), "{log}");
    assert!(log.contains("3 linked, 1 ambiguous, 2 without a match"), "{log}");
}

#[test]
fn other_columns_are_paired_on_request_and_numbers_and_dates_agree_by_value() {
    let scratch = cities();
    let sheet = "name,Einwohner\nLagos,\"31,000\"\nLagos,8000000.0\n";
    assert_eq!(answers(&scratch, sheet, &["--with", "Einwohner=population"]), ["lagos-pt", "lagos-ng"]);
    assert_eq!(answers(&scratch, "name,founded\nParis,1.1.1844\n", &[]), ["paris-us"]);
    scratch.run(&["link", "sheet.csv", "--with", "Land=country"]).fails(2, r#"column "Land""#);
    scratch.run(&["link", "sheet.csv", "--with", "founded=age"]).fails(2, "no property \"age\"");
    scratch.run(&["link", "sheet.csv", "--context", "Notes"]).fails(2, r#"column "Notes""#);
}

#[test]
fn an_update_changes_a_property_and_links_can_carry_it() {
    let scratch = cities();
    scratch.write("change.csv", "id,country\nberlin,Prussia\n");
    scratch.run(&["update", "change.csv"]).json();
    let record = scratch.run(&["link", "-m", "Berlin", "--add", "country", "--add", "population"]).json();
    assert_eq!(record[0]["links"]["Berlin"]["properties"], json!({"country": ["Prussia"], "population": ["3600000"]}));
}

#[test]
fn the_sure_rows_of_a_column_tell_the_type_of_the_others() {
    let scratch = Scratch::empty();
    let (lakes, towns) =
        (["Baikal", "Ladoga", "Titicaca", "Balaton", "Onega"], ["Zurich", "Basel", "Bern", "Chur", "Thun"]);
    let rows = |names: &[&str], class: &str| -> String {
        names.iter().chain(&["Geneva"]).map(|name| format!("{class}/{name},{name},{class}\n")).collect()
    };
    scratch.write("kb.csv", format!("id,label,type\n{}{}", rows(&lakes, "Lake"), rows(&towns, "Town")));
    scratch.run(&["build-index", "kb.csv"]).json();
    for (names, class) in [(lakes, "Lake"), (towns, "Town")] {
        assert_eq!(
            answers(&scratch, &format!("name\nGeneva\n{}\n", names.join("\n")), &[])[0],
            format!("{class}/Geneva")
        );
        assert!(scratch.run(&["link", "sheet.csv"]).stderr.contains(&format!("type is {class:?}")));
    }
    assert_eq!(
        answers(&scratch, "name,kind\nGeneva,Town\nGeneva,Lake\n", &["--type", "kind"]),
        ["Town/Geneva", "Lake/Geneva"]
    );
}

#[test]
fn csv_comes_back_with_its_separator_its_mark_and_its_cells() {
    let scratch = cities();
    scratch.write("sheet.csv", "\u{feff}name;code;sum\r\nBerlin; 007 ;=1+1\r\n");
    let output = scratch.run(&["link", "sheet.csv", "--format", "csv"]).text();
    assert!(
        output.starts_with("\u{feff}name;code;sum;xel_uri;") && output.contains("\r\nBerlin; 007 ;'=1+1;berlin;"),
        "{output}"
    );
}

#[test]
fn a_workbooks_cells_keep_their_types_and_text_stays_text() {
    let scratch = cities();
    let mut workbook = rust_xlsxwriter::Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "read me").unwrap();
    let sheet = workbook.add_worksheet().set_name("Towns").unwrap();
    sheet.write_row(0, 0, ["name", "population", "code", "note", "seen", "day"]).unwrap();
    sheet.write_row(1, 0, ["Lagos", "", "007", "=1+1"]).unwrap().write(1, 1, 31000).unwrap().write(1, 4, true).unwrap();
    let (day, as_day) =
        (rust_xlsxwriter::ExcelDateTime::from_ymd(2024, 2, 29).unwrap(), rust_xlsxwriter::Format::new());
    sheet.write_with_format(1, 5, day, &as_day.set_num_format("dd.mm.yyyy")).unwrap();
    workbook.save(scratch.path("in.xlsx")).unwrap();

    scratch.run(&["link", "in.xlsx"]).fails(1, "Notes, Towns");
    scratch.run(&["link", "in.xlsx", "--column", "name"]).json();
    scratch.run(&["link", "in.xlsx", "--sheet", "Towns", "-o", "out.xlsx"]).text();
    let mut written: Xlsx<_> = calamine::open_workbook(scratch.path("out.xlsx")).unwrap();
    let range = written.worksheet_range("Towns").unwrap();
    let (row, text) = (range.rows().nth(1).unwrap(), |text: &str| Data::String(text.to_owned()));
    assert_eq!(row[..5], [text("Lagos"), Data::Float(31000.0), text("007"), text("=1+1"), Data::Bool(true)]);
    assert!(
        matches!(&row[5..9], [Data::DateTime(day), id, _, Data::Float(_)] if day.as_f64() == 45351.0 && id == "lagos-pt"),
        "{row:?}"
    );

    let columns = ["--id-column", "code", "--label-column", "name", "--sheet", "Towns", "--home", "other"];
    assert_eq!(scratch.run(&[&["build-index", "in.xlsx"], &columns[..]].concat()).json()["resources"], 1);
}

#[test]
fn marked_rows_win_everywhere_outlive_a_rebuild_and_can_be_forgotten() {
    let scratch = cities();
    let sheet = "name,country\nParis,\nBerlin,Germany\nThe Capital,Germany\nLagos,\nThe Capital,France\n";
    scratch.write("reviewed.csv", "name,country,xel_uri,xel_decision\nParis,,paris-us,ok\nBerlin,Germany,berlin,no match\nThe Capital,Germany,,berlin\nLagos,,lagos-pt,\n");
    assert_eq!(scratch.run(&["remember", "reviewed.csv"]).json()["stored"], 3);
    scratch.run(&["build-index", "cities.csv"]).json();
    assert_eq!(answers(&scratch, sheet, &[]), ["paris-us", "none", "berlin", "ambiguous", "none"]);
    let server = Server::start(&scratch, &[]);
    assert_eq!(server.get("/v1/link?mention=paris").json()["links"]["paris"]["uri"], "paris-us");

    let manifest = fs::read(scratch.path("home/manifest.json")).unwrap();
    scratch.write("wrong.csv", "name,xel_decision\nLagos,lagos-ng\nZinder,zindr\n");
    scratch.run(&["remember", "wrong.csv"]).fails(1, "wrong.csv:3: the home has no entity \"zindr\"");
    scratch.run(&["remember", "sheet.csv"]).fails(1, "no column xel_decision");
    assert_eq!(fs::read(scratch.path("home/manifest.json")).unwrap(), manifest);

    scratch.run(&["remember", "--forget", "PARIS"]).json();
    let names = scratch.run(&["remember", "--list"]).json();
    assert_eq!(
        names.as_array().unwrap().iter().map(|each| &each["name"]).collect::<Vec<_>>(),
        ["Berlin", "The Capital"]
    );
    assert_eq!(answers(&scratch, sheet, &[])[0], "ambiguous");
}

#[test]
fn openrefine_gets_properties_to_send_and_to_fetch() {
    let server = Server::start(&cities(), &[]);
    assert_eq!(server.get("/reconcile/suggest/property?prefix=cou").json()["result"][0]["id"], "country");
    let ask =
        |field: &str, value: Value| server.ask("POST /reconcile", &[], &form(&[(field, &value.to_string())])).json();
    let found = ask("queries", json!({"q": {"query": "Paris", "properties": [{"pid": "country", "v": "USA"}]}}));
    assert_eq!([&found["q"]["result"][0]["id"], &found["q"]["result"][0]["match"]], [&json!("paris-us"), &json!(true)]);
    let rows = ask("extend", json!({"ids": ["berlin"], "properties": [{"id": "country"}]}))["rows"].take();
    assert_eq!(rows, json!({"berlin": {"country": [{"str": "Germany"}]}}));
}

#[test]
fn a_value_that_only_looks_like_the_entitys_conflicts_but_another_spelling_agrees() {
    let scratch = Scratch::empty();
    let firms = "id,label,country\n1,Anna Kos,Slovenia\n2,Han Motors,South Korea\n3,Sahel Trade,Niger\n4,Ferro,Italy\n";
    scratch.write("firms.csv", firms);
    scratch.run(&["build-index", "firms.csv"]).json();
    let others = "mention,country\nAnna Kos,Slovakia\nHan Motors,North Korea\nSahel Trade,Nigeria\n";
    assert_eq!(answers(&scratch, others, &[]), ["none"; 3]);
    let same = "mention,country\nAnna Kos,Slowenien\nHan Motors,South Corea\nFerro,Italia\nFerro,Italian\n";
    assert_eq!(answers(&scratch, same, &[]), ["1", "2", "4", "4"]);
}

#[test]
fn another_decimal_number_or_sign_is_another_name() {
    let scratch = Scratch::empty();
    scratch.write("goods.csv", "id,label\n1,Cable 1.5 m\n2,Galaxy S24+\n3,C++ Primer\n4,Pack of 1000 nails\n");
    scratch.run(&["build-index", "goods.csv"]).json();
    assert_eq!(answers(&scratch, "mention\nCable 5.1 m\nCable 15 m\nGalaxy S24\nC# Primer\n", &[]), ["none"; 4]);
    let same = "mention\n\"Cable 1,5 m\"\ncable 1.5m\ngalaxy s24+\n\"Pack of 1,000 nails\"\n";
    assert_eq!(answers(&scratch, same, &[]), ["1", "1", "2", "4"]);
}

#[test]
fn a_review_is_not_overwritten_and_a_mark_that_is_also_an_id_is_refused() {
    let scratch = Scratch::empty();
    scratch.write("states.csv", "id,label\nOK,Oklahoma\nOH,Ohio\n");
    scratch.run(&["build-index", "states.csv"]).json();
    scratch.write("sheet.csv", "mention\nOkla\n");
    (0..2).for_each(|_| drop(scratch.run(&["link", "sheet.csv", "-o", "linked.csv"]).text()));
    scratch.write("linked.csv", "mention,xel_uri,xel_decision\nOkla,OH,OK\n");
    scratch.run(&["link", "sheet.csv", "-o", "linked.csv"]).fails(2, "has your decisions");
    scratch.run(&["export", "linked.csv"]).fails(2, "no archive of a home");
    (0..2).for_each(|_| drop(scratch.run(&["export", "home.tar"]).text()));
    scratch.run(&["remember", "linked.csv"]).fails(1, "also an id of the home");
    scratch.write("linked.csv", "mention,xel_uri,xel_decision\nOkla,OH,<OK>\n");
    scratch.run(&["remember", "linked.csv"]).json();
    assert_eq!(answers(&scratch, "mention\nOkla\n", &[]), ["OK"]);
}
