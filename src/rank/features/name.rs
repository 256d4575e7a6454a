//! The features that need no document: how a candidate's name matches the mention, and how well known the entity is.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::alignment::Alignment;
use super::context::Expansion;
use super::{Feature, Features};
use crate::candidates::{Match, Pool, Query, Rewrite};
use crate::index::{Index, Name};
use crate::kb::{Kind, Origin};
use crate::math::{flag, touch};
use crate::rank::{Scored, Surroundings};
use crate::text::{self, AnalyzedName, Frequencies, Trigrams, scripts::han};

/// Higher cosines differ only by quantization noise.
const MAX_COSINE: f32 = 0.97;
/// A list in capitals has longer names than acronyms are.
const MAX_ACRONYM_BYTES: usize = 6;
const FEW_LINKS: f32 = 30.0;

/// A mention with what all its candidates share.
#[derive(Clone)]
pub struct AnalyzedMention {
    pub query: Query,
    /// The features of the mention and the home.
    pub features: Features,
    /// The mention as written, if it is a foreign phrase with a capital that only a name would have.
    capitalized_phrase: Option<String>,
    /// Those of its significant text, if the home is a table.
    table_trigrams: Option<Trigrams>,
    pub(super) expansions: OnceLock<Box<[Expansion]>>,
}

impl AnalyzedMention {
    pub fn new(index: &Index, written: &str, query: Query, surroundings: Surroundings, pool: &Pool) -> Self {
        use Feature::*;
        let (name, normalized, written) = (&query.name, query.name.normalized.as_str(), written.trim());
        let (capital_count, has_lower_case) =
            (written.matches(char::is_uppercase).count(), written.contains(char::is_lowercase));
        let frequencies =
            text::words(normalized).into_iter().map(|word| Frequencies::in_language(&word.text, query.language));
        let (mut features, link_count) = (Features::default(), index.summary.kb.links as f32);
        features.extend([
            (Words, (name.tokens.iter().filter(|token| token.is_main()).count().clamp(1, 8) as f32).ln()),
            (Letters, (normalized.matches(text::is_alphanumeric).count().clamp(1, 40) as f32).ln()),
            (Frequency, 2.0 * frequencies.fold(1.0, f32::min)),
            (Native, flag(query.is_native)),
            (OtherScript, flag(!text::is_latin(normalized.trim_start_matches(|c: char| !c.is_alphabetic())))),
            (Han, flag(normalized.contains(han::is_han))),
            // Letter case is evidence only in a text that has capitals.
            (Capitalised, flag(surroundings.has_capitals && capital_count > 0)),
            (CommonNoun, flag(surroundings.has_capitals && capital_count == 0 && has_lower_case)),
            (InCapitals, flag(!has_lower_case && capital_count > 1 && name.plain.len() <= MAX_ACRONYM_BYTES)),
            (Numeric, flag(!normalized.contains(char::is_alphabetic))),
            (InText, flag(surroundings.has_text)),
            (Searched, flag(pool.lattice.is_some())),
            (HasVector, flag(pool.matches.iter().any(|each| each.similarity.is_some()))),
            (TranslatedShare, pool.lattice.as_ref().map_or(0.0, |lattice| lattice.translated_share())),
            (HomeSize, (index.summary.entities().clamp(300, 6_000_000) as f32).ln() / 5.0),
            (HomeIsTable, flag(index.summary.is_table())),
            (
                HomeAliases,
                flag(index.summary.is_table()) * (4.0 * (index.count_names_per_entity() - 1.0)).clamp(0.0, 1.0),
            ),
            (HomeHasFewLinks, flag(link_count > 0.0) * FEW_LINKS / (FEW_LINKS + link_count)),
            (HomeHasAnchors, flag(index.entities.have_anchors())),
            (
                HomeHasPopularity,
                flag(index.name(0).is_some_and(|name| index.record(name.entity).popularity.get() > 0.0)),
            ),
        ]);
        let is_capitalized = written.rsplit_once(' ').is_some_and(|(_, last)| last.starts_with(char::is_uppercase))
            && query.language.is_some_and(|language| !query.is_native && !language.capitalises_nouns());
        Self {
            table_trigrams: index.summary.is_table().then(|| Trigrams::new(&name.significant_text())),
            query,
            features,
            capitalized_phrase: is_capitalized.then(|| written.to_owned()),
            expansions: OnceLock::new(),
        }
    }

    pub fn is(&self, feature: Feature) -> bool {
        self.features[feature] > 0.0
    }

