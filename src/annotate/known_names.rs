//! Finding the home's names in a sentence, in one pass, with the prefixes and endings that languages attach to them.

use std::ops::Range;
use std::sync::Arc;

use quick_cache::sync::Cache;
use smallvec::SmallVec;

use crate::candidates::Retriever;
use crate::index::Name;
use crate::kb::{Kind, Origin};
use crate::text::scripts::{self, hangul, kana, latin};
use crate::text::{self, KeyHash, Language, Lemma};

/// A character of a script without spaces counts a quarter.
const MAX_NAME_WORDS: usize = 12;
const MAX_NAMESAKES: usize = 24;
const MAX_BASE_FORMS: usize = 3;
/// So many words of a name may all be inflected.
const MAX_AGREEING_WORDS: usize = 3;

/// How a text has changed a name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Change {
    #[default]
    None,
    /// A prefix, a particle or the like, from a list.
    Affix,
    /// A hyphen joins it to another word.
    Compound,
    /// Some other ending, or another case.
    Ending,
    /// The singular of a term for its plural, or the other way round.
    Number,
}

/// A token as the first or last of a name: its key, and how many of its bytes are outside the name.
#[derive(Clone)]
struct Reading {
    key: Box<str>,
    outside: usize,
    change: Change,
}

/// The ways to read a token as a part of a name.
pub struct Readings {
    whole: Reading,
    lemmas: Vec<Lemma>,
    heads: Vec<Reading>,
    tails: Vec<Reading>,
    is_unspaced: bool,
    is_katakana: bool,
    is_capitalised: bool,
    is_cased: bool,
}

impl Readings {
    pub fn of(token: &str, language: Option<Language>, finds_terms: bool) -> Self {
        let reading = |part: &str, outside, change| Reading { key: text::name_key(part).into(), outside, change };
        let is_url = token.contains("://") || token.starts_with("www.");
        let whole = reading(&if is_url { "".into() } else { text::spelt_out(token) }, 0, Change::None);
        let (mut heads, mut tails) = (Vec::new(), Vec::new());
        let cuts = token.char_indices().skip(1).filter(|&(_, c)| !is_url && !scripts::is_optional_mark(c));
        for (at, c) in cuts.filter(|_| token.len() < 80) {
            let (start, end) = token.split_at(at);
            let plain_start = if start.is_ascii() || at > 12 { "".into() } else { text::normalise(start) };
            let prefix = scripts::prefixes().find(|prefix| prefix.0 == plain_start).filter(|_| end.chars().count() > 1);
            heads.extend(prefix.map(|(_, taken)| reading(&format!("{taken}{end}"), at, Change::Affix)));
            heads.extend(start.ends_with('-').then(|| reading(end, at, Change::Compound)));
            tails.extend(match c {
                '-' => Some(reading(start, end.len(), Change::Compound)),
                '\'' | '’' => latin::before_suffix(token).map(|_| reading(start, end.len(), Change::Affix)),
                _ => None,
            });
        }
        let lemmas = if whole.key.contains(' ') { Vec::new() } else { text::find_lemmas(&whole.key, language) };
        tails.extend(lemmas.iter().map(|(lemma, cost)| {
            // A Korean particle is no part of the mention, and a case ending is.
            let particle = token.strip_prefix(&**lemma).filter(|_| token.starts_with(hangul::is_syllable));
            let change =
                if particle.is_some() && *cost < text::TRUNCATION_COST { Change::Affix } else { Change::Ending };
            Reading { key: lemma.clone(), outside: particle.map_or(0, str::len), change }
        }));
        if finds_terms && whole.key.is_ascii() && whole.key.len() > 3 {
            let singulars = [("s", ""), ("es", ""), ("ies", "y")].into_iter();
            let singulars =
                singulars.filter_map(|(plural, singular)| Some([whole.key.strip_suffix(plural)?, singular].concat()));
            tails.extend(singulars.chain([format!("{}s", whole.key)]).map(|form| reading(&form, 0, Change::Number)));
        }
        Self {
            whole,
            lemmas,
            heads,
            tails,
            is_unspaced: token.starts_with(scripts::is_unspaced),
            is_katakana: token.starts_with(kana::is_katakana),
            is_capitalised: token.starts_with(char::is_uppercase),
            is_cased: token.starts_with(|c: char| c.is_uppercase() || c.is_lowercase()),
        }
    }

    pub fn is_unspaced(&self) -> bool {
        self.is_unspaced
    }

    /// Empty for a sign or a URL.
    pub fn key(&self) -> &str {
        &self.whole.key
    }

    /// Its key, and those without a prefix or with the likeliest other endings. A sign or a lone character has none.
    pub fn list_base_keys(&self) -> impl Iterator<Item = &str> {
        let forms = [&self.whole].into_iter().chain(&self.heads).chain(self.tails.iter().take(MAX_BASE_FORMS));
        forms.map(|form| &*form.key).filter(|key| !self.is_unspaced && !key.is_empty())
    }

    /// Whether no word can end between this and the `next` token.
    pub fn runs_into(&self, next: &Self) -> bool {
        self.is_katakana && next.is_katakana
    }
}

/// What the home knows of a name.
pub struct NameFacts {
    /// Of the best-known entity that has it.
    pub entity: u32,
    pub number: u32,
    pub origin: Origin,
    pub family: Option<&'static str>,
    /// Whether it is one of its names in the text's language, or in the home's.
    pub in_language: bool,
    pub in_main_language: bool,
    /// Whether the home divides its letters into other words.
    pub is_spaced_otherwise: bool,
    pub namesakes: usize,
}

