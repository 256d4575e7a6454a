//! The native part of the Python package: lists of items in, plain values out. `xel/engine.py` gives it its shape.

mod building;
mod candidates;
mod error;
mod pool;

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use xel::formats::{Annotated, OtherIds, ReadOptions};
use xel::query::{Annotation, Link, RequestOptions, Task};
use xel::{Error, Home, Models, Options, Record};

use candidates::Candidates;
use error::raised;
use pool::Pool;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Signals such as Ctrl-C are looked at after so many records.
const MENTIONS_AT_ONCE: usize = 2048;
const TEXTS_AT_ONCE: usize = 256;
const SURVEYED_ROWS: usize = 1000;

/// For each record, what was found, and why it was refused if it was.
type Results<T> = Vec<(Vec<T>, Option<String>)>;
/// The URI, the label, the status, and the ids in Wikidata and Wikipedia.
type Names = (Option<String>, Option<String>, String, Option<String>, Option<String>);
/// Start, end and type.
type Place = (usize, usize, Option<String>);

#[derive(FromPyObject)]
struct Settings {
    /// Whether the records may tell their common language.
    detect: bool,
    json: String,
}

#[derive(FromPyObject)]
struct Item {
    lang: Option<String>,
    text: Option<String>,
    keywords: Vec<String>,
    #[pyo3(attribute("type"))]
    entity_type: Option<String>,
    spans: Option<Vec<Place>>,
}

#[derive(FromPyObject)]
struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    column: String,
    context: Option<String>,
    #[pyo3(attribute("type"))]
    entity_type: Option<String>,
    /// Columns, each with the property to compare it with.
    pairs: Vec<(String, String)>,
    added: Vec<String>,
}

impl Item {
    fn mentions(&self) -> Record {
        let text = self.text.as_deref();
        let Some(spans) = &self.spans else {
            return Record::of_keywords(&self.keywords, text, self.entity_type.as_deref());
        };
        let spans: Vec<_> = spans.iter().map(|(start, end, class)| (*start..*end, class.as_deref())).collect();
        Record::of_spans(text.unwrap_or_default(), &spans)
    }

    fn whole_text(&self) -> Record {
        Record::of_text(self.text.as_deref().unwrap_or_default())
    }

    fn with_language(&self, mut record: Record) -> Record {
        match self.lang.as_deref().filter(|code| !code.is_empty()).map(str::parse).transpose() {
            Ok(language) => record.language = language,
            Err(error) => record.fault = Some(error.to_string()),
        }
        record
    }
}

impl Settings {
    fn options(&self) -> PyResult<RequestOptions> {
        // The place in the JSON would mean nothing to the caller, so it is read in two steps.
        let options = serde_json::from_str(&self.json).and_then(serde_json::from_value);
        options.map_err(|error| raised(Error::Argument(error.to_string())))
    }
}

#[pyclass(frozen, module = "xel._native")]
struct Engine {
    engine: Arc<xel::Engine>,
    pool: Pool,
}

#[pymethods]
impl Engine {
    #[new]
    fn new(py: Python, home: Option<PathBuf>, models: Vec<PathBuf>, threads: usize) -> PyResult<Self> {
        let open = || xel::Engine::with_models(&home.map_or_else(Home::demo, Home::open)?, Models::read(&models)?);
        Ok(Self { engine: Arc::new(py.detach(open).map_err(raised)?), pool: Pool::new(threads) })
    }

    fn retrieve(&self, py: Python, items: Vec<Item>, settings: Settings) -> PyResult<Results<Candidates>> {
        let options = settings.options()?.retrieval(Options::default().top).map_err(raised)?;
        self.run(py, &options, (&items, Item::mentions, MENTIONS_AT_ONCE), &settings, |retrieval| {
            Candidates::new(&self.engine, &retrieval.candidates)
        })
    }

    fn link(&self, py: Python, items: Vec<Item>, settings: Settings) -> PyResult<Results<(Names, f32)>> {
        let options = settings.options()?.linking().map_err(raised)?;
        let mut types = items.iter().map(|item| item.entity_type.as_deref());
        // A column of types may hold anything, but one type for all is meant to have an effect.
        if let Some(Some(name)) = types.next().filter(|&first| types.all(|other| other == first)) {
            self.engine.check_type(name).map_err(raised)?;
        }
        self.run(py, &options, (&items, Item::mentions, MENTIONS_AT_ONCE), &settings, |link| {
            (names(&link), link.confidence)
        })
    }

