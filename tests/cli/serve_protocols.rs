//! The wire forms of Spotlight, the Reconciliation API and GERBIL. Their real clients are in python/tests.

use serde_json::{Value, json};

use crate::server::{Reply, Server, form};
use crate::support::{RESOURCE, Scratch, namesakes, nif, page};

fn spotlight(server: &Server, operation: &str, accept: &str, fields: &[(&str, &str)]) -> Reply {
    server.ask(&format!("POST /de/{operation}"), &[&format!("Accept: {accept}")], &form(fields))
}

fn reconcile(server: &Server, query: Value) -> Value {
    server.ask("POST /reconcile", &[], &form(&[("queries", &json!({"q": query}).to_string())])).json()["q"]["result"]
        .take()
}

#[test]
fn spotlight_counts_utf16_and_its_xml_holds_any_text() {
    let server = Server::start(&Scratch::demo(), &[]);
    let text = "😀 <b>\"&\u{1}\n Albert Einstein";
    let json = spotlight(&server, "annotate", "application/json", &[("text", text)]).json();
    assert_eq!(json["Resources"][0]["@offset"], "11");
    let xml = spotlight(&server, "annotate", "text/html;q=0.1, text/xml", &[("text", text)]).text();
    let document = roxmltree::Document::parse(&xml).unwrap();
    assert_eq!(document.root_element().attribute("text").unwrap(), text.replace('\u{1}', " "));
    let resource = document.descendants().find(|node| node.has_tag_name("Resource")).unwrap();
    assert_eq!(resource.attribute("URI").unwrap(), format!("{RESOURCE}Albert_Einstein"));
    assert!(spotlight(&server, "annotate", "*/*", &[("text", text)]).text().contains("&lt;b&gt;"));

    // What spot writes is what disambiguate reads.
    let spots = spotlight(&server, "spot", "*/*", &[("text", text)]).text();
    let encoded =
        r#"<annotation text="Bei+Albert+Einstein%21"><surfaceForm name="Albert+Einstein" offset="4"/></annotation>"#;
    for spots in [&spots, encoded] {
        let linked = spotlight(&server, "disambiguate", "application/json", &[("text", spots)]).json();
        assert_eq!(linked["Resources"][0]["@URI"], json["Resources"][0]["@URI"]);
    }
    let misplaced = r#"<annotation text="In Wien"><surfaceForm name="Wien" offset="2"/></annotation>"#;
    spotlight(&server, "disambiguate", "*/*", &[("text", misplaced)]).refuses(400, "not at its offset");
    spotlight(&server, "disambiguate", "*/*", &[("text", &"<a>".repeat(100_000))]).refuses(400, "must be like");
    spotlight(&server, "annotate", "*/*", &[("url", "page.html")]).refuses(400, "fetches nothing");
    spotlight(&server, "annotate", "*/*", &[("text", text), ("sparql", "ASK {}")]).refuses(400, "no SPARQL");
    spotlight(&server, "spot", "image/png", &[("text", text)]).refuses(406, "application/json");
}

#[test]
fn reconciliation_uses_types_properties_and_ids() {
    let server = Server::start(&Scratch::with_kb(&namesakes()), &[]);
    let best = |query| reconcile(&server, query)[0]["id"].as_str().unwrap().replace(RESOURCE, "");
    assert_eq!(best(json!({"query": "Jordan", "type": "http://dbpedia.org/ontology/Place"})), "Jordan_(river)");
    assert_eq!(best(json!({"query": "Jordan", "type": ["Company"]})), "Jordan_(company)");
    for (value, expected) in [("toxic metal", "Mercury_(element)"), ("orbit of the Sun", "Mercury_(planet)")] {
        assert_eq!(best(json!({"query": "Mercury", "properties": [{"pid": "p", "v": [value, 3]}]})), expected);
    }
    let by_id = reconcile(&server, json!({"query": format!("{RESOURCE}Max_Merkel"), "limit": 1}));
    assert_eq!((&by_id[0]["name"], &by_id[0]["match"], &by_id[1]), (&json!("Max Merkel"), &json!(true), &Value::Null));
    assert_eq!(reconcile(&server, json!({"query": "a".repeat(2000)})), json!([]));
    assert_eq!(
        server.get("/reconcile/suggest/entity?prefix=Abraham+Lin").json()["result"][0]["name"],
        "Abraham Lincoln"
    );
    assert_eq!(server.get("/en/reconcile/suggest/type?prefix=Pers").json()["result"][0]["name"], "person");
    let foreign = Server::start(&Scratch::demo(), &[]).get("/de/reconcile/suggest/entity?prefix=Deutschl").json();
    assert_eq!(foreign["result"][0]["name"], "Germany");
}

