//! Wikipedia's tables and Wikidata's dump, in `build-index` and in `setup`.

use std::collections::HashMap;
use std::io::Write;

use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use crate::mirror::{Mirror, Mood::*};
use crate::support::{ONTOLOGY, RESOURCE, Run, Scratch, TYPE};

/// Each table with its columns, in another order than today's, and its rows.
const TABLES: [(&str, &str, &str); 6] = [
    (
        "page",
        "page_id page_namespace page_title page_restrictions page_is_redirect",
        r"1,0,'Czechia','',0|2,0,'Czech_Republic','',1|3,1,'Czechia','',0|4,14,'Rivers','',0|5,0,'Mercury','',0|6,0,'Mercury_(planet)','',0|7,0,'What\'s_100%_(Up),_Doc?','',0|8,0,'Elsewhere','',1|9,2,'Someone',NULL,0",
    ),
    ("redirect", "rd_from rd_namespace rd_title rd_interwiki", "2,0,'Czechia',''|8,0,'Czechia','wikt'"),
    (
        "page_props",
        "pp_page pp_propname pp_value",
        "1,'wikibase_item','Q213'|1,'wikibase-shortdesc','Country in Europe'|5,'disambiguation',''|6,'other','\\0x'",
    ),
    (
        "langlinks",
        "ll_lang ll_from ll_title",
        "'ru',1,'Чехия'|'fr',4,'Catégorie:Rivière'|'zh-min-nan',1,'Česko'|'fr',6,'Planète#Mercure'|'fr',9,'Quelqu\\'un'",
    ),
    ("linktarget", "lt_id lt_namespace lt_title", "1,0,'Czech_Republic'|2,0,'Mercury_(planet)'|3,0,'Red_link'"),
    ("pagelinks", "pl_from pl_from_namespace pl_target_id", "7,0,1|7,0,3|5,0,1|5,0,2"),
];

/// `between` stands between its rows.
fn dump(wiki: &str, (table, columns, rows): (&str, &str, &str), between: &str) -> String {
    let columns: String = columns.split(' ').map(|name| format!("  `{name}` enum('a','b') NOT NULL,\n")).collect();
    let rows = rows.replace('|', &format!("),{between}("));
    format!(
        "-- MariaDB dump 10.19\n-- Host: db    Database: {wiki}\nCREATE TABLE `{table}` (\n{columns}  KEY `k` (`a`,`b`)\n) ENGINE=InnoDB;\n\
         INSERT INTO `{table}` VALUES {between}({rows});\n-- Dump completed on 2026-01-01\n"
    )
}

fn with_tables(wiki: &str, between: &str) -> Scratch {
    let scratch = Scratch::empty();
    TABLES.into_iter().for_each(|table| scratch.write(&format!("dump/{}.sql", table.0), dump(wiki, table, between)));
    scratch
}

#[test]
fn articles_and_categories_become_entities_however_the_rows_are_laid_out() {
    for between in ["", "\n"] {
        let scratch = with_tables("enwiki", between);
        let report = scratch.run(&["build-index", "dump"]).json();
        assert_eq!(["resources", "categories", "redirects", "links"].map(|name| &report[name]), [3, 1, 1, 1]);
        let czechia = scratch.run(&["entity", "Q213"]).json();
        assert_eq!(czechia["names"], json!({"en": ["Czechia", "Czech Republic"], "nan": ["Česko"], "ru": ["Чехия"]}));
        assert_eq!(
            [&czechia["description"], &czechia["neighbours"][0]["label"]],
            ["Country in Europe", "What's 100% (Up), Doc?"]
        );
        assert_eq!(czechia["neighbours"][0]["uri"], format!("{RESOURCE}What's_100%25_(Up),_Doc%3F"));
        assert_eq!(
            [scratch.best("Mercury", "en"), scratch.best("Rivière", "fr")],
            ["Mercury_(planet)", "Category:Rivers"]
        );
    }
}

