//! The name model, and the rules of scripts.

use serde_json::json;

use crate::support::{Scratch, page};

const PLACES: &str =
    "id,label\ncairo,Cairo\ntokyo,Tokyo\nosaka,Osaka\ndurban,Durban\nfrance,France\neinstein,Albert Einstein\n";

fn home_of(table: &str) -> Scratch {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", table);
    scratch.run(&["build-index", "kb.csv"]).json();
    scratch
}

#[test]
fn a_table_of_english_names_is_found_from_any_script() {
    let scratch = home_of(PLACES);
    let cases = [
        ("القاهرة", "ar", "cairo"),
        ("東京", "ja", "tokyo"),
        ("大阪", "ja", "osaka"),
        ("프랑스", "ko", "france"),
        ("अल्बर्ट आइंस्टीन", "hi", "einstein"),
        ("ฝรั่งเศส", "th", "france"),
    ];
    for (mention, language, expected) in cases {
        assert_eq!(scratch.best(mention, language), expected, "{mention}");
        assert!(scratch.find(mention, &["--without", "names,spelling"]).is_empty(), "{mention}");
    }
    let explained = scratch.run(&["retrieve", "-m", "東京", "--explain"]).json();
    let best = &explained[0]["explanation"]["東京"]["candidates"][0];
    assert!(best["nearest_name"][0] == "Tokyo" && best["parts"]["title_cosine"].is_number(), "{best}");
}

#[test]
fn the_search_follows_updates() {
    let scratch = home_of(PLACES);
    scratch.write("new.csv", "id,label\nosaka,Moscow\negypt,Egypt\n");
    scratch.write("gone.txt", "cairo\n");
    scratch.run(&["update", "new.csv", "--delete", "gone.txt"]).json();
    assert_eq!([scratch.best("مصر", "ar"), scratch.best("莫斯科", "zh")], ["egypt", "osaka"]);
    assert!(!scratch.find("القاهرة", &[]).contains(&"cairo".to_owned()));
    assert!(!scratch.find("大阪", &[]).contains(&"osaka".to_owned()));
}

#[test]
fn a_language_never_hides_a_label_and_many_languages_count_as_popularity() {
    let scratch = home_of(
        "id,label,language\na,Qwxz,\na,Зумбра Валк,sr\nb,Mercury,\nc,Mercury,\nc,Merkur,de\nc,Mercure,fr\nd,Пик,ru\n",
    );
    assert_eq!(scratch.best("Зумбра Валк", "ru"), "a");
    assert_eq!(scratch.best("Mercury", "en"), "c");
}

#[test]
fn what_a_language_attaches_to_a_name_is_taken_off() {
    let scratch = home_of(
        "id,label,language\n1,Qa,\n1,تونس,ar\n2,Qb,\n2,חיפה,he\n3,Qc,\n3,부산,ko\n4,Konya,\n5,Qd,\n5,臺灣,zh\n6,Qe,\n6,マリー・キュリー,ja\n\
         7,Qf,\n7,العراق,ar\n8,Qg,\n8,מלטה,he\n9,Qh,\n9,לטה,he\n10,Qi,\n10,Павел Нахимов,ru\n11,Qj,\n11,Анна Керн,ru\n",
    );
    let cases = [
        ("بتونس", "1"),
        ("تُونِس", "1"),
        ("בחיפה", "2"),
        ("חֵיפָה", "2"),
        ("부산에서", "3"),
        ("Konya'dan", "4"),
        ("台湾", "5"),
        ("マリーキュリー", "6"),
        ("للعراق", "7"),
        ("מלטה", "8"),
        ("Анной Керн", "11"),
    ];
    for (mention, expected) in cases {
        assert_eq!(page(&scratch.run(&["link", "-m", mention]).json()[0]["links"][mention]), expected, "{mention}");
    }
    assert_eq!(scratch.best("Павлом Нахимовым", "ru"), "10");
}

