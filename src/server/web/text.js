// A text: its names highlighted by type, each of which can be corrected.

/** @import {Candidate, Entity, Item, Status} from "./types.js" */
import { DecisionLog } from "./decisions.js";
import { createCopyButton, createDownloadButton, createElement, createNote, createRunner, formatCount, getElement, getField, isolateText, setChildren } from "./dom.js";
import { createBadge, createChooser, createDecisionsButton, createUndoButton, getLink } from "./review.js";
import { fetchFile, fetchJson, getLanguage, getLanguageName } from "./server.js";
import { loadValue, saveValue } from "./storage.js";

/** Offsets count code points. @typedef {{text: string, start: number, end: number, type: string, status: Status, candidates?: Candidate[]}} Mention */

/** @type {Record<string, string>} */
const TYPES = { PER: "Person", LOC: "Place", ORG: "Organisation", MISC: "Other" };
const COLUMNS = ["text", "start", "end", "type", "status", "uri", "label", "confidence", "wikidata"];
const TYPING_PAUSE_MS = 600;

const run = createRunner("text");
const field = getField("text");

/** @param {string} text */
const collectTrigrams = (text) => new Set(Array.from({ length: text.length - 2 }, (_, start) => text.slice(start, start + 3)));

/** An edited text keeps its corrections, and another text starts without them. @param {string} text */
function openDecisions(text) {
  const previous = loadValue("text-scope");
  const [own, earlier] = [text, previous?.text ?? ""].map(collectTrigrams);
  const isEdit = previous && own.intersection(earlier).size >= 0.6 * Math.min(own.size, earlier.size);
  const scope = isEdit ? previous.scope : `text:${text.slice(0, 100)}`;
  saveValue("text-scope", { text, scope });
  return new DecisionLog(scope);
}

/**
 * Adds each corrected name that the server has not found this time, in place of the mentions within it.
 * @param {string} text @param {Mention[]} found @param {Iterable<string>} names
 */
function addCorrectedNames(text, found, names) {
  let mentions = found;
  for (const name of names) {
    const letter = /[\p{Script=Han}\p{Script=Katakana}\p{Script=Hiragana}\p{Script=Thai}]/u.test(name) ? "\\0" : "[\\p{L}\\p{N}]";
    for (const { index } of text.matchAll(new RegExp(`(?<!${letter})${RegExp.escape(name)}(?!${letter})`, "gu"))) {
      const start = Array.from(text.slice(0, index)).length;
      const end = start + Array.from(name).length;
      const overlapping = mentions.filter((each) => each.start < end && start < each.end);
      if (overlapping.some((each) => each.text === name || each.start < start || each.end > end)) continue;
      mentions = [...mentions.filter((each) => !overlapping.includes(each)), { text: name, start, end, type: "MISC", status: "none" }];
    }
  }
  return mentions.toSorted((a, b) => a.start - b.start);
}