#[test]
fn another_languages_wikipedia_makes_a_home_in_that_language() {
    let scratch = with_tables("dewiki", "");
    let report = scratch.run(&["build-index", "dump"]).json();
    assert_eq!((&report["language"], &report["categories"]), (&json!("de"), &json!(1)));
    let link = scratch.run(&["link", "-m", "Чехия"]).json()[0]["links"]["Чехия"].take();
    assert_eq!(
        [&link["uri"], &link["wikipedia"]],
        ["http://de.dbpedia.org/resource/Czechia", "https://de.wikipedia.org/wiki/Czechia"]
    );
    scratch.run(&["build-index", "dump", "--target-lang", "en"]).fails(1, "Wikipedia in 'de'");
}

#[test]
fn a_cut_file_and_a_missing_table_are_errors() {
    let (scratch, whole) = (with_tables("enwiki", "\n"), dump("enwiki", TABLES[0], "\n"));
    scratch.run(&["build-index", "dump/langlinks.sql"]).fails(1, "give the table page");
    scratch.run(&["build-index", "dump/page.sql", "dump/pagelinks.sql"]).fails(1, "give the table linktarget");
    for end in ["-- Dump completed", "(3,1,", "Rivers"] {
        scratch.write("dump/page.sql", &whole[..whole.find(end).unwrap()]);
        scratch.run(&["build-index", "dump"]).fails(1, "cut off");
    }
}

#[test]
#[ignore = "needs XEL_PUBLISHED, a folder with two real dumps of aawiki"]
fn the_published_dumps_are_read() {
    let (scratch, folder) = (Scratch::empty(), std::env::var("XEL_PUBLISHED").unwrap());
    scratch
        .write("page.sql", dump("aawiki", ("page", TABLES[0].1, "1426,0,'A','',0|1341,0,'B','',0|5,14,'C','',0"), ""));
    scratch.write("linktarget.sql", dump("aawiki", ("linktarget", TABLES[4].1, "233,0,'B'|208,14,'C'"), ""));
    let [pages, categories] =
        ["pagelinks", "categorylinks"].map(|table| format!("{folder}/aawiki-20260101-{table}.sql.gz"));
    assert_eq!(scratch.run(&["build-index", "page.sql", "linktarget.sql", &pages, &categories]).json()["links"], 2);
}

const PAGE_IDS: &str = "/repo/dbpedia/generic/page/2022.12.01/page_lang=en_ids.ttl.bz2";
const TYPES: &str = "/repo/dbpedia/mappings/instance-types/2022.12.01/instance-types_lang=en_specific.ttl.bz2";
const RUSSIAN_TABLES: [(&str, &str, &str); 2] = [
    (
        "page",
        TABLES[0].1,
        "1,0,'Чехия','',0|2,0,'Чешская_Республика','',1|3,0,'Кухня_Чехии','',1|4,1,'Обсуждение','',1",
    ),
    ("redirect", "rd_from rd_namespace rd_title rd_fragment", "2,0,'Чехия',''|3,0,'Чехия','Кухня'|4,0,'Чехия',''"),
];

fn format_page_ids(ids: &[(&str, u32)]) -> String {
    let integer = "^^<http://www.w3.org/2001/XMLSchema#integer>";
    ids.iter().map(|(page, id)| format!("<{RESOURCE}{page}> <{ONTOLOGY}wikiPageID> \"{id}\"{integer} .\n")).collect()
}

fn format_types(types: &[(&str, &str)]) -> String {
    types.iter().map(|(page, class)| format!("<{RESOURCE}{page}> <{TYPE}> <{ONTOLOGY}{class}> .\n")).collect()
}

