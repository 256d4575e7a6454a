//! Knowledge bases in other forms than DBpedia's dumps.

use crate::support::*;

const CLEAN: &str = "id,label,aliases,description,type,popularity
p-1,Mercury,Hg|Quicksilver,\"A metal, and a liquid\",Element,12
\"a \"\"b\"\" <c>\",Mercury,,The nearest planet,Planet,1500.5
007,Venus Express,,,,
";

fn built(name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write(name, content);
    scratch.run(&[&["build-index", name], options].concat()).json();
    scratch
}

fn answers(scratch: &Scratch) -> String {
    scratch.run(&["retrieve", "-m", "mercury", "-m", "quicksilver", "-m", "venus", "-m", "planet"]).text()
}

fn refusal(name: &str, content: impl AsRef<[u8]>, message: &str) {
    let scratch = Scratch::empty();
    scratch.write(name, content);
    scratch.run(&["build-index", name]).fails(1, message);
}

#[test]
fn a_table_keeps_its_ids_and_ranks_by_its_popularity() {
    let scratch = built("kb.csv", CLEAN, &[]);
    let found = scratch.run(&["retrieve", "-m", "Mercury"]).json();
    assert_eq!(found[0]["xel_cr_results"]["Mercury"][0][0], "a \"b\" <c>");
    assert_eq!(scratch.best("quicksilver", "en"), "p-1");
    assert_eq!(scratch.best("venus", "en"), "007");
    assert!(scratch.find("Planet", &[]).is_empty(), "a type is no candidate");
    let engine = xel::Engine::new(&xel::Home::open(scratch.path("home")).unwrap()).unwrap();
    let metal = engine.entity("p-1").unwrap();
    assert_eq!(
        (metal.description(), &*metal.types().next().unwrap().label()),
        (Some("A metal, and a liquid"), "Element")
    );
}

#[test]
fn tables_as_people_save_them_give_the_same_answers() {
    let expected = answers(&built("kb.csv", CLEAN, &[]));
    let spreadsheet = "Our things;;\r\n\r\n; ID ;LABEL;Aliases;Description;Type;Popularity;\r\n\
        ;p-1;Mercury;\"Hg; Quicksilver\";\"A metal;\r\na liquid\";Element;12;\r\n;;;;;;;\r\n\
        ;\"a \"\"b\"\" <c>\"; Mercury ;;The nearest planet;Planet;1.500,5\r\n;007;Venus Express";
    let json = r#"{"ID": "p-1", "label": "Mercury", "aliases": ["Hg", "Quicksilver"], "type": "Element", "popularity": 12}

        {"id": "a \"b\" <c>", "label": "Mercury", "aliases": null, "type": ["Planet"], "popularity": "1500.5"}
        {"id": "007", "label": "Venus Express", "colour": {"red": 1}}"#;
    let tabs = CLEAN.replace(", ", " ").replace(',', "\t");
    assert_eq!(answers(&built("kb.csv", spreadsheet, &[])), expected);
    assert_eq!(answers(&built("kb.txt", utf16(&tabs), &[])), expected);
    assert_eq!(answers(&built("kb.csv", format!("\u{feff}sep=,\r{}", CLEAN.replace('\n', "\r")), &[])), expected);
    assert_eq!(answers(&built("kb.jsonl", json, &[])), expected);
    let renamed = CLEAN.replacen("id,label", "SKU,Product name", 1);
    assert_eq!(answers(&built("kb.csv", renamed, &["--id-column", "sku", "--label-column", "product name"])), expected);
}

#[test]
fn what_is_unclear_in_a_table_is_named() {
    refusal("kb.csv", "id,label\n1,A\n\n2,B\n1,C\n", "kb.csv:5: duplicate id \"1\", which kb.csv:2 also has");
    refusal("kb.csv", "id,label\r\n1,A\r\n2,\"B\r\n3,C\r\n", "kb.csv:3: a quote is never closed");
    refusal("kb.csv", "id,label\r\n1,A\r\n2,Paris, Texas\r\n", "kb.csv:3: the row has 3 cells");
    refusal("kb.csv", "sku,label\n1,A\n", "no column \"id\" among \"sku, label\"; name yours with --id-column");
    refusal("kb.csv", b"id,label\n1,K\xf6ln\n", "kb.csv:2: the row is not UTF-8");
    refusal("kb.csv", "id,label\n,A\n", "kb.csv:2: there is no id");
    refusal("kb.csv", "id;label;popularity\n1;A;1.234\n", "thousands or decimals");
    refusal("kb.jsonl", "{\"id\": 1, \"label\": \"A\"}\n{\"id\": 1, \"label\": \"B\"}", "kb.jsonl:2: duplicate id");
    refusal("kb.csv", b"PK\x03\x04", "workbook");
}

