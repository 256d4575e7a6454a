// A user's decisions for one table or text, as a stored log whose last step can be undone.

/** @import {Entity} from "./types.js" */
import { loadValue, saveValue } from "./storage.js";

/** @typedef {{keys: string[], entity: Entity | null}} Step */

export class DecisionLog {
  #storageKey;
  /** @type {Map<string, Entity | null>} */
  entities = new Map();

  /** @param {string} scope */
  constructor(scope) {
    this.#storageKey = `decisions:${scope}`;
    this.#apply(this.#load());
  }

  /** Another tab may have added steps, so each change starts from the storage. @returns {Step[]} */
  #load() {
    return loadValue(this.#storageKey) ?? [];
  }

  /** @param {Step[]} steps */
  #apply(steps) {
    this.entities = new Map(steps.flatMap(({ keys, entity }) => keys.map((key) => [key, entity])));
  }

  /** @param {string[]} keys @param {Entity | null} chosen */
  add(keys, chosen) {
    const entity = chosen && { uri: chosen.uri, label: chosen.label, wikidata: chosen.wikidata, wikipedia: chosen.wikipedia };
    const steps = [...this.#load(), { keys, entity }];
    saveValue(this.#storageKey, steps);
    this.#apply(steps);
  }

  /** Returns the keys of the step that it removes. */
  undo() {
    const steps = this.#load();
    const keys = steps.pop()?.keys ?? [];
    saveValue(this.#storageKey, steps);
    this.#apply(steps);
    return keys;
  }
}
