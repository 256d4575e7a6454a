//! `xel train ner` and `xel eval ner`.

use std::fs;

use crate::support::{Scratch, namesakes, utf16};

/// Made-up names, whose type only the word before them tells.
fn tagged(seed: u64, count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut sentence = |_| {
        let name: String = [random.uppercase()].into_iter().chain((0..5).map(|_| random.lowercase())).collect();
        let (cue, class) = [("sailed", "SHIP"), ("fed", "DOG")][random.usize(..2)];
        format!("we\tO\n{cue}\tO\n{name}\tB-{class}\ntoday\tO\n\n")
    };
    (0..count).map(&mut sentence).collect()
}

fn trained() -> Scratch {
    let scratch = Scratch::with_kb(&namesakes());
    scratch.write("train.conll", tagged(1, 200));
    scratch.write("test.conll", tagged(2, 50));
    scratch.run(&["train", "ner", "train.conll", "--lang", "en", "-o", "ner.json"]).text();
    scratch
}

fn f1(scratch: &Scratch, file: &str) -> f64 {
    scratch.run(&["eval", "ner", file, "--model", "ner.json", "--lang", "en"]).json()["mean"]["f1"].as_f64().unwrap()
}

#[test]
fn a_recogniser_learns_new_types_and_annotate_uses_them() {
    let scratch = trained();
    assert_eq!(f1(&scratch, "test.conll"), 100.0);
    let records =
        scratch.run(&["annotate", "-t", "we sailed Vroomk today", "--lang", "en", "--model", "ner.json"]).json();
    assert_eq!([&records[0]["mentions"][0]["text"], &records[0]["mentions"][0]["type"]], ["Vroomk", "SHIP"]);
    let again = scratch.run(&["train", "ner", "train.conll", "--lang", "en", "--threads", "1"]).text();
    assert_eq!(again, fs::read_to_string(scratch.path("ner.json")).unwrap());
}

#[test]
fn the_usual_layouts_score_alike_and_a_wrong_type_does_not() {
    let (scratch, clean) = (trained(), tagged(2, 50));
    let numbered = |row: &dyn Fn(usize, &str, &str) -> String| {
        let sentence = |lines: &str| {
            let rows = (1..)
                .zip(lines.lines().filter_map(|line| line.split_once('\t')))
                .map(|(number, (word, tag))| row(number, word, tag));
            format!("# text = O E-mail O\n{}\n", rows.collect::<String>())
        };
        clean.split_terminator("\n\n").map(sentence).collect::<String>().into_bytes()
    };
    let forms = [
        numbered(&|number, word, tag| format!("{number}\t{word}\t{tag}\t-\tx\n")),
        numbered(&|number, word, tag| {
            format!(
                "{number}-9\twe\t_\t_\t_\t_\t_\t_\t_\t_\n{number}\t{word}\t_\tX\t_\t_\t0\tdep\t_\tSpaceAfter=No|NER={tag}\n"
            )
        }),
        clean.replace('\t', " ").replace('\n', "\r\n").into_bytes(),
        format!("-DOCSTART- -X- O\n\n{}", clean.replace("B-", "I-").trim_end()).into_bytes(),
        utf16(&clean.replace("we\t", "# id = 1\nwe\t").replace("B-", "S-")),
    ];
    for form in forms {
        scratch.write("form.conll", form);
        assert_eq!(f1(&scratch, "form.conll"), 100.0);
    }
    scratch.write("train_no_dups.conll", &clean);
    assert!(!scratch.run(&["eval", "ner", "train_no_dups.conll"]).stderr.contains("'no'"));
    scratch.write("wrong.conll", clean.replace("DOG", "CAT").replace("SHIP", "DOG"));
    assert_eq!(f1(&scratch, "wrong.conll"), 0.0);
    scratch.write("faulty.conll", "we\tO\nsailed\n");
    scratch.run(&["eval", "ner", "faulty.conll"]).fails(1, "faulty.conll:2");
}

#[test]
fn self_training_learns_from_confident_sentences() {
    let scratch = trained();
    scratch.write("more.txt", "we fed Rexy today\nwe sailed Argo today\nwe today\n");
    let run =
        scratch.run(&["train", "ner", "train.conll", "--unlabelled", "more.txt", "--lang", "en", "-o", "ner.json"]);
    assert!(run.stderr.contains("learning from 2 of 3"), "{}", run.stderr);
    assert_eq!(f1(&scratch, "test.conll"), 100.0);
}