#[test]
fn an_entitys_page_keeps_labels_as_text_and_links_only_web_addresses() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", "id,label,type\njavascript:alert(1),<img src=x>\nhttps://example.org/a,A,Letter\n");
    scratch.run(&["build-index", "kb.csv"]).json();
    let server = Server::start(&scratch, &[]);
    let page = server.get("/entities/javascript%3Aalert(1)").text();
    assert!(page.contains("&lt;img") && !page.contains("<img") && !page.contains("<a "), "{page}");
    assert!(server.get("/entities/https://example.org/a").text().contains(r#"<a href="https://example.org/a""#));
    assert_eq!(server.get("/reconcile/suggest/type?prefix=let").json()["result"][0]["id"], "Letter");
    assert_eq!(server.get("/reconcile").json()["defaultTypes"], json!([{"id": "Letter", "name": "Letter"}]));
    server.get("/entities/b").refuses(404, "no entity");
}

#[test]
fn gerbil_gets_its_own_spans_back_or_those_that_are_found() {
    let scratch = Scratch::demo();
    let server = Server::start(&scratch, &[]);
    let text = "😀 \"Albert Einstein\" left Germany.";
    let mentions = |spans: &[(usize, &str, &str)]| {
        let turtle = server.ask("POST /nif", &[], &nif(&[(text, spans)])).text();
        scratch.write("reply.ttl", &turtle);
        let record = scratch.run(&["link", "reply.ttl"]).json()[0].take();
        assert_eq!((&record["id"], &record["text"]), (&json!("urn:text:0"), &json!(text)));
        let mentions = record["mentions"].as_array().unwrap();
        assert!(mentions.iter().all(|mention| turtle.contains(&format!("taIdentRef <{RESOURCE}{}>", page(mention)))));
        mentions.iter().map(|mention| format!("{} {}", mention["start"], page(mention))).collect::<Vec<_>>()
    };
    assert_eq!(mentions(&[]), ["3 Albert_Einstein", "25 Germany"]);
    assert_eq!(mentions(&[(25, "Germany", "")]), ["25 Germany"]);
    server.ask("POST /nif", &[], &nif(&[(text, &[(2, "Germany", "")])])).refuses(400, "the anchor");
    server.ask("POST /nif", &[], "no Turtle").refuses(400, "give NIF");
}

#[test]
fn spotlight_answers_an_empty_text_and_in_each_of_its_formats() {
    let server = Server::start(&Scratch::demo(), &[]);
    let ask = |route: &str, text: &str, accept: &str| {
        server.ask(&format!("POST /en/{route}"), &[&format!("Accept: {accept}")], &form(&[("text", text)]))
    };
    for route in ["annotate", "candidates", "spot", "disambiguate"] {
        assert!(ask(route, "", "application/json").text().contains(r#""@text":"""#), "{route}");
    }
    let (text, germany) = ("In <b> & Germany.", "http://dbpedia.org/resource/Germany");
    let [turtle, triples] = ["text/turtle", "application/n-triples"].map(|accept| ask("annotate", text, accept).text());
    let from_turtle: Vec<_> = oxttl::TurtleParser::new().for_slice(&turtle).map(Result::unwrap).collect();
    assert_eq!(oxttl::NTriplesParser::new().for_slice(&triples).map(Result::unwrap).collect::<Vec<_>>(), from_turtle);
    let linked_data = ask("annotate", text, "application/ld+json").json();
    assert_eq!(
        [&linked_data["@graph"][1]["taIdentRef"], &linked_data["@context"]["taIdentRef"]["@type"]],
        [germany, "@id"]
    );
    for accept in ["application/xhtml+xml", "application/rdf+xml"] {
        let xml = ask("annotate", text, accept).text();
        let document = roxmltree::Document::parse(&xml).unwrap();
        assert!(document.descendants().any(|node| node.attributes().any(|each| each.value() == germany)), "{xml}");
    }
}

#[test]
fn namesakes_that_differ_by_one_link_are_no_match() {
    let server = Server::start(&Scratch::with_kb(&namesakes()), &[]);
    assert_eq!(reconcile(&server, json!({"query": "Springfield"}))[0]["match"], false);
}
