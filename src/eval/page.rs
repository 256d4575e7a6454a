//! The report of an evaluation, as one HTML page that needs no other file.

use std::collections::{BTreeMap, BTreeSet};

use maud::{DOCTYPE, Html, html};

use super::outcome::{Cause, Outcome};
use super::report::percent;

const CURVE_RANKS: [usize; 13] = [1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000];
const SHOWN_ERRORS: usize = 2000;
const STYLE: &str = "body{font:15px/1.45 system-ui,sans-serif;margin:2em auto;max-width:75em;padding:0 1em;overflow-wrap:anywhere}\
    .wide{overflow-x:auto}table{border-collapse:collapse;margin:1em 0}td,th{border-bottom:1px solid #ccc;padding:.25em .7em;\
    text-align:left;vertical-align:top;white-space:nowrap}.errors td{white-space:normal;min-width:5em}dt{font-weight:600}\
    dd{margin:0 0 .4em 1.2em}figure{display:inline-block;margin:.5em 0;max-width:100%}svg{max-width:100%}svg text{font-size:11px}\
    small{color:#555}summary{cursor:pointer;padding:.2em 0}";

/// The columns of the tables of scores.
const TERMS: [(&str, &str); 19] = [
    ("gold", "How many right answers the file gives. NIL, which is no entity, is an answer too."),
    ("kind", "Whether the gold entity is a resource, a category or a class."),
    ("recall@1", "The share of gold entities that are the first candidate."),
    ("recall@10", "The share among the first 10."),
    ("recall@100", "The share among the first 100."),
    ("recall@1000", "The share among the first 1000."),
    ("mrr", "The mean of one over the gold entity's rank."),
    ("accuracy", "The share of right answers."),
    ("in_kb_accuracy", "The same among the mentions that have a gold entity, which is also the recall."),
    ("top_accuracy", "The share of those whose gold entity is ranked first, however unsure."),
    ("precision", "The share of the links made that are right."),
    ("f1", "The harmonic mean of precision and recall."),
    ("macro_f1", "The mean of each document's F1."),
    ("nil_f1", "The F1 of the answers of NIL."),
    ("ece", "The calibration error: the mean gap between confidence and the share that is right, from 0 to 1."),
    ("ece_mentions", "How many mentions that is measured on. Under a hundred, it is mostly chance."),
    ("other", "The value in the run that this one is compared with."),
    ("difference", "This run's value less that."),
    (
        "interval",
        "Where the difference lies in 95% of 1,000 draws of the documents. If it has 0 in it, it may be chance.",
    ),
];

/// A report.
pub struct Page<'a> {
    /// What was scored, such as "Linking".
    pub task: &'a str,
    /// The home and the options, each with its name.
    pub settings: Vec<(&'a str, String)>,
    /// Tables of scores, each with a header.
    pub tables: &'a [Vec<Vec<String>>],
    /// Each file's name, its outcomes, and its faults.
    pub files: Vec<(&'a str, &'a [Outcome], &'a [String])>,
    /// `None` for a task that makes no links.
    pub wrong_links: Option<Vec<&'a Outcome>>,
}

impl Page<'_> {
    /// The whole page.
    pub fn html(&self) -> String {
        let outcomes = || self.files.iter().flat_map(|file| file.1);
        let causes: BTreeSet<Cause> = outcomes().filter_map(|outcome| outcome.error).collect();
        let is_used = |term: &str| self.tables.iter().flat_map(|rows| rows.first()).flatten().any(|name| name == term);
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { "xel: " (self.task) " report" }
                    style { (Html::from_already_escaped(STYLE.to_owned())) }
                }
                body {
                    h1 { (self.task) " report" }
                    dl { @for (name, value) in &self.settings { dt { (name) } dd { (value) } } }
                    h2 { "Scores" }
                    p { "Shares are in percent. The terms are defined " a href="#terms" { "below" } "." }
                    @for rows in self.tables { (table(rows)) }
                    @if let Some(links) = &self.wrong_links {
                        h2 #wrong-links { "Wrong links" }
                        (list_errors("the most confident first", &sort_by_confidence(links), true))
                    }
                    h2 { "Errors by language and cause" }
                    (table(&by_language(outcomes(), &causes)))
                    h2 { "Recall by rank" }
                    p { "The share of gold entities among the first candidates. A dashed line is before the linker's ranking." }
                    @for (name, outcomes, _) in &self.files { (curves(name, outcomes)) }
                    h2 { "Errors" }
                    @for &cause in &causes { (list_errors(described(cause).0, &outcomes().filter(|outcome| outcome.error == Some(cause)).collect::<Vec<_>>(), false)) }
                    @for (name, _, warnings) in self.files.iter().filter(|file| !file.2.is_empty()) {
                        details { summary { (warnings.len()) " faults in " (name) } ul { @for warning in *warnings { li { (warning) } } } }
                    }
                    h2 #terms { "Terms" }
                    dl {
                        @for (term, meaning) in TERMS.iter().filter(|each| is_used(each.0)) { dt { (term) } dd { (meaning) } }
                        @for (name, meaning) in causes.iter().map(|&cause| described(cause)) { dt { "cause: " (name) } dd { (meaning) } }
                    }
                }
            }
        };
        page.into_string()
    }
}

