//! Which spans `xel annotate` takes for mentions: in any script, in HTML, and over a whole document.

use serde_json::{Value, json};

use crate::support::{Scratch, page};

fn mentions(text: &str, options: &[&str]) -> Vec<Value> {
    let records = Scratch::demo().run(&[&["annotate", "-t", text], options].concat()).json();
    records[0]["mentions"].as_array().unwrap().clone()
}

fn linked(text: &str, options: &[&str]) -> String {
    let links = mentions(text, options).into_iter().filter(|each| !each["uri"].is_null());
    links.map(|each| format!("{}={}", each["text"].as_str().unwrap(), page(&each))).collect::<Vec<_>>().join(" ")
}

#[test]
fn names_are_found_without_spaces_or_capitals_and_with_what_is_attached_to_them() {
    let texts = [
        ("zh", "他去年从德国搬到了巴黎。", "德国=Germany 巴黎=Paris"),
        ("ja", "彼は去年ドイツからパリに引っ越しました。", "ドイツ=Germany パリ=Paris"),
        ("ko", "그는 작년에 독일에서 파리로 이사했습니다.", "독일=Germany 파리=Paris"),
        ("th", "เขาย้ายจากประเทศเยอรมนีไปปารีสเมื่อปีที่แล้ว", "ประเทศเยอรมนี=Germany ปารีส=Paris"),
        ("ar", "سافر الرئيس إلى ألمانيا وفرنسا في العام الماضي.", "ألمانيا=Germany فرنسا=France"),
        ("he", "הוא נסע בשנה שעברה מגרמניה לפריז.", "גרמניה=Germany פריז=Paris"),
        ("hi", "वह पिछले साल जर्मनी से पेरिस के लिए रवाना हुआ।", "जर्मनी=Germany पेरिस=Paris"),
        ("en", "HE MOVED FROM GERMANY TO PARIS LAST YEAR.", "GERMANY=Germany PARIS=Paris"),
    ];
    for (language, text, expected) in texts {
        assert_eq!([linked(text, &[]), linked(text, &["--lang", language])], [expected; 2]);
    }
}

#[test]
fn ordinary_words_get_no_link_unless_concepts_are_asked_for() {
    for text in ["i think that it is what we said", "Han gick hem efter jobbet.", "Der Hund trinkt gern Wasser."] {
        assert_eq!(linked(text, &[]), "");
    }
    assert!(linked("Der Hund trinkt gern Wasser.", &["--concepts"]).contains("Wasser=Water"));
    assert_eq!(linked("Albert Einstein played violin.", &[]), "Albert Einstein=Albert_Einstein");
    assert_eq!(linked("Albert Einstein played piano.", &[]), "Albert Einstein=Albert_Einstein");
}

#[test]
fn a_line_break_ends_a_name_in_a_list() {
    assert_eq!(linked("Germany\nFrance\nAlbert Einstein\nParis", &[]).matches('=').count(), 4);
}

#[test]
fn a_later_surname_or_acronym_is_the_entity_named_before_and_has_its_type() {
    let all = mentions("Jack London was a writer. He sailed far, and London wrote about the sea.", &[]);
    let shown = |each: &Value| (page(each), each["type"].clone());
    assert_eq!(all.iter().map(shown).collect::<Vec<_>>(), vec![("Jack_London".to_owned(), json!("PER")); 2]);
    let text = "The European Union met today. Now the EU wants a deal.";
    assert_eq!(linked(text, &[]), "European Union=European_Union EU=European_Union");
}

#[test]
fn a_surname_in_a_headline_is_the_entity_named_further_down() {
    let filler = "It was a long and quiet evening, and nobody had much to say about it. ".repeat(9);
    let text = format!("A new book says that London was no sailor. {filler}The writer Jack London died young.");
    assert_eq!(linked(&text, &["--lang", "en"]), "London=Jack_London Jack London=Jack_London");
}

#[test]
fn html_has_its_markup_skipped_and_offsets_into_the_source() {
    let html =
        "<p title='Paris'>Er zog nach &Ouml;sterreich.</p><script>var France</script><p>Albert <b>Einstein</b> kam.";
    let all = mentions(html, &["--html"]);
    let source = |each: &Value| &html[each["start"].as_u64().unwrap() as usize..each["end"].as_u64().unwrap() as usize];
    assert_eq!(all.iter().map(source).collect::<Vec<_>>(), ["&Ouml;sterreich", "Albert <b>Einstein"]);
    assert_eq!(all.iter().map(page).collect::<Vec<_>>(), ["Austria", "Albert_Einstein"]);
    let scratch = Scratch::demo();
    scratch.write("page.html", html);
    assert_eq!(scratch.run(&["annotate", "page.html"]).json()[0]["mentions"], json!(all));
}

