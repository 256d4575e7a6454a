//! Reading the tantivy index of names.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use tantivy::collector::TopDocs;
use tantivy::postings::TermInfo;
use tantivy::query::{Bm25StatisticsProvider, BooleanQuery};
use tantivy::schema::{Field, IndexRecordOption};
use tantivy::{InvertedIndexReader, ReloadPolicy, Searcher, TantivyError, Term};

use super::base::Place;
use super::directory::BundleDirectory;
use crate::home::{Bundle, BundleWriter, Table};
use crate::{Error, Result};

/// The fields, in the schema's order.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    /// Names by their main words. It has every stem, so a stem's ordinal here is its number.
    Main,
    /// Names by the words of their qualifier.
    Qualifier,
    /// Names by the stems that they have more than once.
    Repeated,
    /// Titles by all but their stop words, with frequencies and lengths for BM25.
    Title,
}

impl List {
    pub fn field(self) -> Field {
        Field::from_field_id(self as u32)
    }
}

/// Where a posting list is: tantivy's `TermInfo`, in less than half the space.
#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ListPointer {
    start: u64,
    bytes: u32,
    pub names: u32,
}

impl ListPointer {
    fn of(info: &TermInfo) -> Self {
        Self { start: info.postings_range.start as u64, bytes: info.postings_range.len() as u32, names: info.doc_freq }
    }
}

/// A stem of the index.
#[derive(Clone, Copy, Debug)]
pub struct Stem {
    pub id: u32,
    pub is_in_qualifiers: bool,
    /// In the layer of the build.
    lists: [ListPointer; 2],
}

impl Stem {
    pub(super) fn unlisted(id: u32) -> Self {
        Self { id, is_in_qualifiers: false, lists: Default::default() }
    }

    pub(super) fn list(&self, place: Place) -> ListPointer {
        self.lists.get(place as usize).copied().unwrap_or_default()
    }
}

pub struct Postings {
    searcher: Searcher,
    fields: [Arc<InvertedIndexReader>; 3],
    /// An open-addressing table of the stems, several times faster than the term dictionary, and their lists by ordinal.
    stem_table: Option<(Table<StemSlot>, Table<[ListPointer; 2]>)>,
}

/// 38 bits of a stem's hash, never all zero, and 26 bits of its ordinal. An empty slot is 0.
type StemSlot = u64;
const ORDINAL_BITS: u32 = 26;

/// Returns the index of the slot that has `stem` or would get it, and the hash bits of that slot.
fn probe(slots: &[StemSlot], stem: &[u8]) -> Option<(usize, StemSlot)> {
    let hash = xxhash_rust::xxh3::xxh3_64(stem);
    let (first, check) = (((u128::from(hash) * slots.len() as u128) >> 64) as usize, (hash | 1) << ORDINAL_BITS);
    let is_end = |&index: &usize| slots[index] == 0 || (slots[index] ^ check) >> ORDINAL_BITS == 0;
    Some(((first..slots.len()).chain(0..first).find(is_end)?, check))
}

impl Postings {
    pub(super) fn open(bundle: &Bundle) -> Result<Self> {
        let open = || {
            let index = tantivy::Index::open(BundleDirectory(bundle.clone()))?;
            let searcher = index.reader_builder().reload_policy(ReloadPolicy::Manual).try_into()?.searcher();
            let segment = searcher.segment_readers().first().ok_or(TantivyError::InternalError("no segment".into()))?;
            let field = |list: List| segment.inverted_index(list.field());
            let fields = [field(List::Main)?, field(List::Qualifier)?, field(List::Repeated)?];
            Ok(Self { searcher, fields, stem_table: None })
        };
        open().map_err(|error: TantivyError| Error::damaged(bundle.path(), error))
    }

    pub(super) fn write_stem_table(&self, out: &mut BundleWriter) -> std::io::Result<()> {
        let [main, qualifier] = [List::Main, List::Qualifier].map(|list| self.fields[list as usize].terms());
        let (mut slots, mut lists) = (vec![0; 2 * main.num_terms() + 1], Vec::new());
        let mut stems = main.stream()?;
        while let Some((stem, info)) = stems.next() {
            probe(&slots, stem).inspect(|&(index, check)| slots[index] = check | lists.len() as u64);
            lists.push([ListPointer::of(info), ListPointer::default()]);
        }
        let mut stems = qualifier.stream()?;
        while let Some((stem, info)) = stems.next() {
            let entry = self.fields[0].terms().term_ord(stem)?.and_then(|ordinal| lists.get_mut(ordinal as usize));
            entry.into_iter().for_each(|entry| entry[1] = ListPointer::of(info));
        }
        out.table("stem.slots", &slots)?;
        out.table("stem.lists", &lists)
    }

    pub(super) fn open_stem_table(&mut self, bundle: &Bundle) -> Result<()> {
        self.stem_table = Some((bundle.table("stem.slots")?, bundle.table("stem.lists")?));
        Ok(())
    }

