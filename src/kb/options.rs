//! How to read a knowledge base, and what to leave out.

use super::ColumnKind;
use crate::files::{Column, Encoding, SheetChoice};
use crate::text::Language;

/// How to read a knowledge base, and what to leave out of its index.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct BuildOptions {
    /// The main language of the names, which packs translate into; by default the home's, or else English.
    #[cfg_attr(feature = "cli", arg(long = "target-lang", value_name = "LANG"))]
    pub target_language: Option<Language>,
    /// Keep foreign labels in these languages only; by default all are kept.
    #[cfg_attr(feature = "cli", arg(long, value_delimiter = ',', value_name = "LANGS"))]
    pub languages: Option<Vec<Language>>,
    /// Leave out entities that have no link and no type.
    #[cfg_attr(feature = "cli", arg(long))]
    pub drop_isolated: bool,
    /// Forget the home's updates, instead of applying them to the new index.
    #[cfg_attr(feature = "cli", arg(long))]
    pub drop_updates: bool,
    /// Build even if most of the home's entities would vanish.
    #[cfg_attr(feature = "cli", arg(long))]
    pub replace_index: bool,
    /// The kind of a column, in place of the inferred one; may be repeated. Later builds keep it.
    #[cfg_attr(feature = "cli", arg(long = "column-kind", value_name = "COLUMN=KIND", value_parser = parse_column_kind))]
    pub column_kinds: Vec<(String, ColumnKind)>,
    /// Which items of Wikidata to keep.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub wikidata: WikidataOptions,
    /// The names of the columns of tables.
    #[cfg_attr(feature = "cli", command(flatten))]
    pub columns: Columns,
    /// That of tables and JSON, if it is not UTF-8.
    #[cfg_attr(feature = "cli", arg(from_global))]
    pub encoding: Option<Encoding>,
    /// The release that `setup` downloaded the sources from.
    #[cfg_attr(feature = "cli", arg(skip))]
    pub(crate) release: Option<String>,
}

#[cfg(feature = "cli")]
fn parse_column_kind(argument: &str) -> Result<(String, ColumnKind), String> {
    let expected =
        || "expected COLUMN=KIND, with one of identifier, code, date, measurement, category, text, list".to_owned();
    let (column, kind) = argument.rsplit_once('=').ok_or_else(expected)?;
    Ok((column.to_owned(), clap::ValueEnum::from_str(kind, true).map_err(|_| expected())?))
}

/// Which items of Wikidata become entities. Their classes always do.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[non_exhaustive]
pub struct WikidataOptions {
    /// Keep only Wikidata's items that have at least so many pages in Wikimedia's wikis.
    #[cfg_attr(feature = "cli", arg(long, value_name = "N"))]
    pub min_sitelinks: Option<usize>,
    /// Keep only Wikidata's instances of this class, such as Q5, or of one below it; may be repeated.
    #[cfg_attr(feature = "cli", arg(long, value_name = "ID", value_delimiter = ','))]
    pub instance_of: Vec<String>,
}

/// How to read sources.
#[derive(Clone, Copy)]
pub struct Reading<'a> {
    /// That of the labels, and of texts that name none.
    pub language: Language,
    /// The other languages to keep, or `None` for all.
    pub others: Option<&'a [Language]>,
    pub columns: &'a Columns,
    pub wikidata: &'a WikidataOptions,
    pub encoding: Option<Encoding>,
    /// An update may name an entity by its id alone.
    pub needs_labels: bool,
    /// Those that the home has.
    pub properties: &'a [String],
}

impl Reading<'_> {
    pub(super) fn keeps(&self, language: Language) -> bool {
        language == self.language || self.others.is_none_or(|kept| kept.contains(&language))
    }

    /// The language to store a name under that has one of Wikimedia's codes: the code by which it was asked for.
    pub(super) fn resolve_wiki_code(&self, code: &str) -> Option<Language> {
        let language = Language::from_wiki_code(code)?;
        let mut requested = [&self.language].into_iter().chain(self.others.into_iter().flatten());
        let same = requested.find(|other| other.as_wiki_code() == language.as_wiki_code());
        same.copied().or(self.others.is_none().then_some(language))
    }
}

#[derive(Default)]
pub struct Report {
    /// Each file's name and size.
    pub sources: Vec<String>,
    /// Whether Wikipedia's own tables are among them.
    pub has_wikipedia: bool,
    pub bad_lines: u64,
    pub warnings: Vec<String>,
}

const ID: &[&str] = &["id", "uri", "iri"];

/// The names of the columns of a table, or of the fields of a JSON object, where they are not the usual ones.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "cli", derive(clap::Args))]
#[cfg_attr(feature = "cli", command(next_help_heading = "Columns of tables and fields of JSON"))]
#[non_exhaustive]
pub struct Columns {
    /// The sheet of a workbook that has several.
    #[cfg_attr(feature = "cli", arg(long, value_name = "NAME"))]
    pub sheet: Option<String>,
    /// The column of ids [default: id]
    #[cfg_attr(feature = "cli", arg(long = "id-column", value_name = "NAME"))]
    pub id: Option<String>,
    /// The column of labels [default: label]
    #[cfg_attr(feature = "cli", arg(long = "label-column", value_name = "NAME"))]
    pub label: Option<String>,
    /// The column of further names, separated by | or ; [default: aliases]
    #[cfg_attr(feature = "cli", arg(long = "aliases-column", value_name = "NAME"))]
    pub aliases: Option<String>,
    /// The column of language codes [default: language]
    #[cfg_attr(feature = "cli", arg(id = "language_column", long = "language-column", value_name = "NAME"))]
    pub language: Option<String>,
    /// The column of descriptions [default: description]
    #[cfg_attr(feature = "cli", arg(long = "description-column", value_name = "NAME"))]
    pub description: Option<String>,
    /// The column of types [default: type]
    #[cfg_attr(feature = "cli", arg(long = "type-column", value_name = "NAME"))]
    pub types: Option<String>,
    /// The column of numbers that grow with how well known an entity is [default: popularity]
    #[cfg_attr(feature = "cli", arg(long = "popularity-column", value_name = "NAME"))]
    pub popularity: Option<String>,
}

impl Columns {
    pub(super) fn choose_sheet(&self) -> SheetChoice<'_> {
        SheetChoice { name: self.sheet.as_deref(), column: Some(self.id.as_deref().unwrap_or(ID[0])) }
    }

    /// In the order of the fields.
    pub(super) fn all(&self) -> [Column<'_>; 7] {
        let columns: [(_, &[&str]); 7] = [
            (&self.id, ID),
            (&self.label, &["label", "name", "title"]),
            (&self.aliases, &["aliases", "alias", "synonyms"]),
            (&self.language, &["language", "lang"]),
            (&self.description, &["description", "abstract"]),
            (&self.types, &["type", "types"]),
            (&self.popularity, &["popularity"]),
        ];
        columns.map(|(given, usual)| Column { given: given.as_deref(), usual })
    }
}
