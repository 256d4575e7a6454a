// A list or a sheet: opening it, choosing its columns, and starting, stopping and resuming its linking.

/** @import {Content, ReadOptions, Session, Table} from "./types.js" */
import { createButton, createElement, createNote, createRunner, createSelect, formatCount, getElement, getField, getLocalName, setChildren, showError } from "./dom.js";
import { RequestError, fetchJson, home } from "./server.js";
import { loadChunks, saveChunk } from "./storage.js";
import { ROLES, TableLinker } from "./table-linker.js";
import { TableModel, isResultColumn } from "./table-model.js";
import { createTableView } from "./table-view.js";

const ENCODINGS = [
  ["", "Choose one"],
  ["windows-1252", "Western European (Excel)"],
  ["windows-1250", "Central European"],
  ["windows-1251", "Cyrillic"],
  ["shift_jis", "Japanese"],
  ["gbk", "Chinese"],
];

const run = createRunner("sheet");
/** Links the open table again, if it has been linked. @type {(() => void) | undefined} */
let relink;
let isOpen = false;

/** @param {...Content} controls */
const showChoices = (...controls) => setChildren(getElement("sheet-choices"), controls.length > 0 && createElement("div", "panel fields", controls));
/** @param {string} name */
const toLetters = (name) => getLocalName(name).toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
/** @param {string} title */
const findProperty = (title) => home.properties.find((property) => toLetters(property) === toLetters(title));

/** @param {Session} session @param {Table} table @param {number} nameIndex @param {TableLinker} linker @param {Content} [problem] */
function showResults(session, table, nameIndex, linker, problem) {
  const properties = table.header.map((title, index) => {
    const role = session.columnRoles[index];
    return role ? home.properties.find((property) => property === role) : findProperty(title);
  });
  const progress = `${linker.results.rows.length.toLocaleString("en")} of ${formatCount(table.rows.length, "row")} are linked.`;
  const resume = createButton("Resume", () => linkRows(session, table, nameIndex, linker), { className: "primary" });
  relink = () => linkRows(session, table, nameIndex);
  return [
    !linker.isFinished && createElement("p", "actions", problem, createNote(progress), resume),
    linker.results.rows.length > 0 && createTableView(new TableModel(session, table, nameIndex, linker.results), properties),
  ];
}

/** @param {Session} session @param {Table} table @param {number} nameIndex @param {TableLinker} linker */
function linkRows(session, table, nameIndex, linker = new TableLinker(session, table, nameIndex)) {
  void run(async (signal, setStatus) => {
    const stopper = new AbortController();
    const [progress, counter] = [createElement("progress", { max: table.rows.length }), createElement("span", {})];
    setStatus(progress, counter, createButton("Stop", () => stopper.abort()));
    try {
      while (!linker.isFinished) {
        progress.value = linker.results.rows.length;
        counter.textContent = ` ${progress.value.toLocaleString("en")} of ${formatCount(table.rows.length, "row")} `;
        // oxlint-disable-next-line no-await-in-loop -- one batch at a time leaves the server free for others
        await linker.linkBatch(AbortSignal.any([signal, stopper.signal]));
      }
    } catch (error) {
      return showResults(session, table, nameIndex, linker, !stopper.signal.aborted && showError(error));
    }
    return showResults(session, table, nameIndex, linker);
  });
}

