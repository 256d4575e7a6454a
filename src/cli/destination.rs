//! The rules for a file that results go to, so that nothing of the user's is lost to them.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use same_file::Handle;
use xel::formats::{Format, has_decisions};
use xel::{Error, Home, Result};

/// Programs would fail on a file that has such an extension and holds text.
const BINARY_EXTENSIONS: [&str; 13] =
    ["xlsm", "xls", "ods", "docx", "pdf", "parquet", "pkl", "sqlite", "gz", "bz2", "xz", "zst", "zip"];

/// A file to write, and the files and folders that the command reads.
pub struct Destination<'a> {
    pub path: &'a Path,
    pub inputs: &'a [PathBuf],
}

impl Destination<'_> {
    pub fn refusal(&self, cause: &str) -> Error {
        Error::Argument(format!("{} {cause}; choose another file for the results", self.path.display()))
    }

    /// `home` is the one that the command uses, which may not be made yet.
    pub fn check(&self, home: Option<&Path>) -> Result<()> {
        if let Some(extension) = extension(self.path).filter(|extension| BINARY_EXTENSIONS.contains(&&**extension)) {
            return Err(self.refusal(&format!(
                "would not be a real .{extension} file, since xel writes .xlsx, and text such as .csv or .json"
            )));
        }
        let real = real_path(self.path);
        if Home::around(&real).is_some() || home.is_some_and(|home| real.starts_with(real_path(home))) {
            return Err(self.refusal("is in a home, whose files are xel's own"));
        }
        // Renaming over it would succeed all the same.
        let is_protected = |file: fs::Metadata| {
            file.is_file() && (file.permissions().readonly() || File::options().append(true).open(&real).is_err())
        };
        if fs::metadata(&real).is_ok_and(is_protected) { Err(self.refusal("is read-only")) } else { Ok(()) }
    }

    /// An archive replaces only an earlier one, since its name is easily mistaken for an input.
    pub fn check_for_archive(&self) -> Result<()> {
        let is_packed = extension(self.path).is_some_and(|extension| BINARY_EXTENSIONS.contains(&&*extension));
        let start = if self.path.is_file() { self.start() } else { Vec::new() };
        let cause = match is_packed {
            true => "would be a plain tar archive",
            false if start.is_empty() || start.starts_with(b"manifest.json\0") => return Ok(()),
            false => "exists, and is no archive of a home",
        };
        Err(Error::Argument(format!("{} {cause}; name a new file such as home.tar", self.path.display())))
    }

    /// An existing table is replaced only if it can be read and has no decision.
    pub fn check_decisions(&self) -> Result<()> {
        if !fs::metadata(self.path).is_ok_and(|file| file.is_file() && file.len() > 0) {
            return Ok(());
        }
        match has_decisions(self.path) {
            Ok(false) => Ok(()),
            Ok(true) => Err(self.refusal("has your decisions in xel_decision")),
            Err(error) => Err(self.refusal(&format!("may have your decisions, and cannot be checked ({error})"))),
        }
    }

    fn start(&self) -> Vec<u8> {
        let mut start = Vec::new();
        let _ = File::open(self.path).and_then(|file| file.take(4096).read_to_end(&mut start));
        start
    }

    /// The format that its extension names. Without an extension, that is JSON.
    pub fn format(&self) -> Result<Format> {
        let Some(extension) = extension(self.path) else { return Ok(Format::Json) };
        let unknown =
            |_| format!("xel has no format for .{extension}; name a file such as out.csv or out.json, or add --format");
        clap::ValueEnum::from_str(&extension, true).map_err(unknown).map_err(Error::Argument)
    }

    /// How many of the inputs are this very file, also under another name or as standard input.
    pub fn uses_as_input(&self) -> usize {
        // Opening a pipe to compare it could wait for ever.
        let handle = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let of_input = |input: &PathBuf| if input == Path::new("-") { Handle::stdin().ok() } else { handle(input) };
        handle(self.path).map_or(0, |own| self.inputs.iter().filter_map(of_input).filter(|input| *input == own).count())
    }

    /// The input folder that it lies in, if it exists.
    pub fn input_folder(&self) -> Option<&PathBuf> {
        let places = [real_path(self.path), self.path.parent().map(real_path).unwrap_or_default()];
        let holds_it = |folder: &&PathBuf| places.iter().any(|place| place.starts_with(real_path(folder)));
        self.inputs.iter().filter(|input| input.is_dir() && self.path.is_file()).find(holds_it)
    }

    /// Whether it starts as the annotations of the files in `folder` do.
    pub fn has_results_for(&self, folder: &Path) -> bool {
        let (start, folder) =
            (String::from_utf8_lossy(&self.start()).replace('\t', ","), folder.join("").display().to_string());
        let id = serde_json::Value::from(folder).to_string();
        start.trim_start_matches("[\n").starts_with(&format!("{{\"id\":{}", id.trim_end_matches('"')))
            || start.starts_with("id,mention,start,end,type,uri,label,confidence,")
    }
}

fn extension(path: &Path) -> Option<String> {
    Some(path.extension()?.to_string_lossy().to_lowercase())
}

/// With links followed, as far as it exists.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.to_owned());
    let real =
        |above: &Path| Some(above.canonicalize().ok()?.join(path.strip_prefix(above).ok()?).components().collect());
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}
