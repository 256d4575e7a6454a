//! Answering records in memory: retrieving, linking or annotating, as the options say.

use std::sync::Arc;

use crate::annotate::AnnotateOptions;
use crate::candidates::{Options, Retrieval};
use crate::engine::Engine;
use crate::formats::{Annotated, Answer, Finding, Record, link_columns};
use crate::rank::{Document, Link, LinkOptions, Row};
use crate::text::Language;
use crate::{Error, Result};

/// A batch closes at this [`Record::weight`]. It must not depend on the number of threads.
pub const BATCH_WEIGHT: usize = 32;

/// A record's candidates are all in memory at once.
const MAX_RECORD_CANDIDATES: usize = 1_000_000;

/// What to do with records: [`Options`] retrieve, [`LinkOptions`] link, and [`AnnotateOptions`] annotate.
pub trait Task: Sync {
    /// What is found for a mention, or in a text.
    type Finding<'a>: Finding + Send;

    /// Answers a few records on this thread. `language` is that of those which name none.
    fn answer<'a>(
        &self,
        engine: &'a Engine,
        batch: &'a [Record],
        language: Option<Language>,
    ) -> Result<Vec<Answer<'a, Self::Finding<'a>>>>;

    /// Its options, if it links given mentions.
    fn linking(&self) -> Option<&LinkOptions> {
        None
    }
}

impl Task for Options {
    type Finding<'a> = Retrieval<'a>;

    fn answer<'a>(
        &self,
        engine: &'a Engine,
        batch: &'a [Record],
        language: Option<Language>,
    ) -> Result<Vec<Answer<'a, Retrieval<'a>>>> {
        let check = |record: &Record| {
            if record.keywords.len() * self.top.clamp(100, 1000) > MAX_RECORD_CANDIDATES {
                let limit = "1,000, or 10,000 with a top of 100 or less; split the record";
                return Err(Error::Limit { what: "the number of mentions in one record".to_owned(), limit });
            }
            record.mentions(language).try_for_each(|each| engine.check_mention(&each, self))
        };
        answer_each(batch, language, Vec::new(), check, |records| {
            let mentions: Vec<_> = records.iter().flat_map(|record| record.mentions(language)).collect();
            let mut found = engine.retrieve_all(&mentions, self)?.into_iter();
            Ok(records.iter().map(|record| found.by_ref().take(record.keywords.len()).collect()).collect())
        })
    }
}

impl Task for LinkOptions {
    type Finding<'a> = Link<'a>;

    fn answer<'a>(
        &self,
        engine: &'a Engine,
        batch: &'a [Record],
        language: Option<Language>,
    ) -> Result<Vec<Answer<'a, Link<'a>>>> {
        let options = &batch.first().map_or_else(|| self.clone(), |first| engine.with_earlier_columns(first, self));
        let link = |records: &[&Record]| {
            let rows: Vec<Row> = records.iter().map(|record| engine.row_of(record, self)).collect::<Result<_>>()?;
            let documents = records.iter().zip(&rows).map(|(record, row)| record.document(language).with_row(row));
            engine.link_all(&documents.collect::<Vec<_>>(), options)
        };
        let added: Vec<&str> = options.added.iter().map(|name| engine.property(name)).collect::<Result<_>>()?;
        let has_comparisons = batch.first().is_some_and(|first| engine.has_paired_columns(first, self));
        let columns =
            link_columns(batch.first(), [engine.has_other_ids(), has_comparisons], &added, options.candidates);
        answer_each(batch, language, columns, |record| engine.check(&record.document(language), self), link)
    }

    fn linking(&self) -> Option<&LinkOptions> {
        Some(self)
    }
}

impl Task for AnnotateOptions {
    type Finding<'a> = Annotated<'a>;

    fn answer<'a>(
        &self,
        engine: &'a Engine,
        batch: &'a [Record],
        language: Option<Language>,
    ) -> Result<Vec<Answer<'a, Annotated<'a>>>> {
        let check = |record: &Record| {
            engine.check(&Document::new(record.whole_text(), record.language.or(language), &[""]), &self.linking)?;
            engine.check_relations(record.language.or(language))
        };
        let annotate = |record: &&Record| {
            let text = record.whole_text();
            let options = AnnotateOptions { html: self.html || record.is_html, ..self.clone() };
            let (language, mentions) = engine.annotate_in(text, record.language.or(language), &options)?;
            let triples = engine
                .classifier()
                .is_ok()
                .then(|| engine.triples(text, language, &mentions, &self.linking.retrieval))
                .transpose()?;
            Ok(vec![Annotated { language, mentions, triples }])
        };
        answer_each(
            batch,
            language,
            link_columns(None, [engine.has_other_ids(), false], &[], self.linking.candidates),
            check,
            |records| records.iter().map(annotate).collect(),
        )
    }
}

/// A fault of one record refuses that record. One that every record would have is an error.
fn answer_each<'a, T: Finding>(
    batch: &'a [Record],
    language: Option<Language>,
    further_columns: Vec<String>,
    check: impl Fn(&Record) -> Result<()>,
    find: impl FnOnce(&[&'a Record]) -> Result<Vec<Vec<T>>>,
) -> Result<Vec<Answer<'a, T>>> {
    let refusal = |record: &Record| match check(record) {
        Err(error @ (Error::MissingLanguage(_) | Error::MissingPack(_)))
            if record.language.is_none() && record.fault.is_none() =>
        {
            Err(error)
        }
        Err(error @ Error::Argument(_)) => Err(error),
        checked => Ok(record.fault.clone().or(checked.err().map(|error| error.to_string()))),
    };
    let refusals: Vec<Option<String>> = batch.iter().map(refusal).collect::<Result<_>>()?;
    let accepted: Vec<&Record> =
        batch.iter().zip(&refusals).filter(|(_, refusal)| refusal.is_none()).map(|pair| pair.0).collect();
    let mut found = find(&accepted)?.into_iter();
    let columns: Arc<[String]> = T::COLUMNS.iter().map(|&name| name.to_owned()).chain(further_columns).collect();
    let answer = |(record, refusal): (&'a Record, Option<String>)| Answer {
        columns: Arc::clone(&columns),
        record,
        language: record.language.or(language),
        findings: refusal.map_or_else(|| Ok(found.next().unwrap_or_default()), Err),
    };
    Ok(batch.iter().zip(refusals).map(answer).collect())
}
