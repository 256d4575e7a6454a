// One name: its entity, the alternatives, and why.

/** @import {Candidate, Content, Status} from "./types.js" */
import { MAX_NAME_LENGTH, getAddressField, setAddressField } from "./address.js";
import { createCard, createEntityLink } from "./card.js";
import { createBar, createCopyButton, createDownloadButton, createElement, createNote, createRunner, formatPercent, getElement, getField, isolateText, setChildren } from "./dom.js";
import { createBadge, selectCandidates } from "./review.js";
import { fetchJson, getLanguage, getLanguageName } from "./server.js";

/**
 * @typedef {object} ExplainedCandidate
 * @property {string} label
 * @property {string} name
 * @property {string | null} name_language
 * @property {boolean} exact
 * @property {number} probability
 * @property {string[]} evidence
 * @property {Record<string, number>} groups
 */
/** @typedef {{word: string, alternatives: {text: string, weight: number}[], suppressed: string[]}} TranslatedWord */

const TYPING_PAUSE_MS = 300;
const CANDIDATE_COUNT = 5;
const SHOWN_TRANSLATIONS = 4;
/** @type {Record<string, string>} */
const GROUP_LABELS = {
  base: "a typical right answer",
  name: "how well the names match",
  prior: "how well known it is",
  rivals: "the other candidates",
  mention: "the kind of name and of knowledge base",
};

const run = createRunner("name");
const field = getField("name");

/** The API answers by mention, and this view asks for one. @param {Record<string, any> | undefined} byMention */
const getOnlyValue = (byMention) => Object.values(byMention ?? {})[0];

/** @param {Status} status @param {{candidates: ExplainedCandidate[], decided: boolean}} explanation */
function listReasons(status, { candidates: [best, next], decided }) {
  if (decided) return ["A stored decision says so."];
  if (!best) return ["No name in the knowledge base is like it."];
  const match = [best.exact ? "It is written like “" : "It resembles “", isolateText(best.name), "”"];
  const origin = [`, the ${best.name_language ? getLanguageName(best.name_language) : ""} name of `, isolateText(best.label)];
  return [
    [match, best.name !== best.label && origin, "."],
    best.evidence.includes("popularity") && "It is better known than the others that fit.",
    status === "linked" && (next?.probability > 0.05 ? ["The next candidate, ", isolateText(next.label), ", is less likely."] : "No other entity comes close."),
    status === "ambiguous" && "Several entities fit. In a text, the words around the name can tell them apart.",
    status === "none" && "That is too little for a link. The knowledge base may lack this entity.",
  ].filter(Boolean);
}

/** @param {Content} name @param {number} share @param {string} [className] @param {string | null} [description] */
const createRow = (name, share, className, description) =>
  createElement(
    "li",
    {},
    name,
    createElement("span", "share", formatPercent(share)),
    createBar(share, className),
    description && createElement("span", { className: "note clipped", dir: "auto" }, description),
  );

/** @param {Candidate[]} candidates @param {Status} status */
function createChart(candidates, status) {
  const rest = Math.max(0, 1 - candidates.reduce((sum, each) => sum + each.confidence, 0));
  const rows = candidates.map((each, rank) => createRow(createEntityLink(each), each.confidence, rank === 0 || status === "ambiguous" ? status : "", each.description));
  return createElement("ol", { id: "candidates", className: "chart" }, rows, createRow(createNote("None of these"), rest));
}

/** @param {string[][]} pairs Each is a text and its number. */
const createChips = (pairs) => createElement("p", "chips", pairs.map(([text, number]) => createElement("span", {}, isolateText(text), " ", createNote(number))));

/** @param {TranslatedWord} translated */
function describeWord({ word, alternatives, suppressed }) {
  const chips = createChips(alternatives.slice(0, SHOWN_TRANSLATIONS).map(({ text, weight }) => [text, weight.toFixed(2)]));
  return [createElement("dt", {}, isolateText(word)), createElement("dd", {}, chips, suppressed.length > 0 && createElement("s", "note", suppressed.join(", ")))];
}

