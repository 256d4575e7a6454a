//! `xel annotate` and `xel eval annotation`.

use serde_json::{Value, json};

use crate::support::{Scratch, namesakes, nif, page};

fn found(record: &Value) -> Vec<String> {
    let shown = |mention: &Value| format!("{}={}", mention["text"].as_str().unwrap(), page(mention));
    record["mentions"].as_array().unwrap().iter().map(shown).collect()
}

#[test]
fn names_are_found_in_each_language_and_ordinary_words_are_not() {
    let texts = [
        (
            "en",
            "On Monday, 12 people saw Albert Einstein in a house in Germany.",
            ["Albert Einstein=Albert_Einstein", "Germany=Germany"],
        ),
        (
            "de",
            "Am Montag sahen 12 Leute Albert Einstein in einem Haus in Deutschland.",
            ["Albert Einstein=Albert_Einstein", "Deutschland=Germany"],
        ),
        ("ru", "Вчера Джон Клиз купил дом в Германии.", ["Джон Клиз=John_Cleese", "Германии=Germany"]),
        (
            "en",
            "just saw #AlbertEinstein in germany 😀 https://example.org/Paris",
            ["#AlbertEinstein=Albert_Einstein", "germany=Germany"],
        ),
    ];
    for (language, text, expected) in texts {
        for options in [&[][..], &["--no-recogniser", "--lang", language]] {
            let records = Scratch::demo().run(&[&["annotate", "-t", text], options].concat()).json();
            assert_eq!(found(&records[0]), expected, "{options:?}");
            assert_eq!(records[0]["lang"], language);
        }
    }
}

#[test]
fn offsets_slice_the_callers_text_to_the_mention() {
    const PIECES: [&str; 22] = [
        "Angela Merkel",
        "Angela\r\nMerkel",
        "New\tYork",
        "Germany",
        "Germany",
        "#NewYork",
        "@Germany",
        "met",
        "in",
        ".",
        "\n\n",
        "\r\n",
        "👩‍🔧",
        "🇩🇪",
        "Rene\u{301}",
        "\u{301}",
        "İ",
        "ß",
        "\u{feff}",
        "\u{a0}",
        "\0",
        "https://example.org/é",
    ];
    let mut random = fastrand::Rng::with_seed(6);
    let mut text = |_| {
        (0..random.usize(..25))
            .flat_map(|_| [PIECES[random.usize(..PIECES.len())], [" ", " ", ""][random.usize(..3)]])
            .collect()
    };
    let texts: Vec<String> = (0..400).map(&mut text).collect();
    let scratch = Scratch::with_kb(&namesakes());
    scratch.write("texts.jsonl", texts.iter().map(|text| format!("{}\n", json!({"text": text}))).collect::<String>());
    let records = scratch.run(&["annotate", "texts.jsonl", "--lang", "en"]).json();
    let mut all = Vec::new();
    for (text, record) in texts.iter().zip(records.as_array().unwrap()) {
        assert_eq!(record["text"], **text);
        let mut position = 0;
        for mention in record["mentions"].as_array().unwrap() {
            let [start, end] = ["start", "end"].map(|name| mention[name].as_u64().unwrap() as usize);
            assert!(position <= start && start < end, "{record}");
            assert_eq!(mention["text"], text.chars().take(end).skip(start).collect::<String>());
            position = end;
        }
        all.extend(found(record));
    }
    assert!(all.len() > 400 && all.contains(&"Angela\r\nMerkel=Angela_Merkel".to_owned()));
}

#[test]
fn a_folder_goes_on_past_an_empty_text_and_a_refused_one() {
    let scratch = Scratch::with_kb(&namesakes());
    scratch.write("texts/a.txt", "");
    scratch.write("texts/b.txt", "word ".repeat(2_200_000));
    scratch.write("texts/c.txt", "We met Angela Merkel.");
    let run = scratch.run(&["annotate", "texts", "--lang", "en"]);
    let records: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!((run.status, &records[0]["mentions"]), (Some(1), &json!([])));
    assert!(records[1]["error"].as_str().unwrap().contains("10 MB"));
    assert_eq!(found(&records[2]), ["Angela Merkel=Angela_Merkel"]);
}

#[test]
fn every_output_format_has_the_mention_and_link_takes_the_output() {
    let scratch = Scratch::with_kb(&namesakes());
    let annotate = |more: &[&str]| {
        scratch.run(&[&["annotate", "-t", "We met Angela Merkel.", "--lang", "en"], more].concat()).text()
    };
    assert!(annotate(&["--format", "table"]).starts_with("We met [Angela Merkel].\n"));
    let tags: Vec<String> =
        annotate(&["--format", "conll"]).lines().map(|line| line.rsplit('\t').next().unwrap().to_owned()).collect();
    assert_eq!(tags, ["O", "O", "B-PER", "I-PER", "O", ""]);
    for file in ["out.jsonl", "out.ttl"] {
        annotate(&["-o", file]);
        assert_eq!(found(&scratch.run(&["link", file]).json()[0]), ["Angela Merkel=Angela_Merkel"]);
    }
}

#[test]
fn a_strong_match_needs_the_span_and_the_entity() {
    let scratch = Scratch::with_kb(&namesakes());
    let gold = [(7, "Angela Merkel", "Angela_Merkel"), (24, "New York", "Germany"), (39, "Abraham", "Abraham_Lincoln")];
    scratch.write("gold.ttl", nif(&[("We met Angela Merkel in New York, with Abraham Lincoln.", &gold)]));
    let scores = &scratch.run(&["eval", "annotation", "gold.ttl"]).json()["mean"];
    assert_eq!(["f1", "span_f1"].map(|name| scores[name].as_f64().unwrap().round()), [33.0, 67.0]);
}