/** @param {Session} session @param {Table} table @param {number} nameIndex */
function showColumnChoices(session, table, nameIndex) {
  const titles = table.header.map((title, index) => title || `Column ${index + 1}`);
  const columns = [...titles.keys()].filter((index) => !isResultColumn(titles[index]));
  /** @param {string} value */
  const chooseNames = (value) => openSession({ ...session, readOptions: { ...session.readOptions, column: table.header[Number(value)] } });
  const names = columns.filter((index) => table.header.indexOf(titles[index]) === index).map((index) => [`${index}`, titles[index]]);
  /** @param {number} index */
  const createRoleSelect = (index) => {
    const property = findProperty(titles[index]);
    const roles = [
      [ROLES.automatic, property ? `compare with ${getLocalName(property)}` : "automatic"],
      [ROLES.hint, "use as a hint"],
      [ROLES.ignored, "ignore"],
      ...home.properties.filter((other) => other !== property).map((other) => [other, `compare with ${getLocalName(other)}`]),
    ];
    return createSelect(titles[index], roles, session.columnRoles[index], async (role) => {
      session.columnRoles[index] = role;
      await saveChunk("session", 0, session);
      relink?.();
    });
  };
  showChoices(
    createSelect("The names are in", names, `${nameIndex}`, chooseNames),
    columns.filter((index) => index !== nameIndex).map(createRoleSelect),
    createButton(`Link ${formatCount(table.rows.length, "row")}`, () => linkRows(session, table, nameIndex), { className: "primary", id: "link-rows" }),
  );
}

/** Asks what a file leaves open, or else rethrows the `error`. @param {Session} session @param {unknown} error */
function askHowToRead(session, error) {
  /** @param {ReadOptions} readOptions */
  const reopen = (readOptions) => openSession({ ...session, readOptions, columnRoles: {} });
  if (error instanceof RequestError && error.sheets) {
    const sheets = [["", "Choose one"], ...error.sheets.map((name) => [name, name])];
    showChoices(createSelect("The workbook has several sheets", sheets, session.readOptions.sheet, (sheet) => reopen({ sheet })));
    if (/several sheets/.test(error.message)) return;
  } else if (error instanceof RequestError && /not UTF-8/.test(error.message)) {
    return showChoices(createSelect("The file is not in UTF-8. Its text is", ENCODINGS, "", (encoding) => reopen({ encoding })));
  }
  throw error;
}

/** @param {Session} session @param {boolean} isRestored Whether it comes from the storage, with its results. */
function openSession(session, isRestored = false) {
  [relink, isOpen] = [undefined, true];
  showChoices();
  void run(async (signal) => {
    if (!isRestored) await Promise.all([saveChunk("results", 0, {}), saveChunk("session", 0, session)]);
    /** @type {Table | undefined} */
    const table = await fetchJson("v1/table/read", { name: session.name, ...session.readOptions }, session.content, signal).catch((error) => askHowToRead(session, error));
    if (!table) return undefined;
    if (!table.rows.length) throw new Error("The table has no rows below its header.");
    const nameIndex = table.column ?? Math.max(0, table.header.findIndex((title, index) => title && /\p{L}{2}/u.test(table.rows[0][index])));
    // The download reads the file again, and must find the same column.
    if (table.column === null) session.readOptions.column = table.header[nameIndex];
    const linker = new TableLinker(session, table, nameIndex);
    if (isRestored) await linker.restore();
    const hasChoices = table.header.filter((title) => !isResultColumn(title)).length > 1;
    if (hasChoices) showColumnChoices(session, table, nameIndex);
    if (linker.results.rows.length) return showResults(session, table, nameIndex, linker);
    if (hasChoices) getElement("link-rows").focus();
    else linkRows(session, table, nameIndex);
    return undefined;
  });
}

export function linkList(text = getField("list").value) {
  getField("list").value = text;
  if (!text.trim()) return;
  openSession({ name: "list.txt", content: new TextEncoder().encode(text).buffer, isPasted: true, readOptions: {}, columnRoles: {} });
}

/** @param {File} file */
export async function openFile(file) {
  openSession({ name: file.name, content: await file.arrayBuffer(), isPasted: false, readOptions: {}, columnRoles: {} });
}

export const refreshSheet = () => relink?.();

export async function restoreSheet() {
  /** @type {Session[]} */
  const [session] = await loadChunks("session");
  if (!session || isOpen) return;
  if (session.isPasted) getField("list").value ||= new TextDecoder().decode(session.content);
  openSession(session, true);
}

getElement("list-form").addEventListener("submit", (event) => {
  event.preventDefault();
  linkList();
});
getElement("choose-file").addEventListener("click", () => getElement("file").click());
getElement("file").addEventListener("change", async () => {
  const file = getField("file").files?.[0];
  if (file) await openFile(file);
  getField("file").value = "";
});
