//! The features from which one network ranks a mention's candidates together with NIL.
//!
//! To add one, name it here, set its value in the file that its group names, and train again. Until then it has no effect.

mod alignment;
pub mod coherence;
pub mod context;
pub mod name;
pub mod record;
pub mod relative;
pub mod row;
pub mod short_forms;
#[cfg(test)]
mod tests;
pub mod types;
pub mod values;

use enum_map::{Enum, EnumMap};
use serde::{Deserialize, Serialize};

use crate::math::network::{Effect, Named};

pub type Features = EnumMap<Feature, f32>;

/// None tells whether an entity merely has an abstract, a type, or a title of some length or letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Enum, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Feature {
    // How the name matched: `name.rs`.
    /// A name has the mention's exact key: any, one that is no anchor, the title, a title without a qualifier, one in
    /// the mention's language.
    ExactName,
    SameName,
    SameTitle,
    PrimaryTitle,
    SameNameInLanguage,
    /// That name is a base form of the mention; how rare the inflection is; and whether another name needs none.
    Inflected,
    InflectionCost,
    InflectedBesideExact,
    /// The other kinds of [`Rewrite`](crate::candidates::Rewrite).
    OtherNotation,
    Binomial,
    GivenId,
    Segment,
    FirstSegment,
    SegmentIsTitle,
    SegmentIsOrganisation,
    /// It shares a rare value or a code with the mention's record.
    Blocked,
    /// In a table, the cosine of the names' trigrams, weighted by their rarity.
    WeightedCosine,
    /// That name also has the mention's accents, spaces and signs.
    Verbatim,
    /// And the mention has a sign, as Notepad++ and Macy's do.
    SameSigns,
    /// Where the name comes from.
    ForeignLabel,
    Redirect,
    Disambiguation,
    Anchor,
    Subclass,
    /// The lattice's score, how far that is below the best, and the logarithms of the shares that it matches.
    LatticeScore,
    LatticeGap,
    /// That gap and the mean's cosine, times the share of the mention that is foreign and in no pack.
    UntranslatedGap,
    UntranslatedCosine,
    Complete,
    MentionShare,
    NameShare,
    /// The name model's cosine with the nearest name, the title, and the mean of the labels.
    Cosine,
    TitleCosine,
    MeanCosine,
    CosineGap,
    /// Those cosines are of the mention without its prefix or particle.
    CosineOfStem,
    EditSimilarity,
    /// One letter is added, left out or changed, or two change places.
    OneSlip,
    Transposed,
    Dice,
    TitleDice,
    /// See [`AnalyzedName::has_conflicting_signs`](crate::text::AnalyzedName::has_conflicting_signs).
    ConflictingSigns,
    /// It is an untyped translation of a capitalized phrase that another candidate has as its title.
    TranslatedBesideTitle,
    /// The mention is the title's last word, its first, or its initials.
    LastName,
    FirstName,
    Acronym,
    /// The title has all words of the mention, and so many more.
    InTitle,
    TitleWords,
    /// Retrieval did not find it, and the document suggests it.
    Suggested,

    // Word by word: `alignment.rs`.
    /// The mention's words that the name lacks: how many, their share, and of the rarest how rare it is in the home
    /// and in the language.
    ExtraWords,
    ExtraShare,
    ExtraRarity,
    ExtraFrequency,
    ExtraFirstWord,
    ExtraNumber,
    ExtraLetter,
    ExtraQualifier,
    /// Those that no name of the home has.
    UnknownWords,
    /// Stop words and legal forms.
    ExtraMinorWords,
    /// The same for the name's words that the mention lacks.
    MissedWords,
    MissedShare,
    MissedRarity,
    MissedFrequency,
    MissedFirstWord,
    MissedNumber,
    MissedLetter,
    MissedQualifier,
    MissedMinorWords,
    /// Each side has a word that the other lacks, or a number, a letter or a qualifier.
    ConflictingWords,
    ConflictingNumbers,
    ConflictingLetters,
    ConflictingQualifiers,
    /// How rare the words are that match: in sum, and the rarest.
    MatchedRarity,
    RarestMatch,
    TranslatedWords,
    /// How unlikely the least likely translation is.
    TranslationDoubt,
    AbbreviatedWords,
    /// The name's word is the short one; and how frequent the short one is as a word.
    ExtendedWord,
    ShortWordFrequency,
    Nickname,
    InflectedWords,
    ReorderedWords,
    /// Words that match in another spelling, how far the furthest is by letters and by sounds, and whether one is a word
    /// in its own right, by the home or by the language.
    RespeltWords,
    RespeltEnding,
    RespeltEdits,
    RespeltLetters,
    RespeltSounds,
    RespeltInHome,
    RespeltFrequency,
    /// The lesser frequency of the two spellings. If both are words of the language, neither is a slip.
    RespeltBothWords,
    /// Two words look alike but are known to differ: common words such as Mario and Maria, and units such as mg and mcg.
    OtherWord,
    OtherUnit,

    // The prior: `name.rs`. Counts are relative to the knowledge base's means.
    Popularity,
    IsKnown,
    Languages,
    InLinks,
    Redirects,
    Anchors,
    /// The share of the links with the mention's text that lead to it, and that which no other entity has.
    AnchorShare,
    UnclaimedShare,
    Class,
    ClassMembers,
    NamesakeOfClass,
    Category,
    DisambiguationPage,

    // Against the other candidates: `relative.rs`.
    /// The preselector's score less the best, and the rank by it.
    Retrieval,
    RetrievalRank,
    /// How far it is ahead of the best other candidate, or behind.
    RetrievalLead,
    CosineLead,
    DiceLead,
    WeightedCosineLead,
    RecordCosineLead,
    MatchWeightLead,
    CodeLead,
    ShareLead,
    SlipLead,
    PopularityLead,
    /// How many others match all the words of the mention that it matches. If many do, the rest tells them apart.
    Siblings,
    /// It needs another spelling of a mention in the home's language, which another has as its very name.
    RespeltBesideExact,
    /// How many have the mention as a name.
    Namesakes,

    // What the caller says of the mention: `types.rs`.
    TypeAgrees,
    TypeDisagrees,

    // The row's other cells: `values.rs`.
    /// The sum of the match weights of the equal values, and the number of cells that were compared.
    ValueRarity,
    ComparedValues,
    /// The number of cells at each comparison level: of categories and codes, and of each other kind of column.
    ValuesAgree,
    ValuesDiffer,
    ValuesConflict,
    IdentifierEqual,
    IdentifierClose,
    IdentifierDifferent,
    DateEqual,
    DateClose,
    DateDifferent,
    MeasurementEqual,
    MeasurementClose,
    MeasurementDifferent,
    TextEqual,
    TextClose,
    TextDifferent,

    // The whole record against a table's whole row: `record.rs`.
    RecordCosine,
    /// The longest code of the mention that the row has, whether it lacks one, and the same the other way round.
    CodeFound,
    CodeMissing,
    LabelCodeFound,
    LabelCodeMissing,
    /// How similar the closest two codes of the names are.
    CodeSimilarity,
    /// How many names the row has, and the share of the mention that only its other names match.
    Aliases,
    ShareInAliases,

    // The mention and the home, which are the same for all candidates: `name.rs`.
    Words,
    Letters,
    /// That of its rarest word in its language.
    Frequency,
    Native,
    OtherScript,
    Han,
    Capitalised,
    InCapitals,
    /// It is in lower case in a text that has capitals.
    CommonNoun,
    Numeric,
    InText,
    /// The lattice ran; the name model knows the mention; the share of its words that a pack has.
    Searched,
    HasVector,
    TranslatedShare,
    /// The logarithm of the number of entities, each of which may match by chance.
    HomeSize,
    HomeIsTable,
    /// Whether a table lists aliases. Their number would only tell the training tables apart.
    HomeAliases,
    HomeHasAnchors,
    HomeHasPopularity,
    /// Near 1 if it has so few links that they say little about popularity.
    HomeHasFewLinks,

    // The passage without its names: `context.rs`. It is compared with the abstract, the types, the rest of the title,
    // and the titles of linked entities.
    ContextAbstract,
    ContextTypes,
    ContextTitle,
    ContextLinks,
    /// The words right beside the mention, and those of the whole document.
    AdjacentTitle,
    DocumentTitle,
    DocumentAbstract,
    ContextWords,

    // The other mentions: `context.rs`, `short_forms.rs` and `coherence.rs`.
    OtherMentions,
    NamesInTitle,
    NamesInAbstract,
    /// A longer mention of the document ends or starts with this one, or has these initials, and names the entity.
    LongForm,
    /// The document defines this one as its abbreviation, in brackets.
    DefinedForm,
    /// Such a mention names something else.
    OtherLongForm,
    /// A mention that is written otherwise names it.
    NamedElsewhere,
    /// An earlier passage was confidently linked to it.
    NamedEarlier,
    DirectLink,
    /// Milne and Witten's, on in-links, and the same on out-links.
    Relatedness,
    SharedLinks,
    /// Another mention's entity has its class.
    SameClass,
    /// It is the class of another mention's entity, or of something linked with that.
    ClassOfNeighbour,

    // The row's other cells and its column: `row.rs`.
    /// The cells against the rest of its title and its abstract, and whether one names an entity that it is linked with.
    RowInTitle,
    RowInAbstract,
    RowLinked,
    /// Another cell names the entity itself.
    NamedInRow,
    /// The column has a type, and the entity has a class, or else a description, to compare with that.
    ColumnTyped,
    ColumnDescribed,
    /// How much of the column is of other classes.
    ColumnImpurity,
    /// The share of its sure rows that have the entity's class; the entity has another class; and how much its
    /// description is like theirs.
    ColumnFit,
    ColumnMisfit,
    ColumnWords,

    // For a span that mention detection found, and the caller did not give: `annotate/spot/detection.rs`.
    Detected,
    /// The log-odds that it is a name, the tagger's share in that, and its lead over the spans that overlap it.
    NameOdds,
    TaggerOdds,
    OverlapLead,
    /// It lacks an affix of its tokens; a longer name contains it; it has a capital that no sentence's start explains.
    SpanStripped,
    SpanInsideName,
    SpanCapitalized,
    SpanCaseless,
    SpanUntagged,
    SpanQuoted,
    SpanDate,
    SpanFrequency,
    SpanUsualCase,
    /// The entity's kind: its family, how usually its label has a capital, and how many of its labels resemble that.
    Person,
    Place,
    Organisation,
    /// The tagger's probability of that family, and of another.
    TaggedAlike,
    TaggedOtherwise,
    LabelUsualCase,
    Cognates,
}

