//! What is unclear in a file gets a message, and never a silent guess.

use serde_json::json;

use crate::support::*;

fn linked(scratch: &Scratch, name: &str, content: impl AsRef<[u8]>, options: &[&str]) -> Run {
    scratch.write(name, content);
    scratch.run(&[&["link", name, "--format", "csv"], options].concat())
}

#[test]
fn a_row_of_data_is_no_header() {
    let scratch = Scratch::demo();
    for table in ["Kunde,Art\nBerlin,Bild\nParis,Text\n", "Kunde\nBerlin\nName\nParis\n", ",Art\n0,Label\n1,Bild\n"] {
        linked(&scratch, "in.csv", table, &[]).fails(1, "name the column of mentions with --column");
    }
    for table in
        ["Guests\nname,seat\nGermany,1\n", "Guests,2024\n\nname,seat\nGermany,1\n", "Guests\n\nname\nGermany\n"]
    {
        assert!(linked(&scratch, "in.csv", table, &[]).text().contains("resource/Germany"), "{table}");
    }
}

#[test]
fn only_the_papers_records_take_a_language_from_their_name_and_say_so() {
    let scratch = Scratch::demo();
    let run = linked(&scratch, "assets_ru.csv", "name\nNiederlande\n", &[]);
    assert!(!run.stderr.contains("'ru'") && run.text().contains("resource/Netherlands"));
    let run = linked(&scratch, "input_de.json", r#"[{"keywords": ["Niederlande"]}]"#, &[]);
    assert!(run.stderr.contains("taking the language 'de' from the file's name"));
    let record = json!({"keywords": ["Niederlande"], "context": "Wer ist der König der Niederlande, und wo wohnt er?"});
    let run = linked(&scratch, "input_ru.json", record.to_string(), &[]);
    assert!(run.stderr.contains("its text looks like 'de'") && run.text().contains("resource/Netherlands"));
}

#[test]
fn a_language_column_is_data() {
    let run = linked(&Scratch::demo(), "books.csv", "name,Language\nNiederlande,ru\n", &["--lang", "de"]);
    assert!(run.text().contains("resource/Netherlands"));
}

#[test]
fn excels_unicode_text_and_windows_csv_are_read() {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", b"id;label\n1;K\xf6ln\n2;Bonn\n");
    scratch.run(&["build-index", "kb.csv"]).fails(1, "--encoding windows-1252");
    scratch.run(&["build-index", "kb.csv", "--encoding", "windows-1252"]).json();
    assert!(linked(&scratch, "in.txt", utf16("Seat\tName\r\n7\tKöln\r\n"), &[]).text().contains("7,Köln,1,Köln"));
    linked(&scratch, "in.txt", utf16("Kunde\tArt\r\nKöln\tBild\r\n"), &[]).fails(1, "--column");
    linked(&scratch, "in.csv", b"name\nK\xf6ln\n", &[]).fails(1, "--encoding");
    assert!(linked(&scratch, "in.csv", b"name\nK\xf6ln\n", &["--encoding", "cp1252"]).text().contains("Köln,1,Köln"));
    assert!(linked(&scratch, "in.csv", "\u{feff}name\nKöln\n", &["--encoding", "cp1252"]).text().contains("Köln,1,"));
    linked(&scratch, "in.csv", "name\n", &["--encoding", "klingon"]).fails(2, "is no encoding");
    scratch.write("gone.txt", utf16("id\tlabel\r\n2\tBonn\r\n"));
    assert_eq!(scratch.run(&["update", "--delete", "gone.txt"]).json()["deleted"], 1);
}

#[test]
fn the_files_that_a_folder_has_besides_are_named() {
    let scratch = Scratch::demo();
    scratch.write("texts/a.txt", "In Germany.");
    scratch.write("texts/b.docx", "PK");
    let run = scratch.run(&["annotate", "texts"]);
    assert!(run.stderr.contains("skipped texts/b.docx") && run.text().contains("resource/Germany"));
}

#[test]
fn a_vector_file_with_fewer_rows_than_its_header_gets_a_warning() {
    let scratch = Scratch::empty();
    scratch.write("de.vec", "3 2\nhund 1 0\n");
    scratch.write("en.vec", "1 2\ndog 1 0\n");
    let run = scratch.run(&["add-language", "de", "--vectors", "de.vec", "--target-vectors", "en.vec"]);
    assert!(
        run.stderr.contains("de.vec: the file has 1 rows, and its header says 3") && !run.stderr.contains("en.vec")
    );
}

#[test]
fn a_type_that_the_home_lacks_is_named() {
    let scratch = Scratch::with_kb(&namesakes());
    scratch
        .run(&["link", "-m", "Jordan", "--type", "Compnay"])
        .fails(2, "no type \"Compnay\"; use PER, LOC, ORG, or a class such as \"company\"");
    let run = linked(&scratch, "in.csv", "name,type\nJordan,Compnay\nJordan,Compnay\nJordan,Company\n", &[]);
    assert_eq!(run.stderr.matches("type is ignored").count(), 1);
}

#[test]
fn too_many_languages_fail_the_build() {
    let scratch = Scratch::empty();
    let code = |number: u8, last: char| format!("q{}{last}", char::from(b'a' + number));
    let names: String =
        (0..11).flat_map(|number| ('a'..='z').map(move |last| label("A", "x", &code(number, last)))).collect();
    scratch.write("kb.nt", labels(&["A"]) + &names);
    scratch.run(&["build-index", "kb.nt"]).fails(1, "over the limit of 256; keep fewer with --languages");
}

#[test]
fn a_record_has_a_limit_on_its_mentions_and_a_token_on_its_length() {
    let scratch = Scratch::demo();
    let keywords: Vec<String> = (0..1001).map(|number| format!("x{number}")).collect();
    scratch.write("in.json", json!({"keywords": keywords}).to_string());
    scratch.run(&["retrieve", "in.json"]).fails(1, "mentions in one record is over the limit of 1,000");
    scratch.run(&["retrieve", "in.json", "--top", "1"]).json();
    // In cubic time, this would take days.
    scratch.write("tag.txt", format!("#{} in Deutschland", "AbCd".repeat(100_000)));
    assert!(scratch.run(&["annotate", "tag.txt", "--lang", "de"]).text().contains("resource/Germany"));
}
