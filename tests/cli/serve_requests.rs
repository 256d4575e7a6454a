//! The server ignores no setting, and long requests neither block short ones nor outlive their clients.

use std::io::Write;

use serde_json::json;

use crate::server::Server;
use crate::support::Scratch;

#[test]
fn a_setting_that_would_be_ignored_is_refused_by_name() {
    let server = Server::start(&Scratch::demo(), &[]);
    server.get("/v1/link?mention=Paris&min-confidence=0.9").refuses(400, "min-confidence");
    server.get("/v1/retrieve?mention=Paris&context=France").refuses(400, "context");
    server.post("/v1/link", &json!({"mention": "Paris", "min-confidence": 0.9})).refuses(400, "min-confidence");
    server.post("/v1/link", &json!({"mention": "Paris", "type": "Citty"})).refuses(400, "Citty");
    let records = json!([{"mention": "Paris", "min_confidence": 0.9}, {"mention": "Paris", "comment": "kept"}]);
    let answers = server.post("/v1/link", &records).json();
    assert!(answers[0]["error"].as_str().unwrap().contains("min_confidence"));
    assert_eq!((&answers[1]["comment"], &answers[1]["status"]["Paris"]), (&json!("kept"), &json!("linked")));
    server.get("/en/annotate?text=Paris&policy=whitelist&api_key=1").text();
}

/// The short request is answered, and the long ones end, by their order alone: no clock decides.
#[test]
fn a_short_request_passes_long_ones_which_end_with_their_clients() {
    let server = Server::start(&Scratch::demo(), &["--threads", "1", "--timeout", "86400"]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut generate_word =
        || String::from_iter([random.uppercase()].into_iter().chain((0..7).map(|_| random.lowercase())));
    let text: String = (0..70_000).map(|_| format!("{} met {}. ", generate_word(), generate_word())).collect();
    let body = json!({"text": text, "lang": "en"}).to_string();
    let start_request = |_| {
        let mut stream = server.begin("POST /v1/annotate", &[], body.len());
        stream.write_all(body.as_bytes()).map(|()| stream).unwrap()
    };
    let streams: Vec<_> = (0..8).map(start_request).collect();
    server.await_requests(8);
    assert_eq!(server.get("/v1/link?mention=Paris").json()["status"]["Paris"], "linked");
    assert!(server.get("/metrics").body.contains("xel_requests_under_way 8\n"));
    drop(streams);
    server.await_requests(0);
}

#[test]
fn an_invalid_line_of_json_lines_fails_only_its_record() {
    let scratch = Scratch::demo();
    for name in ["texts.jsonl", "texts.json"] {
        scratch.write(name, "{\"text\": \"Paris\"}\n\n{\"text\": \"Rome\"\nnot JSON\n{\n  \"text\": \"Berlin\"\n}\n");
        let run = scratch.run(&["annotate", name, "--lang", "en"]);
        run.fails(1, &format!("{name}:3: invalid JSON"));
        run.fails(1, &format!("{name}:4: invalid JSON"));
        let records: Vec<serde_json::Value> = serde_json::from_str(&run.stdout).unwrap();
        let texts: Vec<_> = records.iter().map(|record| record["text"].as_str()).collect();
        assert_eq!(texts, [Some("Paris"), None, None, Some("Berlin")]);
    }
}
