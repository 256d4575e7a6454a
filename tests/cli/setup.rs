//! `xel setup` against a mirror.

use std::collections::HashMap;
use std::io::Read;
use std::process::Stdio;

use crate::mirror::{Mirror, Mood::*};
use crate::support::*;

const LABELS: &str = "/2016-10/core-i18n/en/labels_en.ttl.bz2";
const REDIRECTS: &str = "/2016-10/core-i18n/en/redirects_en.ttl.bz2";
const GERMAN: &str = "/fasttext/vectors-aligned/wiki.de.align.vec";
const ENGLISH: &str = "/fasttext/vectors-aligned/wiki.en.align.vec";

fn packed(text: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    bzip2::read::BzEncoder::new(text.as_bytes(), bzip2::Compression::fast()).read_to_end(&mut bytes).unwrap();
    bytes
}

fn files() -> HashMap<String, Vec<u8>> {
    let vectors = |first: &str, rest: &str| {
        let rows: String = (2..500).map(|row| format!("{rest}{row} 0 {row} 400\n")).collect();
        format!("500 3\n{first} 1 0 0\n{} 0 1 0\n{rows}", first.to_uppercase()).into_bytes()
    };
    let files = [
        (LABELS, packed(&labels(&["River", "Rhine", "Mountain"]))),
        (REDIRECTS, packed(&relations("wikiPageRedirects", &[("Peak", "Mountain")]))),
        ("/2016-10/core-i18n/de/labels_en_uris_de.ttl.bz2", packed(&label("Mountain", "Berg", "de"))),
        ("/repo/dbpedia/generic/labels/2022.12.01/labels_lang=en.ttl.bzip2", packed(&labels(&["Newer"]))),
        (GERMAN, vectors("fluss", "d")),
        (ENGLISH, vectors("river", "e")),
        ("/arrival/dictionaries/de-en.txt", b"strom river\n".to_vec()),
        ("/qianliu0708/PivotsCR/master/QALD_data/QALD_XEL/qald_de.json", b"[]".to_vec()),
    ];
    files.into_iter().map(|(path, bytes)| (path.to_owned(), bytes)).collect()
}

fn set_up(scratch: &Scratch, mirror: &str, options: &[&str]) -> Run {
    let release = if options.contains(&"--release") { &[][..] } else { &["--release", "2016-10"] };
    Run::of(
        scratch.xel(&[&["setup", "de", "--mirror", mirror], release, options].concat()).env("NO_PROXY", "127.0.0.1"),
    )
}

fn assert_works(scratch: &Scratch) {
    assert_eq!(["Fluss", "Berg", "Peak"].map(|mention| scratch.best(mention, "de")), ["River", "Mountain", "Mountain"]);
}

#[test]
fn the_texts_of_links_are_taken_unless_they_are_refused() {
    let anchor = format!("<{RESOURCE}Rhine> <{ONTOLOGY}wikiPageWikiLinkText> \"Old Father\"@en .\n");
    let mut files = files();
    set_up(&Scratch::empty(), &Mirror::new(files.clone()).url, &["--anchors"]).fails(1, "anchor_text_en");
    files.insert("/2016-10/core-i18n/en/anchor_text_en.ttl.bz2".to_owned(), packed(&anchor.repeat(3)));
    let mirror = Mirror::new(files);
    for (options, is_taken) in [(&[][..], true), (&["--no-anchors"], false)] {
        let scratch = Scratch::empty();
        set_up(&scratch, &mirror.url, options).json();
        assert_eq!(scratch.find("Old Father", &["--without", "names"]).contains(&"Rhine".to_owned()), is_taken);
    }
}

