//! Gold records, and the training lists that inference yields for them.

use std::path::Path;

use rayon::prelude::*;

use crate::Result;
use crate::candidates::{Source, Stage};
use crate::engine::Engine;
use crate::formats::{Fold, Input, ReadOptions, Record, gold_fault};
use crate::math::training::List;
use crate::rank::{Caches, Document, Feature, LinkModel, LinkOptions, Linker, Ranking, Row, Span, Surroundings};
use crate::text::Language;

/// Records take turns at going without some sources, so that the weights also suit homes that lack them.
const ABLATIONS: [&[Source]; 8] =
    [&[], &[], &[Source::Dictionary], &[], &[], &[Source::Vectors, Source::Dictionary], &[], &[Source::Names]];

/// A file of gold for the linker.
#[derive(Clone, Copy)]
pub struct GoldFile<'a> {
    /// Where it is.
    pub path: &'a Path,
    /// The engine to link it by.
    pub engine: &'a Engine,
    /// The gold entities to leave out.
    pub hold_out: Option<Fold>,
}

pub struct GoldRecord {
    /// The index of its [`GoldFile`].
    file: usize,
    options: LinkOptions,
    record: Record,
    row: Row,
    language: Option<Language>,
    /// For each mention whose gold is known, the entities that are correct.
    golds: Vec<Option<Vec<u32>>>,
}

/// A gold record, ready for inference.
pub struct Example<'a> {
    pub linker: Linker<'a, 'a>,
    pub engine: &'a Engine,
    pub record: &'a Record,
    pub document: Document<'a>,
    pub golds: &'a [Option<Vec<u32>>],
    /// A hash of its index, which decides its augmentation.
    pub seed: usize,
    /// Whether its gold is not paired with its keywords.
    pub is_question: bool,
}

pub fn read_records(files: &[GoldFile], reading: &ReadOptions) -> Result<Vec<GoldRecord>> {
    let mut records = Vec::new();
    for (file, &GoldFile { path, engine, hold_out }) in files.iter().enumerate() {
        let mut options = LinkOptions::default();
        options.retrieval.kinds = engine.kinds_of_gold(path, reading)?;
        let prepare = |record: &Record, language| {
            record.gold().map_err(|fault| gold_fault(path, record, fault))?;
            let (row, document) = (engine.row_of(record, &options)?, record.document(language));
            engine.check(&document, &options)?;
            let resolve = |uris: Vec<String>| {
                let is_held_out = hold_out.is_some_and(|fold| uris.iter().any(|uri| fold.contains(uri)));
                (!is_held_out).then(|| uris.iter().filter_map(|uri| Some(engine.resolve(uri)?.id())).collect())
            };
            let uris = record.gold_by_mention().map_or_else(|| assign_gold(engine, record, &document, &options), Ok)?;
            let golds = uris.into_iter().map(|uris| resolve(uris.filter(|_| !record.is_detected())?)).collect();
            Ok(GoldRecord { file, options: options.clone(), record: record.clone(), row, language, golds })
        };
        let work = |batch: &[Record], language| {
            engine.guarded(|| batch.iter().map(|record| prepare(record, language)).collect::<Result<Vec<_>>>())
        };
        engine.for_batches_to_link(Input::File(path), reading, Some(&options), work, |more| {
            records.extend(
                more.into_iter().filter(|gold| gold.record.is_detected() || gold.golds.iter().any(Option::is_some)),
            );
            Ok(())
        })?;
    }
    Ok(records)
}

