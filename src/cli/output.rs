//! Where results go. A file is replaced only once the new one is whole.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use xel::formats::{Format, WorkbookWriter};
use xel::{Error, Result};

/// A file that starts writing to disk as it grows, so that the final sync has little left to wait for.
struct WriteBack {
    file: File,
    /// The bytes for which that has not been started.
    offsets: std::ops::Range<u64>,
}

impl Write for WriteBack {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.file.write(bytes)?;
        self.offsets.end += count as u64;
        let length = self.offsets.end - self.offsets.start;
        if length >= 1 << 24 {
            #[cfg(target_os = "linux")]
            let _ = rustix::fs::fadvise(
                &self.file,
                self.offsets.start,
                length.try_into().ok(),
                rustix::fs::Advice::DontNeed,
            );
            self.offsets.start = self.offsets.end;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

pub struct Output {
    pub format: Format,
    pub writer: Box<dyn Write>,
    /// What starts and ends bold text, where that is shown.
    pub emphasis: [&'static str; 2],
    path: PathBuf,
    /// It gets the rows of a workbook, which can be written only at the end.
    pub workbook: Option<WorkbookWriter>,
    /// It has no name until it is whole, so a process that is stopped leaves nothing behind.
    partial: Option<File>,
}

impl Output {
    pub fn create(path: Option<&Path>, format: Option<Format>) -> Result<Self> {
        if format == Some(Format::Xlsx) && path.is_none() && io::stdout().is_terminal() {
            return Err(Error::Argument("a workbook needs a file; name one with -o".to_owned()));
        }
        let workbook = (format == Some(Format::Xlsx)).then(WorkbookWriter::new).transpose()?;
        let Some(path) = path else {
            let format = format.unwrap_or(if io::stdout().is_terminal() { Format::Table } else { Format::Json });
            let is_plain = !io::stdout().is_terminal() || std::env::var_os("NO_COLOR").is_some();
            return Ok(Self {
                format,
                writer: Box::new(io::stdout()),
                emphasis: if is_plain { ["", ""] } else { ["\x1b[1m", "\x1b[0m"] },
                path: "standard output".into(),
                workbook,
                partial: None,
            });
        };
        let format = format.unwrap_or(Format::Json);
        let failed = Error::io("write", path);
        let existing = fs::metadata(path).ok();
        // Renaming over a device or a pipe would replace it instead of writing to it.
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            let writer = Box::new(File::create(path).map_err(failed)?);
            return Ok(Self { format, writer, emphasis: ["", ""], path: path.into(), workbook, partial: None });
        }
        // A link stays a link.
        let path = super::destination::real_path(path);
        let directory = path.parent().unwrap_or(&path);
        // The error's own message names the temporary file.
        let file = tempfile::tempfile_in(directory).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => {
                failed(io::Error::other(format!("the directory {} does not exist; create it", directory.display())))
            }
            kind => failed(kind.into()),
        })?;
        Ok(Self {
            format,
            writer: Box::new(WriteBack { file: file.try_clone().map_err(failed)?, offsets: 0..0 }),
            emphasis: ["", ""],
            path,
            workbook,
            partial: Some(file),
        })
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.workbook {
            Some(workbook) => workbook.write(bytes),
            None => self.writer.write_all(bytes).map_err(Error::io("write", &self.path)),
        }
    }

    pub fn finish(mut self) -> Result<()> {
        let failed = Error::io("write", &self.path);
        if let Some(workbook) = self.workbook.take() {
            self.writer.write_all(&workbook.finish()?).map_err(failed)?;
        }
        self.writer.flush().map_err(failed)?;
        drop(self.writer);
        self.partial.map_or(Ok(()), |partial| publish(&partial, &self.path).map_err(failed))
    }

    /// Writes a whole result: `value` as JSON, or else `rows`, which all have the same length.
    pub fn report(self, value: &impl Serialize, rows: Vec<Vec<String>>) -> Result<()> {
        self.report_tables(value, &[rows])
    }

    /// The same with several tables.
    pub fn report_tables(mut self, value: &impl Serialize, tables: &[Vec<Vec<String>>]) -> Result<()> {
        let json = serde_json::to_value(value).map_err(|error| Error::io("write", &self.path)(error.into()))?;
        let mut bytes = Vec::new();
        match self.format {
            Format::Jsonl => bytes.extend(format!("{json}\n").bytes()),
            Format::Csv | Format::Tsv | Format::Xlsx => self.format.write_rows(tables.concat(), &mut bytes),
            Format::Table => {
                bytes.extend(tables.iter().map(|rows| aligned(rows)).collect::<Vec<_>>().join("\n").bytes())
            }
            _ => bytes.extend(format!("{json:#}\n").bytes()),
        }
        self.write(&bytes)?;
        self.finish()
    }

    /// Like [`Output::report`], with a row for each field of `value`.
    pub fn report_fields(self, value: &impl Serialize) -> Result<()> {
        let mut rows = Vec::new();
        add_fields(&serde_json::to_value(value).unwrap_or_default(), "", &mut rows);
        self.report(value, rows)
    }
}

/// Puts an unnamed file in the place of `path`, with the permissions that this had.
fn publish(mut unnamed: &File, path: &Path) -> io::Result<()> {
    let named = tempfile::Builder::new().prefix(".xel-").make_in(path.parent().unwrap_or(path), |name| {
        #[cfg(target_os = "linux")]
        {
            use rustix::fs::{AtFlags, CWD, linkat};
            let own = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(unnamed));
            if linkat(CWD, own, CWD, name, AtFlags::SYMLINK_FOLLOW).is_ok() {
                return Ok(());
            }
        }
        unnamed.rewind()?;
        io::copy(&mut unnamed, &mut File::create_new(name)?).map(drop)
    })?;
    // Without the sync, a crash after the rename could leave an empty file in the place of the old one.
    File::options().append(true).open(named.path())?.sync_all()?;
    if let Ok(existing) = fs::metadata(path) {
        fs::set_permissions(named.path(), existing.permissions())?;
    }
    Ok(named.into_temp_path().persist(path)?)
}

fn add_fields(value: &serde_json::Value, name: &str, rows: &mut Vec<Vec<String>>) {
    use serde_json::Value::{Array, Null, Object, String};
    match value {
        Object(fields) => fields.iter().for_each(|(key, field)| add_fields(field, &format!("{name} {key}"), rows)),
        Array(items) => items.iter().for_each(|item| add_fields(item, name, rows)),
        Null => {}
        String(text) => rows.push(vec![name.trim().replace('_', " "), text.clone()]),
        other => add_fields(&String(other.to_string()), name, rows),
    }
}

fn aligned(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(|column| width(column).min(200)).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<String> = row
            .iter()
            .enumerate()
            .map(|(column, cell)| format!("{:1$}", cell.replace(char::is_control, " "), widths[column]))
            .collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