/** @param {string} name @param {ExplainedCandidate | undefined} best */
function createDetails(name, best) {
  const words = createElement("dl", { id: "words" });
  const parts = Object.entries(best?.groups ?? {}).map(([group, value]) => [GROUP_LABELS[group] ?? "other evidence", `${value > 0 ? "+" : ""}${value.toFixed(2)}`]);
  const details = createElement(
    "details",
    {},
    createElement("summary", {}, "Technical details"),
    createElement("p", "note", "Each word's translations and spellings, with their probabilities. A struck word repeats the stem of a better one."),
    words,
    best && [createElement("p", "note", "These add up to the best candidate's score. A score of 0 is as likely as no match."), createChips(parts)],
  );
  details.addEventListener("toggle", async () => {
    const found = await fetchJson("v1/retrieve", { lang: getLanguage(), explain: true, top: 1 }, { keywords: [name] }).catch(() => ({}));
    setChildren(words, getOnlyValue(found.explanation)?.words.map(describeWord));
  });
  return details;
}

/** @param {string} name @param {AbortSignal} signal */
async function lookUpName(name, signal) {
  const answer = await fetchJson("v1/link", { lang: getLanguage(), candidates: CANDIDATE_COUNT, explain: true }, { keywords: [name] }, signal);
  const [link, status, explanation] = [answer.links, answer.status, answer.explanation].map(getOnlyValue);
  const candidates = selectCandidates(getOnlyValue(answer.candidates));
  const toJson = () => JSON.stringify({ name, status, link, candidates }, null, 2);
  const verdict = link ? `${formatPercent(link.confidence)} likely` : status === "ambiguous" ? "Several entities fit" : "Nothing fits well enough";
  const why = createElement(
    "div",
    {},
    createElement("h3", {}, "How likely each is"),
    createChart(candidates, status),
    createElement("h3", {}, "Why"),
    createElement("p", { id: "why" }, listReasons(status, explanation).map((sentence) => [sentence, " "])),
    createDetails(name, explanation.candidates[0]),
  );
  const actions = createElement("span", "actions", createCopyButton("Copy", toJson), createDownloadButton("Download", "link.json", toJson));
  const card = link && createElement("div", "panel", createCard(await fetchJson("v1/entity", { id: link.uri }, undefined, signal)));
  return [createElement("p", "verdict", createBadge({ name, status, candidates, decision: undefined }), verdict, actions), createElement("div", "columns", card, why)];
}

/** The address's name, if it was looked up during a pause in typing. */
let partialName = "";

/** @param {string} typed @param {boolean} isPartial */
export function findName(typed = field.value, isPartial = false) {
  const name = typed.trim();
  field.value = typed;
  // Each look-up gets one entry in the history, however many pauses its typing has.
  const continuesTyping = partialName !== "" && partialName === getAddressField("name") && (name.startsWith(partialName) || partialName.startsWith(name));
  if (name && name.length <= MAX_NAME_LENGTH) setAddressField("name", name, !continuesTyping);
  partialName = isPartial ? name : "";
  void run(name ? (signal) => lookUpName(name, signal) : undefined);
}

let typingTimer = 0;
field.addEventListener("input", async () => {
  const prefix = field.value;
  void run();
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => findName(field.value, true), TYPING_PAUSE_MS);
  /** @type {{result?: {name: string}[]}} */
  const { result = [] } = await fetchJson("reconcile/suggest/entity", { prefix }).catch(() => ({}));
  // The browser shows only those whose value or label has what was typed, which may be in another language.
  const options = result.map(({ name }) => createElement("option", { value: name, label: `${prefix}…` }));
  if (field.value === prefix) setChildren(getElement("suggestions"), options);
});
getElement("name-form").addEventListener("submit", (event) => {
  event.preventDefault();
  clearTimeout(typingTimer);
  findName();
});
