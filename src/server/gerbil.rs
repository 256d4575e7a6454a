//! GERBIL's NIF web service. A text with spans has them linked, and one without is annotated.

use std::path::Path;

use super::call::{BODY, Call, check_batch, reply};
use super::refusal::{Refusal, Reply};
use crate::formats::{Format, nif};

pub fn answer(call: &Call) -> Reply {
    let turtle = std::str::from_utf8(&call.body).map_err(|_| Refusal::bad("send Turtle in UTF-8"))?;
    let records = nif::read(turtle.trim_start_matches('\u{feff}'), Path::new(BODY))?;
    check_batch(&records)?;
    // A reply has no place for warnings, and its spans must be those that were sent.
    if let Some(warning) = records.iter().flat_map(|record| &record.warnings).next() {
        return Err(Refusal::bad(format!("faulty NIF is refused; `xel link` would warn: {warning}")));
    }
    let (options, mut out) = (call.options().annotation()?, nif::opening().into_bytes());
    for record in &records {
        if record.keywords.is_empty() {
            Format::Nif.write(&call.answer_one(&options, record)?, &mut out);
        } else {
            Format::Nif.write(&call.answer_one(&options.linking, record)?, &mut out);
        }
    }
    reply("application/x-turtle; charset=utf-8", out)
}
