use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use crate::support::*;

fn small_home() -> Scratch {
    let home = Scratch::with_kb(&labels(&["Dog", "Red_Dog", "Dog_(film)"]));
    home.add_dictionary("de", "hund dog\nroter red");
    home
}

fn stored_files(home: &Scratch) -> Vec<PathBuf> {
    let files = fs::read_dir(home.path("home")).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| !file.ends_with("xel.lock")).collect()
}

/// A dump in which every entity is named `word`.
fn many(word: &str) -> String {
    (0..20_000).map(|number| labels(&[&format!("{word}_{number}")])).collect()
}

#[test]
fn a_named_home_must_exist_and_the_default_one_replaces_the_demo() {
    Scratch::empty().run(&["retrieve", "-m", "dog"]).fails(1, "there is no home here");
    let scratch = Scratch::demo();
    assert_eq!(scratch.run(&["verify"]).json()["intact"], true);
    scratch.write("kb.nt", labels(&["Dog"]));
    scratch.run(&["build-index", "kb.nt"]).json();
    assert_eq!(scratch.run(&["info"]).json()["index"]["resources"], 1);
}

#[test]
fn verify_finds_any_changed_byte_and_retrieve_never_panics() {
    let home = small_home();
    let mut random = fastrand::Rng::with_seed(7);
    for file in stored_files(&home) {
        let intact = fs::read(&file).unwrap();
        for _ in 0..100 {
            let mut changed = intact.clone();
            changed[random.usize(..intact.len())] ^= random.u8(1..);
            fs::write(&file, changed).unwrap();
            home.run(&["verify"]).fails(1, file.file_name().unwrap().to_str().unwrap());
            let run =
                home.run(&["retrieve", "-m", "Roter Hund (Film)", "--method", ["lattice", "paper"][random.usize(..2)]]);
            assert!(run.status == Some(0) || (run.status == Some(1) && run.stderr.contains("home")), "{}", run.stderr);
        }
        fs::write(&file, intact).unwrap();
    }
    assert_eq!(home.run(&["verify"]).json()["intact"], true);
}

#[test]
fn a_cut_or_newer_home_is_refused_on_opening() {
    let home = small_home();
    for file in stored_files(&home) {
        let intact = fs::read(&file).unwrap();
        for length in [0, intact.len() / 2, intact.len() - 1] {
            fs::write(&file, &intact[..length]).unwrap();
            home.run(&["retrieve", "-m", "dog"]).fails(1, "damaged");
        }
        fs::write(&file, intact).unwrap();
    }
    let manifest = fs::read_to_string(home.path("home/manifest.json")).unwrap();
    home.write("home/manifest.json", manifest.replace("\"format_version\": 3", "\"format_version\": 99"));
    home.run(&["retrieve", "-m", "dog"]).fails(1, "upgrade xel");
    home.run(&["build-index", "kb.nt"]).fails(1, "upgrade xel");
}

#[test]
fn other_peoples_files_are_left_alone() {
    let home = Scratch::empty();
    home.write("kb.nt", labels(&["Dog"]));
    home.write("home/manifest.json", "{\"name\": \"an app\"}");
    home.run(&["build-index", "kb.nt"]).fails(1, "xel did not make it");
    assert_eq!(stored_files(&home).len(), 1);

    let home = small_home();
    home.write("home/notes.txt", "mine");
    home.write("home/backup.1.xel", "mine");
    home.run(&["build-index", "kb.nt"]).json();
    assert!(home.path("home/notes.txt").exists() && home.path("home/backup.1.xel").exists());
}

#[test]
fn a_killed_build_leaves_the_old_or_the_new_home() {
    let home = small_home();
    home.write("cats.nt", many("Cat"));
    let start = Instant::now();
    home.run(&["build-index", "cats.nt", "--home", "timing"]).json();
    let whole = start.elapsed();
    for step in 0..20 {
        let mut build = home.xel(&["build-index", "cats.nt", "--replace-index"]).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole * step / 18);
        build.kill().unwrap();
        build.wait().unwrap();
        assert_eq!(home.run(&["verify"]).json()["intact"], true);
        assert!([3, 20_000].contains(&home.run(&["info"]).json()["index"]["resources"].as_u64().unwrap()));
    }
    home.run(&["build-index", "kb.nt", "--replace-index"]).json();
    assert_eq!(stored_files(&home).len(), 5);
}

#[test]
fn racing_builds_each_publish_a_whole_home_while_readers_go_on() {
    let home = small_home();
    home.write("a.nt", many("Dog"));
    home.write("b.nt", many("Red_Dog"));
    let calls: [&[&str]; 3] = [
        &["build-index", "a.nt", "--replace-index"][..],
        &["build-index", "b.nt", "--replace-index"],
        &["add-language", "fr", "--dictionary", "pairs.txt"],
    ];
    let mut writers = calls.map(|call| home.xel(call).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    while writers.iter_mut().any(|writer| writer.try_wait().unwrap().is_none()) {
        assert!(home.best("Hund", "de").contains("Dog"));
    }
    assert!(writers.iter_mut().all(|writer| writer.wait().unwrap().success()));
    let info = home.run(&["info"]).json();
    assert_eq!((info["index"]["resources"].as_u64(), info["languages"].as_array().unwrap().len()), (Some(20_000), 2));
}

#[test]
#[cfg(unix)]
fn a_build_that_runs_out_of_space_leaves_the_old_home() {
    let home = small_home();
    home.write("cats.nt", many("Cat"));
    let script = "trap '' XFSZ; ulimit -f 64; exec \"$0\" build-index cats.nt --replace-index";
    Run::of(&mut home.command("sh", &["-c", script, env!("CARGO_BIN_EXE_xel")])).fails(1, "cannot write");
    assert_eq!(home.best("Hund", "de"), "Dog");
    assert_eq!(stored_files(&home).len(), 5);
}

#[test]
fn another_knowledge_base_replaces_the_index_only_when_asked_and_gets_no_old_update() {
    let home = Scratch::empty();
    home.write("cities.csv", "id,label\n1,Bonn\n2,Paris\n3,Lyon\n");
    home.write("newer.csv", "id,label\n1,Bonn\n2,Paris (France)\n4,Rome\n");
    home.write("products.csv", "id,label\n1,Kettle\n2,Toaster\n3,Blender\n");
    home.write("change.csv", "id,aliases\n1,Beethovenstadt\n");
    home.run(&["build-index", "cities.csv"]).json();
    home.run(&["update", "change.csv"]).json();
    home.run(&["build-index", "newer.csv"]).json();
    home.run(&["build-index", "products.csv"])
        .fails(1, "lack 3 of this home's 3 entities; choose another --home, or add --replace-index");
    assert_eq!(home.find("Beethovenstadt", &[]), ["1"]);
    assert!(home.run(&["build-index", "products.csv", "--replace-index"]).stderr.contains("updates were for another"));
    assert_eq!((home.find("Beethovenstadt", &[]).len(), home.find("Kettle", &[])), (0, vec!["1".to_owned()]));
}

#[test]
fn a_home_without_its_manifest_keeps_its_parts() {
    let home = small_home();
    let manifest = fs::read(home.path("home/manifest.json")).unwrap();
    fs::remove_file(home.path("home/manifest.json")).unwrap();
    home.write("pairs.txt", "hund dog\n");
    for command in [&["build-index", "kb.nt"][..], &["add-language", "fr", "--dictionary", "pairs.txt"], &["info"]] {
        home.run(command).fails(1, "has lost its manifest.json");
    }
    home.write("home/manifest.json", manifest);
    assert_eq!(home.run(&["verify"]).json()["intact"], true);
}
