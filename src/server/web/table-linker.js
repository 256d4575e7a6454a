// Linking a table's rows in batches. Each batch is stored, so that a stopped run can resume.

/** @import {Results, Session, Table} from "./types.js" */
import { fetchJson, getLanguage, home } from "./server.js";
import { loadChunks, saveChunk } from "./storage.js";

/** The roles of a column, besides a property's name. By default, the server treats it as `xel link` does. */
export const ROLES = { automatic: "", hint: "\0hint", ignored: "\0ignored" };

const BATCH_ROWS = 500;
const BATCH_CHARS = 200_000;
/** So many rows tell the column's type and language. */
const SURVEYED_ROWS = 200;
const MAX_CELL_CHARS = 2000;

export class TableLinker {
  #table;
  #request;
  #signature;
  /** @type {Results} */
  results = { columns: [], rows: [] };

  /** @param {Session} session @param {Table} table @param {number} nameIndex */
  constructor({ name, content, readOptions, columnRoles }, table, nameIndex) {
    const header = table.header.map((title, index) => {
      // The server finds a column by its name, which may be empty or recur.
      if (index === nameIndex) return "xel_name";
      if (columnRoles[index] === ROLES.ignored) return `xel_ignored_${index}`;
      return columnRoles[index] ? `column ${index}` : title;
    });
    const pairs = Object.entries(columnRoles).filter(([index, role]) => Number(index) !== nameIndex && home.properties.includes(role));
    this.#table = table;
    this.#request = { header, column: "xel_name", with: pairs.map(([index, property]) => [header[Number(index)], property]) };
    this.language = getLanguage();
    this.#signature = JSON.stringify([name, content.byteLength, readOptions, this.#request, this.language, home.entities]);
  }

  get isFinished() {
    return this.results.rows.length === this.#table.rows.length;
  }

  /** @param {Results} batch */
  #append({ columns, rows }) {
    this.results.columns = columns;
    this.results.rows.push(...rows);
  }

  /** Takes the stored batches that belong to this table and these settings. */
  async restore() {
    for (const batch of await loadChunks("results")) {
      if (batch.signature === this.#signature && batch.start === this.results.rows.length) this.#append(batch);
    }
  }

  /** @param {number} start @param {number} maxCount */
  #sliceRows(start, maxCount) {
    let charCount = 0;
    const rows = this.#table.rows.slice(start, start + maxCount).map((row) => row.map((cell) => cell.slice(0, MAX_CELL_CHARS).toWellFormed()));
    return rows.filter((row, index) => (charCount += row.join().length) < BATCH_CHARS || index === 0);
  }

  /** @param {AbortSignal} signal */
  async linkBatch(signal) {
    const start = this.results.rows.length;
    const body = { ...this.#request, rows: this.#sliceRows(start, BATCH_ROWS), first_rows: this.#sliceRows(0, SURVEYED_ROWS) };
    const batch = await fetchJson("v1/table/review", { lang: this.language }, body, signal);
    await saveChunk("results", start, { ...batch, start, signature: this.#signature });
    if (start === this.results.rows.length) this.#append(batch);
  }
}