/// By hash, number of words, and language.
pub type NameCache = Cache<(KeyHash, usize, Option<Language>), Option<Arc<NameFacts>>>;

/// Tokens that are a name of the home.
#[derive(Clone)]
pub struct KnownName {
    pub tokens: Range<usize>,
    /// The bytes of the first token and of the last that are no part of it.
    pub outside: [usize; 2],
    pub change: Change,
    pub facts: Arc<NameFacts>,
}

/// By their starts.
pub fn find(
    words: &[&Readings],
    retriever: &Retriever,
    language: Option<Language>,
    cache: &NameCache,
) -> Vec<KnownName> {
    // Each span's tokens, the bytes outside it, its change, its hash and its number of words.
    let mut tried = Vec::new();
    let count = |key: &str| usize::from(!key.is_empty()) + key.matches(' ').count();
    let is_boundary = |at: usize| at == 0 || words.get(at).is_none_or(|next| !words[at - 1].runs_into(next));
    for (start, first) in
        words.iter().enumerate().filter(|&(start, first)| !first.key().is_empty() && is_boundary(start))
    {
        for head in [&first.whole].into_iter().chain(&first.heads) {
            let (mut hash, mut counted, mut width) = (KeyHash::default(), 0, 0);
            for (end, word) in words.iter().enumerate().skip(start) {
                let whole = if end == start { head } else { &word.whole };
                // A word in lower case has a guessed ending only as the last of a short name.
                let may_end = |tail: &&Reading| {
                    tail.change != Change::Ending
                        || word.is_capitalised
                        || !word.is_cased
                        || (1..3).contains(&(end - start))
                };
                let tails = word.tails.iter().filter(|_| end > start || head.outside == 0).filter(may_end);
                for tail in [whole].into_iter().chain(tails).filter(|tail| !tail.key.is_empty() && is_boundary(end + 1))
                {
                    let outside = [head.outside, if std::ptr::eq(tail, whole) { 0 } else { tail.outside }];
                    tried.push((
                        start..end + 1,
                        outside,
                        head.change.max(tail.change),
                        hash.with(&tail.key),
                        counted + count(&tail.key),
                    ));
                }
                (hash, counted) = (hash.with(&whole.key), counted + count(&whole.key));
                width += if word.is_unspaced { 1 } else { 4 };
                if width >= 4 * MAX_NAME_WORDS {
                    break;
                }
            }
        }
        let run = words[start..]
            .iter()
            .take(MAX_AGREEING_WORDS)
            .take_while(|word| first.is_capitalised && !word.key().is_empty());
        for run in (2..=run.count()).map(|length| &words[start..start + length]) {
            let keys = run.iter().rev().skip(1).any(|word| !word.lemmas.is_empty());
            let keys = keys.then(|| text::combine_lemmas(run.iter().map(|word| (word.key(), &word.lemmas[..]))));
            let word_count = run.iter().map(|word| count(word.key())).sum();
            tried.extend(
                keys.into_iter()
                    .flatten()
                    .map(|key| (start..start + run.len(), [0; 2], Change::Ending, key.0, word_count)),
            );
        }
    }
    retriever.names.warm(tried.iter().map(|each| each.3));
    let known = |(tokens, outside, change, hash, count)| {
        retriever.names.exact(&retriever.index, hash).next()?;
        let look_up = || Ok::<_, ()>(facts(retriever, hash, count, language).map(Arc::new));
        Some(KnownName {
            tokens,
            outside,
            change,
            facts: cache.get_or_insert_with(&(hash, count, language), look_up).ok()??,
        })
    };
    tried.into_iter().filter_map(known).collect()
}

fn facts(retriever: &Retriever, hash: KeyHash, words: usize, language: Option<Language>) -> Option<NameFacts> {
    let index = &retriever.index;
    let is_wanted = |(_, name): &(u32, Name)| {
        let entity = index.entities.get(name.entity);
        entity.kind() == Kind::Resource && !index.record(name.entity).is_disambiguation_page()
    };
    let mut names: SmallVec<_, 8> = retriever.names.exact(index, hash).take(MAX_NAMESAKES).filter(is_wanted).collect();
    let is_spaced_alike = |number: u32| {
        let name = index.text_of(number);
        let name = name.split(" (").next().unwrap_or_default();
        let parts = text::tokens(name)
            .map(|token| name[token].split('-').filter(|part| part.contains(text::is_alphanumeric)).count());
        parts.sum::<usize>() == words
    };
    let in_language = |name: &Name| index.language_of(name) == language;
    let rank = |&(number, name): &(u32, Name)| {
        let is_weak = name.origin() > Origin::Redirect || !(in_language(&name) || name.language == 0);
        let prior =
            index.entities.get(name.entity).popularity() + index.share_of(number).ln() - 3.0 * f32::from(is_weak);
        ((-10.0 * prior) as i32, number)
    };
    names.sort_by_cached_key(rank);
    let spaced_alike = names.iter().find(|each| is_spaced_alike(each.0));
    let &(number, best) = spaced_alike.or(names.first())?;
    let mut entities: SmallVec<u32, 8> = names.iter().map(|(_, name)| name.entity).collect();
    entities.sort_unstable();
    entities.dedup();
    let own = names.iter().map(|(_, name)| name).filter(|name| name.entity == best.entity);
    Some(NameFacts {
        entity: best.entity,
        number,
        origin: own.clone().map(Name::origin).min()?,
        family: index.record(best.entity).family(),
        in_language: own.clone().any(in_language),
        in_main_language: own.clone().any(|name| name.language == 0),
        is_spaced_otherwise: spaced_alike.is_none(),
        namesakes: entities.len(),
    })
}
