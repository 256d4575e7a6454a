//! `xel serve`: the JSON API, its limits, and who may ask.

use serde_json::json;

use crate::server::{Reply, Server, form};
use crate::support::{Scratch, labels, page};

#[test]
fn the_api_answers_as_the_command_line_does() {
    let scratch = Scratch::demo();
    let server = Server::start(&scratch, &[]);
    let mentions =
        json!([{"id": 7, "keywords": ["König", "Niederlande"]}, {"mention": "Джон Клиз", "lang": "ru"}, "Xqz"]);
    let many = json!((0..80).map(|number| format!("Deutschland {number}")).collect::<Vec<_>>());
    let texts = json!(["😀 Albert Einstein verließ Deutschland.", {"text": ""}]);
    for (command, records) in [("retrieve", &mentions), ("retrieve", &many), ("link", &mentions), ("annotate", &texts)]
    {
        scratch.write("in.json", records.to_string());
        let top: &[&str] = if command == "retrieve" { &["--top", "10"] } else { &[] };
        let expected = scratch
            .run(&[&[command, "in.json", "--lang", "de", "--kinds", "resource", "--explain"], top].concat())
            .json();
        assert_eq!(
            server.post(&format!("/v1/{command}?lang=de&kinds=resource&explain=true"), records).json(),
            expected
        );
    }
    let one = server.get(&format!("/v1/link?{}", form(&[("mention", "Джон Клиз")]))).json();
    assert_eq!(page(&one["links"]["Джон Клиз"]), "John_Cleese");
    let with_settings = server.post("/v1/retrieve", &json!({"mention": "König", "top": 3})).json();
    assert_eq!(with_settings["xel_cr_results"]["König"].as_array().unwrap().len(), 3);
    assert_eq!(server.post("/v1/link", &json!([])).json(), json!([]));
    assert_eq!(
        server.get("/v1/info").json()["languages"],
        json!(["ar", "de", "en", "es", "fr", "he", "hi", "ja", "ko", "ru", "th", "tr", "zh"])
    );
}

