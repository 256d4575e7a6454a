//! Answering records in batches on all threads, in their order, in bounded memory; and telling their language first.

use rayon::prelude::*;
use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use super::task::{BATCH_WEIGHT, Task};
use crate::Result;
use crate::annotate::ner::Sentence;
use crate::engine::Engine;
use crate::formats::{Answer, Input, ReadOptions, Record, conll, detect};
use crate::kb::Kind;
use crate::rank::{ColumnType, LinkOptions};
use crate::text::{self, Language};

/// A column named "type" may hold anything, so only its first distinct values get a warning.
const CHECKED_TYPES: usize = 10;

impl Engine {
    /// Answers records on rayon's threads, in their order. `language` is that of those which name none.
    pub fn answer_all<'a, T: Task>(
        &'a self,
        task: &T,
        records: &'a [Record],
        language: Option<Language>,
    ) -> Result<Vec<Answer<'a, T::Finding<'a>>>> {
        let mut weight = 0;
        let stays_open = |record: &Record, _: &Record| {
            weight = Some(weight + record.weight()).filter(|&weight| weight < BATCH_WEIGHT).unwrap_or(0);
            weight > 0
        };
        let batches: Vec<&[Record]> = records.chunk_by(stays_open).collect();
        let answers = batches.into_par_iter().with_max_len(1).map(|batch| task.answer(self, batch, language));
        Ok(answers.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Answers every record of `input`. `digest` sees batches of answers on rayon's threads, and `take` gets its
    /// results in the input's order. Call it from outside rayon's pool.
    ///
    /// A record's language is its own `lang`, else that of the `options`, else that of the file's text.
    pub fn answer_input<K: Task, T: Send>(
        &self,
        task: &K,
        input: Input,
        options: &ReadOptions,
        digest: impl for<'a> Fn(Vec<Answer<'a, K::Finding<'a>>>) -> T + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let work = |batch: &[Record], language| Ok(digest(task.answer(self, batch, language)?));
        self.for_batches_to_link(input, options, task.linking(), work, take)
    }

    pub(crate) fn for_batches<T: Send>(
        &self,
        input: Input,
        options: &ReadOptions,
        work: impl Fn(&[Record], Option<Language>) -> Result<T> + Sync,
        take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        self.for_batches_to_link(input, options, None, work, take)
    }

    /// With options for `linking`, the records of a table get the type of their column.
    pub(crate) fn for_batches_to_link<T: Send>(
        &self,
        input: Input,
        options: &ReadOptions,
        linking: Option<&LinkOptions>,
        work: impl Fn(&[Record], Option<Language>) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let wants = |other| options.lang.map_or_else(|| self.retriever.has_pack(other), |language| language == other);
        let settle = |records: &[Record]| {
            let language = options.lang.or_else(|| self.language_of_file(input.path(), records, options));
            let survey = |linking| self.survey(records, language, linking, &options.progress);
            Ok((language, linking.map(survey).transpose()?.flatten()))
        };
        let mut batcher = Batcher {
            settle: &settle,
            settled: None,
            knows_language: options.lang.is_some(),
            pending: Vec::new(),
            weight: 0,
        };
        let mut types = std::collections::BTreeSet::new();
        let work = &work;
        rayon::in_place_scope_fifo(|scope| {
            let mut running: VecDeque<Receiver<Result<T>>> = VecDeque::new();
            let mut finish_oldest = |running: &mut VecDeque<Receiver<Result<T>>>| {
                running.pop_front().and_then(|oldest| oldest.recv().ok()).map_or(Ok(()), |result| take(result?))
            };
            let mut start = |batch: Vec<Record>, language: Option<Language>| {
                let (sender, receiver) = sync_channel(1);
                scope.spawn_fifo(move |_| drop(sender.send(work(&batch, language))));
                running.push_back(receiver);
                if running.len() > 2 * rayon::current_num_threads() { finish_oldest(&mut running) } else { Ok(()) }
            };
            input.read(options, &wants, |mut record| {
                record.take_named(options, |name| types.contains(name) || self.check_type(name).is_ok())?;
                if let Some(mark) = record.void_stale_confirmation(|id, label| self.is_reassigned(id, label)) {
                    record.warnings.push(format!(
                        "row {}: the confirmed id now denotes another entity, so xel_decision is {mark:?}",
                        record.line
                    ));
                }
                for name in record.types().filter(|_| linking.is_some()) {
                    if types.len() < CHECKED_TYPES
                        && types.insert(name.clone())
                        && let Err(error) = self.check_type(name)
                    {
                        options.progress.notice(&format!("warning: a record's type is ignored: {error}"));
                    }
                }
                batcher.push(record, &mut start)
            })?;
            batcher.flush(&mut start)?;
            (0..running.len()).try_for_each(|_| finish_oldest(&mut running))
        })
    }

    /// Resources, and the other kinds of entity that a file has as gold. A pipe can be read only once, and so gets all.
    pub fn kinds_of_gold(&self, path: &Path, options: &ReadOptions) -> Result<Vec<Kind>> {
        if path.exists() != path.is_file() || path == Path::new("-") {
            return Ok(Kind::ALL.to_vec());
        }
        let mut kinds = std::collections::BTreeSet::from([Kind::Resource]);
        Input::File(path).read(options, &|_| true, |record| {
            kinds.extend(record.gold().iter().flatten().filter_map(|uri| Some(self.resolve(uri)?.kind())));
            Ok(())
        })?;
        Ok(kinds.into_iter().collect())
    }

    /// The language of a file's first records. The paper's files have theirs in their name, which counts unless their
    /// text says otherwise.
    pub(super) fn language_of_file(
        &self,
        path: Option<&Path>,
        records: &[Record],
        options: &ReadOptions,
    ) -> Option<Language> {
        let is_papers = records.iter().any(|record| record.is_papers && record.language.is_none());
        let named = path.filter(|_| is_papers).and_then(|path| Some((path.display(), from_name(path)?)));
        let Some((path, named)) = named.filter(|&(_, named)| self.retriever.has_pack(named)) else {
            return Record::common_language(records);
        };
        let sample = detect::sample_of(records);
        // A mere list of names looks like any language, so it must leave no doubt.
        let has_text = records.iter().any(|record| record.text.is_some());
        let by_text = if has_text {
            text::reliable_language(&sample).or_else(|| text::language_of(&sample))
        } else {
            Record::common_language(records)
        };
        if let Some(other) = by_text.filter(|&other| other != named) {
            options.progress.notice(&format!(
                "{path}: its name says '{named}', but its text looks like '{other}'; `lang` settles it"
            ));
            return Record::common_language(records);
        }
        options.progress.notice(&format!("{path}: taking the language '{named}' from the file's name"));
        Some(named)
    }

    /// The sentences of a file that `read` reads, each in the file's language.
    pub(crate) fn sentences(&self, path: &Path, options: &ReadOptions, read: conll::Read) -> Result<Vec<Sentence>> {
        let sentences = read(path, options)?;
        let language =
            self.language_of_dataset(path, sentences.iter().flat_map(|each| &each.words).map(String::as_str), options);
        Ok(sentences.into_iter().map(|sentence| Sentence { language, ..sentence.in_characters() }).collect())
    }

    /// The language of a training or test set: the given one, or else that of its words.
    pub(crate) fn language_of_dataset<'a>(
        &self,
        path: &Path,
        words: impl Iterator<Item = &'a str>,
        options: &ReadOptions,
    ) -> Option<Language> {
        options.lang.or_else(|| {
            // Names, tags and addresses say little of the language.
            let is_plain = |word: &&str| word.chars().all(|c| c.is_alphabetic() && !c.is_uppercase());
            let sample = words.filter(is_plain).take(5000).collect::<Vec<_>>().join(" ");
            let language = text::reliable_language(&sample).or_else(|| text::language_of(&sample));
            let name = language.map_or("unknown".to_owned(), |language| format!("'{language}'"));
            options
                .progress
                .notice(&format!("{}: by its text, the language is {name}; `lang` sets another", path.display()));
            language
        })
    }
}