/** @param {string} text @param {string | null} language @param {Mention[]} found */
function createView(text, language, found) {
  const decisions = openDecisions(text);
  const mentions = addCorrectedNames(text, found, decisions.entities.keys());
  const [panel, actions] = [createElement("div", "panel side"), createElement("span", "actions")];
  const marks = mentions.map((mention) => createElement("mark", { tabIndex: 0, role: "button" }, mention.text));
  /** A name means one thing throughout a text. @param {Mention} mention @returns {Item} */
  const toItem = ({ text: name, status, candidates = [] }) => ({ name, status, candidates, decision: decisions.entities.get(name) });

  /** @returns {Record<string, unknown>[]} */
  const listRows = () =>
    mentions.map((mention) => {
      const [item, link] = [toItem(mention), getLink(toItem(mention))];
      const { text: name, start, end, type } = mention;
      return { text: name, start, end, type, ...link, status: item.decision === undefined ? item.status : "decided" };
    });
  const toJson = () => JSON.stringify({ text, lang: language, mentions: listRows() }, ["lang", "mentions", ...COLUMNS], 2);
  const toCsv = () => {
    const rows = listRows().map((row) => COLUMNS.map((name) => `${row[name] ?? ""}`));
    return fetchFile("v1/table/write", "csv", { header: COLUMNS, has_byte_order_mark: true, rows });
  };
  const undoButton = createUndoButton(panel, () => {
    const [name] = decisions.undo();
    render(Math.max(0, mentions.findIndex((mention) => mention.text === name)))?.focus();
  });

  /** Returns the chooser. @param {number} currentIndex */
  function render(currentIndex) {
    mentions.forEach((mention, index) => {
      const link = getLink(toItem(mention));
      marks[index].className = `${mention.type in TYPES ? mention.type : "MISC"} ${link ? "" : "unlinked"}`;
      marks[index].title = link?.label ?? "No link";
      marks[index].ariaExpanded = `${index === currentIndex}`;
    });
    undoButton.disabled = decisions.entities.size === 0;
    const decisionsButton = createDecisionsButton([], mentions.map((mention) => ({ cells: [mention.text], item: toItem(mention) })));
    setChildren(actions, undoButton, createCopyButton("Copy", toJson), createDownloadButton("JSON", "names.json", toJson), createDownloadButton("CSV", "names.csv", toCsv), decisionsButton);
    const mention = mentions[currentIndex];
    if (!mention) return undefined;
    const chooser = createChooser(toItem(mention), (/** @type {Entity | null} */ entity) => {
      decisions.add([mention.text], entity);
      render(currentIndex);
      marks[currentIndex].focus();
    });
    const title = createElement("strong", {}, isolateText(mention.text));
    setChildren(panel, createElement("p", "verdict", title, createNote(TYPES[mention.type] ?? mention.type), createBadge(toItem(mention))), chooser);
    return chooser;
  }

  marks.forEach((mark, index) => {
    const openPanel = () => {
      panel.classList.add("opened");
      render(index)?.focus({ preventScroll: true });
      panel.scrollIntoView({ block: "nearest" });
    };
    mark.addEventListener("click", openPanel);
    mark.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      openPanel();
    });
  });
  render(0);

  const points = Array.from(text);
  const parts = mentions.map((mention, index) => [points.slice(mentions[index - 1]?.end ?? 0, mention.start).join(""), marks[index]]);
  const marked = createElement("p", { className: "text", dir: "auto" }, parts, points.slice(mentions.at(-1)?.end ?? 0).join(""));
  const legend = [...Object.entries(TYPES), ["MISC unlinked", "No link"]].map(([className, name]) => createElement("mark", className, name));
  const left = createElement("div", {}, marked, createElement("p", "legend", legend, createNote("Choose a name to see or correct its entity.")));
  return [
    createElement("p", "verdict", formatCount(mentions.length, "name"), language && createNote(`read as ${getLanguageName(language)}`), actions),
    createElement("div", "columns review", left, mentions.length > 0 && panel),
  ];
}

let isAnnotated = false;
let typingTimer = 0;

export function annotateText(text = field.value) {
  clearTimeout(typingTimer);
  // Assigning the same value would move the caret.
  if (field.value !== text) field.value = text;
  isAnnotated = text.trim() !== "";
  saveValue("text", { text, isAnnotated });
  /** @param {AbortSignal} signal */
  const annotate = async (signal) => {
    const { mentions, lang } = await fetchJson("v1/annotate", { lang: getLanguage(), candidates: 4 }, { text }, signal);
    return createView(text, lang, mentions);
  };
  void run(isAnnotated ? annotate : undefined);
}

export function refreshText() {
  if (isAnnotated) annotateText();
}

export function restoreText() {
  const stored = loadValue("text");
  if (!stored || isAnnotated) return;
  field.value ||= stored.text;
  if (stored.isAnnotated) annotateText();
}

field.addEventListener("input", () => {
  saveValue("text", { text: field.value, isAnnotated });
  clearTimeout(typingTimer);
  typingTimer = setTimeout(refreshText, TYPING_PAUSE_MS);
});
getElement("text-form").addEventListener("submit", (event) => {
  event.preventDefault();
  annotateText();
});