/// Wikimedia's files and DBpedia's.
fn mirror_files() -> HashMap<String, Vec<u8>> {
    let mut files = HashMap::new();
    for (wiki, tables) in [("enwiki", &TABLES[..]), ("ruwiki", &RUSSIAN_TABLES)] {
        files.insert(format!("/{wiki}/"), b"<html><a href='20260101/'>x</a> <a href='20260201/'>y</a>".to_vec());
        for (date, last) in [("20260101", "done"), ("20260201", "in-progress")] {
            let mut jobs = json!({});
            for &table in tables {
                let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::none());
                packed.write_all(dump(wiki, table, "").as_bytes()).unwrap();
                let (bytes, name) = (packed.finish().unwrap(), format!("{wiki}-{date}-{}.sql.gz", table.0));
                let sha1: String = Sha1::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
                let status = if table.0 == "langlinks" { last } else { "done" };
                jobs[format!("{}table", table.0)] =
                    json!({"status": status, "files": {&name: {"size": bytes.len(), "sha1": sha1}}});
                files.insert(format!("/{wiki}/{date}/{name}"), bytes);
            }
            files.insert(format!("/{wiki}/{date}/dumpstatus.json"), json!({"jobs": jobs}).to_string().into_bytes());
        }
    }
    files.insert(TYPES.to_owned(), format_types(&[("Czech_Republic", "Country"), ("Gone", "Country")]).into_bytes());
    files.insert(PAGE_IDS.to_owned(), format_page_ids(&[("Czech_Republic", 1), ("Gone", 99)]).into_bytes());
    files
}

fn run_setup(scratch: &Scratch, arguments: &[&str]) -> Run {
    Run::of(scratch.xel(&[&["setup", "--retries", "0"], arguments].concat()).env("NO_PROXY", "127.0.0.1"))
}

#[test]
fn old_data_goes_only_to_the_same_entity() {
    let same = |item: u8, page: &str| {
        format!(
            "<http://wikidata.dbpedia.org/resource/Q{item}> <http://www.w3.org/2002/07/owl#sameAs> <{RESOURCE}{page}> .\n"
        )
    };
    // Czechia was a film then, and the planet's page a disambiguation page.
    let by_page_id = format_page_ids(&[("Czech_Republic", 1), ("Czechia", 77), ("Mercury_(planet)", 6)]);
    for identities in [by_page_id, same(213, "Czech_Republic") + &same(9, "Czechia")] {
        let scratch = with_tables("enwiki", "");
        scratch.write("dump/ids.ttl", identities);
        let types = format_types(&[("Czech_Republic", "Country"), ("Czechia", "Film"), ("Mercury_(planet)", "Band")]);
        scratch.write("dump/types.ttl", types + &crate::support::labels(&["Deleted_Since"]));
        scratch.write(
            "dump/lists.ttl",
            crate::support::relations("wikiPageDisambiguates", &[("Mercury_(planet)", "Czechia")]),
        );
        assert_eq!(scratch.run(&["build-index", "dump"]).json()["resources"], 3);
        let get_types = |page: &str| scratch.run(&["entity", &format!("{RESOURCE}{page}")]).json()["types"].take();
        assert_eq!(get_types("Czechia"), json!([{"uri": format!("{ONTOLOGY}Country"), "label": "country"}]));
        assert_eq!(get_types("Mercury_(planet)"), json!([]));
    }
}

#[test]
fn a_new_home_is_todays_wikipedia_with_each_languages_redirects_from_a_mirror_for_each_publisher() {
    let (wikimedia, others) = mirror_files().into_iter().partition(|(path, _)| path.contains("wiki/"));
    let (scratch, wikimedia, others) = (Scratch::empty(), Mirror::new(wikimedia), Mirror::new(others));
    let mirrors =
        ["--wikimedia-mirror", &wikimedia.url, "--dbpedia-mirror", &others.url, "--vectors-mirror", &others.url];
    let report = run_setup(&scratch, &[&["ru", "de"], &mirrors[..]].concat()).json();
    assert!(report["missing"].to_string().contains("/dewiki/"));
    let czechia = scratch.run(&["entity", "Q213"]).json();
    assert_eq!(czechia["names"]["ru"], json!(["Чехия", "Чешская Республика"]));
    assert_eq!(czechia["types"][0]["label"], "country");
    assert!(wikimedia.starts_of(TYPES).is_empty() && others.starts_of("/enwiki/").is_empty());

    let mut command = scratch.xel(&["setup", "de", "--dbpedia-mirror", &others.url, "--home", "new"]);
    let run = Run::of(command.env_remove("XEL_MIRROR").env_remove("XEL_CONTACT"));
    run.fails(2, "--contact");
    run.fails(2, "--release 2016-10");
}