/// The features from this index on depend on the document or the table. The part of those before it is cached.
pub const FIRST_DOCUMENT_FEATURE: usize = Feature::ContextAbstract as usize;

impl Feature {
    /// The name of its group in an explanation.
    pub fn get_group(self) -> &'static str {
        use Feature::*;
        let starts = [
            (Detected, "detection"),
            (RowInTitle, "record"),
            (OtherMentions, "coherence"),
            (ContextAbstract, "context"),
            (Words, "mention"),
            (TypeAgrees, "record"),
            (Retrieval, "rivals"),
            (Popularity, "prior"),
        ];
        starts.into_iter().find(|start| self as usize >= start.0 as usize).map_or("name", |start| start.1)
    }
}

impl Named for Feature {
    fn effect(self) -> Effect {
        use Feature::*;
        match self {
            SameName | SameNameInLanguage | Verbatim | SameSigns | OneSlip | SlipLead | Cosine | Dice
            | MatchedRarity | RetrievalLead => Effect::Raises,
            Popularity | IsKnown | Languages | InLinks | Anchors | AnchorShare | PopularityLead => Effect::Raises,
            ContextAbstract | ContextTypes | ContextTitle | ContextLinks | AdjacentTitle => Effect::Raises,
            DocumentTitle | DocumentAbstract | NamesInTitle | NamesInAbstract | LongForm => Effect::Raises,
            DirectLink | Relatedness | SharedLinks | SameClass | ClassOfNeighbour => Effect::Raises,
            ConflictingWords | ConflictingNumbers | ConflictingLetters | ConflictingQualifiers | OtherLongForm => {
                Effect::Lowers
            }
            ExtraWords | ExtraShare | ExtraNumber | MissedQualifier | RespeltLetters | RespeltFrequency | Category => {
                Effect::Lowers
            }
            TypeDisagrees | ValuesDiffer | ValuesConflict | RespeltBesideExact | OtherWord | OtherUnit => {
                Effect::Lowers
            }
            Retrieval | LatticeScore | LatticeGap | Redirects | ShareLead | DiceLead | CosineLead => Effect::Raises,
            RetrievalRank => Effect::Lowers,
            ConflictingSigns | TranslatedBesideTitle | DisambiguationPage => Effect::Lowers,
            TypeAgrees | ValuesAgree | ValueRarity | RowInTitle | RowInAbstract | RowLinked | ColumnFit
            | ColumnWords => Effect::Raises,
            IdentifierDifferent | DateDifferent | MeasurementDifferent | TextDifferent => Effect::Lowers,
            IdentifierEqual | DateEqual | TextEqual | WeightedCosine | RecordCosine | CodeFound | LabelCodeFound
            | GivenId => Effect::Raises,
            ColumnMisfit | TaggedOtherwise | InflectionCost | InflectedBesideExact => Effect::Lowers,
            NameOdds | NamedEarlier | DefinedForm | TaggedAlike | ShareInAliases => Effect::Raises,
            _ => Effect::Free,
        }
    }
}