/// `de` for `qald_de.json`.
fn from_name(path: &Path) -> Option<Language> {
    let code = path.file_name()?.to_str()?.split('.').next()?.rsplit_once('_')?.1;
    code.parse().ok().filter(|_| code.len() == 2)
}

struct Batcher<'a> {
    /// Tells from the first records what holds for all.
    settle: &'a dyn Fn(&[Record]) -> Result<Settled>,
    settled: Option<Settled>,
    knows_language: bool,
    pending: Vec<Record>,
    weight: usize,
}

type Settled = (Option<Language>, Option<Arc<ColumnType>>);
type Start<'a> = dyn FnMut(Vec<Record>, Option<Language>) -> Result<()> + 'a;

impl Batcher<'_> {
    fn push(&mut self, record: Record, start: &mut Start) -> Result<()> {
        self.weight += record.weight();
        let needs_sample = self.settled.is_none() && (!self.knows_language || record.is_row());
        self.pending.push(record);
        let is_full = if needs_sample {
            detect::is_sample_full(self.pending.len(), self.weight)
        } else {
            self.weight >= BATCH_WEIGHT
        };
        if is_full { self.flush(start) } else { Ok(()) }
    }

    fn flush(&mut self, start: &mut Start) -> Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        self.weight = 0;
        if let Some((language, column_type)) = &self.settled {
            pending.iter_mut().for_each(|record| record.column_type.clone_from(column_type));
            return start(pending, *language);
        }
        self.settled = Some((self.settle)(&pending)?);
        pending.into_iter().try_for_each(|record| self.push(record, start))?;
        self.flush(start)
    }
}