#[test]
fn an_outage_of_dbpedia_leaves_a_home_that_a_later_setup_completes() {
    for (path, moods) in [(PAGE_IDS, &[Status(503)][..]), (TYPES, &[Fine, Status(502)])] {
        let (scratch, mirror) = (Scratch::empty(), Mirror::new(mirror_files()));
        let count_types = || scratch.run(&["entity", "Q213"]).json()["types"].as_array().unwrap().len();
        mirror.set(path, moods);
        let run = run_setup(&scratch, &["ru", "--mirror", &mirror.url]);
        assert!(run.stderr.contains("run the same command later"), "{}", run.stderr);
        assert!(run.json()["missing"].to_string().contains(TYPES));
        assert_eq!(count_types(), 0);
        mirror.set(path, &[Fine]);
        run_setup(&scratch, &["ru", "--mirror", &mirror.url]).json();
        assert_eq!(count_types(), 1);
        // Another outage must not take that away again.
        std::fs::remove_dir_all(scratch.path("home/downloads")).unwrap();
        mirror.set(path, moods);
        run_setup(&scratch, &["ru", "--mirror", &mirror.url]).json();
        assert_eq!(count_types(), 1);
    }
}

#[test]
fn wikidata_codes_are_mapped_and_wikimedias_own_pages_are_no_entities() {
    let item = |id: u32, class: u32| {
        let labels = json!({"en": {"value": "Norway"}, "nb": {"value": "Norge"}, "zh-yue": {"value": "挪威"}});
        let claims = json!({"P31": [{"mainsnak": {"datavalue": {"value": {"id": format!("Q{class}")}}}}]});
        json!({"type": "item", "id": format!("Q{id}"), "labels": labels, "claims": claims}).to_string() + "\n"
    };
    let scratch = Scratch::empty();
    scratch.write("all.json", [item(20, 6256), item(1, 22_808_320), item(2, 15_184_295), item(3, 14_204_246)].concat());
    assert_eq!(scratch.run(&["build-index", "all.json", "--languages", "no,yue"]).json()["resources"], 1);
    assert_eq!(
        scratch.run(&["entity", "Q20"]).json()["names"],
        json!({"en": ["Norway"], "no": ["Norge"], "yue": ["挪威"]})
    );
}

#[test]
fn setup_takes_the_newest_finished_dump_checks_it_and_adds_dbpedia_by_page_id() {
    const PAGE: &str = "/enwiki/20260101/enwiki-20260101-page.sql.gz";
    let (scratch, mirror) = (Scratch::empty(), Mirror::new(mirror_files()));
    let set_up = |release| {
        let arguments = ["setup", "--release", release, "--mirror", &mirror.url, "--contact", "me@example.org"];
        Run::of(scratch.xel(&arguments).env("NO_PROXY", "127.0.0.1"))
    };
    set_up("2026-02-01").fails(1, "has not finished");
    mirror.set(PAGE, &[Garble, Fine]);
    let run = set_up("latest");
    assert!(run.stderr.contains("checksum is not that in dumpstatus.json"), "{}", run.stderr);
    assert_eq!(run.json()["home"]["index"]["resources"], 3);
    let czechia = scratch.run(&["entity", "Q213"]).json();
    assert_eq!([&czechia["types"][0]["label"], &czechia["names"]["ru"][0]], ["country", "Чехия"]);
    for (path, agent) in &mirror.state.lock().unwrap().agents {
        assert!(
            agent.contains("xel/") && agent.contains("me@example.org") == path.starts_with("/enwiki/"),
            "{path} {agent}"
        );
    }
    Run::of(scratch.xel(&["setup", "--release", "latest"]).env_remove("XEL_MIRROR").env_remove("XEL_CONTACT"))
        .fails(2, "--contact");
}

