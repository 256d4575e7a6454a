//! Writing retrievals.

use std::io::Write;

use super::object::{Object, write_json};
use super::record::{EXPLANATION, PLAUSIBLE, RESULTS};
use super::write::{Finding, printable};
use super::{ListedEntity, Record};
use crate::candidates::{Candidate, Retrieval};
use crate::kb::iri;
use crate::math::touch;

impl Finding for Retrieval<'_> {
    const COLUMNS: &'static [&'static str] = &["rank", "uri", "score", "label"];
    const FIELD: &'static str = RESULTS;

    fn rows(&self, _: &Record, _: &[String]) -> Vec<Vec<String>> {
        let row = |(rank, each): (usize, &Candidate)| {
            vec![rank.to_string(), each.entity.uri(), each.score.to_string(), each.entity.label().into_owned()]
        };
        (1..).zip(&self.candidates).map(row).collect()
    }

    fn write_lines(&self, out: &mut Vec<u8>) {
        for (rank, Candidate { entity, score }) in (1_usize..).zip(&self.candidates) {
            let label =
                if iri::is_english_dbpedia(entity.key()) { String::new() } else { format!("  {}", entity.label()) };
            let _ = writeln!(out, "{rank:>5}  {score:>8.3}  {}", printable(&(entity.uri() + &label)));
        }
        if self.candidates.is_empty() {
            let _ = writeln!(out, "    no candidates");
        }
        if let Some(explanation) = &self.explanation {
            explanation.to_string().lines().for_each(|line| drop(writeln!(out, "{}", printable(line))));
        }
    }

    fn write_fields(all: &[Self], object: &mut Object) {
        let keywords = Self::subjects(object.record);
        object.by_keyword(PLAUSIBLE, &keywords, all, |retrieval, out| write_json(&retrieval.plausible, out));
        object.by_keyword(RESULTS, &keywords, all, |retrieval, out| write_candidates(&retrieval.candidates, out));
        if all.iter().any(|retrieval| retrieval.is_labelled) {
            object.by_keyword("xel_entities", &keywords, all, |retrieval, out| {
                write_json(
                    &retrieval.candidates.iter().map(|each| ListedEntity::from(each.entity)).collect::<Vec<_>>(),
                    out,
                );
            });
        }
        if all.iter().any(|retrieval| retrieval.explanation.is_some()) {
            object.by_keyword(EXPLANATION, &keywords, all, |retrieval, out| write_json(&retrieval.explanation, out));
        }
    }
}

/// Nearly all of the output, so DBpedia's URIs, which need no escaping, are copied straight from the map.
fn write_candidates(candidates: &[Candidate], out: &mut Vec<u8>) {
    let keys: Vec<&[u8]> = candidates.iter().map(|candidate| candidate.entity.key()).collect();
    touch(keys.iter().map(|key| (key.first().unwrap_or(&0) ^ key.last().unwrap_or(&0)).into()));
    out.push(b'[');
    for (candidate, key) in candidates.iter().zip(keys) {
        if iri::is_english_dbpedia(key) {
            let (namespace, rest) = iri::parts(key);
            out.extend_from_slice(b"[\"<");
            out.extend_from_slice(namespace.as_bytes());
            out.extend_from_slice(rest);
            out.extend_from_slice(b">\",");
        } else {
            out.push(b'[');
            write_json(&candidate.entity.to_string(), out);
            out.push(b',');
        }
        write_score(candidate.score, out);
        out.extend_from_slice(b"],");
    }
    out.pop_if(|last| *last == b',');
    out.push(b']');
}

/// The lattice's scores are whole thousandths, which are much quicker to write than any `f64`.
fn write_score(score: f64, out: &mut Vec<u8>) {
    let thousandths = (score.abs() * 1e3 + 0.5) as u32;
    if f64::from(thousandths) / 1e3 != score.abs() {
        return write_json(&score, out);
    }
    let digit = |place: u32| b'0' + (thousandths / place % 10) as u8;
    out.extend((score < 0.0).then_some(b'-'));
    out.extend(itoa::Buffer::new().format(thousandths / 1000).bytes());
    out.extend_from_slice(&[b'.', digit(100), digit(10), digit(1)]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_read_back_as_they_were() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..2000 {
            for score in [f64::from(random.i32(-99_999..99_999)) / 1e3, random.f64() / 1e4, random.f64() * 1e12] {
                let mut written = Vec::new();
                write_score(score, &mut written);
                assert_eq!(serde_json::from_slice::<f64>(&written).unwrap(), score);
            }
        }
    }
}