#[test]
fn signs_and_stop_words_can_be_part_of_a_name() {
    let scratch = home_of(
        "id,label,popularity\n1,Visual J,9\n2,Visual J++,1\n3,Vue.js,1\n4,Vue,9\n5,The The,1\n6,The,9\n7,Dev,9\n8,Dev++,1\n",
    );
    for (mention, expected) in [("Visual J++", "2"), ("vuejs", "3"), ("The The", "5"), ("Dev++", "8"), ("Dev", "7")] {
        assert_eq!(scratch.best(mention, "en"), expected, "{mention}");
    }
}

#[test]
fn a_trained_model_learns_a_script_and_stays_through_builds() {
    // Each Latin letter has a Cherokee one, which the built-in model knows nothing of.
    let cipher = |name: &str| {
        name.bytes().filter_map(|letter| char::from_u32(0x13a0 + u32::from(letter - b'a'))).collect::<String>()
    };
    let mut random = fastrand::Rng::with_seed(3);
    let names: Vec<String> = (0..4000).map(|_| (0..7).map(|_| random.char('a'..='j')).collect()).collect();
    let (new, known) = names.split_at(40);
    let rows = known.iter().enumerate().map(|(id, name)| format!("k{id},{name},{}\n", cipher(name)));
    let rows = rows.chain(new.iter().enumerate().map(|(id, name)| format!("{id},{name},\n")));
    let scratch = home_of(&rows.fold("id,label,aliases\n".to_owned(), |all, row| all + &row));
    let records: Vec<_> = new
        .iter()
        .enumerate()
        .map(|(id, name)| json!({"keywords": [cipher(name)], "uris": [id.to_string()]}))
        .collect();
    scratch.write("gold.json", json!(records).to_string());
    let recall = || scratch.run(&["eval", "retrieval", "gold.json"]).json()["mean"]["recall@10"].as_f64().unwrap();
    assert!(recall() < 20.0);

    for (file, threads) in [("one.bin", "1"), ("names.bin", "3")] {
        scratch.run(&["train", "names", "--ngrams", "3000", "--epochs", "8", "--threads", threads, "-o", file]).text();
    }
    assert!(std::fs::read(scratch.path("one.bin")).unwrap() == std::fs::read(scratch.path("names.bin")).unwrap());
    scratch.run(&["embed-names", "--model", "kb.csv"]).fails(1, "it is no name model");
    scratch.run(&["embed-names", "--model", "names.bin"]).json();
    scratch.run(&["build-index", "kb.csv"]).json();
    assert!(recall() > 70.0, "{}", recall());
    scratch.run(&["embed-names"]).json();
    assert!(recall() < 20.0);
}

#[test]
fn the_demo_knows_well_known_things_in_any_script() {
    let scratch = Scratch::demo();
    let cases =
        [("القاهرة", "Cairo"), ("Tour Eiffel", "Eiffel_Tower"), ("Estados Unidos", "United_States"), ("東京", "Tokyo")];
    for (mention, expected) in cases {
        assert_eq!(page(&scratch.run(&["link", "-m", mention]).json()[0]["links"][mention]), expected);
    }
    assert_eq!(
        scratch.run(&["info"]).json()["name_vectors"],
        true,
        "run scripts/make_demo.py after changing the name model"
    );
}

#[test]
fn an_entity_with_very_many_names_is_found_by_each() {
    let aliases: Vec<String> = (0..900).map(|number| format!("Code {number}")).collect();
    let (scratch, label) = (Scratch::empty(), "The International Space Station of the Long Name");
    scratch.write("kb.csv", format!("id,label,aliases\nmany,{label},{}\nfew,Code Station,\n", aliases.join("|")));
    scratch.run(&["build-index", "kb.csv"]).json();
    for name in [label, "Code 3", "Code 450", "Code 899"] {
        assert_eq!(scratch.best(name, "en"), "many", "{name}");
    }
}

#[test]
fn a_name_with_two_inflected_words_is_linked() {
    let scratch = home_of("id,label,language\n1,Qi,\n1,Павел Нахимов,ru\n2,Qj,\n2,Анна Керн,ru\n");
    let mention = "Павлом Нахимовым";
    assert_eq!(page(&scratch.run(&["link", "-m", mention]).json()[0]["links"][mention]), "1");
}
