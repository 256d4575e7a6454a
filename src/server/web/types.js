// The shapes that the server sends, and those that the browser stores.

/** @typedef {"linked" | "ambiguous" | "none"} Status */
/** @typedef {{uri: string, label: string, description?: string | null, wikidata?: string, wikipedia?: string}} Entity */
/** @typedef {Entity & {confidence: number, agrees?: string[], conflicts?: string[]}} Candidate */
/**
 * @typedef {Entity & {
 *   types: Entity[],
 *   names: Record<string, string[]>,
 *   properties: Record<string, string[]>,
 *   neighbours: (Entity & {property?: string})[],
 * }} EntityDetails
 */
/**
 * @typedef {object} HomeInfo
 * @property {string | null} name
 * @property {number} entities
 * @property {string[]} languages
 * @property {Record<string, string>} language_names
 * @property {string[]} properties
 * @property {string[]} examples
 */
/** @typedef {{header: string[], rows: string[][], lines: number[], column: number | null, separator: number}} Table */
/** @typedef {{sheet?: string, encoding?: string, column?: string}} ReadOptions */
/**
 * A row's answer from /v1/table/review.
 * @typedef {object} RowResult
 * @property {string[]} cells
 * @property {Status} status
 * @property {boolean} is_doubtful
 * @property {Candidate[]} candidates
 * @property {string} decision
 * @property {Entity | null} [decided]
 */
/** @typedef {{columns: string[], rows: RowResult[]}} Results */
/**
 * The open file, and the user's choices for it.
 * @typedef {object} Session
 * @property {string} name
 * @property {ArrayBuffer} content
 * @property {boolean} isPasted
 * @property {ReadOptions} readOptions
 * @property {Record<number, string>} columnRoles
 */
/**
 * A name under review. Its `decision` is an entity, null for no match, or undefined while there is none.
 * @typedef {object} Item
 * @property {string} name
 * @property {Status} status
 * @property {Candidate[]} candidates
 * @property {Entity | null | undefined} decision
 */
/** @typedef {Node | string | number | false | null | undefined} Child */
/** @typedef {Child | readonly unknown[]} Content */

// oxlint-disable-next-line unicorn/require-module-specifiers -- this makes the file a module
export {};
