// The work that this browser keeps. Small values go to localStorage, which has them at once; tables go to IndexedDB.

import { getElement, setChildren, showError } from "./dom.js";
import { home } from "./server.js";

const PREFIX = "xel:";
const STORE = "tables";

/** Another home may be served at the same address later. @param {string} key */
const qualifyKey = (key) => `${PREFIX}${JSON.stringify(home.name)}:${key}`;

function reportFailure() {
  const message = "This browser cannot store your work, so a reload loses it. Download it before you leave.";
  setChildren(getElement("storage-status"), showError(message));
}

/** What the browser has refused to store. @type {Map<string, string>} */
const unstored = new Map();

/** @param {string} key @returns {any} */
export function loadValue(key) {
  try {
    return JSON.parse(unstored.get(key) ?? localStorage.getItem(qualifyKey(key)) ?? "null");
  } catch {
    return null;
  }
}

/** @param {string} key @param {unknown} value */
export function saveValue(key, value) {
  try {
    localStorage.setItem(qualifyKey(key), JSON.stringify(value));
    unstored.delete(key);
  } catch {
    unstored.set(key, JSON.stringify(value));
    reportFailure();
  }
}

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @returns {Promise<IDBDatabase>} */
const openDatabase = () =>
  new Promise((resolve, reject) => {
    const request = indexedDB.open("xel");
    request.addEventListener("upgradeneeded", () => request.result.createObjectStore(STORE));
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", reject);
  });

/**
 * Resolves once the transaction is committed, or with undefined if it fails.
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest} action
 * @returns {Promise<any>}
 */
async function runTransaction(mode, action) {
  try {
    const transaction = (await (database ??= openDatabase())).transaction(STORE, mode);
    const request = action(transaction.objectStore(STORE));
    return await new Promise((resolve, reject) => {
      transaction.addEventListener("complete", () => resolve(request.result));
      transaction.addEventListener("abort", reject);
    });
  } catch {
    return reportFailure();
  }
}

/** @param {string} key */
const rangeOf = (key) => IDBKeyRange.bound([qualifyKey(key), 0], [qualifyKey(key), Infinity]);

/** @param {string} key @returns {Promise<any[]>} */
export const loadChunks = async (key) => (await runTransaction("readonly", (store) => store.getAll(rangeOf(key)))) ?? [];

/** Writing the chunk 0 removes all others. @param {string} key @param {number} index @param {unknown} chunk */
export const saveChunk = (key, index, chunk) =>
  runTransaction("readwrite", (store) => {
    if (index === 0) store.delete(rangeOf(key));
    return store.put(chunk, [qualifyKey(key), index]);
  });

export async function clearStorage() {
  await runTransaction("readwrite", (store) => store.clear());
  for (const key of Object.keys(localStorage)) if (key.startsWith(PREFIX)) localStorage.removeItem(key);
}
