// Calling the server, with a plain message for each way in which that fails.

/** @import {HomeInfo} from "./types.js" */
import { getElement, getField } from "./dom.js";

/** @typedef {Record<string, string | number | boolean | undefined>} Parameters */

/** What /v1/info has told. @type {HomeInfo} */
export const home = { name: null, entities: 0, languages: [], language_names: {}, properties: [], examples: [] };

const languageNames = new Intl.DisplayNames(["en"], { type: "language", fallback: "none" });
/** @param {string} code */
export const getLanguageName = (code) => languageNames.of(code) ?? home.language_names[code] ?? "Other language";
export const getLanguage = () => getField("language").value;

export class RequestError extends Error {
  /** Those of a workbook that has several. @type {string[] | undefined} */
  sheets;
}

/** @param {string} path @param {Parameters} parameters @param {unknown} [body] @param {AbortSignal} [signal] */
async function sendRequest(path, parameters, body, signal) {
  const token = getField("token").value.trim();
  const query = new URLSearchParams(Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : [])));
  // A header cannot hold other characters, and no token has them.
  const headers = new Headers(/^[!-~]+$/.test(token) ? { Authorization: `Bearer ${token}` } : {});
  const content = body === undefined || body instanceof ArrayBuffer ? body : JSON.stringify(body);
  const request = content ? { method: "POST", body: content } : {};
  const response = await fetch(`${path}?${query}`, { ...request, headers, signal }).catch(() => {
    throw new RequestError("The server does not answer. Check that xel is still running, and try again.");
  });
  getElement("token-form").hidden = response.status !== 401;
  if (response.status === 401) {
    getElement("token-label").textContent = token ? "That token is wrong. Please enter it again." : "This server needs its token.";
    getField("token").select();
    throw new RequestError("Enter the server's token first.");
  }
  if (response.ok && !response.headers.get("Content-Type")?.includes("html")) return response;
  const { error, sheets } = await response.json().catch(() => ({}));
  if (typeof error === "string") throw Object.assign(new RequestError(`${error[0].toUpperCase()}${error.slice(1)}.`), { sheets });
  throw new RequestError(`Something between this page and xel answered in its place (status ${response.status}). Try again shortly.`);
}

/**
 * @param {string} path @param {Parameters} parameters @param {unknown} [body] @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export const fetchJson = async (path, parameters = {}, body, signal) => (await sendRequest(path, parameters, body, signal)).json();

/** @param {string} path @param {string} format @param {unknown} body */
export const fetchFile = async (path, format, body) => (await sendRequest(path, { format }, body)).blob();
