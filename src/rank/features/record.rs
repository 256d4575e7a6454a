//! A whole record against a whole row of a table: blocking on rare values, codes, and the similarity of all their text.

use super::row::Row;
use super::{Feature, Features};
use crate::candidates::Retriever;
use crate::index::{ACRONYM_LETTERS, Index, code_key, split_items, value_key};
use crate::math::flag;
use crate::rank::Scored;
use crate::text::{self, AnalyzedName, Trigrams};

/// A value or a code generates candidates if at most so many entities have it.
const MAX_BLOCK_SIZE: usize = 10;
const MAX_COMPARED_NAMES: usize = 16;
const MAX_TEXT_BYTES: usize = 300;

fn cells(row: Option<&Row>) -> impl Iterator<Item = &str> {
    row.into_iter().flat_map(|row| row.others.iter().chain(row.values.iter().map(|value| &value.1))).map(String::as_str)
}

/// The entities that share a rare value or code with the record, or whose initials start its name.
pub fn find_blocked(index: &Index, name: &str, row: Option<&Row>) -> Vec<u32> {
    let values = row.iter().flat_map(|row| &row.values).filter(|value| !value.1.trim().is_empty());
    let keys = values.flat_map(|(property, value)| split_items(value).map(move |item| value_key(property, &item)));
    let texts = [name]
        .into_iter()
        .chain(row.iter().flat_map(|row| &row.others).map(String::as_str))
        .filter(|_| index.summary.is_table());
    let acronyms =
        name.split(' ').take(2).filter(|word| index.summary.is_table() && !word.contains(char::is_lowercase));
    let acronyms = acronyms.map(text::squash).filter(|letters| ACRONYM_LETTERS.contains(&letters.len()));
    let keys = keys.chain(texts.flat_map(text::find_codes).chain(acronyms).map(|code| code_key(&code)));
    let blocks = keys.flat_map(|key| index.find_postings(key)).filter(|block| block.len() <= MAX_BLOCK_SIZE);
    blocks.flatten().map(|posting| posting[1]).filter(|&entity| index.entities.exists(entity)).collect()
}

/// One side of the comparison.
struct Texts {
    /// Those of the name.
    codes: Vec<String>,
    /// The name and all cells, without signs and spaces, and as trigrams.
    squashed: String,
    trigrams: Option<Trigrams>,
}

impl Texts {
    fn new<'a>(name: &'a str, cells: impl Iterator<Item = &'a str>, has_cells: bool) -> Self {
        let mut all = String::new();
        for text in [name].into_iter().chain(cells) {
            let normalized = text::normalise(&text[..text.floor_char_boundary(MAX_TEXT_BYTES)]);
            normalized
                .split(|c| !text::is_alphanumeric(c))
                .filter(|word| !word.is_empty())
                .for_each(|word| all.extend([&text::ascii(word), " "]));
        }
        Self {
            codes: text::find_codes(name).collect(),
            squashed: text::squash(&all),
            trigrams: has_cells.then(|| Trigrams::new(all.trim_end())),
        }
    }

    /// The length of its longest code that `other` has, scaled, and whether `other` lacks one.
    fn find_codes_in(&self, other: &Self) -> [f32; 2] {
        let (found, missing): (Vec<&String>, Vec<&String>) =
            self.codes.iter().partition(|code| other.squashed.contains(*code));
        [found.iter().map(|code| code.len().min(10) as f32 / 5.0).fold(0.0, f32::max), flag(!missing.is_empty())]
    }
}

pub fn add_features(index: &Index, name: &str, row: Option<&Row>, candidates: &mut [Scored]) {
    use Feature::*;
    // A short category is compared as a value, and says nothing more as text.
    let has_cells = cells(row).any(|cell| cell.contains(' ') && cell.len() > 14);
    let own = Texts::new(name, cells(row), has_cells);
    for Scored { entity, features, .. } in candidates {
        let (entity, label) = (index.entities.get(*entity), index.entities.get(*entity).label());
        if !has_cells && own.codes.is_empty() && !label.bytes().any(|byte| byte.is_ascii_digit()) {
            continue;
        }
        let other =
            Texts::new(&label, entity.description().into_iter().chain(entity.values().map(|value| value.1)), has_cells);
        let similarities = own.codes.iter().flat_map(|a| other.codes.iter().map(move |b| text::edit_similarity(a, b)));
        features.extend([CodeFound, CodeMissing].into_iter().zip(own.find_codes_in(&other)));
        features.extend([LabelCodeFound, LabelCodeMissing].into_iter().zip(other.find_codes_in(&own)));
        features[CodeSimilarity] = 2.0 * similarities.fold(0.0, f32::max);
        features[RecordCosine] = own
            .trigrams
            .as_ref()
            .zip(other.trigrams)
            .map_or(0.0, |(a, b)| 3.0 * a.cosine(&b, index.trigram_rarities()));
    }
}

/// Sets what the other names of each candidate say of the tokens that its best name leaves unmatched.
pub fn add_alias_features(
    Retriever { index, names, .. }: &Retriever,
    mention: &AnalyzedName,
    candidates: &mut [Scored],
) {
    let tokens = mention.tokens.iter().enumerate().filter(|(_, token)| token.is_main());
    let total_rarity = tokens.clone().map(|(_, token)| token.rarity).sum::<f32>().max(0.01);
    for Scored { entity, features, matched_tokens, .. } in candidates.iter_mut() {
        let own = || names.names_of(index, *entity).take(MAX_COMPARED_NAMES);
        let has_stem = |stem: u32| own().any(|(number, _)| index.tokens(number).iter().any(|each| each.stem() == stem));
        let found =
            tokens.clone().filter(|(bit, token)| *matched_tokens >> bit & 1 == 0 && token.stem.is_some_and(has_stem));
        features[Feature::ShareInAliases] = 2.0 * found.map(|(_, token)| token.rarity).sum::<f32>() / total_rarity;
        features[Feature::Aliases] = (own().count().max(1) as f32).ln() / 2.0;
    }
    // Among the rows that have the exact name, further names are no evidence.
    let is_exact = |features: &Features| features[Feature::ExactName] > 0.0;
    let exact = candidates.iter().map(|each| &each.features).filter(|features| is_exact(features));
    let highest = exact.map(|features| features[Feature::Aliases]).fold(0.0, f32::max);
    candidates
        .iter_mut()
        .filter(|each| is_exact(&each.features))
        .for_each(|each| each.features[Feature::Aliases] = highest);
}
