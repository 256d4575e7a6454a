//! Results never take the place of anything that the user had.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::support::{Run, Scratch};

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.path(name)).unwrap()
}

#[test]
fn an_input_that_would_lose_something_is_refused_and_stays() {
    let qald = json!({"questions": [{"question": [{"language": "de", "keywords": "Berlin"}], "answers": [1]}]});
    let gold = json!({"text": "Berlin", "mentions": [{"start": 0, "end": 6, "uri": "gold"}]});
    let corrected = json!({"text": "Berlin", "mentions": [{"start": 0, "end": 6, "uri": "mine", "confidence": 1}]});
    for (command, name, content, loss) in [
        ("link", "q.json", qald.to_string(), "queries"),
        ("link", "gold.json", gold.to_string(), "gold"),
        ("annotate", "gold.json", gold.to_string(), "\"mentions\""),
        ("link", "corrected.json", corrected.to_string(), "\"mentions\""),
        ("link", "own.json", r#"{"keywords": ["Berlin"], "links": ["a.html"]}"#.to_owned(), "\"links\""),
        ("retrieve", "odd.json", r#"[{"keywords": ["Berlin"]}, 7]"#.to_owned(), "cannot be read"),
        ("link", "title.csv", "Guests of 2024\nname,seat\nBerlin,1\n".to_owned(), "above its header"),
        ("link", "sums.csv", "name,sum\nBerlin,=1+1\n".to_owned(), "formula"),
        ("link", "reviewed.csv", "name,xel_uri\nBerlin,mine\n".to_owned(), "\"xel_uri\""),
    ] {
        let scratch = Scratch::demo();
        scratch.write(name, &content);
        scratch.run(&[command, name, "-o", &format!("./{name}")]).fails(2, loss);
        assert_eq!(read(&scratch, name), content);
    }
}

#[test]
fn an_input_that_loses_nothing_is_answered_in_its_place_again_and_again() {
    let scratch = Scratch::demo();
    scratch.write("names.csv", "name,note\nGermany,kept\n");
    scratch.write("posts.jsonl", "{\"text\":\"In Germany.\",\"note\":\"kept\"}\n");
    for [command, name] in
        [["link", "names.csv"], ["annotate", "posts.jsonl"], ["link", "posts.jsonl"]].repeat(2).into_iter().take(4)
    {
        scratch.run(&[command, name, "-o", name]).text();
        assert!(["kept", "resource/Germany"].iter().all(|part| read(&scratch, name).contains(part)));
    }
}

#[test]
fn no_other_kind_of_input_is_overwritten() {
    let scratch = Scratch::demo();
    let posts = r#"[{"text": "In Germany.", "keywords": ["Germany"], "uris": ["x"]}]"#;
    scratch.write("dir/posts.json", posts);
    scratch.write("dir/a.txt", "In Berlin.");
    scratch.run(&["annotate", "dir", "-o", "dir/posts.json"]).fails(2, "is among the input");
    scratch.run(&["eval", "linking", "dir/posts.json", "--report", "dir/posts.json"]).fails(2, "is among the input");
    let input = fs::File::open(scratch.path("dir/posts.json")).unwrap();
    Run::of(scratch.xel(&["link", "-", "-o", "dir/posts.json"]).stdin(input)).fails(2, "is among the input");
    assert_eq!(read(&scratch, "dir/posts.json"), posts);
    scratch.write("model.json", xel::Models::default().linker.to_json());
    scratch.run(&["link", "-m", "Berlin", "--model", "model.json", "-o", "model.json"]).fails(2, "is among the input");
}

#[test]
fn homes_read_only_files_and_unknown_extensions_are_refused() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", "id,label\n1,Bonn\n");
    scratch.run(&["build-index", "kb.csv", "-o", "home/report.json"]).fails(2, "is in a home");
    scratch.run(&["build-index", "kb.csv", "--home", "other"]).json();
    scratch.run(&["build-index", "kb.csv"]).json();
    scratch.write("locked.json", "mine");
    let mut permissions = fs::metadata(scratch.path("locked.json")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(scratch.path("locked.json"), permissions).unwrap();
    for (name, cause) in [
        ("home/manifest.json", "is in a home"),
        ("other/new.json", "is in a home"),
        ("locked.json", "read-only"),
        ("out.ods", "real .ods"),
        ("out.json.gz", "real .gz"),
        ("out.txt", "--format"),
    ] {
        scratch.run(&["link", "-m", "Bonn", "-o", name]).fails(2, cause);
    }
    scratch.run(&["link", "-m", "Bonn", "-o", "out.txt", "--format", "csv"]).text();
    assert!(read(&scratch, "out.txt").contains(",1,Bonn,") && read(&scratch, "locked.json") == "mine");
}

#[test]
fn a_stopped_run_leaves_no_file() {
    let scratch = Scratch::demo();
    fs::create_dir(scratch.path("out")).unwrap();
    let mut child = scratch
        .xel(&["link", "-", "-o", "out/links.json"])
        .stdin(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    // More than a pipe holds, so xel is reading, and has its output open.
    child.stdin.as_mut().unwrap().write_all("Germany\n".repeat(20_000).as_bytes()).unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(fs::read_dir(scratch.path("out")).unwrap().count(), 0);
}
