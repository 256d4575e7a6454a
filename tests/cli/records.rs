//! Linking whole records: column kinds, comparison levels, blocking, duplicates, and the forms of names.

use serde_json::{Value, json};

use crate::support::Scratch;

const COMPANIES: &str = "id,label,regno,postcode,country,staff
c1,Tarnwick Cables Ltd,40218877,10115,Germany,120
c2,Tarnwick Cables Ltd,40219950,10117,Norway,45
c3,Ovrebo Shipping AS,77120034,10115,Norway|Sweden,3100
c4,Quillon Foods Inc.,00931245,20095,Namibia,8
c5,Marlstone International Manufacturing,58800417,20095,Germany,950
";

fn build_home(table: &str, options: &[&str]) -> (Scratch, Value) {
    let scratch = Scratch::empty();
    scratch.write("kb.csv", table);
    let report = scratch.run(&[&["build-index", "kb.csv"], options].concat()).json();
    (scratch, report)
}

/// The cells of one output column.
fn link_column(scratch: &Scratch, sheet: &str, column: &str) -> Vec<String> {
    scratch.write("sheet.csv", sheet);
    let output = scratch.run(&["link", "sheet.csv", "--column", "name", "--candidates", "1", "--format", "csv"]).text();
    let mut reader = csv::Reader::from_reader(output.as_bytes());
    let index = reader.headers().unwrap().iter().position(|name| name == column).unwrap();
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

#[test]
fn column_kinds_are_inferred_can_be_set_and_outlast_a_build() {
    let (scratch, _) = build_home(COMPANIES, &[]);
    let get_kinds = || scratch.run(&["info"]).json()["column_kinds"].clone();
    assert_eq!(
        get_kinds(),
        json!({"regno": "identifier", "postcode": "code", "country": "list", "staff": "measurement"})
    );
    scratch.run(&["build-index", "kb.csv", "--column-kind", "staff=code"]).json();
    scratch.run(&["build-index", "kb.csv"]).json();
    assert_eq!(get_kinds()["staff"], "code");
    scratch.run(&["build-index", "kb.csv", "--column-kind", "size=code"]).fails(2, "\"size\"");
    scratch.run(&["build-index", "kb.csv", "--column-kind", "staff=big"]).fails(2, "measurement");
}

#[test]
fn identifiers_are_compared_exactly_and_find_their_entity() {
    let (scratch, _) = build_home(COMPANIES, &[]);
    let sheet = "name,regno\nTarnwick Cables,402 199 50\nOvrebo Shipping AS,77980034\nQF Holding,931245\n";
    assert_eq!(link_column(&scratch, sheet, "xel_uri"), ["c2", "", "c4"]);
    assert_eq!(link_column(&scratch, sheet, "xel_candidate_1_uri")[1], "c3");
}

#[test]
fn the_output_names_the_columns_that_agree_and_conflict() {
    let (scratch, _) = build_home(COMPANIES, &[]);
    let sheet = "name,country,postcode\nOvrebo Shipping,SE,10115\nQuillon Foods,NA,20097\nTarnwick Cables,DE,\n";
    assert_eq!(link_column(&scratch, sheet, "xel_agrees"), ["country | postcode", "country", "country"]);
    assert_eq!(link_column(&scratch, sheet, "xel_conflicts"), ["", "postcode", ""]);
    let explained = scratch.run(&["link", "sheet.csv", "--column", "name", "--explain"]).json();
    assert_eq!(explained[1]["explanation"]["Quillon Foods"]["candidates"][0]["conflicts"], json!(["postcode"]));
}

#[test]
fn a_date_that_is_a_day_off_keeps_the_match() {
    let (scratch, _) = build_home(
        "id,label,born\n1,Yusuf Karimov Tashkenbaev,1971-04-12\n2,Lena Ostrander,1985-09-30\n3,Piet Vanterpool,1990-01-02\n",
        &[],
    );
    assert_eq!(link_column(&scratch, "name,born\nYusuf Karimov Tashkenbaev,13.04.1971\n", "xel_uri"), ["1"]);
}

#[test]
fn a_name_and_a_birth_date_outweigh_another_country() {
    let table = "id,label,born,country
1,\"TASHKENBAEV, Yusuf Karimovich\",1971-04-12,Uzbekistan
2,\"OSTRANDER, Lena\",1985-09-30,Sweden
3,\"VANTERPOOL, Piet\",1990-01-02,Netherlands
";
    let sheet = "name,born,country\nYusuf Tashkenbaev,1971-04-12,Sweden\nYusuf Tashkenbaev,1958-11-03,Sweden\n";
    assert_eq!(link_column(&build_home(table, &[]).0, sheet, "xel_uri"), ["1", ""]);
}

#[test]
fn another_business_at_the_same_address_is_no_match() {
    let format_row = |number: usize| {
        format!("b{number},Tavern {number},{} Harbour View Road,555-201-{}\n", 10 + number, 4000 + 37 * number)
    };
    let rows: String = (0..200).map(format_row).collect();
    let (scratch, _) =
        build_home(&format!("id,label,address,phone\n{rows}x,Quillon Grill,7 Mill Lane West,555-880-1234\n"), &[]);
    let sheet = "name,address,phone\nOvrebo Fish House,7 Mill Lane West,555-880-7765\nQuillon's,7 Mill Lane West,555-880-1234\n";
    assert_eq!(link_column(&scratch, sheet, "xel_uri"), ["", "x"]);
}

#[test]
fn each_listed_alias_is_linked() {
    let table = "id,label,aliases\n1,Mumbai,Bombay\n2,Aspirin,acetylsalicylic acid\n3,Acme Corporation,Big Anvil|ACC\n";
    let sheet = "name\nBombay\nacetylsalicylic acid\nBig Anvil\nACC\n";
    assert_eq!(link_column(&build_home(table, &[]).0, sheet, "xel_uri"), ["1", "2", "3", "3"]);
}

#[test]
fn a_column_settles_any_number_of_namesakes() {
    let rows: String = (0..400).map(|number| format!("s{number},Main Street,{}\n", 10_000 + 7 * number)).collect();
    let (scratch, _) = build_home(&format!("id,label,postcode\n{rows}"), &[]);
    assert_eq!(
        link_column(&scratch, "name,postcode\nMain Street,12786\nMain Street,10007\n", "xel_uri"),
        ["s398", "s1"]
    );
}

#[test]
fn duplicate_rows_are_one_answer_and_model_numbers_ignore_signs() {
    let table = "id,label,price\na,Norvik Desk Phone NV-TQ14B,30\nb,Norvik Desk Phone NV-TQ14B,30\nc,Norvik Desk Phone NV-TQ18B,42\n";
    let (scratch, report) = build_home(table, &[]);
    assert_eq!(report["duplicates"], 1);
    assert!(report["warnings"][0].as_str().unwrap().contains(r#""b" repeats the row "a""#), "{report}");
    assert_eq!(
        link_column(&scratch, "name\nNorvik NVTQ14B corded phone\nNorvik Desk Phone NV-TQ16B\n", "xel_uri"),
        ["a", ""]
    );
}

#[test]
fn names_are_linked_in_the_forms_that_people_write() {
    let labels = [
        "Robert Halvorstead",
        "Fairmont, Minnesota",
        "Fairmont, West Virginia",
        "Tubulin alpha",
        "Tubulin beta",
        "University of Tartu",
        "Fagus sylvatica",
        "Marlstone International Manufacturing",
    ];
    let rows: String = labels.iter().enumerate().map(|(id, label)| format!("{id},\"{label}\"\n")).collect();
    let (scratch, _) = build_home(&format!("id,label\n{rows}"), &[]);
    let sheet = "name\nBob Halvorstead\n\"Dr. Robert Halvorstead, MD\"\n\"Fairmont, WV\"\ntubulin-β\n\"Institute of Physics, University of Tartu, Estonia\"\nFagus sylvatica L.\nMarlstone Intl Mfg\n";
    assert_eq!(link_column(&scratch, sheet, "xel_uri"), ["0", "0", "2", "4", "5", "6", "7"]);
    let url = "https://en.wikipedia.org/wiki/Albert_Einstein";
    assert_eq!(Scratch::demo().run(&["link", "-m", url]).json()[0]["links"][url]["label"], "Albert Einstein");
}

#[test]
fn a_date_agrees_with_its_serial_number_from_a_spreadsheet() {
    let (scratch, _) = build_home("id,label,born\np1,Oda Verlund,26035\np2,Oda Verlund,34641\n", &[]);
    let sheet = "name,born\nOda Verlund,1971-04-12\nOda Verlund,3 Nov 1994\nOda Verlund,1971\n";
    assert_eq!(link_column(&scratch, sheet, "xel_uri"), ["p1", "p2", "p1"]);
}

#[test]
fn a_table_in_a_markdown_fence_keeps_its_first_row() {
    let (scratch, _) = build_home(COMPANIES, &[]);
    let sheet = "```csv\nname,country\nOvrebo Shipping AS,Norway\nQuillon Foods Inc.,Namibia\n```\n";
    assert_eq!(link_column(&scratch, sheet, "xel_uri"), ["c3", "c4"]);
}

#[test]
fn initials_find_a_row_with_or_without_its_legal_form() {
    let fillers: String = (0..3000).map(|number| format!("f{number},Mimco {number}\n")).collect();
    let (scratch, _) = build_home(&format!("id,label\nc1,Marlstone Island Mining Corporation\n{fillers}"), &[]);
    assert_eq!(link_column(&scratch, "name\nMIMC\nMIM Corp\n", "xel_candidate_1_uri"), ["c1", "c1"]);
}