/// Gives each gold entity of a question to the keyword that matches it best, by a measure that no ranker affects.
fn assign_gold(
    engine: &Engine,
    record: &Record,
    document: &Document,
    options: &LinkOptions,
) -> Result<Vec<Option<Vec<String>>>> {
    let linker = engine.linker(options);
    let pools = document.spans.iter().map(|span| preselect(&linker, span, Surroundings::default(), Stage::Exhaustive));
    let (pools, mut golds) = (pools.collect::<Result<Vec<_>>>()?, vec![None::<Vec<String>>; document.spans.len()]);
    for uri in record.gold().unwrap_or_default() {
        let id = engine.resolve(&uri).map(|entity| entity.id());
        let fits = pools.iter().enumerate().filter_map(|(index, pool)| {
            let features = &pool.candidates.iter().find(|scored| Some(scored.entity) == id)?.features;
            Some((features[Feature::LatticeGap] + features[Feature::Cosine], index))
        });
        fits.max_by(|a, b| a.0.total_cmp(&b.0))
            .inspect(|&(_, index)| golds[index].get_or_insert_default().push(uri.clone()));
    }
    Ok(golds)
}

pub fn preselect(linker: &Linker, span: &Span, surroundings: Surroundings, stage: Stage) -> Result<Ranking> {
    Ok(linker.preselect(span, linker.analyze(span, surroundings), surroundings, stage)?.0)
}

/// Runs `infer` with `model` on every record in parallel, and concatenates the results in order.
pub fn collect<T: Send>(
    files: &[GoldFile],
    records: &[GoldRecord],
    model: &LinkModel,
    infer: impl Fn(&Example) -> Result<Vec<T>> + Sync,
) -> Result<Vec<T>> {
    let (mut all, mut first_index) = (Vec::new(), 0);
    for records in records.chunk_by(|a, b| std::ptr::eq(files[a.file].engine, files[b.file].engine)) {
        let (engine, caches) = (files[records[0].file].engine, Caches::default());
        let run = |(index, gold): (usize, &GoldRecord)| {
            let linker = Linker { model, caches: &caches, ..engine.linker(&gold.options) };
            let (document, is_question) =
                (gold.record.document(gold.language).with_row(&gold.row), gold.record.gold_by_mention().is_none());
            let seed = xxhash_rust::xxh3::xxh3_64(&(first_index + index as u64).to_le_bytes()) as u32 as usize;
            engine.guarded(|| {
                infer(&Example {
                    linker,
                    engine,
                    record: &gold.record,
                    document,
                    golds: &gold.golds,
                    seed,
                    is_question,
                })
            })
        };
        all.extend(records.par_iter().enumerate().map(run).collect::<Result<Vec<_>>>()?.into_iter().flatten());
        first_index += records.len() as u64;
    }
    Ok(all)
}

impl Example<'_> {
    /// The mentions whose gold is known.
    pub fn mentions(&self) -> impl Iterator<Item = (&Span<'_>, &[u32])> {
        self.document.spans.iter().zip(self.golds).filter_map(|(span, gold)| Some((span, gold.as_deref()?)))
    }

    /// The options of `retrieve`, with this record's ablation.
    pub fn retrieval_options(&self) -> LinkOptions {
        let without = ABLATIONS[self.seed / 64 % ABLATIONS.len()].to_vec();
        LinkOptions { retrieval: crate::Options { top: 1, without, ..Default::default() }, ..LinkOptions::default() }
    }

    /// The ranker's lists for `retrieve`, which sees each mention alone and considers every kind of entity.
    pub fn retrieval_lists(&self, weight: f32) -> Result<Vec<List>> {
        let options = self.retrieval_options();
        let linker = Linker { options: &options, ..self.linker };
        let to_list = |(span, gold): (&Span, &[u32])| {
            let span = Span { mention: span.mention, ..Span::default() };
            let mut ranking = preselect(&linker, &span, Surroundings::default(), Stage::Exhaustive)?;
            linker.refine(&span, &mut ranking, Stage::Exhaustive);
            Ok(to_list(&ranking, gold, weight))
        };
        self.mentions().map(to_list).collect()
    }
}

/// If no candidate is among the `gold`, NIL is the target.
pub fn to_list(ranking: &Ranking, gold: &[u32], weight: f32) -> List {
    let target = ranking.candidates.iter().position(|scored| gold.contains(&scored.entity));
    List::new(ranking.candidates.iter().map(|scored| &scored.features), target, weight)
}