#[test]
fn bad_requests_are_refused_and_the_server_goes_on_without_logging_them() {
    let server = Server::start(&Scratch::demo(), &[]);
    server.ask("POST /v1/link", &[], "{secret").refuses(400, "the body:1:");
    server.ask("POST /v1/link", &[], &"[".repeat(100_000)).refuses(400, "the body");
    server.get("/v1/link").refuses(400, "mention");
    server.get("/v1/link?mention=K%F6nig").refuses(400, "UTF-8");
    server.get("/v1/link?mention=secret&lang=French").refuses(400, "not a language code");
    server.get("/v1/link?mention=secret&min_confidence=NaN").refuses(400, "from 0 to 1");
    server.get("/v1/retrieve?mention=secret&top=1001").refuses(400, "from 1 to 1000");
    server.get("/v1/retrieve?mention=secret&top=many").refuses(400, "top: ");
    server.post("/v1/link?type=PER", &json!("secret")).refuses(400, "each record");
    server
        .post("/v1/link", &json!({"text": "a".repeat(2000), "mentions": [{"start": 0, "end": 2000}]}))
        .refuses(400, "1,000 characters");
    server.post("/v1/link", &json!("a".repeat(1001))).refuses(400, "1,000 characters");
    server.post("/v1/link", &json!(vec!["a"; 1001])).refuses(413, "1000 mentions");
    server.post("/v1/retrieve?top=1000", &json!(vec!["a"; 101])).refuses(413, "times top");
    Reply::after(server.begin("POST /v1/annotate", &[], 1 << 30), "").refuses(413, "2 MB");
    server.get("/secret").refuses(404, "openapi");
    let batch = server.post("/v1/link", &json!([7, "Germany"])).json();
    assert!(batch[0]["error"].is_string() && batch[1]["links"]["Germany"].is_object(), "{batch}");
    let metrics = server.get("/metrics").text();
    assert!(metrics.contains(r#"xel_requests_total{route="/v1/link",status="200"} 1"#), "{metrics}");
    server.terminate();
    assert!(!(server.log_at_exit() + &metrics).contains("secret"));
}

#[test]
fn only_known_hosts_and_origins_are_answered() {
    let options = ["--allow-host", "xel.example.org", "--allow-origin", "https://app.example.org"];
    let server = Server::start(&Scratch::demo(), &options);
    let ask = |header: &str| server.ask("GET /v1/info", &[header], "");
    for host in ["127.0.0.1:80", "[::1]:1", "LOCALHOST", "xel.example.org:443"] {
        ask(&format!("Host: {host}")).json();
    }
    for host in ["example.org", "localhost.example.org", "10.0.0.1", "example.org@localhost", ""] {
        ask(&format!("Host: {host}")).refuses(403, "--allow-host");
    }
    for origin in ["http://127.0.0.1:3333", "https://app.example.org"] {
        assert!(ask(&format!("Origin: {origin}")).head.contains(&format!("allow-origin: {origin}")));
    }
    for origin in ["https://example.org", "http://localhost.example.org", "null"] {
        let reply = ask(&format!("Origin: {origin}"));
        reply.refuses(403, "--allow-origin");
        assert!(!reply.head.contains("allow-origin:"));
    }
}

#[test]
fn another_address_needs_a_token_which_guards_all_data() {
    let scratch = Scratch::demo();
    scratch.run(&["serve", "--host", "0.0.0.0", "--port", "0"]).fails(2, "set XEL_TOKEN, or give --public");
    scratch.run(&["serve", "--token", "", "--port", "0"]).fails(2, "the token is empty");
    let server = Server::start(&scratch, &["--token", "sesame"]);
    for path in ["/v1/info", "/metrics", "/reconcile", "/de/reconcile/suggest/entity", "/rest/spot", "/entities/x"] {
        server.get(path).refuses(401, "Bearer");
    }
    server.ask("GET /v1/info", &["Authorization: Bearer sesam"], "").refuses(401, "Bearer");
    server.ask("GET /v1/info", &["Authorization: Bearer sesame"], "").json();
    server.get("/health").json();
    scratch.run(&["serve", "--port", &server.port.to_string()]).fails(1, "another --port");
}

#[test]
fn overload_gets_503_and_a_request_under_way_outlives_the_signal_to_stop() {
    let server = Server::start(&Scratch::demo(), &["--max-requests", "1"]);
    let body = r#""Germany""#;
    let unfinished = server.begin("POST /v1/link", &[], body.len());
    server.await_requests(1);
    server.get("/v1/link?mention=Germany").refuses(503, "busy");
    server.terminate();
    assert_eq!(page(&Reply::after(unfinished, body).json()["links"]["Germany"]), "Germany");
    server.log_at_exit();
}

#[test]
fn a_request_that_is_out_of_time_gives_up_its_place() {
    let server = Server::start(&Scratch::demo(), &["--timeout", "0.2"]);
    Reply::after(server.begin("POST /v1/link", &[], 10), "").refuses(503, "time is up");
    server.await_requests(0);

    let engine = xel::Engine::new(&xel::Home::demo().unwrap()).unwrap();
    let mut options = xel::query::AnnotateOptions::default();
    options.linking.retrieval.deadline = Some(std::time::Instant::now());
    assert!(matches!(engine.annotate("Albert Einstein", None, &options), Err(xel::Error::Deadline)));
}

#[test]
fn an_update_is_seen_by_the_next_request_and_a_broken_home_is_not() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", "id,label\n1,Bonn\n");
    scratch.run(&["build-index", "kb.csv"]).json();
    let server = Server::start(&scratch, &[]);
    let found = || server.get("/v1/retrieve?mention=Ulm").json()["xel_cr_results"]["Ulm"][0][0].clone();
    assert!(found().is_null());
    scratch.write("more.csv", "id,label\n2,Ulm\n");
    scratch.run(&["update", "more.csv"]).json();
    assert_eq!(found(), "2");
    scratch.write("home/manifest.json", "{");
    assert_eq!(found(), "2");
}

#[test]
fn stalled_bodies_are_timed_out_and_health_tells_of_them() {
    let server = Server::start(&Scratch::demo(), &["--max-requests", "1", "--timeout", "3000"]);
    let stalled = server.begin("POST /v1/link", &[], 100);
    server.await_requests(1);
    server.get("/health").refuses(503, "busy");
    Reply::after(stalled, "").refuses(408, "too slowly");
    assert_eq!(server.get("/health").json()["status"], "ok");
}

#[test]
#[cfg(unix)]
fn idle_connections_make_room_for_new_ones() {
    let scratch = Scratch::demo();
    let server = Server::of(
        scratch.command("sh", &["-c", "ulimit -n 64; exec \"$0\" serve --port 0", env!("CARGO_BIN_EXE_xel")]),
    );
    let idle: Vec<_> = (0..100).map(|_| std::net::TcpStream::connect(("127.0.0.1", server.port)).unwrap()).collect();
    assert_eq!(server.get("/health").json()["status"], "ok");
    assert_eq!(std::io::read_to_string(&idle[99]).unwrap(), "");
}

#[test]
fn a_home_that_could_not_be_opened_is_tried_again() {
    let scratch = Scratch::with_kb(&labels(&["Bonn"]));
    let server = Server::start(&scratch, &[]);
    scratch.write("new.nt", labels(&["Paris"]));
    scratch.run(&["update", "new.nt"]).json();
    let (part, aside) = (scratch.path("home/updates.2.xel"), scratch.path("aside"));
    std::fs::rename(&part, &aside).unwrap();
    assert_eq!(server.get("/health").json()["status"], "stale");
    std::fs::rename(&aside, &part).unwrap();
    assert_eq!(server.get("/v1/info").json()["entities"], 2);
    assert_eq!(server.get("/health").json()["status"], "ok");
}