    /// The names of the columns to add, and each row's cells in them. Unless the settings `detect`, no row tells of another.
    fn link_table(&self, py: Python, table: Table, settings: Settings) -> PyResult<(Vec<String>, Vec<Vec<String>>)> {
        let (request, mut reading, pool) = (settings.options()?, ReadOptions::default(), self.pool.get()?);
        let mut options = request.linking().map_err(raised)?;
        (options.pairs, options.added) = (table.pairs, table.added);
        (reading.column, reading.context, reading.entity_type) = (Some(table.column), table.context, table.entity_type);
        let prepare = || {
            let mut records =
                Record::of_table(&table.header, table.rows, &reading, |name| self.engine.check_type(name).is_ok())?;
            let language = request.lang.or_else(|| settings.detect.then(|| Record::common_language(&records))?);
            let first: Vec<Record> =
                records.iter().take(if settings.detect { SURVEYED_ROWS } else { 0 }).cloned().collect();
            self.engine.infer_column_type(&mut records, &first, language, &options).map(|()| (records, language))
        };
        let (records, language) = py.detach(|| pool.install(prepare)).map_err(raised)?;
        let (mut columns, mut rows) = (Vec::new(), Vec::new());
        for some in records.chunks(MENTIONS_AT_ONCE) {
            let answers =
                py.detach(|| pool.install(|| self.engine.answer_all(&options, some, language))).map_err(raised)?;
            columns = answers.first().map_or(columns, |first| [&first.columns[..], &["error".to_owned()]].concat());
            rows.extend(answers.iter().map(|answer| answer.cells()));
            py.check_signals()?;
        }
        Ok((columns, rows))
    }

    /// As JSON.
    fn entity(&self, id: &str) -> PyResult<String> {
        Ok(serde_json::json!(self.engine.details(id).map_err(raised)?).to_string())
    }

    fn annotate(
        &self,
        py: Python,
        items: Vec<Item>,
        settings: Settings,
    ) -> PyResult<Results<Vec<(Place, Names, f32)>>> {
        let options = settings.options()?.annotation().map_err(raised)?;
        self.run(
            py,
            &options,
            (&items, Item::whole_text, TEXTS_AT_ONCE),
            &settings,
            |Annotated { mentions, .. }| {
                let plain = |each: Annotation| {
                    ((each.points.start, each.points.end, each.entity_type), names(&each.link), each.link.confidence)
                };
                mentions.into_iter().map(plain).collect()
            },
        )
    }
}

impl Engine {
    /// Answers the items without the GIL, so many at once, each as the record that `record` makes of it.
    fn run<K: Task, T: Send>(
        &self,
        py: Python,
        task: &K,
        (items, record, at_once): (&[Item], fn(&Item) -> Record, usize),
        settings: &Settings,
        plain: impl for<'a> Fn(K::Finding<'a>) -> T + Sync,
    ) -> PyResult<Results<T>> {
        let (pool, mut results) = (self.pool.get()?, Vec::with_capacity(items.len()));

        let records: Vec<Record> = py.detach(|| items.iter().map(|item| item.with_language(record(item))).collect());
        let language =
            settings.options()?.lang.or_else(|| settings.detect.then(|| Record::common_language(&records))?);
        for some in records.chunks(at_once) {
            let answer = || {
                let answers = self.engine.answer_all(task, some, language)?;
                results.extend(answers.into_iter().map(|answer| match answer.findings {
                    Ok(findings) => (findings.into_iter().map(&plain).collect(), None),
                    Err(cause) => (Vec::new(), Some(cause)),
                }));
                Ok(())
            };
            py.detach(|| pool.install(answer)).map_err(raised)?;
            py.check_signals()?;
        }
        Ok(results)
    }
}

fn names(link: &Link) -> Names {
    let (uri, label) = link.entity.map(|entity| (entity.uri(), entity.label().into_owned())).unzip();
    let OtherIds { wikidata, wikipedia, .. } = link.entity.map(Into::into).unwrap_or_default();
    (uri, label, format!("{:?}", link.status).to_lowercase(), wikidata, wikipedia)
}

#[pyfunction]
fn check(settings: Settings) -> PyResult<()> {
    settings.options()?.linking().map(drop).map_err(raised)
}

#[pyfunction]
fn find_home() -> Option<PathBuf> {
    Home::find()
}

#[pyfunction]
fn run_command(py: Python, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| xel::cli::run(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::building::{build_index, update};
    #[pymodule_export]
    use super::{Candidates, Engine, check, find_home, run_command};
}
