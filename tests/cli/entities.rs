//! Entities for programs: by id, by other ids, and by the start of a name.

use serde_json::{Value, json};

use crate::server::{Server, form};
use crate::support::{RESOURCE, Scratch, label, labels, namesakes, relations};

const SAME_AS: &str = "<http://www.w3.org/2002/07/owl#sameAs>";

fn with_other_ids() -> Scratch {
    let ids = format!("<{RESOURCE}Germany> {SAME_AS} <http://www.wikidata.org/entity/Q183> .\n");
    Scratch::with_kb(&(namesakes() + &ids + &label("Germany", "Германия", "ru")))
}

#[test]
fn an_entity_comes_whole_by_its_id_a_redirect_or_another_id() {
    let scratch = with_other_ids();
    let germany = scratch.run(&["entity", &format!("{RESOURCE}Germany")]).json();
    assert_eq!(germany["names"], json!({"en": ["Germany", "Deutschland"], "ru": ["Германия"]}));
    assert_eq!([&germany["wikidata"], &germany["wikipedia"]], ["Q183", "https://en.wikipedia.org/wiki/Germany"]);
    assert_eq!(germany["neighbours"][0]["label"], "Max Merkel");
    let server = Server::start(&scratch, &[]);
    for id in [
        &format!("{RESOURCE}Deutschland"),
        "Q183",
        "https://www.wikidata.org/wiki/Q183",
        "https://en.wikipedia.org/wiki/Germany",
    ] {
        assert_eq!(server.get(&format!("/v1/entity?{}", form(&[("id", id)]))).json(), germany, "{id}");
    }
    let merkel = scratch.run(&["entity", &format!("{RESOURCE}Max_Merkel")]).json();
    assert_eq!(merkel["properties"], json!({"http://dbpedia.org/ontology/residence": ["Germany"]}));
    server.get("/v1/entity?id=Q1").refuses(404, "no entity");
    scratch.run(&["entity", "Q1"]).fails(1, "xel retrieve");
}

#[test]
fn other_ids_are_in_each_format_may_be_gold_and_follow_an_update() {
    let scratch = with_other_ids();
    for command in [["link", "-m", "Germany"], ["annotate", "-t", "We flew to Germany."]] {
        for format in ["json", "csv", "nif"] {
            let output = scratch.run(&[&command[..], &["--format", format]].concat()).text();
            assert!(output.contains("Q183") && output.contains("en.wikipedia.org/wiki/Germany"), "{output}");
        }
    }
    scratch.write("gold.json", r#"[{"keywords": ["Germany"], "uris": ["Q183"]}]"#);
    assert_eq!(scratch.run(&["eval", "linking", "gold.json"]).json()["mean"]["recall"], 100.0);
    assert_eq!(scratch.run(&["eval", "retrieval", "gold.json"]).json()["mean"]["recall@1"], 100.0);

    scratch.write("change.csv", format!("id,wikidata\n{RESOURCE}Germany,Q7\n"));
    scratch.run(&["update", "change.csv"]).json();
    assert_eq!(scratch.run(&["entity", "Q7"]).json()["label"], "Germany");
    scratch.run(&["entity", "Q183"]).fails(1, "no entity");
}

#[test]
fn retrieval_has_labels_and_descriptions_on_request() {
    let server = Server::start(&Scratch::with_kb(&namesakes()), &[]);
    assert!(server.get("/v1/retrieve?mention=Mercury").json()["xel_entities"].is_null());
    let record = server.get("/v1/retrieve?mention=Mercury+planet&labels=true&top=2").json();
    let listed = &record["xel_entities"]["Mercury planet"];
    assert_eq!((listed.as_array().unwrap().len(), &listed[0]["label"]), (2, &json!("Mercury (planet)")));
    assert!(listed[0]["description"].as_str().unwrap().starts_with("The smallest planet"));
}

#[test]
fn type_ahead_goes_by_popularity_in_any_language_and_follows_an_update() {
    let mut kb = labels(&["Ada_Quillington", "Quillby", "Quill", "The_Universities", "Old_Town"])
        + &label("Old_Town", "Старгород", "ru");
    kb += &relations(
        "wikiPageWikiLink",
        &[("Quill", "Ada_Quillington"), ("Quillby", "Ada_Quillington"), ("Old_Town", "Ada_Quillington")],
    );
    let scratch = Scratch::with_kb(
        &(kb + &labels(
            &(0..200).map(|n| format!("Filler{n}")).collect::<Vec<_>>().iter().map(String::as_str).collect::<Vec<_>>(),
        )),
    );
    let server = Server::start(&scratch, &[]);
    let first = |prefix: &str| -> Value {
        server.get(&format!("/reconcile/suggest/entity?{}", form(&[("prefix", prefix)]))).json()["result"][0]["name"]
            .take()
    };
    let cases = [
        ("quil", "Ada Quillington"),
        ("Ada Q", "Ada Quillington"),
        ("Quillb", "Quillby"),
        ("Стар", "Old Town"),
        ("Universit", "The Universities"),
    ];
    for (prefix, expected) in cases {
        assert_eq!(first(prefix), expected, "{prefix}");
    }
    scratch.write("new.csv", "id,label\nn1,Ada Zyzzyx\n");
    scratch.run(&["update", "new.csv"]).json();
    assert_eq!(first("Ada Zy"), "Ada Zyzzyx");
}

#[test]
fn a_table_goes_through_the_server_and_comes_back_as_it_was() {
    let server = Server::start(&Scratch::with_kb(&namesakes()), &[]);
    let file = "\u{feff}name;note\r\nGermany;\"a;b\"\r\n";
    let table = server.ask("POST /v1/table/read?name=in.csv", &[], file).json();
    assert_eq!(server.post("/v1/table/write?format=csv", &table).text(), file);
    let batch = json!({"header": table["header"], "rows": table["rows"], "column": "name"});
    assert_eq!(server.post("/v1/table/link", &batch).json()[0]["links"]["Germany"]["label"], "Germany");
    server.ask("POST /v1/table/read?name=in.csv", &[], &"a\n".repeat(60_000)).refuses(413, "50,000 rows");
}
