//! `xel train relations`, `xel eval relations` and `xel annotate --relations`.

use serde_json::{Value, json};

use crate::support::{ONTOLOGY, RESOURCE, Scratch, labels, relations, repository, utf16};

const PHRASES: [(&str, &str); 3] =
    [("owns the", "owner(e1,e2)"), ("is kept by", "owner(e2,e1)"), ("and also a", "Other")];

fn name(number: usize) -> String {
    let letter = |place: u32| char::from(b'a' + (number / 7_usize.pow(place) % 7) as u8);
    format!("Z{}r{}v{}k", letter(0), letter(1), letter(2))
}

/// The sentences with these numbers, in SemEval's layout.
fn layout(numbers: std::ops::Range<usize>) -> String {
    let entry = |number: usize| {
        let (phrase, label) = PHRASES[number % 3];
        format!(
            "{number}\t\"<e1>{}</e1> {phrase} <e2>{}</e2>.\"\n{label}\nComment:\n\n",
            name(number / 3),
            name(number / 3 + 100)
        )
    };
    numbers.map(entry).collect()
}

fn scratch() -> Scratch {
    let scratch = Scratch::with_kb(&labels(&["Dog"]));
    scratch.write("train.txt", layout(0..150));
    scratch.write("test.txt", layout(150..180));
    scratch
}

fn macro_f1(scratch: &Scratch, file: &str, language: &str) -> f64 {
    let scores = scratch.run(&["eval", "relations", file, "--model", "model.json", "--lang", language]).json();
    scores["mean"]["macro_f1"].as_f64().unwrap()
}

