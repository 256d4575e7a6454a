//! Writing the tantivy index. The names are already tokens, so a counting sort gives the posting
//! lists, and they go straight to tantivy's serialiser as one segment.

use std::path::Path;

use tantivy::columnar::ColumnarWriter;
use tantivy::directory::{Directory, OwnedBytes, RamDirectory, TerminatingWrite};
use tantivy::fieldnorm::{FieldNormReader, FieldNormsSerializer};
use tantivy::index::{Segment, SegmentComponent, SegmentId};
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::{Compressor, StoreWriter};
use tantivy::{IndexMeta, IndexSettings, TantivyError};

use crate::home::Rows;
use crate::index::base::Place;
use crate::index::directory::table_name;
use crate::index::names::{NameTables, Token};
use crate::index::postings::List;
use crate::kb::Origin;

/// Fixed, so that the same sources give the same bytes.
const SEGMENT_ID: &str = "00000000000000000000000000000001";

/// The index's files, under their table names.
pub fn invert(tables: &NameTables, stems: &Rows<u8>) -> tantivy::Result<Vec<(String, OwnedBytes)>> {
    let directory = RamDirectory::create();
    let index = tantivy::Index::create(directory.clone(), schema(), IndexSettings::default())?;
    let id = SegmentId::from_uuid_string(SEGMENT_ID).map_err(|error| TantivyError::InternalError(error.to_string()))?;
    let segment = index.segment(index.new_segment_meta(id, tables.names.len() as u32));
    write_postings(&segment, tables, stems)?;

    // Nothing is stored in tantivy, but a segment must have these two files.
    StoreWriter::new(segment.open_write(SegmentComponent::Store)?, Compressor::None, 1 << 14, false)?.close()?;
    let mut columns = segment.open_write(SegmentComponent::FastFields)?;
    ColumnarWriter::default().serialize(tables.names.len() as u32, None, &mut columns)?;
    columns.terminate()?;

    let meta = IndexMeta { segments: vec![segment.meta().clone()], ..index.load_metas()? };
    let mut files = vec![(table_name(Path::new("meta.json")), OwnedBytes::new(serde_json::to_vec(&meta)?))];
    use SegmentComponent::{FastFields, FieldNorms, Positions, Postings, Store, Terms};
    for path in [Terms, Postings, Positions, FieldNorms, FastFields, Store].map(|part| segment.relative_path(part)) {
        files.push((table_name(&path), directory.open_read(&path)?.read_bytes()?));
    }
    Ok(files)
}

/// The fields of [`List`], in its order.
fn schema() -> Schema {
    let options = |record: IndexRecordOption| {
        let indexing = TextFieldIndexing::default().set_tokenizer("raw").set_index_option(record);
        TextOptions::default().set_indexing_options(indexing.set_fieldnorms(record.has_freq()))
    };
    let mut schema = Schema::builder();
    for field in ["main", "qualifier", "repeated"] {
        schema.add_text_field(field, options(IndexRecordOption::Basic));
    }
    schema.add_text_field("title", options(IndexRecordOption::WithFreqs));
    schema.build()
}

fn write_postings(segment: &Segment, tables: &NameTables, stems: &Rows<u8>) -> tantivy::Result<()> {
    let is_content = |token: &Token| token.place() != Place::Stop;
    let is_title = |name: u32| tables.names[name as usize].origin() == Origin::Title;
    let title_length = |(tokens, name): (&[Token], u32)| {
        let length = if is_title(name) { tokens.iter().filter(|token| is_content(token)).count() } else { 0 };
        FieldNormReader::fieldnorm_to_id(length as u32)
    };
    let lengths: Vec<u8> = tables.tokens.iter().zip(0..).map(title_length).collect();
    let mut norms = FieldNormsSerializer::from_write(segment.open_write(SegmentComponent::FieldNorms)?)?;
    norms.serialize_field(List::Title.field(), &lengths)?;
    norms.close()?;

    // Each stem's occurrences, as the name's number with a bit for a title and one for a qualifier.
    let occurrences = tables.tokens.iter().zip(0_u32..).flat_map(|(tokens, name)| {
        let flags = move |token: &Token| u32::from(is_title(name)) << 1 | u32::from(token.place() == Place::Qualifier);
        tokens.iter().filter(|token| is_content(token)).map(move |token| (token.stem(), name << 2 | flags(token)))
    });
    let occurrences = Rows::group(stems.len(), occurrences);

    // BM25 divides this total by the number of all names; scaling it gives the mean length of a title.
    let titles = lengths.iter().filter(|&&length| length > 0).count().max(1) as u64;
    let title_tokens = lengths.iter().map(|&length| u64::from(length)).sum::<u64>() * lengths.len() as u64 / titles;
    let mut serializer = InvertedIndexSerializer::open(segment)?;
    let mut postings = Vec::new();
    for list in [List::Main, List::Qualifier, List::Repeated, List::Title] {
        let norms = (list == List::Title).then(|| FieldNormReader::open(lengths.clone().into())).transpose()?;
        let mut field = serializer.new_field(list.field(), title_tokens, norms)?;
        for (stem, occurrences) in stems.iter().zip(occurrences.iter()) {
            postings.clear();
            let names = occurrences.chunk_by(|a, b| a >> 2 == b >> 2);
            postings.extend(names.filter(|same| belongs(list, same)).map(|same| (same[0] >> 2, same.len() as u32)));
            if list == List::Main || !postings.is_empty() {
                field.new_term(stem, postings.len() as u32, list == List::Title)?;
                postings.iter().for_each(|&(name, frequency)| field.write_doc(name, frequency, &[]));
                field.close_term()?;
            }
        }
        field.close()?;
    }
    Ok(serializer.close()?)
}

/// Whether a name goes into a list, given a stem's occurrences in that name.
fn belongs(list: List, occurrences: &[u32]) -> bool {
    match list {
        List::Main => occurrences.iter().any(|flags| flags & 1 == 0),
        List::Qualifier => occurrences.iter().any(|flags| flags & 1 == 1),
        List::Repeated => occurrences.len() > 1,
        List::Title => occurrences[0] & 2 != 0,
    }
}
