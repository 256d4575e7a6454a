//! Each source of alternatives finds names that the others do not.

use crate::support::*;

#[track_caller]
fn needs(home: &Scratch, source: &str, language: &str, cases: &[(&str, &str)]) {
    for &(mention, page) in cases {
        assert_eq!(home.best(mention, language), page, "{mention}");
        let without = home.find(mention, &["--lang", language, "--without", source, "--without", "names"]);
        assert_eq!(home.find(mention, &["--lang", language, "--without", "names"])[0], page, "{mention}");
        assert_ne!(without.first().map(String::as_str), Some(page), "{mention} is found without {source}");
    }
}

#[test]
fn spelling_bridges_scripts_romanisations_cognates_and_typing_errors() {
    let pages =
        ["John_Cleese", "John_Adams", "Kachalin", "Suriname", "Thessaloniki", "Shakespeare", "Düsseldorf", "Beijing"];
    let home = Scratch::with_kb(&labels(&pages));
    home.add_dictionary("de", "hund dog");
    let cases = [
        ("Джон Клиз", "John_Cleese"),
        ("Katschalin", "Kachalin"),
        ("Surynam", "Suriname"),
        ("Θεσαλονίκη", "Thessaloniki"),
        ("Shakepseare", "Shakespeare"),
        ("Shakesbeard", "Shakespeare"),
        ("Duesseldorf", "Düsseldorf"),
    ];
    needs(&home, "spelling", "de", &cases);
    assert_eq!([home.best("Dusseldorf", "de"), home.best("北京", "de")], ["Düsseldorf", "Beijing"]);
    assert_eq!(Scratch::demo().best("Джон Клиз", "ru"), "John_Cleese");
}

#[test]
fn words_are_split_joined_and_found_in_other_forms() {
    let pages = [
        "Football_club",
        "Lake_Baikal",
        "Statue_of_Liberty",
        "King",
        "Potato",
        "Waterfall",
        "Water_polo",
        "Free_fall",
        "Solar_eclipse",
        "Eclipse",
        "Henry_VIII",
        "Henry",
        "Second_Empire",
        "Empire",
    ];
    let home = Scratch::with_kb(&labels(&pages));
    let pairs = "fußball football\nverein club\nsee lake\nfreiheit liberty\nstandbild statue\nkönig king\n\
                 tolle knolle\tpotato\nwasser water\nsturz fall\nsofi\tsolar eclipse\nheinrich henry\nreich empire";
    home.add_dictionary("de", pairs);
    let cases = [
        ("Fußballverein", "Football_club"),
        ("Baikalsee", "Lake_Baikal"),
        ("Freiheitsstandbild", "Statue_of_Liberty"),
        ("Königen", "King"),
        ("Konig", "King"),
        ("Koenig", "King"),
        ("tolle Knolle", "Potato"),
        ("Sofi", "Solar_eclipse"),
    ];
    needs(&home, "words,spelling", "de", &cases);
    assert_eq!(home.best("Heinrich 8.", "de"), "Henry_VIII");
    assert_eq!(home.best("2. Reich", "de"), "Second_Empire");
}

#[test]
fn elisions_hyphens_qualifiers_and_word_order_are_understood() {
    let pages = ["Water", "United_States", "Mercury_(planet)", "Mercury_(element)", "Dog_House", "House_Dog"];
    let home = Scratch::with_kb(&labels(&pages));
    home.add_dictionary("fr", "eau water\nétats states\nunis united\nmercure mercury\nplanète planet");
    let cases = [
        ("l’eau", "Water"),
        ("les États-Unis", "United_States"),
        ("Mercure (planète)", "Mercury_(planet)"),
        ("planète Mercure", "Mercury_(planet)"),
        ("house dog", "House_Dog"),
        ("dog house", "Dog_House"),
    ];
    cases.iter().for_each(|&(mention, page)| assert_eq!(home.best(mention, "fr"), page));
}