    /// Whether it is in capitals that are the initials of `name`.
    pub fn abbreviates(&self, name: &AnalyzedName) -> bool {
        let letters = &self.query.name.plain;
        self.is(Feature::InCapitals) && letters.len() > 1 && name.initials().contains(letters)
    }

    /// The candidates of `pool`, with the features that need no text.
    pub fn describe_pool(&self, index: &Index, pool: &Pool) -> Vec<Scored> {
        use Feature::*;
        touch(pool.matches.iter().map(|each| index.record(each.entity).title));
        let mut candidates: Vec<Scored> = pool.matches.iter().map(|each| self.describe(index, each)).collect();
        let best_score = pool.matches.iter().filter_map(|each| Some(each.coverage?.score)).fold(f32::MIN, f32::max);
        let best_cosine = candidates.iter().map(|each| each.features[Cosine]).fold(0.0, f32::max);
        let claimed_share: f32 = candidates.iter().map(|each| (each.features[AnchorShare] / 2.0).powi(2)).sum();
        for (Scored { features, .. }, matched) in candidates.iter_mut().zip(&pool.matches) {
            features[LatticeGap] =
                matched.coverage.map_or(0.0, |coverage| ((coverage.score - best_score) / 5.0).max(-4.0));
            let untranslated = 1.0 - features[TranslatedShare].max(features[Native]);
            features[UntranslatedGap] = untranslated * features[LatticeGap];
            features[UntranslatedCosine] = untranslated * features[MeanCosine];
            features[CosineGap] = features[Cosine] - best_cosine;
            // An anchor that equals another name of its entity is not stored, so its share is among the unclaimed.
            features[UnclaimedShare] *= (1.0 - claimed_share).max(0.0);
        }
        candidates
    }

    /// A candidate that no source generated, with all its name features.
    pub fn describe_suggestion(&self, index: &Index, entity: u32, name: u32) -> Scored {
        let mut scored = [self.describe(index, &Match { entity, name, ..Match::default() })];
        self.add_text_features(index, &mut scored);
        let [mut scored] = scored;
        scored.features[Feature::Suggested] = 1.0;
        scored
    }

    fn find_rewrite(&self, entity: u32) -> Option<Rewrite> {
        self.query.rewrites.iter().find(|each| each.0 == entity).map(|each| each.1)
    }

    fn exact_names(&self, entity: u32) -> impl Iterator<Item = &(u32, Name)> + Clone {
        self.query.exact.iter().filter(move |(_, name)| name.entity == entity)
    }