#[test]
fn skos_in_turtle_is_read() {
    let turtle = "<urn:x:early> <http://www.w3.org/2000/01/rdf-schema#label> \"Early\" .
        @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
        PREFIX : <http://example.org/terms#>
        :all a skos:ConceptScheme; skos:prefLabel 'Animals'@en .
        :c1 a skos:Concept ; skos:prefLabel \"Cat\"@en, \"Katze\"@de ;
            skos:altLabel \"\"\"House\n\ncat\"\"\"@en ; skos:broader [ skos:prefLabel \"Unnamed\" ] .
        :c2 skos:prefLabel \"Hund\"@de .";
    let scratch = built("terms.ttl", turtle, &[]);
    assert_eq!(scratch.best("Katzen", "de"), "http://example.org/terms#c1");
    assert_eq!(scratch.best("house cat", "en"), "http://example.org/terms#c1");
    assert_eq!(scratch.best("Hund", "de"), "http://example.org/terms#c2");
    assert_eq!(scratch.run(&["info"]).json()["index"]["resources"], 3);
    refusal("terms.ttl", turtle.replace(":c2", "nope:c2"), "terms.ttl:9: ");
}

#[test]
fn a_wikidata_dump_is_read() {
    let item = |id: &str, label: &str, rest: &str| {
        format!(r#"{{"type":"item","id":"{id}","labels":{{"mul":{{"language":"mul","value":"{label}"}}}},{rest}}}"#)
    };
    let class =
        |id: &str| format!(r#""claims":{{"P31":[{{"mainsnak":{{"datavalue":{{"value":{{"id":"{id}"}}}}}}}}]}}"#);
    let items = [
        item("Q1", "Paris", r#""aliases":[],"descriptions":[],"claims":[],"sitelinks":[]"#),
        item("Q90", "Paris", r#""aliases":{"ru":[{"value":"Город света"}]},"sitelinks":{"enwiki":{},"frwiki":{}}"#),
        item("Q2", "Paris", &class("Q4167410")),
        item("P36", "Paris", r#""datatype":"string""#),
    ];
    let scratch = built("latest-all.json", format!("[\n{}\n]\n", items.join(",\n")), &[]);
    assert_eq!(scratch.find("Paris", &[]), ["Q90", "Q1"].map(|id| format!("http://www.wikidata.org/entity/{id}")));
    assert!(scratch.best("город света", "ru").ends_with("/Q90"));
}

#[test]
fn a_pickle_has_strings_or_lists() {
    let names = serde_json::json!({
        format!("<{RESOURCE}New_York_City>"): ["new york city", "big apple"],
        format!("<{RESOURCE}D%C3%BCsseldorf>"): "düsseldorf",
    });
    let pickle = serde_pickle::to_vec(&names, Default::default()).unwrap();
    let scratch = built("uri2mention.dat", &pickle, &[]);
    assert_eq!([scratch.best("Big Apple", "en"), scratch.best("Düsseldorf", "en")], ["New_York_City", "Düsseldorf"]);
    refusal("uri2mention.pkl", &pickle[..30], "pickled dict");
}

#[test]
fn the_names_may_be_in_another_language() {
    let table = "id,label\n1,Haus der Kulturen\n2,Kulturhafen\n3,Der Garten\n";
    let scratch = built("kb.csv", table, &["--target-lang", "de"]);
    scratch.run(&["add-language", "de", "--dictionary", "kb.csv"]).fails(2, "needs no pack");
    scratch.run(&["retrieve", "-m", "garden", "--lang", "en", "--method", "paper"]).fails(1, "language 'en'");
    scratch.add_dictionary("en", "house haus\nculture kultur\n");
    scratch.run(&["build-index", "kb.csv"]).json();
    assert_eq!(scratch.best("house of culture", "en"), "1");
    assert_eq!(scratch.find("der Häuser", &["--lang", "de", "--without", "spelling"]), ["1"]);
}
