// The address holds the view, the language, a name and the open card. It never has a text or a list.

/** A longer input is a text. */
export const MAX_NAME_LENGTH = 100;

/** @param {string} name */
export const getAddressField = (name) => new URLSearchParams(location.hash.slice(1)).get(name) ?? "";

/**
 * @param {string} name
 * @param {string} value
 * @param {boolean} addsHistoryEntry Whether Back returns to the address before.
 */
export function setAddressField(name, value, addsHistoryEntry = false) {
  if (value === getAddressField(name)) return;
  const fields = new URLSearchParams(location.hash.slice(1));
  if (value) fields.set(name, value);
  else fields.delete(name);
  history[addsHistoryEntry ? "pushState" : "replaceState"](null, "", `#${fields}`);
}