#[test]
fn a_bad_server_still_gives_a_whole_home() {
    let (scratch, mirror) = (Scratch::empty(), Mirror::new(files()));
    mirror.set(LABELS, &[Status(503), Fine, Page, Cut(50), Cut(30), Redirect]);
    mirror.set(REDIRECTS, &[Fine, Garble, Fine]);
    mirror.set(GERMAN, &[Fine, Cut(333), Fine]);
    mirror.set(ENGLISH, &[Fine, Cut(333), IgnoreRange]);
    let run = set_up(&scratch, &mirror.url, &["--max-words", "100"]);
    assert!(run.stderr.find("CC BY-SA").unwrap() < run.stderr.find("fetching").unwrap());
    assert!(run.json()["missing"].to_string().contains("disambiguations_en"));
    assert_works(&scratch);
    assert_eq!(mirror.starts_of(LABELS), [0, 0, 0, 0, 50, 80, 80]);
    assert!(mirror.starts_of("/arrival/dictionaries/de-en.txt").is_empty());
    let kept = std::fs::read(scratch.path("home/downloads/first-100-words/wiki.de.align.vec")).unwrap();
    assert!(files()[GERMAN].starts_with(&kept) && kept.ends_with(b"d101 0 101 400\n"));

    let again = set_up(&scratch, &mirror.url, &["--max-words", "100", "--dictionaries", "--qald"]);
    assert!(again.stderr.contains("non-commercial") && !again.stderr.contains("building the index"));
    assert_eq!((mirror.starts_of(LABELS).len(), &*scratch.best("Strom", "de")), (7, "River"));
    assert!(scratch.path("QALD_data/qald_de.json").exists());
}

#[test]
fn a_killed_set_up_goes_on_unless_the_file_has_changed() {
    for is_changed in [false, true] {
        let (scratch, mirror) = (Scratch::empty(), Mirror::new(files()));
        mirror.set(GERMAN, &[Fine, Stall(1000), Fine]);
        let mut command = scratch.xel(&["setup", "de", "--release", "2016-10", "--mirror", &mirror.url]);
        let mut child = command.env("NO_PROXY", "127.0.0.1").stderr(Stdio::null()).spawn().unwrap();
        let part = scratch.path("home/downloads/first-200000-words/wiki.de.align.vec.part");
        while !part.metadata().is_ok_and(|part| part.len() == 1000) {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::yield_now();
        }
        child.kill().unwrap();
        child.wait().unwrap();
        if is_changed {
            mirror.state.lock().unwrap().files.get_mut(GERMAN).unwrap().insert(3, b' ');
        }
        set_up(&scratch, &mirror.url, &[]).json();
        assert_works(&scratch);
        assert_eq!(mirror.starts_of(GERMAN), [0, 0, 0, 1000, 0][..4 + usize::from(is_changed)]);
    }
}

#[test]
fn failures_name_the_file_and_the_cause_but_no_password() {
    let (scratch, mirror) = (Scratch::empty(), Mirror::new(files()));
    for (mood, cause) in [(Status(404), "404"), (Status(503), "503"), (Status(403), "403"), (Page, "HTML page")] {
        mirror.set(LABELS, &[mood]);
        let run = set_up(&scratch, &mirror.url.replace("//", "//me:secret@"), &["--retries", "1"]);
        run.fails(1, &format!("error: {}{LABELS}: cannot download", mirror.url));
        assert!(run.stderr.contains(cause) && !run.stderr.contains("secret"));
    }
    assert!(!scratch.path("home").exists());
}

#[test]
fn a_proxy_is_used() {
    let (scratch, proxy) = (Scratch::empty(), Mirror::new(files()));
    let origin = Mirror::new(HashMap::new());
    let mut command = scratch.xel(&["setup", "de", "--release", "2016-10", "--mirror", &origin.url, "--dry-run"]);
    let report = Run::of(command.env("ALL_PROXY", &proxy.url).env_remove("NO_PROXY").env_remove("no_proxy")).json();
    assert_eq!(report["files"][0]["bytes"], files()[LABELS].len());
    assert!(origin.starts_of(LABELS).is_empty() && !scratch.path("home").exists());
}

#[test]
fn a_folder_is_a_mirror_and_an_own_index_is_not_lost() {
    let scratch = Scratch::with_kb(&labels(&["Mine"]));
    files().iter().for_each(|(path, bytes)| scratch.write(&format!("copy{path}"), bytes));
    set_up(&scratch, "copy", &[]).fails(1, "built from kb.nt");
    set_up(&scratch, "copy", &["--replace-index"]).json();
    assert_works(&scratch);
    set_up(&scratch, "copy", &["--release", "2022.12.01"]).json();
    assert_eq!(scratch.best("newer", "en"), "Newer");
    set_up(&scratch, "nowhere", &[]).fails(2, "neither an http(s) URL nor a folder");
}

