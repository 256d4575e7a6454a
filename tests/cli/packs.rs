use std::io::Cursor;

use finalfusion::compat::word2vec::WriteWord2Vec;
use finalfusion::io::WriteEmbeddings;
use finalfusion::prelude::*;

use crate::support::*;

const ENGLISH: &str = "3 4\ndog 1 0 0 0.1\ncat 0 1 0 0.1\nbird 0 0 1 0.1\n";
const GERMAN: &str = "3 4\nhund 0.9 0.1 0 0.3\nkatze 0.1 0.9 0 0.3\nvogel 0 0.1 0.9 0.3\n";

fn animals() -> Scratch {
    let home = Scratch::with_kb(&labels(&["Dog", "Cat", "Bird"]));
    home.write("en.vec", ENGLISH);
    home
}

fn add(home: &Scratch, vectors: impl AsRef<[u8]>, options: &[&str]) -> Run {
    home.write("de.vec", vectors);
    home.run(&[&["add-language", "de", "--vectors", "de.vec", "--target-vectors", "en.vec"], options].concat())
}

#[test]
fn every_form_of_a_vector_file_gives_the_same_pack() {
    let home = animals();
    let answers = || home.run(&["retrieve", "-m", "Hund", "-m", "Katze", "-m", "Vogel", "--method", "paper"]).text();
    assert_eq!(add(&home, GERMAN, &[]).json()["vector_words"], 3);
    assert_eq!([home.best("Hund", "de"), home.best("Vogel", "de")], ["Dog", "Bird"]);
    let expected = answers();

    let embeddings = Embeddings::read_text_dims(&mut GERMAN.as_bytes()).unwrap();
    let (mut word2vec, mut fifu) = (Vec::new(), Cursor::new(Vec::new()));
    embeddings.write_word2vec_binary(&mut word2vec, false).unwrap();
    embeddings.write_embeddings(&mut fifu).unwrap();
    let headless = GERMAN.split_once('\n').unwrap().1;
    let forms = [
        headless.into(),
        format!("\u{feff}{}", GERMAN.replace('\n', " \r\n")).into_bytes(),
        format!("999999999999 4\nhund 0 0 0 0\n{headless}\nHund 0 1 0 0\nkatze 1 0 0 0").into_bytes(),
        utf16(GERMAN),
        word2vec,
        fifu.into_inner(),
    ];
    for form in forms {
        assert_eq!(add(&home, form, &[]).json()["vector_words"], 3);
        assert_eq!(answers(), expected);
    }
    assert_eq!(add(&home, format!("{GERMAN}a\u{a0}b 1 1 0 0\n\u{a0} 1 0 1 0\n"), &[]).json()["vector_words"], 5);
    assert_eq!(add(&home, GERMAN, &["--max-words", "2"]).json()["vector_words"], 2);
    assert_eq!(add(&home, GERMAN, &["--max-words", "all", "--search", "hnsw"]).json()["neighbour_recall"], 1.0);
    assert_eq!(home.best("Katze", "de"), "Cat");
}

#[test]
fn a_bad_vector_file_is_named_with_its_line() {
    let home = animals();
    add(&home, format!("{GERMAN}maus 1 2 3\n"), &[]).fails(1, "de.vec:5: expected a word and 4 numbers, found 3");
    add(&home, format!("{GERMAN}maus 1 x 3 4\n"), &[]).fails(1, "de.vec:5: ");
    add(&home, format!("{GERMAN}maus 1 NaN 3 4\n"), &[]).fails(1, "de.vec:5: a value is not a finite number");
    add(&home, "0 300\n", &[]).fails(1, "no vectors");
    add(&home, "hund 1 0\n", &[]).fails(1, "2 dimensions, but en.vec has 4");
    add(&home, b"5 4\nhund \0\0\0\0\0\0", &[]).fails(1, "cut off");
    add(&home, b"FiFu\0\0\0\0", &[]).fails(1, "de.vec: ");
}

#[test]
fn a_dictionary_works_alone_and_beside_vectors_and_survives_a_new_index() {
    let home = animals();
    home.add_dictionary("de", "\u{feff}Köter dog\r\n\r\nmieze\tcat\n");
    assert_eq!([home.best("köter", "de"), home.best("Mieze", "de")], ["Dog", "Cat"]);
    let pack = add(&home, GERMAN, &[]).json();
    assert_eq!([&pack["vector_words"], &pack["dictionary_words"]], [3, 2]);
    home.run(&["build-index", "kb.nt"]).json();
    assert_eq!([home.best("köter", "de"), home.best("Vogel", "de")], ["Dog", "Bird"]);

    home.write("pairs.txt", "hund dog\nkatze\n");
    home.run(&["add-language", "de", "--dictionary", "pairs.txt"]).fails(1, "pairs.txt:2: expected 2 fields");
    home.run(&["add-language", "en", "--dictionary", "pairs.txt"]).fails(2, "needs no pack");
}

/// A fastText model of the one word `hund`, in which the n-grams of `katze` point to the cat.
fn fasttext_model() -> Vec<u8> {
    use finalfusion::subword::BucketIndexer;
    use finalfusion::vocab::{FastTextSubwordVocab, SubwordIndices};
    const BUCKETS: usize = 5000;
    let vocabulary = FastTextSubwordVocab::new(vec!["hund".to_owned()], 3, 5, BucketIndexer::new(BUCKETS));
    let mut rows = vec![[0_f32; 4]; 1 + BUCKETS];
    rows[0][0] = 1.0;
    vocabulary.subword_indices("katze").unwrap().into_iter().for_each(|row| rows[row][1] = 1.0);
    let settings = [793_712_314, 12, 4, 5, 5, 5, 5, 1, 2, 2, BUCKETS as i32, 3, 5, 100].map(i32::to_le_bytes).concat();
    let counts = [1, 1, 0].map(i32::to_le_bytes).concat();
    let long = |numbers: &[i64]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let values = rows.iter().flatten().flat_map(|value| value.to_le_bytes()).collect();
    let word = [b"hund\0".to_vec(), long(&[1]), vec![0]].concat();
    [settings, long(&[0]), counts, long(&[1, -1]), word, vec![0], long(&[rows.len() as i64, 4]), values].concat()
}

#[test]
fn a_fasttext_model_translates_new_words_by_their_ngrams() {
    let home = animals();
    assert_eq!(add(&home, fasttext_model(), &[]).json()["vector_words"], 1);
    assert_eq!([home.best("Hund", "de"), home.best("Miezekatzen", "de")], ["Dog", "Cat"]);
}

#[test]
fn a_damaged_header_of_a_binary_model_is_an_error() {
    let (home, mut fifu) = (animals(), Cursor::new(Vec::new()));
    Embeddings::read_text_dims(&mut GERMAN.as_bytes()).unwrap().write_embeddings(&mut fifu).unwrap();
    for whole in [fifu.into_inner(), fasttext_model()] {
        for place in (4..whole.len().min(140)).step_by(2) {
            let mut damaged = whole.clone();
            damaged[place + 1] = 0x7f;
            let run = add(&home, damaged, &[]);
            assert!(
                run.status == Some(0) || (run.status == Some(1) && run.stderr.contains("de.vec")),
                "{place}: {}",
                run.stderr
            );
        }
    }
}
