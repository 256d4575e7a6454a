// An entity's card, and the links that open it.

/** @import {Content, Entity, EntityDetails} from "./types.js" */
import { getAddressField, setAddressField } from "./address.js";
import { createButton, createCopyButton, createElement, createNote, formatCount, getElement, getLocalName, isolateText, joinWithCommas, setChildren, showError } from "./dom.js";
import { fetchJson, getLanguageName } from "./server.js";

const MAX_OPEN_LANGUAGES = 8;
const SHOWN_NAMES = 4;
const SHOWN_TYPES = 4;

const dialog = /** @type {HTMLDialogElement} */ (getElement("card"));

/** @param {string | undefined} id */
const isUrl = (id) => /^https?:\/\//.test(id ?? "");

/** @param {Entity} entity */
export function createEntityLink({ uri, label }) {
  const link = createElement("a", { href: `#${new URLSearchParams({ entity: uri })}`, className: "entity" }, isolateText(label));
  link.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    setAddressField("entity", uri, true);
    void showCard();
  });
  return link;
}

/** @param {string} text @param {string | undefined} href */
const createExternalLink = (text, href) => isUrl(href) && createElement("a", { href, rel: "noreferrer", target: "_blank" }, `${text} ↗`);
/** @param {Content[][]} pairs */
const createDefinitions = (pairs) => createElement("dl", {}, pairs.map(([term, value]) => [createElement("dt", {}, term), createElement("dd", {}, value)]));
/** @param {string} title @param {Content} content */
const createSection = (title, content) => [createElement("h4", {}, title), content];

/** @param {EntityDetails} entity */
function listNames({ names, label }) {
  const rows = Object.entries(names)
    .map(([code, all]) => ({ language: getLanguageName(code), others: all.filter((name) => name !== label).slice(0, SHOWN_NAMES) }))
    .filter(({ others }) => others.length)
    .toSorted((a, b) => a.language.localeCompare(b.language))
    .map(({ language, others }) => [language, joinWithCommas(others.map(isolateText))]);
  if (rows.length <= MAX_OPEN_LANGUAGES) return rows.length > 0 && createSection("Other names", createDefinitions(rows));
  return createElement("details", {}, createElement("summary", {}, `Names in ${formatCount(rows.length, "language")}`), createDefinitions(rows));
}

/** @param {EntityDetails} entity */
export function createCard(entity) {
  const { uri, label, description, types, properties, neighbours, wikidata, wikipedia } = entity;
  /** @param {string} property @param {string} text */
  const showValue = (property, text) => {
    const neighbour = neighbours.find((other) => other.property === property && other.label === text);
    return neighbour ? createEntityLink(neighbour) : isolateText(text);
  };
  const facts = Object.entries(properties).map(([name, values]) => [getLocalName(name), joinWithCommas(values.map((text) => showValue(name, text)))]);
  const others = neighbours.filter((other) => !other.property);
  // A type that a table gives as a word has no card.
  const chips = types.slice(0, SHOWN_TYPES).map((type) => (isUrl(type.uri) ? createEntityLink(type) : isolateText(type.label)));
  return createElement(
    "article",
    "card",
    createElement("h2", { dir: "auto" }, label),
    createElement("p", "chips", chips),
    description && createElement("p", { dir: "auto" }, description),
    facts.length > 0 && createSection("Facts", createDefinitions(facts)),
    listNames(entity),
    others.length > 0 && createSection("Linked with", createElement("p", {}, joinWithCommas(others.map(createEntityLink)))),
    createElement("p", "id", uri),
    createElement(
      "p",
      "actions",
      createCopyButton("Copy id", () => uri),
      createExternalLink("Wikipedia", wikipedia),
      createExternalLink("Wikidata", wikidata && `https://www.wikidata.org/wiki/${wikidata}`),
      createExternalLink(uri.includes("dbpedia.org/") ? "DBpedia" : "Source", uri),
    ),
  );
}

/** Makes the dialog show what the address says. */
export async function showCard() {
  const id = getAddressField("entity");
  if (!id) return dialog.close();
  const close = createButton("✕", () => dialog.close(), { className: "close", ariaLabel: "Close" });
  setChildren(dialog, close, createElement("p", "card", createNote("Loading…")));
  if (!dialog.open) dialog.showModal();
  const content = await fetchJson("v1/entity", { id }).then(createCard, (error) => createElement("p", "card", showError(error)));
  if (getAddressField("entity") === id) dialog.lastChild?.replaceWith(content);
  if (!getElement("token-form").hidden) dialog.close();
}

dialog.addEventListener("close", () => getElement("token-form").hidden && setAddressField("entity", ""));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());