#[test]
fn acronyms_find_well_known_entities_and_back() {
    let kb =
        labels(&["European_Space_Agency", "NATO", "Paris"]) + &relations("city", &[("Paris", "European_Space_Agency")]);
    let home = Scratch::with_kb(&kb);
    assert_eq!(home.best("E.S.A.", "en"), "European_Space_Agency");
    let others = Scratch::with_kb(&(kb + &labels(&["North_Pole", "Atlantic_Ocean", "Treaty_Oak", "Organization_X"])));
    assert!(others.find("North Atlantic Treaty Organization", &[]).contains(&"NATO".to_owned()));
}

#[test]
fn a_class_is_found_by_its_pages_names_and_by_its_subclasses() {
    let subclass = "http://www.w3.org/2000/01/rdf-schema#subClassOf";
    let kb = labels(&["Car"])
        + &relations("wikiPageRedirects", &[("Automobile", "Car"), ("Motorcar", "Car")])
        + &format!(
            "<{ONTOLOGY}Automobile> <{subclass}> <{ONTOLOGY}Vehicle> .\n<{RESOURCE}X> <{TYPE}> <{ONTOLOGY}Vehicle> .\n"
        );
    let home = Scratch::with_kb(&kb);
    assert_eq!(home.find("motorcar", &["--kinds", "class", "--without", "names"]), ["dbo:Automobile"]);
    assert_eq!(home.find("automobile", &["--kinds", "class"]), ["dbo:Automobile", "dbo:Vehicle"]);
}

#[test]
fn foreign_labels_are_names() {
    let same_as = "http://www.w3.org/2002/07/owl#sameAs";
    let kb = labels(&["Germany", "The_Hunger_Games", "Poison", "Present"])
        + &label("The_Hunger_Games", "Die Tribute von Panem", "de")
        + &label("Poison", "Gift", "de")
        + &format!("<{RESOURCE}Germany> <{same_as}> <http://ru.dbpedia.org/resource/Федеративная_Республика> .\n");
    let home = Scratch::with_kb(&kb);
    for mention in ["Die Tribute von Panem", "den Tributen von Panem", "Tirbute von Pannem"] {
        assert_eq!(home.best(mention, "de"), "The_Hunger_Games");
    }
    assert_eq!(home.best("Федеративной Республики", "ru"), "Germany");
    assert_eq!([home.best("Gift", "de"), home.best("Gift", "nl")], ["Poison", "Poison"]);
    home.run(&["build-index", "kb.nt", "--languages", "ru"]).json();
    assert!(home.find("Gift", &["--without", "names"]).is_empty());
}

#[test]
fn anchor_texts_are_names_ranked_by_their_counts() {
    let anchors = |page: &str, text: &str, count: usize| {
        format!("<{RESOURCE}{page}> <{ONTOLOGY}wikiPageWikiLinkText> \"{text}\"@en .\n").repeat(count)
    };
    let kb = labels(&["Alpha", "Omega"])
        + &[("Alpha", "Gotham", 2), ("Omega", "Gotham", 9), ("Alpha", "Emerald", 9), ("Omega", "Emerald", 2)]
            .map(|(page, text, count)| anchors(page, text, count))
            .concat();
    let home = Scratch::with_kb(&kb);
    assert_eq!(home.find("Gotham", &[]), ["Omega", "Alpha"]);
    assert_eq!(home.find("Emerald", &[]), ["Alpha", "Omega"]);
}

#[test]
#[should_panic(expected = "known fault")]
fn known_fault_joined_translations_outrank_a_partial_match() {
    let home = Scratch::with_kb(&labels(&["Waterfall", "Water_polo", "Water", "Fall", "Henry", "Empire", "King"]));
    home.add_dictionary("de", "wasser water\nsturz fall");
    assert_eq!(home.best("Wasser-Sturz", "de"), "Waterfall", "known fault");
}