#[test]
fn setup_without_a_release_keeps_the_release_of_the_home() {
    let mut files = mirror_files();
    let labels = crate::support::labels(&["Page_Of_2016"]);
    files.insert("/2016-10/core-i18n/en/labels_en.ttl.bz2".to_owned(), labels.into_bytes());
    let databus_labels = crate::support::labels(&["Page_Of_2021"]);
    files.insert(
        "/repo/dbpedia/generic/labels/2021.12.01/labels_lang=en.ttl.bz2".to_owned(),
        databus_labels.into_bytes(),
    );
    for (code, words) in [("fr", ["chien", "chat"]), ("en", ["dog", "cat"])] {
        let vectors = format!("2 2\n{} 1 0\n{} 0 1\n", words[0], words[1]);
        files.insert(format!("/fasttext/vectors-aligned/wiki.{code}.align.vec"), vectors.into_bytes());
    }
    let mirror = Mirror::new(files);
    for (release, id) in [("latest", "Q213".to_owned()), ("2021.12.01", format!("{RESOURCE}Page_Of_2021"))] {
        let scratch = Scratch::empty();
        let [before, after] = [&["--release", release][..], &["fr"]]
            .map(|arguments| run_setup(&scratch, &[&["--mirror", &mirror.url], arguments].concat()).json());
        assert_eq!(after["home"]["index"], before["home"]["index"]);
        assert_eq!(after["home"]["languages"][0]["language"], "fr");
        scratch.run(&["entity", &id]).json();
    }
}

fn wikidata() -> String {
    let item = |id: u32, label: &str, claims: &[(&str, u32)], sitelinks: &[&str]| {
        let claim = |object: u32| json!([{"mainsnak": {"datavalue": {"value": {"id": format!("Q{object}")}}}, "rank": "normal"}]);
        let claims: Value = claims.iter().map(|&(property, object)| (property, claim(object))).collect();
        let sitelinks: Value = sitelinks.iter().map(|&wiki| (wiki, json!({"title": label}))).collect();
        json!({"type": "item", "id": format!("Q{id}"), "labels": {"en": {"value": label}}, "claims": claims, "sitelinks": sitelinks}).to_string()
    };
    let items = [
        item(1, "New Town", &[("P31", 11)], &["enwiki", "dewiki"]),
        item(2, "Old Town", &[("P31", 10)], &[]),
        item(3, "Ada", &[("P31", 5)], &["enwiki"]),
        item(5, "human", &[], &[]),
        item(10, "city", &[], &[]),
        item(11, "big city", &[("P279", 10), ("P31", 99)], &[]),
    ];
    format!("[\n{}\n]\n", items.join(",\n"))
}

#[test]
fn wikidata_gives_classes_and_is_filtered_by_sitelinks_or_by_a_class_with_those_below_it() {
    let filters: [(&[&str], [u64; 2]); 3] =
        [(&[], [3, 3]), (&["--min-sitelinks", "2"], [1, 2]), (&["--instance-of", "Q10"], [2, 2])];
    for (filter, counts) in filters {
        let scratch = Scratch::empty();
        scratch.write("all.json", wikidata());
        let report = scratch.run(&[&["build-index", "all.json"], filter].concat()).json();
        assert_eq!([&report["resources"], &report["classes"]], counts, "{filter:?}");
        let town = scratch.run(&["entity", "https://en.wikipedia.org/wiki/New_Town"]).json();
        assert_eq!(
            [&town["wikidata"], &town["types"][0]["label"], &town["types"][1]["label"]],
            ["Q1", "big city", "city"]
        );
    }
}

#[test]
fn a_dump_of_wikidata_that_is_cut_or_cannot_fit_is_refused() {
    let scratch = Scratch::empty();
    scratch.write("all.json", wikidata().trim_end_matches("]\n"));
    scratch.run(&["build-index", "all.json"]).fails(1, "cut off");
    std::fs::File::options().write(true).open(scratch.path("all.json")).unwrap().set_len(30_000_000_000).unwrap();
    scratch.run(&["build-index", "all.json"]).fails(1, "--min-sitelinks");
}