    fn describe(
        &self,
        index: &Index,
        &Match { entity, mut name, coverage, similarity, is_transposed, is_by_stem }: &Match,
    ) -> Scored {
        use Feature::*;
        let (record, kind, mut features) = (index.record(entity), index.entities.get(entity).kind(), self.features);
        let [in_links, redirects, anchors] = record.relative_counts.map(|count| count.get() / 3.0);
        features.extend([
            (Popularity, record.popularity.get() / 5.0),
            (IsKnown, record.popularity.get().min(2.0) / 2.0),
            (Languages, if record.language_count == 0 { 0.0 } else { f32::from(record.language_count).ln_1p() / 3.0 }),
            (InLinks, in_links),
            (Redirects, redirects),
            (Anchors, anchors),
            (Category, flag(kind == Kind::Category)),
            (DisambiguationPage, flag(record.is_disambiguation_page())),
            (Transposed, flag(is_transposed)),
            (CosineOfStem, flag(is_by_stem)),
        ]);
        if kind == Kind::Class {
            let members = index.entities.get(entity).counts().given / (1.0 + index.summary.kb.types as f32 / 1e4);
            features.extend([(Class, 1.0), (ClassMembers, members.ln_1p() / 3.0)]);
        }
        if let Some(coverage) = coverage {
            features[LatticeScore] = (coverage.score / 10.0).clamp(-2.0, 4.0);
            features[Complete] = flag(coverage.mention_share.min(coverage.name_share) > 0.99);
            (features[MentionShare], features[NameShare]) =
                ((coverage.mention_share + 0.1).ln(), (coverage.name_share + 0.1).ln());
        }
        if let Some(similarity) = similarity {
            let cosines =
                [(Cosine, similarity.nearest.1), (TitleCosine, similarity.title), (MeanCosine, similarity.mean)];
            features.extend(cosines.map(|(feature, cosine)| (feature, 4.0 * cosine.clamp(0.1, MAX_COSINE))));
        }
        let (rewrite, exact) =
            (self.find_rewrite(entity), self.exact_names(entity).min_by_key(|(_, name)| name.origin()));
        features[Blocked] = flag(self.query.blocked.contains(&entity));
        if let Some((Rewrite::Segment(position), &(number, best))) = rewrite.zip(exact) {
            name = number;
            features.extend([
                (Segment, 1.0),
                (FirstSegment, flag(position == 0)),
                (SegmentIsTitle, flag(best.origin() == Origin::Title)),
            ]);
            features[SegmentIsOrganisation] = flag(record.family() == Some("ORG"));
        } else if let Some(&(number, best)) = exact {
            let has = |test: &dyn Fn(&Name) -> bool| flag(self.exact_names(entity).any(|(_, name)| test(name)));
            let anchors = self.exact_names(entity).filter(|(_, name)| name.origin() == Origin::Anchor);
            name = number;
            match rewrite {
                Some(Rewrite::Inflection(cost)) => features.extend([
                    (Inflected, 1.0),
                    (InflectionCost, cost),
                    (InflectedBesideExact, flag(!self.query.literal_names().is_empty())),
                ]),
                Some(Rewrite::Notation) => features[OtherNotation] = 1.0,
                Some(Rewrite::Binomial) => features[Binomial] = 1.0,
                Some(Rewrite::Id) => features[GivenId] = 1.0,
                _ => {}
            }
            features.extend([
                (ExactName, 1.0),
                (SameName, flag(best.origin() <= Origin::Redirect)),
                (SameTitle, flag(best.origin() == Origin::Title)),
                (PrimaryTitle, flag(best.origin() == Origin::Title && !record.has_qualifier())),
                (SameNameInLanguage, has(&|name| name.language > 0 && index.language_of(name) == self.query.language)),
                (
                    AnchorShare,
                    2.0 * anchors.map(|&(number, _)| index.share_of(number)).sum::<f32>().clamp(0.0, 1.0).sqrt(),
                ),
                (UnclaimedShare, 2.0 * has(&|name| name.language == 0 && name.origin() <= Origin::Redirect)),
                // The lattice may split the same letters into other words, as in nodejs and Node.js.
                (Complete, 1.0),
                (MentionShare, 0.1),
                (NameShare, 0.1),
                (Cosine, 4.0 * MAX_COSINE),
            ]);
        }
        let nearest = similarity.map(|similarity| similarity.nearest);
        Scored {
            entity,
            name,
            nearest,
            features,
            levels: SmallVec::new(),
            matched_tokens: 0,
            preselection: None,
            name_sums: None,
            score: 0.0,
            probability: 0.0,
        }
    }

    /// Aligns the mention with each candidate's best names, and sets the features that compare their texts.
    pub fn add_text_features(&self, index: &Index, candidates: &mut [Scored]) {
        let names = candidates.iter().flat_map(|each| [each.name, index.record(each.entity).title]);
        let names = names.chain(candidates.iter().filter_map(|each| Some(each.nearest?.0)));
        index.prefetch_tokens(names.clone());
        index.prefetch_texts(names);
        let (own, translation) = (&self.query.name.plain, &self.query.translation);
        let forms = [own].into_iter().chain((translation != own).then_some(translation));
        let forms: SmallVec<_, 2> = forms.map(|form| (form.as_str(), Trigrams::new(form))).collect();
        let label_of = |each: &Scored| index.entities.get(each.entity).label();
        let class_labels: Vec<_> =
            candidates.iter().filter(|each| each.features[Feature::Class] > 0.0).map(label_of).collect();
        let is_title = |phrase: &String| {
            candidates.iter().any(|each| each.features[Feature::SameTitle] > 0.0 && label_of(each) == **phrase)
        };
        let is_title = self.capitalized_phrase.as_ref().is_some_and(is_title);
        for scored in candidates {
            self.compare_texts(index, &forms, scored);
            let is_namesake = class_labels.iter().any(|class| class.eq_ignore_ascii_case(&label_of(scored)));
            let is_untyped = || index.entities.get(scored.entity).type_ids().is_empty();
            scored.features.extend([
                (Feature::NamesakeOfClass, flag(is_namesake && scored.features[Feature::Class] == 0.0)),
                (
                    Feature::TranslatedBesideTitle,
                    flag(is_title && scored.features[Feature::TranslatedWords] > 0.0 && is_untyped()),
                ),
            ]);
        }
    }