fn described(cause: Cause) -> (&'static str, &'static str) {
    match cause {
        Cause::NotInHome => ("not in the home", "The home lacks the gold entity, so no setting can find it."),
        Cause::NotSearched => ("not searched", "The gold entity is of a kind that --kinds leaves out."),
        Cause::Translation => {
            ("translation", "It is no candidate, and no word of the mention translates to a word of its label.")
        }
        Cause::Retrieval => ("retrieval", "It is no candidate for another reason."),
        Cause::Ranking => ("ranking", "It is a candidate, but another came first."),
        Cause::Nil => ("NIL", "It came first but was not sure enough, or a mention with no entity got a link."),
    }
}

fn table(rows: &[Vec<String>]) -> Html {
    html! { div.wide { table {
        @for (number, row) in rows.iter().enumerate() { tr { @for cell in row { @if number == 0 { th { (cell) } } @else { td { (cell) } } } } }
    } } }
}

fn by_language<'a>(outcomes: impl Iterator<Item = &'a Outcome>, causes: &BTreeSet<Cause>) -> Vec<Vec<String>> {
    let mut languages: BTreeMap<String, Vec<Option<Cause>>> = BTreeMap::new();
    for outcome in outcomes {
        languages.entry(outcome.language.map_or("unknown".to_owned(), String::from)).or_default().push(outcome.error);
    }
    let row = |(language, all): (String, Vec<Option<Cause>>)| {
        let count = |error| all.iter().filter(|&&each| each == error).count();
        let start = [language, all.len().to_string(), format!("{:.1}", percent(count(None), all.len()))];
        start.into_iter().chain(causes.iter().map(|&cause| count(Some(cause)).to_string())).collect()
    };
    let header = ["language", "gold", "right, %"].into_iter().chain(causes.iter().map(|&cause| described(cause).0));
    [header.map(str::to_owned).collect()].into_iter().chain(languages.into_iter().map(row)).collect()
}

fn curves(file: &str, outcomes: &[Outcome]) -> Html {
    let (x, y) = (|rank: usize| 35.0 + 85.0 * (rank as f64).log10(), |percent: f64| 160.0 - 1.5 * percent);
    let points = |stage: usize| {
        let within =
            |cut: usize| outcomes.iter().filter(|outcome| outcome.ranks[stage].is_some_and(|rank| rank <= cut)).count();
        let in_kb = outcomes.iter().filter(|outcome| outcome.gold.is_some()).count();
        CURVE_RANKS.map(|cut| format!("{:.1},{:.1}", x(cut), y(percent(within(cut), in_kb)))).join(" ")
    };
    html! { figure {
        svg width="310" viewBox="0 0 310 180" role="img" aria-label="recall by rank" {
            @for level in [0.0, 25.0, 50.0, 75.0, 100.0] {
                line x1="35" x2="290" y1=(y(level)) y2=(y(level)) stroke="#ddd" {}
                text x="30" y=(y(level) + 4.0) text-anchor="end" { (level) }
            }
            @for rank in [1, 10, 100, 1000] { text x=(x(rank)) y="175" text-anchor="middle" { (rank) } }
            polyline points=(points(0)) fill="none" stroke="#777" stroke-dasharray="4 3" {}
            polyline points=(points(1)) fill="none" stroke="#0b62a4" stroke-width="2" {}
        }
        figcaption { (file.rsplit(['/', '\\']).next().unwrap_or_default()) }
    } }
}

fn sort_by_confidence<'a>(outcomes: &[&'a Outcome]) -> Vec<&'a Outcome> {
    let mut sorted = outcomes.to_vec();
    sorted.sort_by(|a, b| b.confidence.unwrap_or(0.0).total_cmp(&a.confidence.unwrap_or(0.0)));
    sorted
}

fn list_errors(title: &str, all: &[&Outcome], is_open: bool) -> Html {
    let entity = |id: &Option<String>| {
        html! {
            @match id {
                Some(uri) if uri.starts_with("http://") || uri.starts_with("https://") => a href=(uri) { (uri.trim_start_matches("http://dbpedia.org/")) },
                Some(id) => (id),
                None => "NIL",
            }
        }
    };
    html! { details open[is_open] {
        summary { (title) ": " (all.len()) @if all.len() > SHOWN_ERRORS { ", of which the first " (SHOWN_ERRORS) " are shown" } }
        div.wide { table.errors {
            tr { @for heading in ["mention", "gold", "its rank", "answer", "confidence"] { th { (heading) } } }
            @for outcome in all.iter().take(SHOWN_ERRORS) { tr {
                td dir="auto" { b { (outcome.mention) } br; small { (outcome.context) } }
                td { (entity(&outcome.gold)) } td { @if let Some(rank) = outcome.ranks[1] { (rank) } }
                td { (entity(&outcome.linked)) } td { @if let Some(confidence) = outcome.confidence { (format!("{confidence:.2}")) } }
            } }
        } }
    } }
}
