// Showing a link's status, and correcting the link.

/** @import {Candidate, Entity, EntityDetails, Item} from "./types.js" */
import { createEntityLink } from "./card.js";
import { createBar, createButton, createDownloadButton, createElement, formatPercent, getLocalName, isolateText, setChildren, showError } from "./dom.js";
import { fetchFile, fetchJson } from "./server.js";

const MIN_SURE_CONFIDENCE = 0.9;
const MIN_LISTED_CONFIDENCE = 0.005;
const SHOWN_PROPERTIES = 5;
const SEARCH_RESULTS = 5;

export const VERDICTS = { sure: "Sure", likely: "Likely", ambiguous: "Doubtful", none: "No match", decided: "Decided" };

/** Drops improbable candidates, but no namesake of the best one. @param {Candidate[]} candidates */
export const selectCandidates = (candidates = []) =>
  candidates.filter((each) => each.confidence >= MIN_LISTED_CONFIDENCE || each.label === candidates[0].label);

/** @param {Item} item @returns {keyof typeof VERDICTS} */
export function getVerdict({ status, candidates, decision }) {
  if (decision !== undefined) return "decided";
  if (status !== "linked") return status;
  return candidates[0].confidence >= MIN_SURE_CONFIDENCE ? "sure" : "likely";
}

/** @param {Item} item @returns {Candidate | null} */
export function getLink({ status, candidates, decision }) {
  if (decision !== undefined) return decision && { ...decision, confidence: 1 };
  return status === "linked" ? candidates[0] : null;
}

/** @param {Item} item */
export const createBadge = (item) => createElement("span", `badge ${getVerdict(item)}`, VERDICTS[getVerdict(item)]);

/** @type {Map<string, Promise<EntityDetails>>} */
const detailsCache = new Map();

/** @param {string} id */
function fetchDetails(id) {
  const details = detailsCache.get(id) ?? fetchJson("v1/entity", { id });
  detailsCache.set(id, details);
  details.catch(() => detailsCache.delete(id));
  return details;
}

/** What tells an entity from its namesakes: its ids, and its properties with the compared ones first. @param {Entity & Partial<Candidate>} entity */
function describeEntity({ uri, wikidata, agrees = [], conflicts = [] }) {
  const chips = createElement("span", "chips");
  const showId = (itemId = wikidata) => createElement("span", "id", [getLocalName(uri), itemId].filter(Boolean).join(" · "));
  /** @param {EntityDetails} details */
  const showProperties = (details) => {
    const names = new Set([...conflicts, ...agrees, ...Object.keys(details.properties).slice(0, SHOWN_PROPERTIES)]);
    const properties = [...names].map((name) => {
      const className = conflicts.includes(name) ? "conflicts" : agrees.includes(name) ? "agrees" : "";
      const values = (details.properties[name] ?? []).slice(0, 3).join(", ").slice(0, 80);
      return createElement("span", { className, title: className && `${className} with the row` }, `${getLocalName(name)}: `, isolateText(values));
    });
    setChildren(chips, showId(details.wikidata), properties);
  };
  setChildren(chips, showId());
  fetchDetails(uri).then(showProperties, (error) => chips.append(showError(error)));
  return chips;
}

/**
 * The keys 1 to 9 choose a candidate, and 0 none.
 * @param {Item} item
 * @param {(entity: Entity | null) => void} decide
 */
export function createChooser(item, decide) {
  const link = getLink(item);
  /** @type {(Entity & Partial<Candidate>)[]} */
  const entities = selectCandidates(item.candidates);
  if (item.decision && !entities.some(({ uri }) => uri === link?.uri)) entities.push(item.decision);
  /** @param {Entity & Partial<Candidate>} entity @param {string} key @param {() => unknown} choose */
  const createOption = (entity, key, choose) =>
    createElement(
      "li",
      entity.uri === link?.uri ? "chosen" : "",
      createButton(key, choose, { className: "key", ariaLabel: `Choose ${entity.label}` }),
      createEntityLink(entity),
      entity.confidence !== undefined && [createElement("span", "share", formatPercent(entity.confidence)), createBar(entity.confidence)],
      entity.description && createElement("span", { className: "note clipped", dir: "auto" }, entity.description),
      describeEntity(entity),
    );

  const found = createElement("ol", "options found");
  const search = createElement("input", { placeholder: "Search for another entity", ariaLabel: "Search for another entity", dir: "auto" });
  /** @param {{result: {id: string, name: string, description?: string}[]}} suggestions */
  const listSuggestions = ({ result }) =>
    result.slice(0, SEARCH_RESULTS).map(({ id, name, description }) => {
      const choose = () => fetchDetails(id).then(decide, (error) => setChildren(found, showError(error)));
      return createOption({ uri: id, label: name, description }, "✓", choose);
    });
  search.addEventListener("input", async () => {
    const prefix = search.value;
    setChildren(found);
    const suggestions = await fetchJson("reconcile/suggest/entity", { prefix }).catch((error) => ({ error }));
    if (search.value === prefix) setChildren(found, suggestions.error ? showError(suggestions.error) : listSuggestions(suggestions));
  });

  const options = entities.map((entity, index) => createOption(entity, `${index + 1}`, () => decide(entity)));
  const noMatch = createElement("li", item.decision === null ? "chosen" : "", createButton("0", () => decide(null), { className: "key" }), "No match");
  const chooser = createElement("div", { className: "chooser", tabIndex: 0 }, createElement("ol", "options", options, noMatch), search, found);
  chooser.addEventListener("keydown", (event) => {
    const entity = event.key === "0" ? null : entities[Number(event.key) - 1];
    if (event.target === search || entity === undefined || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    decide(entity);
  });
  return chooser;
}

/** Ctrl+Z within `panel` does the same. @param {HTMLElement} panel @param {() => void} undo */
export function createUndoButton(panel, undo) {
  panel.addEventListener("keydown", (event) => {
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !(event.target instanceof HTMLInputElement)) undo();
  });
  return createButton("Undo", undo, { title: "Ctrl+Z" });
}

/**
 * A file of decisions for `xel remember`.
 * @param {string[]} properties
 * @param {{cells: string[], item: Item}[]} rows Each has its name, and then a cell for each of `properties`.
 */
export function createDecisionsButton(properties, rows) {
  const decided = rows.filter(({ item }) => item.decision !== undefined);
  const getContent = () => {
    const distinct = new Set(decided.map(({ cells, item }) => JSON.stringify([...cells, formatDecision(item.decision)])));
    const header = ["mention", ...properties, "xel_decision"];
    return fetchFile("v1/table/write", "xlsx", { header, rows: [...distinct].map((row) => JSON.parse(row)) });
  };
  const title = "To keep them for later runs: xel remember decisions.xlsx";
  return createDownloadButton("Decisions", "decisions.xlsx", getContent, { disabled: !decided.length, title });
}

/** As `xel_decision` has it. An id such as NO or X could be taken for a mark. @param {Entity | null | undefined} entity */
export function formatDecision(entity) {
  if (!entity) return "no match";
  return /^[a-z _]{1,9}$/i.test(entity.uri) ? `<${entity.uri}>` : entity.uri;
}