#[test]
fn a_summary_has_a_row_for_each_entity_over_all_texts() {
    let texts =
        ["-t", "We went to Germany, and Germany was cold.", "-t", "Wir fuhren nach Deutschland und dann nach Paris."];
    let rows = Scratch::demo().run(&[&["annotate", "--summary"], &texts[..]].concat()).json();
    let germany = ["label", "type", "mentions", "documents"].map(|name| rows[0][name].clone());
    assert_eq!((json!(germany), &rows[1]["label"]), (json!(["Germany", "LOC", 3, 2]), &json!("Paris")));
    assert!(rows[0]["forms"].to_string().contains("Deutschland"));
}

#[test]
fn a_trained_spotter_follows_its_gold() {
    let scratch = Scratch::demo();
    let record = |name: &str| {
        let start = "We flew from Germany to ".len();
        json!({"lang": "en", "text": format!("We flew from Germany to {name}."), "mentions": [{"start": start, "end": start + name.len()}]})
    };
    scratch.write(
        "gold.json",
        json!(["Paris", "Tokyo", "Cairo", "Madrid"].repeat(50).into_iter().map(record).collect::<Vec<_>>()).to_string(),
    );
    scratch.run(&["train", "spotter", "gold.json", "--from-scratch", "-o", "spotter.json"]).text();
    let records = scratch.run(&["annotate", "-t", "We flew from Germany to Vienna.", "--model", "spotter.json"]).json();
    assert_eq!(records[0]["mentions"].as_array().unwrap().iter().map(page).collect::<Vec<_>>(), ["Vienna"]);
}

#[test]
fn a_summary_has_no_markup_in_its_forms() {
    let html = "<p>Albert <b>Einstein</b> lebte in M&uuml;nchen.</p>";
    let entities = Scratch::demo().run(&["annotate", "--html", "--summary", "-t", html]).json();
    assert_eq!(
        [&entities[0]["forms"], &entities[1]["forms"]],
        [&json!({"Albert Einstein": 1}), &json!({"München": 1})]
    );
}

#[test]
fn a_summary_groups_the_forms_of_a_name_without_an_entity() {
    let text = "Yesterday we met Zorbina Quellmark in Paris. Later, Mrs Quellmark left for Berlin.";
    let rows = Scratch::demo().run(&["annotate", "--summary", "--lang", "en", "-t", text]).json();
    assert_eq!(
        [&rows[0]["uri"], &rows[0]["label"], &rows[0]["mentions"]],
        [&json!(null), &json!("Zorbina Quellmark"), &json!(2)]
    );
}

#[test]
fn a_legal_form_is_no_mention_alone() {
    let found = mentions("She works for Zorbex, Inc. and for Quellmark Holding GmbH in Paris.", &["--lang", "en"]);
    assert!(
        found.len() > 2 && found.iter().all(|each| !["Inc", "Inc.", "GmbH"].contains(&each["text"].as_str().unwrap())),
        "{found:?}"
    );
}

/// The ids that are linked in an English `text`, with the table `terms` as the home.
fn find_term_ids(terms: &str, text: &str) -> Vec<String> {
    let scratch = Scratch::empty();
    scratch.write("skills.csv", terms);
    scratch.run(&["build-index", "skills.csv"]).json();
    let records = scratch.run(&["annotate", "--lang", "en", "-t", text]).json();
    records[0]["mentions"].as_array().unwrap().iter().filter_map(|each| Some(each["uri"].as_str()?.into())).collect()
}

#[test]
fn the_entries_of_a_home_of_terms_are_found_in_any_case_and_number() {
    let terms = "id,label\n1,Welding\n2,Project Management\n3,Forklift Licence\n4,Spreadsheet\n5,Quality Assurance\n";
    let text = "She knows welding, spreadsheets and quality assurance (QA). Her QA work was praised.";
    assert_eq!(find_term_ids(terms, text), ["1", "4", "5", "5", "5"]);
}

#[test]
fn an_abbreviation_means_what_the_text_defines_it_as() {
    let terms = "id,label,aliases\n1,Welding,\n2,Project Management,PM\n3,Quality Assurance,\n4,Queue Analysis,QA\n";
    let text = "Quality assurance matters. She led quality assurance (QA) and preventive maintenance (PM).";
    assert_eq!(find_term_ids(terms, text), ["3", "3", "3"]);
}

#[test]
#[should_panic(expected = "known fault")]
fn known_fault_turkish_suffixes_are_outside_the_span() {
    assert_eq!(linked("Geçen yıl Almanya'dan Paris'e taşındı.", &[]), "Almanya=Germany Paris=Paris", "known fault");
}

#[test]
fn a_capitalised_article_is_outside_the_span() {
    let text = "The European Union met today. The EU wants a deal.";
    assert_eq!(linked(text, &[]), "European Union=European_Union EU=European_Union");
}
