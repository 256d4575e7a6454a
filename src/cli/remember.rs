//! `xel remember`.

use std::path::PathBuf;

use clap::Args;
use serde_json::json;
use xel::query::{Decision, pairs_of};
use xel::{Engine, Home, Result, build};

use super::context::Context;

#[derive(Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("action").required(true).args(["files", "list", "forget", "forget_all"]))]
#[command(after_help = "Examples:\n  xel remember reviewed.xlsx --column City\n  xel remember --forget Springfield")]
pub struct Arguments {
    /// Tables from `xel link`, with ok, an id or no match in the column xel_decision
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The column that has the names, as for `xel link`
    #[arg(long, value_name = "NAME")]
    column: Option<String>,
    /// The sheet of a workbook that has several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// A column that was compared with a property of another name, as for `xel link`; may be repeated
    #[arg(long, value_name = "COLUMN=PROPERTY")]
    with: Vec<String>,
    /// Show the stored decisions
    #[arg(long)]
    list: bool,
    /// Remove those for this name; may be repeated
    #[arg(long, value_name = "NAME", allow_hyphen_values = true)]
    forget: Vec<String>,
    /// Remove them all
    #[arg(long)]
    forget_all: bool,
}

pub fn run(arguments: Arguments, context: &Context) -> Result<()> {
    let (output, home, progress) = (context.output()?, &context.home_folder()?, &context.progress);
    if arguments.list {
        let all = Decision::all_of(&context.open_home()?)?;
        let format_row = |Decision { name, values, uri, stale, .. }: &Decision| {
            let values: Vec<String> = values.iter().map(|(property, value)| format!("{property}={value}")).collect();
            let status = stale.map_or("active".to_owned(), |cause| format!("stale: {cause}"));
            vec![name.clone(), values.join(" | "), uri.clone().unwrap_or("no match".to_owned()), status]
        };
        let format_object = |Decision { name, values, uri, stale, .. }: &Decision| {
            let mut object = json!({"name": name, "values": values, "uri": uri});
            stale.inspect(|cause| object["stale"] = cause.to_string().into());
            object
        };
        let header = ["name", "values", "decision", "status"].map(String::from).to_vec();
        let objects: Vec<_> = all.iter().map(format_object).collect();
        return output.report(&objects, [header].into_iter().chain(all.iter().map(format_row)).collect());
    }
    if arguments.files.is_empty() {
        let left = build::forget(home, (!arguments.forget_all).then_some(&arguments.forget), progress)?;
        return output.report_fields(&json!({"decisions": left}));
    }
    let (engine, mut reading, pairs) =
        (Engine::new(&Home::open(home)?)?, context.reading(None), pairs_of(&arguments.with)?);
    (reading.column, reading.sheet) = (arguments.column, arguments.sheet);
    let marked = arguments.files.iter().map(|path| engine.marked_decisions(path, &reading, &pairs));
    let marked = marked.collect::<Result<Vec<_>>>()?.concat();
    if marked.is_empty() {
        progress.notice("no row is marked; write ok, an id or no match in the column xel_decision");
    }
    if marked.iter().any(|each| each.values.is_empty()) && pairs.is_empty() && engine.properties().next().is_some() {
        progress.notice(
            "a row without compared cells decides only for such rows; if you link --with a column, give that here too",
        );
    }
    output.report_fields(&json!({"stored": marked.len(), "decisions": build::remember(home, marked, progress)?}))
}