    fn compare_texts(&self, index: &Index, forms: &[(&str, Trigrams)], scored: &mut Scored) {
        use Feature::*;
        let (own, title_number, is_exact) =
            (&self.query.name, index.record(scored.entity).title, scored.features[ExactName] > 0.0);
        let is_rewritten = is_exact && self.find_rewrite(scored.entity).is_some();
        let origin_of = |number: u32| index.name(number).map(|name| name.origin());
        let align = |number: u32| {
            let name = index.analyze_name(number);
            // A rewritten mention equals the name, but for the qualifier of that.
            let rewritten = is_rewritten.then(|| index.analyze(name.normalized.split(" (").next().unwrap_or_default()));
            let alignment = Alignment::new(&self.query, rewritten.as_ref().unwrap_or(own), &name, index.language());
            // The text of a link is often only a part of a name, or a word that merely points to it.
            (alignment.distance() + 0.3 * flag(origin_of(number) == Some(Origin::Anchor)), number, name, alignment)
        };
        let (mut best, mut title) = (align(scored.name), None);
        let nearest = scored.nearest.map(|nearest| nearest.0).filter(|&number| number != title_number);
        for number in [title_number].into_iter().chain(nearest).filter(|&number| number != scored.name && !is_exact) {
            let other = align(number);
            title = title.or_else(|| (number == title_number).then(|| other.2.clone()));
            best = if other.0 < best.0 { other } else { best };
        }
        let (_, number, name, alignment) = best;
        let title = title.or_else(|| (number != title_number).then(|| index.analyze_name(title_number)));
        let (title, trigrams, origin) =
            (title.as_ref().unwrap_or(&name), Trigrams::new(&name.plain), origin_of(number));
        let distances =
            forms.iter().map(|form| (text::edit_distance(form.0, &name.plain), form.0.len().max(name.plain.len())));
        let distances: SmallVec<(usize, usize), 2> = distances.collect();
        let title_words = || title.plain.split(' ');
        let in_title = flag(own.plain.split(' ').all(|word| title_words().any(|other| other == word)));
        let is_part = |end: Option<&str>| flag(title.plain.contains(' ') && end == Some(&own.plain));
        let is_verbatim = |normalized: &str| {
            han::simplified(normalized.split(" (").next().unwrap_or_default()) == han::simplified(&own.normalized)
        };
        let mut other_exact = self.exact_names(scored.entity).filter(|each| each.0 != number).take(2);
        let is_verbatim = is_exact
            && (is_verbatim(&name.normalized)
                || other_exact.any(|each| is_verbatim(&text::normalise(&index.text_of(each.0)))));
        let features = &mut scored.features;
        alignment.add_features(features);
        let has_conflict = features[ConflictingNumbers] + features[ConflictingLetters] > 0.0;
        features.extend([
            (Verbatim, flag(is_verbatim)),
            (SameSigns, flag(is_verbatim && own.normalized.contains(|c: char| c.is_ascii_punctuation()))),
            (ForeignLabel, flag(index.name(number).is_some_and(|name| name.language > 0))),
            (Redirect, flag(origin == Some(Origin::Redirect))),
            (Disambiguation, flag(origin == Some(Origin::Disambiguation))),
            (Anchor, flag(origin == Some(Origin::Anchor))),
            (Subclass, flag(origin == Some(Origin::Subclass))),
            (
                EditSimilarity,
                distances
                    .iter()
                    .map(|&(edits, length)| 2.0 - 2.0 * edits as f32 / length.max(1) as f32)
                    .fold(0.0, f32::max),
            ),
            (Dice, forms.iter().map(|form| 2.0 * form.1.dice(&trigrams)).fold(0.0, f32::max)),
            (
                TitleDice,
                2.0 * forms[0].1.dice(&if number == title_number { trigrams } else { Trigrams::new(&title.plain) }),
            ),
            (OneSlip, flag(name.plain.len() > 3 && distances[0].0 <= 1 && !has_conflict)),
            (ConflictingSigns, flag(!is_verbatim && own.has_conflicting_signs(&name))),
            (LastName, is_part(title_words().next_back())),
            (FirstName, is_part(title_words().next())),
            (Acronym, flag(self.abbreviates(title) || self.abbreviates(&name))),
            (InTitle, in_title),
            (
                TitleWords,
                in_title * (title_words().count().saturating_sub(own.plain.split(' ').count()) as f32).ln_1p(),
            ),
        ]);
        if let Some(own_trigrams) = &self.table_trigrams {
            let cosine = own_trigrams.cosine(&Trigrams::new(&name.significant_text()), index.trigram_rarities());
            features[WeightedCosine] = 3.0 * if is_rewritten { 1.0 } else { cosine };
        }
        (scored.name, scored.matched_tokens) = (number, alignment.matched[0]);
    }
}