    pub fn ordinal(&self, stem: &str) -> Option<u32> {
        if let Some((slots, _)) = &self.stem_table {
            let slot = slots[probe(slots, stem.as_bytes())?.0];
            return (slot != 0).then_some(slot as u32 & ((1 << ORDINAL_BITS) - 1));
        }
        Some(self.fields[List::Main as usize].terms().term_ord(stem).ok()?? as u32)
    }

    pub fn stem(&self, text: &str) -> Option<Stem> {
        let id = self.ordinal(text)?;
        let lists = match &self.stem_table {
            Some((_, lists)) => *lists.get(id as usize)?,
            None => [List::Main, List::Qualifier].map(|list| self.pointer(list, text.as_bytes())),
        };
        Some(Stem { id, is_in_qualifiers: lists[1].names > 0, lists })
    }

    /// The first few stems that start with `prefix`, each with its number of names.
    pub fn completions(&self, prefix: &str) -> Vec<(String, u32)> {
        const TRIED: usize = 64;
        let mut found = Vec::new();
        self.visit_stems(prefix, TRIED + 1, |stem, info| {
            found.push((String::from_utf8_lossy(stem).into_owned(), info.doc_freq))
        });
        found.retain(|each| each.0 != prefix);
        found.truncate(TRIED);
        found
    }

    pub fn ordinals_starting_with(&self, prefix: &str) -> Range<u32> {
        let terms = self.fields[List::Main as usize].terms();
        let first_from = |start: &[u8]| {
            let found = terms
                .range()
                .ge(start)
                .into_stream()
                .ok()
                .and_then(|mut stems| stems.advance().then(|| stems.term_ord()));
            found.unwrap_or(terms.num_terms() as u64) as u32
        };
        first_from(prefix.as_bytes())..first_from(&[prefix.as_bytes(), &[0xff]].concat())
    }

    pub fn lists_starting_with(&self, prefix: &str) -> Vec<ListPointer> {
        let mut found = Vec::new();
        self.visit_stems(prefix, usize::MAX, |_, info| found.push(ListPointer::of(info)));
        found
    }

    fn visit_stems(&self, prefix: &str, limit: usize, mut visit: impl FnMut(&[u8], &TermInfo)) {
        let range =
            self.fields[List::Main as usize].terms().range().ge(prefix).lt([prefix.as_bytes(), &[0xff]].concat());
        let Ok(mut stems) = range.into_stream() else { return };
        for _ in 0..limit {
            let Some((stem, info)) = stems.next() else { break };
            visit(stem, info);
        }
    }

    pub fn list_at(&self, list: List, ordinal: u32) -> ListPointer {
        if let Some(&pointer) =
            self.stem_table.as_ref().and_then(|table| table.1.get(ordinal as usize)?.get(list as usize))
        {
            return pointer;
        }
        let mut text = Vec::new();
        let _ = self.fields[List::Main as usize].terms().ord_to_term(ordinal.into(), &mut text);
        self.pointer(list, &text)
    }

    fn pointer(&self, list: List, stem: &[u8]) -> ListPointer {
        ListPointer::of(&self.fields[list as usize].terms().get(stem).ok().flatten().unwrap_or_default())
    }

    /// Hands a list's names to `visit` in rising blocks, until it breaks.
    pub(super) fn read(
        &self,
        list: List,
        pointer: ListPointer,
        mut visit: impl FnMut(&[u32]) -> ControlFlow<()>,
    ) -> std::io::Result<()> {
        if pointer.names == 0 {
            return Ok(());
        }
        let postings_range = pointer.start as usize..pointer.start.saturating_add(pointer.bytes.into()) as usize;
        let info = TermInfo { doc_freq: pointer.names, postings_range, positions_range: 0..0 };
        let mut blocks =
            self.fields[list as usize].read_block_postings_from_terminfo(&info, IndexRecordOption::Basic)?;
        while !blocks.docs().is_empty() && visit(blocks.docs()).is_continue() {
            blocks.advance();
        }
        Ok(())
    }

    /// The best titles for a stock BM25 OR query, with the statistics of `all` layers.
    pub fn bm25(&self, stems: &[String], count: usize, all: &[&Self]) -> tantivy::Result<Vec<(u32, f32)>> {
        let terms = stems.iter().map(|stem| Term::from_field_text(List::Title.field(), stem)).collect();
        let (query, best) = (BooleanQuery::new_multiterms_query(terms), TopDocs::with_limit(count).order_by_score());
        let hits = self.searcher.search_with_statistics_provider(&query, &best, &Together(all))?;
        Ok(hits.into_iter().map(|(score, address)| (address.doc_id, score)).collect())
    }
}

struct Together<'a>(&'a [&'a Postings]);

impl Bm25StatisticsProvider for Together<'_> {
    fn total_num_tokens(&self, field: Field) -> tantivy::Result<u64> {
        self.0.iter().map(|layer| layer.searcher.total_num_tokens(field)).sum()
    }

    fn total_num_docs(&self) -> tantivy::Result<u64> {
        self.0.iter().map(|layer| layer.searcher.total_num_docs()).sum()
    }

    fn doc_freq(&self, term: &Term) -> tantivy::Result<u64> {
        self.0.iter().map(|layer| layer.searcher.doc_freq(term)).sum()
    }
}
