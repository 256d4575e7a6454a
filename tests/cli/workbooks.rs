//! Cells are read as their user sees them, in each workbook format. `scripts/make_workbook_fixtures.py` writes the files.

use std::io::Read;

use crate::support::{Run, Scratch, get_column, repository};

const FORMATS: [&str; 3] = ["xlsx", "xls", "ods"];

fn get_fixture(name: &str, format: &str) -> String {
    repository(&format!("tests/workbooks/{name}.{format}"))
}

#[test]
fn padded_numbers_merged_cells_blank_rows_and_notes_are_read_as_displayed() {
    let scratch = Scratch::demo();
    for format in FORMATS {
        scratch.run(&["link", &get_fixture("cells", format), "-o", "out.xlsx"]).text();
        for input in [get_fixture("cells", format), "out.xlsx".to_owned()] {
            let csv = scratch.run(&["link", &input, "--format", "csv"]).text();
            let get_cells = |name| get_column(&csv, name)[..5].join("|");
            assert_eq!(get_cells("id"), "00042|00043||00044|00045", "{input}");
            assert_eq!(get_cells("zip"), "02134|10115||80331|01067", "{input}");
            assert_eq!(get_cells("country"), "France|Germany||Germany|Germany", "{input}");
            assert_eq!(get_cells("since"), "2024-02-29||||", "{input}");
            assert_eq!(get_cells("amount"), "1234.567|-3||0.3|TRUE", "{input}");
            assert_eq!(get_cells("xel_label"), "Paris|Berlin||Munich|Dresden", "{input}");
            assert!(csv.lines().nth(69).unwrap().contains("check  this & that"), "{input}");
        }
        let mut archive = zip::ZipArchive::new(std::fs::File::open(scratch.path("out.xlsx")).unwrap()).unwrap();
        let mut sheet = String::new();
        archive.by_name("xl/worksheets/sheet1.xml").unwrap().read_to_string(&mut sheet).unwrap();
        let tags = sheet.split("<row ").skip(1).map(|row| row.split('>').next().unwrap());
        let hidden: Vec<_> =
            tags.filter(|row| row.contains("hidden=\"1\"") || row.contains("hidden=\"true\"")).collect();
        assert!(hidden.len() == 1 && hidden[0].starts_with("r=\"5\""), "{format}: {hidden:?}");

        let home = format!("home-{format}");
        assert_eq!(
            scratch.run(&["build-index", &get_fixture("cells", format), "--home", &home]).json()["resources"],
            4
        );
        assert_eq!(scratch.run(&["entity", "00042", "--home", &home]).json()["label"], "Paris");
    }
}

#[test]
fn a_formula_without_a_cached_value_is_an_error_that_names_its_cell() {
    Scratch::demo()
        .run(&["link", &get_fixture("uncached", "xlsx")])
        .fails(1, "the formula in cell B3 has no cached value");
}

#[test]
#[cfg(target_os = "linux")]
fn a_distant_cell_costs_no_memory() {
    for format in FORMATS {
        let scratch = Scratch::demo();
        let script = "ulimit -d 400000 && exec \"$0\" link \"$1\" --threads 1 --format jsonl";
        let mut command =
            scratch.command("sh", &["-c", script, env!("CARGO_BIN_EXE_xel"), &get_fixture("distant", format)]);
        let output = Run::of(&mut command).text();
        assert!(output.contains("resource/Paris") && output.contains("a note"), "{output}");
    }
}

#[test]
fn blank_rows_of_csv_stay_in_a_table_whatever_the_line_ends() {
    let scratch = Scratch::demo();
    for line_end in ["\n", "\r\n"] {
        scratch.write("in.csv", "name,note\nParis,\"a\nb\"\n\n,\nBerlin,".replace('\n', line_end));
        let csv = scratch.run(&["link", "in.csv", "--format", "csv"]).text();
        assert_eq!(get_column(&csv, "xel_label"), ["Paris", "", "", "Berlin"]);
    }
}

#[test]
fn a_long_header_is_read_whole_or_refused() {
    let scratch = Scratch::demo();
    let long_name = "x".repeat(100_000);
    scratch.write("wide.csv", format!("name,{long_name},last\nParis,1,2\n"));
    let csv = scratch.run(&["link", "wide.csv", "--format", "csv"]).text();
    assert_eq!([get_column(&csv, &long_name), get_column(&csv, "last")], [["1"], ["2"]]);
    scratch.write("wider.csv", format!("name,{}\nParis,1\n", long_name.repeat(50)));
    scratch.run(&["link", "wider.csv"]).fails(1, "the header is over the limit of 4 MB");
}

#[test]
fn a_file_that_is_no_workbook_is_named_for_what_it_is() {
    let scratch = Scratch::demo();
    for (name, content, expected) in [
        ("a.xls", "name\nParis\n", "text, such as CSV"),
        ("b.xls", "<html><table></table></html>", "HTML"),
        ("c.parquet", "PAR1\x15\x04\x15", "Parquet"),
    ] {
        scratch.write(name, content);
        scratch.run(&["link", name]).fails(1, expected);
    }
}
