//! Each feature group, on a small home.

use super::Feature::{self, *};
use super::Features;
use super::alignment::Alignment;
use crate::rank::{Document, LinkOptions, Row};
use crate::text::Language;
use crate::{BuildOptions, Engine, Home, Mention, Progress, build_index};

const ENTITIES: &str = "id,label,aliases,type,description,country,popularity
1,Springfield (Illinois),,city,The capital on the Sangamon prairie,United States,90
2,Springfield (Queensland),,city,A suburb near Brisbane,Australia,5
3,Marie Curie,Madame Curie,person,A physicist,Poland,50
4,World Health Organization,,organisation,An agency,Switzerland,40
5,Curie (unit),,unit,A measure of radioactivity,,60
";

fn open_engine() -> (Engine, tempfile::TempDir) {
    build_engine("entities.csv", ENTITIES)
}

fn build_engine(file_name: &str, content: &str) -> (Engine, tempfile::TempDir) {
    let directory = tempfile::tempdir().unwrap();
    let [source, home] = [file_name, "home"].map(|name| directory.path().join(name));
    std::fs::write(&source, content).unwrap();
    build_index(&home, &[source], &BuildOptions::default(), &Progress::default()).unwrap();
    (Engine::new(&Home::open(home).unwrap()).unwrap(), directory)
}

/// Those of the entity `id` as a candidate of the document's last mention.
fn get_features(engine: &Engine, document: &Document, id: &str) -> Features {
    let (entity, options) = (engine.resolve(id).unwrap().id(), LinkOptions::default());
    let find = |_, ranking: &crate::rank::Ranking| {
        ranking.candidates.iter().find(|each| each.entity == entity).map(|each| each.features)
    };
    engine.linker(&options).rank(document, find).unwrap().pop().flatten().unwrap()
}

fn assert_set(features: &Features, set: &[Feature], unset: &[Feature]) {
    set.iter().for_each(|&feature| assert!(features[feature] > 0.0, "{feature:?} is not set"));
    unset.iter().for_each(|&feature| assert!(features[feature] <= 0.0, "{feature:?} is set"));
}

#[test]
fn the_aligner_names_each_kind_of_match_and_of_remainder() {
    let engine = Engine::new(&Home::demo().unwrap()).unwrap();
    let cases: [(&str, &str, &[Feature], &[Feature]); 11] = [
        ("Curie Marie", "Marie Curie", &[ReorderedWords], &[ExtraWords, MissedWords]),
        ("Univ. Paris", "University of Paris", &[AbbreviatedWords, MissedMinorWords], &[MissedWords]),
        ("EOS90D", "EOS 90 D", &[MatchedRarity], &[ExtraWords, MissedWords]),
        ("Henry 8", "Henry VIII", &[], &[ExtraNumber, MissedNumber]),
        ("1,000 Nights", "1000 Nights", &[], &[ExtraNumber, MissedNumber]),
        ("Route 10 00", "Route 1000", &[ConflictingNumbers], &[]),
        ("Apollo 12", "Apollo 13", &[ConflictingNumbers], &[RespeltWords]),
        ("Albert Einstien", "Albert Einstein", &[RespeltWords], &[OtherWord, ExtraWords]),
        ("Mario Rossi", "Maria Rossi", &[OtherWord], &[]),
        ("Iron 5 mg", "Iron 5 mcg", &[OtherUnit], &[]),
        ("Paris (Texas)", "Paris (France)", &[ConflictingQualifiers], &[ExtraWords]),
    ];
    for (mention, name, set, unset) in cases {
        let (query, mut features) = (engine.retriever.analyze(&Mention::new(mention, None), None), Features::default());
        Alignment::new(&query, &query.name, &engine.retriever.index.analyze(name), Language::ENGLISH)
            .add_features(&mut features);
        assert_set(&features, set, unset);
    }
}

