//! A corpus as NIF, with its measures under the predicates of hfts.

use oxrdf::Literal;
use oxrdf::vocab::rdf;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::{DocumentProfile, Profile};
use crate::formats::nif::{self, Annotation, Graph, HFTS};

/// The corpora in Turtle. Mentions without a place in a text are left out.
pub fn profiles_as_nif(profiles: &[Profile]) -> Vec<u8> {
    let mut out = nif::opening().into_bytes();
    profiles.iter().for_each(|profile| profile.write(&mut out));
    out
}

impl Profile {
    fn write(&self, out: &mut Vec<u8>) {
        let name = self.file.rsplit(['/', '\\']).next().and_then(|name| name.split('.').next()).unwrap_or_default();
        let dataset = format!(
            "{}/{}",
            HFTS.trim_end_matches('#'),
            utf8_percent_encode(name, const { &NON_ALPHANUMERIC.remove(b'-').remove(b'_') })
        );
        let mut graph = Graph::default();
        graph.add_link(&dataset, rdf::TYPE.as_str(), &format!("{HFTS}Dataset"));
        for document in self.per_document.iter().filter_map(|document| document.write(out)) {
            graph.add_link(&dataset, &format!("{HFTS}referenceDocuments"), &document);
        }
        let measures = [
            ("notAnnotatedProperty", self.not_annotated),
            ("microDensity", self.micro_density),
            ("macroDensity", self.macro_density),
            ("microAmbiguityEntities", self.means["micro_ambiguity_entities"]),
            ("macroAmbiguityEntities", self.means["macro_ambiguity_entities"]),
            ("microAmbiguitySurfaceForms", self.means["micro_ambiguity_surface_forms"]),
            ("macroAmbiguitySurfaceForms", self.means["macro_ambiguity_surface_forms"]),
            ("diversityEntities", self.means["micro_diversity_entities"]),
            ("diversitySurfaceForms", self.means["micro_diversity_surface_forms"]),
            ("microMaxRecall", self.means["micro_max_recall"]),
            ("macroMaxRecall", self.means["macro_max_recall"]),
        ];
        add_all(&mut graph, &dataset, measures);
        graph.write(out);
    }
}

impl DocumentProfile {
    /// Returns its IRI.
    fn write(&self, out: &mut Vec<u8>) -> Option<String> {
        let mut graph = Graph::default();
        let context = graph.add_text(&self.record, self.text.as_deref()?);
        let measures = [
            ("density", self.density),
            ("ambiguityEntities", self.means.ambiguity_entities),
            ("ambiguitySurfaceForms", self.means.ambiguity_surface_forms),
            ("maxRecall", self.means.max_recall),
        ];
        add_all(&mut graph, &context, measures);
        for (mention, (start, end)) in self.mentions.iter().filter_map(|one| Some((one, one.start.zip(one.end)?))) {
            let (entities, classes) = (mention.uri.iter().cloned().collect(), mention.types.clone());
            let id = graph.add_mention(
                &context,
                &Annotation { text: &mention.text, place: start..end, entities, classes, confidence: None },
            );
            let counts = [
                ("ambiguityEntity", mention.ambiguity_entity),
                ("ambiguitySurfaceForm", mention.ambiguity_surface_form),
            ];
            add_all(&mut graph, &id, counts.map(|(name, count)| (name, count as u64)));
            let scores = [("pagerank", mention.pagerank), ("hits", mention.hits)];
            add_all(&mut graph, &id, scores.into_iter().filter_map(|(name, score)| Some((name, f64::from(score?)))));
        }
        graph.write(out);
        Some(context)
    }
}

fn add_all(graph: &mut Graph, subject: &str, measures: impl IntoIterator<Item = (&'static str, impl Into<Literal>)>) {
    measures.into_iter().for_each(|(name, value)| graph.add(subject, &format!("{HFTS}{name}"), value.into()));
}
