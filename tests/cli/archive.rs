//! `xel export` and `xel setup --from`.

use std::fs;

use crate::mirror::{Mirror, Mood::*};
use crate::support::{Run, Scratch, labels};

fn exported() -> (Scratch, Vec<u8>) {
    let scratch = Scratch::with_kb(&labels(&["River", "Mountain"]));
    scratch.add_dictionary("de", "fluss river\n");
    scratch.write("new.csv", "id,label\nn1,Green Lake\n");
    scratch.run(&["update", "new.csv"]).json();
    scratch.run(&["export", "home.tar"]).text();
    let archive = fs::read(scratch.path("home.tar")).unwrap();
    (scratch, archive)
}

#[test]
fn an_archive_gives_the_same_home_from_a_file_or_after_a_cut_download() {
    let (scratch, archive) = exported();
    let ask =
        |home| scratch.run(&["retrieve", "-m", "Fluss", "-m", "Green Lake", "--lang", "de", "--home", home]).text();
    scratch.run(&["setup", "--from", "home.tar", "--home", "copy"]).json();
    let mirror = Mirror::new([("/home.tar".to_owned(), archive)].into());
    mirror.set("/home.tar", &[Cut(3000), Fine]);
    let url = format!("{}/home.tar", mirror.url);
    Run::of(scratch.xel(&["setup", "--from", &url, "--home", "fetched"]).env("NO_PROXY", "127.0.0.1")).json();
    assert_eq!(mirror.starts_of("/home.tar"), [0, 3000]);
    assert_eq!([ask("copy"), ask("fetched")], [ask("home"), ask("home")]);
    scratch.run(&["setup", "--from", "home.tar", "--home", "copy"]).fails(1, "--replace-index");
    scratch.run(&["export", "home/inside.tar"]).fails(2, "is in a home");
}

#[test]
fn a_cut_changed_or_foreign_archive_changes_nothing() {
    let (scratch, archive) = exported();
    let manifest = fs::read(scratch.path("home/manifest.json")).unwrap();
    let (mut changed, mut foreign) = (archive.clone(), archive[..archive.len() - 1024].to_vec());
    let last_table = archive.windows(10).rposition(|bytes| bytes == b"Green Lake").unwrap();
    changed[last_table] ^= 1;
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..10].copy_from_slice(b"../outside");
    header.set_size(0);
    header.set_cksum();
    foreign.extend(header.as_bytes());
    for (bytes, cause) in [
        (&archive[..archive.len() / 2], "cut off"),
        (&changed, "damaged"),
        (&foreign, "no part of its home"),
        (b"id,label\n", "no archive"),
    ] {
        scratch.write("bad.tar", bytes);
        scratch.run(&["setup", "--from", "bad.tar", "--replace-index"]).fails(1, cause);
        assert_eq!(fs::read(scratch.path("home/manifest.json")).unwrap(), manifest);
    }
    assert!(!scratch.path("outside").exists() && scratch.run(&["verify"]).json()["intact"] == true);
}
