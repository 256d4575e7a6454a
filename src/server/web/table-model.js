// A table under review: its rows with their results and decisions, and the file that they make.

/** @import {Entity, Item, Results, Session, Table} from "./types.js" */
import { DecisionLog } from "./decisions.js";
import { formatDecision, getLink } from "./review.js";
import { fetchFile } from "./server.js";

/** @typedef {Item & {index: number, key: string, isDoubtful: boolean}} RowItem */

/** @param {string} name */
export const isResultColumn = (name) => name.startsWith("xel_");

/** No cell may become a formula. @param {string[]} cells */
const formatLine = (cells) => cells.map((cell) => cell.replace(/\s+/g, " ").replace(/^(?=\s*(["=@]|[+-](?![\d +\-().,/]*$)))/, "'")).join("\t");

export class TableModel {
  #decisions;
  /** One for each linked row. @type {RowItem[]} */
  items;

  /** @param {Session} session @param {Table} table @param {number} nameIndex @param {Results} results */
  constructor(session, table, nameIndex, results) {
    this.session = session;
    this.table = table;
    this.results = results;
    this.nameIndex = nameIndex;
    this.#decisions = new DecisionLog(`table:${session.name}:${table.header[nameIndex]}`);
    // A row is known by its content, so its decision survives when other rows are added or moved.
    const isKeyed = table.header.map((name) => !isResultColumn(name) || name === "xel_decision");
    /** @type {Map<string, number>} */
    const occurrences = new Map();
    this.items = results.rows.map(({ status, candidates, is_doubtful: isDoubtful }, index) => {
      const content = hashText(JSON.stringify(table.rows[index].filter((_, column) => isKeyed[column])));
      occurrences.set(content, (occurrences.get(content) ?? 0) + 1);
      const key = `${content}.${occurrences.get(content)}`;
      return { name: table.rows[index][nameIndex], status, candidates, decision: undefined, index, key, isDoubtful };
    });
    this.#applyDecisions();
  }

  get canUndo() {
    return this.#decisions.entities.size > 0;
  }

  #applyDecisions() {
    const { entities } = this.#decisions;
    for (const item of this.items) item.decision = entities.has(item.key) ? entities.get(item.key) : this.results.rows[item.index].decided;
  }

  /** @param {RowItem[]} items @param {Entity | null} entity */
  decide(items, entity) {
    this.#decisions.add(items.map(({ key }) => key), entity);
    this.#applyDecisions();
  }

  /** Returns the first row that changes. */
  undo() {
    const [key] = this.#decisions.undo();
    this.#applyDecisions();
    return this.items.find((item) => item.key === key);
  }

  /** The undecided rows that differ from `item` only in cells without letters, such as an order number. @param {RowItem} item */
  findEqualRows(item) {
    const { header, rows } = this.table;
    /** @param {string[]} row */
    const isEqual = (row) =>
      rows[item.index].every((cell, column) => cell === row[column] || isResultColumn(header[column]) || !/\p{L}/u.test(cell + row[column]));
    return this.items.filter((other) => other.decision === undefined && other.name === item.name && isEqual(rows[other.index]));
  }

  /** A row as /v1/table/amend takes it. @param {RowItem} item */
  #toOutcome(item) {
    const [result, link] = [this.results.rows[item.index], getLink(item)];
    const decision = this.#decisions.entities.has(item.key) ? formatDecision(item.decision) : result.decision;
    /** @type {Record<string, string | undefined>} */
    let decided = {};
    if (item.decision !== undefined) {
      const { agrees = [], conflicts = [] } = item.candidates.find(({ uri }) => uri === link?.uri) ?? {};
      const { uri = "", label = "", wikidata = "", wikipedia = "" } = link ?? {};
      const [status, confidence] = link ? ["linked", "1"] : ["none", ""];
      decided = { uri, label, wikidata, wikipedia, status, confidence, decision, agrees: agrees.join(" | "), conflicts: conflicts.join(" | ") };
    }
    const cells = result.cells.map((cell, column) => decided[this.results.columns[column]] ?? cell);
    return { cells, decision, candidates: item.candidates.map(({ uri }) => uri), is_doubtful: item.isDoubtful };
  }

  get fileName() {
    const { name, isPasted } = this.session;
    const format = /\.(xls.?|ods)$/i.test(name) ? "xlsx" : this.table.separator === 9 ? "tsv" : "csv";
    return `${isPasted ? "list" : name.replace(/(-linked)?(\.\w+)?$/, "")}-linked.${format}`;
  }

  /** The file that `xel link` would write, with the decisions in it. */
  fetchContent() {
    const { name, content, readOptions } = this.session;
    const rows = this.items.map((item) => this.#toOutcome(item));
    const body = { name, content: new Uint8Array(content).toBase64(), ...readOptions, columns: this.results.columns, rows };
    return fetchFile("v1/table/amend", this.fileName.replace(/.*\./, ""), body);
  }

  /** The table as text to paste into a spreadsheet, with its blank rows. */
  toText() {
    const { header, rows, lines } = this.table;
    const added = this.results.columns.filter((name) => name !== "decision");
    /** @param {string[]} cells */
    const selectOwn = (cells) => cells.filter((_, column) => !isResultColumn(header[column]));
    const body = this.items.map((item, index) => {
      const { cells, decision } = this.#toOutcome(item);
      const blankLines = "\n".repeat(index && Math.max(0, lines[index] - lines[index - 1] - rows[index - 1].join().split("\n").length));
      return blankLines + formatLine([...selectOwn(rows[index]), ...added.map((name) => cells[this.results.columns.indexOf(name)]), decision]);
    });
    return [formatLine([...selectOwn(header), ...[...added, "decision"].map((name) => `xel_${name}`)]), ...body].join("\n");
  }
}

/** FNV-1a with two primes, which keeps a key short however wide its row is. @param {string} text */
function hashText(text) {
  let [low, high] = [0x811c9dc5, 0x811c9dc5];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul(high ^ text.charCodeAt(index), 0x5bd1e995) ^ (high >>> 15);
  }
  return `${(low >>> 0).toString(36)}-${(high >>> 0).toString(36)}`;
}