#[test]
fn a_language_without_vectors_goes_on_with_the_labels_of_the_databus() {
    let same = |item: u8, page: &str| {
        format!(
            "<http://wikidata.dbpedia.org/resource/Q{item}> <http://www.w3.org/2002/07/owl#sameAs> <http://{page}> .\n"
        )
    };
    let links = [
        same(1, "ja.dbpedia.org/resource/新"),
        same(2, "ja.dbpedia.org/resource/旧"),
        same(1, "dbpedia.org/resource/Newer"),
        same(1, "no.dbpedia.org/resource/Nyere"),
    ];
    let (japanese, mut all) = ("/fasttext/vectors-aligned/wiki.ja.align.vec", files());
    all.insert(
        "/repo/dbpedia/wikidata/sameas-all-wikis/2022.12.01/sameas-all-wikis.ttl.bz2".to_owned(),
        packed(&links.concat()),
    );
    all.insert("/fasttext/vectors-aligned/wiki.no.align.vec".to_owned(), all[GERMAN].clone());
    all.insert(japanese.to_owned(), Vec::new());
    let (scratch, mirror) = (Scratch::empty(), Mirror::new(all));
    mirror.set(japanese, &[Status(403)]);
    let run = set_up(&scratch, &mirror.url, &["ja", "nb", "--release", "2022.12.01"]);
    assert!(
        run.stderr.contains("'ja' has no aligned vectors") && run.stderr.contains("'de' has no labels"),
        "{}",
        run.stderr
    );
    assert_eq!(run.json()["home"]["languages"][1]["language"], "nb");
    assert_eq!([scratch.best("新", "ja"), scratch.best("Nyere", "no")], ["Newer", "Newer"]);
}

#[test]
fn no_proxy_is_bypassed() {
    let (scratch, origin, proxy) = (Scratch::empty(), Mirror::new(files()), Mirror::new(files()));
    let socks = format!("socks5://{}", std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap());
    let run = |variables: &[(&str, &str)]| {
        let mut command = scratch.xel(&[
            "setup",
            "de",
            "--release",
            "2016-10",
            "--mirror",
            &origin.url,
            "--dry-run",
            "--retries",
            "0",
        ]);
        Run::of(command.env_clear().env("XEL_HOME", "home").envs(variables.iter().copied()))
    };
    run(&[("ALL_PROXY", &socks)]).fails(1, "cannot download");
    run(&[("ALL_PROXY", "ftp://proxy")]).fails(1, "ALL_PROXY is no address");
    run(&[("ALL_PROXY", &socks), ("HTTP_PROXY", &proxy.url)]).json();
    assert!(origin.starts_of(LABELS).is_empty() && !proxy.starts_of(LABELS).is_empty());
}

#[test]
fn the_disk_need_not_have_room_for_what_is_built() {
    let scratch = Scratch::empty();
    files().iter().for_each(|(path, bytes)| scratch.write(&format!("copy{path}"), bytes));
    let needed = |run: Run| run.json()["disk_bytes"].as_u64().unwrap();
    assert!(needed(set_up(&scratch, "copy", &[])) > 0);
    assert_eq!(needed(set_up(&scratch, "copy", &[])), 0);
}

#[test]
fn retry_after_is_honoured_or_else_the_error_says_when_to_resume() {
    let (scratch, mirror) = (Scratch::empty(), Mirror::new(files()));
    mirror.set(LABELS, &[RetryAfter("1"), Fine]);
    assert!(set_up(&scratch, &mirror.url, &["--dry-run"]).stderr.contains("trying again in 1s"));
    mirror.set(LABELS, &[RetryAfter("3600")]);
    set_up(&scratch, &mirror.url, &[]).fails(1, "resume with the same command after");
    mirror.set(LABELS, &[RetryAfter("Fri, 01 Jan 2100 00:00:30 GMT")]);
    set_up(&scratch, &mirror.url, &[]).fails(1, "after Fri, 01 Jan 2100 00:00");
    assert_eq!(mirror.starts_of(LABELS).len(), 4);
}

#[test]
fn a_dry_run_states_download_disk_memory_and_time() {
    let run = set_up(&Scratch::empty(), &Mirror::new(files()).url, &["--dry-run"]);
    assert!(["to download", "of disk", "of memory", "in all"].iter().all(|line| run.stderr.contains(line)));
    let estimate = run.json()["estimate"].take();
    let [download, disk, memory, seconds] =
        ["download_bytes", "disk_bytes", "memory_bytes", "seconds"].map(|name| estimate[name].as_u64().unwrap());
    assert!(0 < download && download < disk && memory > 0 && seconds > 0, "{estimate}");
}