#[test]
fn name_prior_and_relative_features_tell_namesakes_apart() {
    let (engine, _directory) = open_engine();
    let [famous, obscure] = ["1", "2"].map(|id| get_features(&engine, &Document::new("", None, &["springfield"]), id));
    assert_set(&famous, &[SameTitle, Verbatim, Namesakes, Popularity, PopularityLead], &[PrimaryTitle, ExtraWords]);
    assert_set(&obscure, &[SameTitle, MissedQualifier], &[PopularityLead]);
    let misspelled = get_features(&engine, &Document::new("", None, &["Marie Cuire"]), "3");
    assert_set(&misspelled, &[Searched, Transposed, OneSlip, Cosine], &[ExactName]);
}

#[test]
fn context_features_follow_the_title_and_the_abstract() {
    let (engine, _directory) = open_engine();
    let document = Document::new("A suburb of Brisbane in Queensland", Language::ENGLISH, &["Springfield"]);
    assert_set(&get_features(&engine, &document, "2"), &[ContextTitle, ContextAbstract, DocumentAbstract], &[]);
    assert_set(&get_features(&engine, &document, "1"), &[ContextWords], &[ContextTitle, ContextAbstract]);
}

#[test]
fn short_forms_point_to_their_long_forms() {
    let (engine, _directory) = open_engine();
    let document = Document::new("", None, &["Marie Curie", "Curie"]);
    assert_set(&get_features(&engine, &document, "3"), &[LongForm, LastName], &[OtherLongForm]);
    assert_set(&get_features(&engine, &document, "5"), &[OtherLongForm], &[LongForm]);
    assert_set(
        &get_features(&engine, &Document::new("", None, &["World Health Organization", "WHO"]), "4"),
        &[LongForm, Acronym],
        &[],
    );
}

#[test]
fn record_features_follow_the_type_and_the_cells() {
    let (engine, _directory) = open_engine();
    let row =
        Row { values: vec![("country".into(), "Australia".into())], others: vec!["Brisbane".into()], column: None };
    let mut document = Document::new("", None, &["Springfield"]).with_row(&row);
    document.spans[0].entity_type = Some("LOC");
    assert_set(&get_features(&engine, &document, "2"), &[ValuesAgree, RowInAbstract, TypeAgrees], &[ValuesConflict]);
    document.spans[0].entity_type = Some("PER");
    assert_set(&get_features(&engine, &document, "1"), &[ValuesConflict, TypeDisagrees], &[ValuesAgree, RowInAbstract]);
}

#[test]
fn coherence_features_follow_the_links() {
    let triples = "<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> \"Marie Curie\" .
<urn:b> <http://www.w3.org/2000/01/rdf-schema#label> \"Warsaw\" .
<urn:a> <urn:born> <urn:b> .
";
    let (engine, _directory) = build_engine("entities.nt", triples);
    let get_with = |other: &str| get_features(&engine, &Document::new("", None, &[other, "Warsaw"]), "urn:b");
    assert_set(&get_with("Marie Curie"), &[DirectLink, OtherMentions], &[]);
    assert_set(&get_with("qqqq"), &[OtherMentions], &[DirectLink]);
}

#[test]
fn outside_a_table_a_compared_cell_is_also_text_and_a_code_is_its_region() {
    let triples = "<urn:a> <http://www.w3.org/2000/01/rdf-schema#label> \"Salem, Oregon\" .
<urn:b> <http://www.w3.org/2000/01/rdf-schema#label> \"Salem, Ohio\" .
<urn:c> <http://www.w3.org/2000/01/rdf-schema#label> \"Ohio\" .
<urn:b> <urn:state> <urn:c> .
";
    let (engine, _directory) = build_engine("entities.nt", triples);
    for cell in ["Marion County, Oregon", "OR"] {
        let row = Row { values: vec![("urn:state".into(), cell.into())], ..Row::default() };
        let document = Document::new("", None, &["Salem"]).with_row(&row);
        assert_set(&get_features(&engine, &document, "urn:a"), &[RowInTitle], &[]);
        assert_set(&get_features(&engine, &document, "urn:b"), &[], &[RowInTitle]);
    }
}

#[test]
fn alias_features_count_the_words_of_other_names() {
    let (engine, _directory) = open_engine();
    let features = get_features(&engine, &Document::new("", None, &["Marie Madame Curie"]), "3");
    assert_set(&features, &[HomeAliases, Aliases, ShareInAliases], &[ExactName]);
}
