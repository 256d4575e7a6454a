use std::fs;
use std::sync::Arc;

use xel::{Engine, Home};

use crate::support::*;

fn model(family: &str) -> String {
    repository(&format!("tests/encoders/{family}"))
}

#[track_caller]
fn matches_reference(home: &Scratch, family: &str) {
    let reference: Vec<(String, Vec<f32>)> =
        serde_json::from_slice(&fs::read(model(family) + ".json").unwrap()).unwrap();
    let engine = Engine::new(&Home::open(home.path("home")).unwrap()).unwrap();
    let vectors = engine.embed(&reference.iter().map(|(text, _)| text.as_str()).collect::<Vec<_>>()).unwrap();
    assert_eq!(vectors.len(), reference.len());
    for (vector, (text, expected)) in vectors.iter().zip(&reference) {
        assert_eq!(vector.len(), expected.len());
        assert!(vector.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-4), "{family}: {text:?}");
        assert_eq!(&engine.embed(&[text]).unwrap()[0], vector, "{family}: the batch changes {text:?}");
    }
}

#[test]
fn every_family_gives_what_sentence_transformers_gives() {
    let home = Scratch::with_kb(&labels(&["Dog"]));
    for family in ["bert", "xlm-roberta", "distilbert"] {
        assert_eq!(home.run(&["add-encoder", &model(family)]).json()["model"], family);
        matches_reference(&home, family);
    }
}

#[test]
fn the_encoder_outlives_a_new_index_and_changes_no_candidate() {
    let home = Scratch::with_kb(&labels(&["Dog", "Cat"]));
    let retrieve = || home.run(&["retrieve", "-m", "hund", "-m", "dog", "--lang", "de"]).text();
    let before = retrieve();
    home.run(&["add-encoder", &model("bert")]).json();
    home.run(&["build-index", "kb.nt"]).json();
    assert_eq!(retrieve(), before);
    matches_reference(&home, "bert");
}

#[test]
fn a_model_is_downloaded_by_name() {
    let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").unwrap());
    let endpoint = format!("http://{}", server.server_addr());
    let requests = Arc::clone(&server);
    std::thread::spawn(move || {
        for request in requests.incoming_requests() {
            let has_token = request.headers().iter().any(|header| header.value == "Bearer secret");
            let file = request.url().strip_prefix("/owner/tiny/resolve/main/").filter(|_| has_token);
            let content = file.and_then(|file| fs::read(format!("{}/{file}", model("distilbert"))).ok());
            let status = if request.url().starts_with("/owner/busy") { 503 } else { 404 };
            let missing = tiny_http::Response::from_data([]).with_status_code(status);
            request.respond(content.map_or(missing, tiny_http::Response::from_data)).unwrap();
        }
    });
    let home = Scratch::with_kb(&labels(&["Dog"]));
    let add = |name| {
        Run::of(
            home.xel(&["add-encoder", name])
                .env("HF_ENDPOINT", &endpoint)
                .env("NO_PROXY", "127.0.0.1")
                .env("HF_TOKEN", "secret"),
        )
    };
    assert_eq!(add("owner/tiny").json()["model"], "owner/tiny");
    add("owner/other").fails(1, "config.json: there is no such file");
    add("owner/busy").fails(1, "503");
    add("./absent").fails(1, "neither a folder nor a name");
    matches_reference(&home, "distilbert");
    server.unblock();

    let snapshot = home.path("hub/hub/models--owner--local/snapshots/abc");
    home.write("hub/hub/models--owner--local/refs/main", "abc");
    for file in walkdir::WalkDir::new(model("bert")).into_iter().flatten().filter(|entry| entry.path().is_file()) {
        let copy = snapshot.join(file.path().strip_prefix(model("bert")).unwrap());
        home.write(copy.to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    let mut cached = home.xel(&["add-encoder", "owner/local"]);
    assert_eq!(
        Run::of(cached.env("HF_ENDPOINT", &endpoint).env("HF_HOME", "hub").env_remove("HF_HUB_CACHE")).json()["model"],
        "owner/local"
    );
    matches_reference(&home, "bert");
}

#[test]
fn a_model_that_cannot_run_is_refused() {
    let home = Scratch::with_kb(&labels(&["Dog"]));
    for file in ["config.json", "tokenizer.json", "model.safetensors"] {
        home.write(&format!("model/{file}"), fs::read(format!("{}/{file}", model("bert"))).unwrap());
    }
    let config = fs::read_to_string(home.path("model/config.json")).unwrap();
    let changes = [
        ("\"bert\"", "\"t5\"", "\"t5\" are not supported"),
        ("\"num_hidden_layers\": 2", "\"num_hidden_layers\": 3", "layer.2.attention.self.query.weight is missing"),
        ("\"num_attention_heads\": 2", "\"num_attention_heads\": 0", "does not run"),
    ];
    for (from, to, message) in changes {
        home.write("model/config.json", config.replace(from, to));
        home.run(&["add-encoder", "model"]).fails(1, message);
    }
    assert!(home.run(&["info"]).json()["encoder"].is_null());
}

#[test]
#[ignore = "downloads the default encoder, 480 MB"]
fn the_default_encoder_gives_what_sentence_transformers_gives() {
    let home = Scratch::with_kb(&labels(&["Dog"]));
    home.run(&["add-encoder"]).json();
    matches_reference(&home, "default");
}
