//! DBpedia Spotlight's REST interface.

mod question;
mod wire;

use maud::html;
use serde_json::{Value, json};

use super::call::{Call, reply};
use super::pages;
use super::refusal::Reply;
use crate::annotate::Annotation;
use crate::candidates::Candidate;
use crate::formats::Record;
use crate::home::rounded;
use crate::index::Entity;
use crate::rank::Link;
use question::{Question, support, types};
use wire::Form;

const LISTED_CANDIDATES: usize = 10;

pub fn annotate(call: &Call) -> Reply {
    let (question, form) = (
        Question::of(call)?,
        Form::accepted(call, &[&[Form::Html, Form::Xhtml, Form::Xml, Form::Json][..], &Form::NIF].concat())?,
    );
    let record = Record::of_text(&question.text);
    let mut mentions = mentions(call, &question, &record, 2)?;
    mentions.retain(|mention| question.keeps(&mention.link));
    if Form::NIF.contains(&form) {
        wire::nif(&record.annotation_graph(&mentions), form)
    } else {
        resources(&question, &mentions, form)
    }
}

fn mentions<'a>(
    call: &'a Call,
    question: &Question,
    record: &'a Record,
    candidates: usize,
) -> Reply<Vec<Annotation<'a>>> {
    let found = call.answer_one(&question.options(call, candidates)?, record)?.findings.unwrap_or_default();
    Ok(found.into_iter().flat_map(|found| found.mentions).collect())
}

pub fn disambiguate(call: &Call) -> Reply {
    let (mut question, form) =
        (Question::of(call)?, Form::accepted(call, &[Form::Html, Form::Xhtml, Form::Xml, Form::Json])?);
    let record = question.unpack_spots()?;
    let links = call.answer_one(&question.options(call, 2)?.linking, &record)?.findings.unwrap_or_default();
    let places = record.spans.iter().flatten().filter_map(|span| span.place.clone());
    let mentions =
        places.zip(links).map(|((points, bytes), link)| Annotation { bytes, points, entity_type: None, link });
    resources(&question, &mentions.filter(|mention| question.keeps(&mention.link)).collect::<Vec<_>>(), form)
}

pub fn spot(call: &Call) -> Reply {
    let (question, form) =
        (Question::of(call)?, Form::accepted(call, &[&[Form::Xml, Form::Json][..], &Form::NIF].concat())?);
    if Form::NIF.contains(&form) {
        let record = Record::of_text(&question.text);
        return wire::nif(&record.annotation_graph(&mentions(call, &question, &record, 0)?), form);
    }
    surface_forms(call, &question, form, |_, fields| Some(fields))
}

pub fn candidates(call: &Call) -> Reply {
    let (question, form) = (Question::of(call)?, Form::accepted(call, &[Form::Xml, Form::Json])?);
    let entities = call.engine.summary().entities() as f32;
    surface_forms(call, &question, form, |link, mut fields| {
        let resource = |&Candidate { entity, score }: &Candidate| {
            let (uri, score) = (entity.uri(), rounded(score as f32).to_string());
            json!({
                "@label": entity.label(),
                "@uri": uri.strip_prefix("http://dbpedia.org/resource/").unwrap_or(&uri),
                "@contextualScore": score,
                "@percentageOfSecondRank": second_rank(link),
                "@support": support(entity).to_string(),
                "@priorScore": (entity.popularity().exp() / entities).to_string(),
                "@finalScore": score,
                "@types": types(entity).join(", "),
            })
        };
        let kept = link.entity.iter().flat_map(|_| &link.candidates).filter(|each| question.admits(each.entity));
        let mut all: Vec<Value> =
            kept.take(if question.takes_lists() { usize::MAX } else { 1 }).map(resource).collect();
        fields["resource"] = if all.len() > 1 { all.into() } else { all.pop()? };
        Some(fields)
    })
}

/// `complete` adds to a mention's fields, or drops it.
fn surface_forms(
    call: &Call,
    question: &Question,
    form: Form,
    complete: impl Fn(&Link, Value) -> Option<Value>,
) -> Reply {
    let record = Record::of_text(&question.text);
    let found = mentions(call, question, &record, LISTED_CANDIDATES)?;
    let offset = question.offsets();
    let surface_form = |mention: &Annotation| {
        complete(&mention.link, json!({"@name": question.text[mention.bytes.clone()], "@offset": offset(mention)}))
    };
    let all: Vec<Value> = found.iter().filter_map(surface_form).collect();
    let mut annotation = json!({"@text": question.text});
    // Spotlight sends a single one bare, which some of its clients cannot read. All of them read a list.
    if !all.is_empty() {
        annotation["surfaceForm"] = all.into();
    }
    if form == Form::Json {
        wire::json(&json!({"annotation": annotation}))
    } else {
        wire::xml("annotation", annotation)
    }
}

fn resources(question: &Question, mentions: &[Annotation], form: Form) -> Reply {
    let text = &question.text;
    if matches!(form, Form::Html | Form::Xhtml) {
        return highlighted(text, mentions, form);
    }
    let offset = question.offsets();
    let resource = |(mention, entity): (&Annotation, Entity)| {
        json!({
            "@URI": entity.uri(),
            "@support": support(entity).to_string(),
            "@types": types(entity).join(","),
            "@surfaceForm": text[mention.bytes.clone()],
            "@offset": offset(mention),
            "@similarityScore": rounded(mention.link.confidence).to_string(),
            "@percentageOfSecondRank": second_rank(&mention.link),
        })
    };
    let all: Vec<Value> =
        mentions.iter().filter_map(|mention| Some((mention, mention.link.entity?))).map(resource).collect();
    let mut annotation = question.echo();
    if !all.is_empty() {
        annotation["Resources"] = if form == Form::Json { all.into() } else { json!({"Resource": all}) };
    }
    if form == Form::Json { wire::json(&annotation) } else { wire::xml("Annotation", annotation) }
}

fn second_rank(link: &Link) -> String {
    let ratio = match link.candidates[..] {
        [first, second, ..] if first.score > 0.0 => second.score / first.score,
        _ => 0.0,
    };
    rounded(ratio as f32).to_string()
}

fn highlighted(text: &str, mentions: &[Annotation], form: Form) -> Reply {
    let (mut position, mut parts) = (0, Vec::new());
    for Annotation { bytes, link, .. } in mentions {
        if let Some((entity, before)) = link.entity.zip(text.get(position..bytes.start)) {
            let link = pages::linked(&entity.uri(), &text[bytes.clone()]);
            // RDFa marks the link as a statement about the entity.
            parts.push(
                html! { (before) @if form == Form::Xhtml { span about=(entity.uri()) { (link) } } @else { (link) } },
            );
            position = bytes.end;
        }
    }
    let body = html! { div.text { @for part in parts { (part) } (&text[position..]) } };
    if form == Form::Html {
        return pages::page("xel", body);
    }
    let page = html! { html xmlns="http://www.w3.org/1999/xhtml" { head { title { "xel" } } body { (body) } } };
    reply("application/xhtml+xml; charset=utf-8", page.into_string().replace(wire::is_illegal, " "))
}