#[test]
fn the_linear_model_learns_directions_from_any_form_and_reads_translations() {
    let scratch = scratch();
    scratch.run(&["train", "relations", "train.txt", "--lang", "en", "-o", "model.json"]).text();
    let owner = |text: &str, subject: [usize; 2], object: [usize; 2]| {
        let place = |[start, end]: [usize; 2]| json!({"start": start, "end": end});
        json!({"text": text, "subject": place(subject), "object": place(object), "relation": "owner"})
    };
    let json = json!([owner("👋 Al owns the Bo.", [2, 4], [14, 16]), owner("Bo is kept by Al.", [14, 16], [0, 2])]);
    let clean = layout(150..180);
    for form in [
        clean.replace('\n', "\r\n").into_bytes(),
        utf16(&clean.replace("Comment:\n\n", "")),
        json.to_string().into_bytes(),
    ] {
        scratch.write("form", form);
        assert_eq!(macro_f1(&scratch, "form", "en"), 100.0);
    }
    scratch.write("swapped.txt", clean.replace("e1>", "x>").replace("e2>", "e1>").replace("x>", "e2>"));
    assert_eq!(macro_f1(&scratch, "swapped.txt", "en"), 0.0);

    scratch.write(
        "de.txt",
        clean
            .replace("owns the", "besitzt den")
            .replace("is kept by", "wird gehalten von")
            .replace("and also a", "und auch ein"),
    );
    scratch.run(&["eval", "relations", "de.txt", "--model", "model.json", "--lang", "de"]).fails(1, "needs a pack");
    scratch.write("labels.csv", "id,label,language\nfr,Allemagne,en\nfr,L'Allemagne unie,fr\n");
    scratch.run(&["update", "labels.csv"]).json();
    scratch
        .write("texts.jsonl", "{\"text\": \"Allemagne\", \"lang\": \"fr\"}\n{\"text\": \"Germany\", \"lang\": \"en\"}");
    let run = scratch.run(&["annotate", "texts.jsonl", "--relations", "model.json", "--format", "jsonl"]);
    run.fails(1, "texts.jsonl:1: a linear relation model needs a pack for 'fr'");
    assert!(run.stdout.lines().nth(1).unwrap().contains(r#""triples":[]"#));
    scratch.add_dictionary("de", "besitzt owns\nden the\nwird is\ngehalten kept\nvon by\nund and\nauch also\nein a\n");
    assert_eq!(macro_f1(&scratch, "de.txt", "de"), 100.0);
}

#[test]
fn the_encoder_model_learns_is_seeded_and_needs_its_encoder() {
    let scratch = scratch();
    // The small encoder knows only a few words.
    let known =
        |text: String| text.replace("owns the", "dog").replace("is kept by", "cat").replace("and also a", "bird");
    scratch.write("train.txt", known(layout(0..150)));
    scratch.write("test.txt", known(layout(150..180)));
    scratch.run(&["train", "relations", "train.txt", "--kind", "encoder"]).fails(2, "add-encoder");
    scratch.run(&["add-encoder", &repository("tests/encoders/xlm-roberta")]).json();
    let train = |seed| {
        scratch.run(&["train", "relations", "train.txt", "--lang", "en", "--epochs", "300", "--seed", seed]).text()
    };
    let model = train("1");
    assert!(model == train("1") && model != train("2"));
    scratch.write("model.json", model);
    assert!(macro_f1(&scratch, "test.txt", "en") > 90.0);
    scratch.run(&["add-encoder", &repository("tests/encoders/bert")]).json();
    scratch.run(&["eval", "relations", "test.txt", "--model", "model.json"]).fails(2, "needs the encoder xlm-roberta");
}

#[test]
fn a_faulty_sentence_or_label_is_named_with_its_line() {
    let scratch = scratch();
    scratch.run(&["train", "relations", "train.txt", "-o", "model.json"]).text();
    let faults = [
        ("9\t\"<e1>a</e1> b <e2>c\"\nOther\n", ":5: the sentence has no </e2>"),
        ("9\t\"<e1>a <e2>b</e1> c</e2>\"\nOther\n", ":6: the two entities overlap"),
        ("9\t\"<e1>a</e1> <e1>b</e1> <e2>c</e2>\"\nOther\n", ":5: the sentence has more than one <e1>"),
        ("9\t\"<e1>a</e1> <e2>c</e2>\"\nowner(e1,e3)\n", ":6: the label \"owner(e1,e3)\" has no direction"),
        ("9\t\"<e1>a</e1> <e2>c</e2>\"\nseller(e1,e2)\n", ":6: the model has no relation \"seller\""),
        ("9\t\"<e1>a</e1> <e2>c</e2>\"\n", ":5: the sentence has no label"),
    ];
    for (entry, message) in faults {
        scratch.write("faulty.txt", layout(0..1) + entry);
        scratch.run(&["eval", "relations", "faulty.txt", "--model", "model.json"]).fails(1, message);
    }
    scratch.run(&["train", "relations", "--distant"]).fails(1, "abstracts and facts");
    scratch.run(&["annotate", "-t", "x", "--format", "nt"]).fails(2, "--relations");
}

/// Each of 60 people was born in one town and died in the next, and merely visited a third.
fn lives() -> String {
    let life = |number: usize| {
        let [person, born, died, visited] = [0, 100, 101, 130].map(|offset| name(number + offset));
        let text =
            format!("{person} was born in {born}. Later {person} visited {visited}. At last {person} died in {died}.");
        labels(&[&person, &born, &died, &visited])
            + &relations("birthPlace", &[(&person, &born)])
            + &relations("deathPlace", &[(&person, &died)])
            + &format!("<{RESOURCE}{person}> <http://www.w3.org/2000/01/rdf-schema#comment> \"{text}\"@en .\n")
    };
    (0..60).map(life).collect()
}

#[test]
fn the_distant_model_gives_triples_that_say_whether_the_home_knows_them() {
    let scratch = Scratch::with_kb(&lives());
    scratch.run(&["train", "relations", "--distant", "--hold-out", "1/4", "-o", "model.json"]).text();
    let scores =
        &scratch.run(&["eval", "relations", "--distant", "--fold", "1/4", "--model", "model.json"]).json()["files"][0];
    assert!(scores["f1"] == 100.0 && (10..60).contains(&scores["gold"].as_u64().unwrap()), "{scores}");

    let [person, born, died] = [0, 100, 150].map(name);
    let sentences = [format!("{person} was born in {born}."), format!("At last {person} died in {died}.")];
    let annotate = |more: &[&str]| {
        scratch.run(
            &[&["annotate", "-t", &sentences.join(" "), "--lang", "en", "--relations", "model.json"], more].concat(),
        )
    };
    let shown = |triples: &Value| {
        let one = |triple: &Value| json!([triple["relation"], triple["object"], triple["evidence"], triple["known"]]);
        triples.as_array().unwrap().iter().map(one).collect::<Vec<_>>()
    };
    let expected = |known: [bool; 2]| {
        let facts = [("birthPlace", &born), ("deathPlace", &died)];
        [0, 1].map(|at| {
            json!([
                format!("{ONTOLOGY}{}", facts[at].0),
                format!("{RESOURCE}{}", facts[at].1),
                sentences[at],
                known[at]
            ])
        })
    };
    assert_eq!(shown(&annotate(&[]).json()[0]["triples"]), expected([true, false]));

    // What it finds is a knowledge base's update.
    annotate(&["-o", "found.nt"]).text();
    scratch.run(&["update", "found.nt"]).json();
    assert_eq!(shown(&annotate(&[]).json()[0]["triples"]), expected([true, true]));
}
