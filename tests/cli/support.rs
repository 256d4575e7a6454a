//! A scratch folder to run xel in, and small knowledge bases.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const RESOURCE: &str = "http://dbpedia.org/resource/";
pub const ONTOLOGY: &str = "http://dbpedia.org/ontology/";
pub const LABEL: &str = "http://www.w3.org/2000/01/rdf-schema#label";
pub const TYPE: &str = "http://www.w3.org/1999/02/22-rdf-syntax-ns#type";

pub struct Scratch {
    folder: TempDir,
    has_home: bool,
}

pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    /// Commands use the demo.
    pub fn demo() -> Self {
        Self { folder: TempDir::new().unwrap(), has_home: false }
    }

    /// Commands use the folder `home`, which does not exist yet.
    pub fn empty() -> Self {
        Self { has_home: true, ..Self::demo() }
    }

    pub fn with_kb(triples: &str) -> Self {
        let scratch = Self::empty();
        scratch.write("kb.nt", triples);
        scratch.run(&["build-index", "kb.nt"]).json();
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Builds the home from a CSV table, and returns the report.
    #[track_caller]
    pub fn build_table(&self, csv: &str) -> Value {
        self.write("source.csv", csv);
        self.run(&["build-index", "source.csv"]).json()
    }

    /// The linked id of each row of a CSV table, which is empty for NIL.
    pub fn link_rows(&self, csv: &str) -> Vec<String> {
        self.write("rows.csv", csv);
        get_column(&self.run(&["link", "rows.csv", "--format", "csv"]).text(), "xel_uri")
    }

    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.folder.path()).stdin(Stdio::null());
        command.env_remove("XEL_HOME").env_remove("RUST_BACKTRACE");
        command.env("HOME", self.path("user")).env("XDG_DATA_HOME", self.path("user/data"));
        if self.has_home {
            command.env("XEL_HOME", "home");
        }
        command
    }

    pub fn xel(&self, arguments: &[&str]) -> Command {
        self.command(env!("CARGO_BIN_EXE_xel"), arguments)
    }

    pub fn run(&self, arguments: &[&str]) -> Run {
        Run::of(&mut self.xel(arguments))
    }

    /// A mention's candidates, without DBpedia's namespaces.
    pub fn find(&self, mention: &str, options: &[&str]) -> Vec<String> {
        names(&self.run(&[&["retrieve", "-m", mention], options].concat()).json()[0]["xel_cr_results"][mention])
    }

    pub fn best(&self, mention: &str, language: &str) -> String {
        self.find(mention, &["--lang", language]).first().cloned().unwrap_or_default()
    }

    pub fn add_dictionary(&self, language: &str, pairs: &str) {
        self.write("pairs.txt", pairs);
        self.run(&["add-language", language, "--dictionary", "pairs.txt"]).json();
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, status: i32, message: &str) {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        assert!(self.stderr.contains(message), "{message:?} is not in {:?}", self.stderr);
    }
}

pub fn names(candidates: &Value) -> Vec<String> {
    let short = |pair: &Value| {
        pair[0].as_str().unwrap().trim_matches(['<', '>']).replace(RESOURCE, "").replace(ONTOLOGY, "dbo:")
    };
    candidates.as_array().unwrap().iter().map(short).collect()
}

pub fn get_column(csv: &str, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let index = reader.headers().unwrap().iter().position(|column| column == name).unwrap();
    reader.records().map(|row| row.unwrap()[index].to_owned()).collect()
}

pub fn repository(path: &str) -> String {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path).display().to_string()
}

/// A label triple for each page.
pub fn labels(pages: &[&str]) -> String {
    let line = |page: &&str| label(page, &page.replace('_', " ").replace("Category:", ""), "en");
    pages.iter().map(line).collect()
}

pub fn label(page: &str, text: &str, language: &str) -> String {
    format!("<{RESOURCE}{page}> <{LABEL}> \"{text}\"@{language} .\n")
}

/// A triple with a DBpedia property for each pair of pages.
pub fn relations(property: &str, pairs: &[(&str, &str)]) -> String {
    pairs.iter().map(|(from, to)| format!("<{RESOURCE}{from}> <{ONTOLOGY}{property}> <{RESOURCE}{to}> .\n")).collect()
}

pub fn utf16(text: &str) -> Vec<u8> {
    [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

/// Namesakes that only an abstract, a link or a type tells apart.
pub fn namesakes() -> String {
    let mut kb = labels(&["Mercury_(planet)", "Mercury_(element)", "Jordan_(river)", "Jordan_(company)"]);
    kb += &labels(&["Springfield,_Illinois", "Springfield,_Oregon", "Abraham_Lincoln", "Willamette_Valley"]);
    kb += &labels(&["Angela_Merkel", "Max_Merkel", "Germany", "New_York"]);
    kb += &relations("wikiPageRedirects", &[("Deutschland", "Germany")]);
    kb += &relations("residence", &[("Abraham_Lincoln", "Springfield,_Illinois"), ("Max_Merkel", "Germany")]);
    kb += &relations("region", &[("Springfield,_Oregon", "Willamette_Valley")]);
    for (page, text) in [
        ("Mercury_(planet)", "The smallest planet, whose orbit is nearest to the Sun."),
        ("Mercury_(element)", "A toxic liquid metal that fills a thermometer."),
    ] {
        kb += &format!("<{RESOURCE}{page}> <http://www.w3.org/2000/01/rdf-schema#comment> \"{text}\"@en .\n");
    }
    for (page, class) in [("Jordan_(river)", "Place"), ("Jordan_(company)", "Company"), ("Angela_Merkel", "Person")] {
        kb += &format!("<{RESOURCE}{page}> <{TYPE}> <{ONTOLOGY}{class}> .\n");
    }
    kb
}

/// The page that a link or a mention names, or NIL.
pub fn page(link: &Value) -> String {
    link["uri"].as_str().map_or("NIL".to_owned(), |uri| uri.trim_matches(['<', '>']).replace(RESOURCE, ""))
}

/// Start, anchor and page. An empty page is NIL.
pub type Gold<'a> = (usize, &'a str, &'a str);

/// NIF for texts, each with its mentions.
pub fn nif(texts: &[(&str, &[Gold])]) -> String {
    let mut turtle = "@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .\n".to_owned();
    turtle += "@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .\n";
    for (number, (text, mentions)) in texts.iter().enumerate() {
        turtle += &format!("<urn:text:{number}> nif:isString {text:?}@en .\n");
        for (start, anchor, page) in *mentions {
            let end = start + anchor.chars().count();
            let entity =
                if page.is_empty() { "http://aksw.org/notInWiki/x".to_owned() } else { [RESOURCE, page].concat() };
            turtle += &format!("<urn:text:{number}#char={start},{end}> nif:referenceContext <urn:text:{number}> ;\n");
            turtle += &format!(
                "  nif:anchorOf {anchor:?} ; nif:beginIndex {start} ; nif:endIndex {end} ; itsrdf:taIdentRef <{entity}> .\n"
            );
        }
    }
    turtle
}
