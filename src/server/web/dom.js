// The elements and formats that all views are made of.

/** @import {Content} from "./types.js" */

/** @param {string} id */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const getField = (id) => /** @type {HTMLInputElement} */ (getElement(id));

/**
 * A child that is a string becomes a text node, so nothing from a user or a home is ever parsed as HTML.
 * @param {Element} parent
 * @param {...Content} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren();
  for (const child of /** @type {unknown[]} */ (children).flat(20)) {
    if (child || child === 0) parent.append(child instanceof Node ? child : `${child}`);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]> | string} properties A string is the class name.
 * @param {...Content} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  setChildren(element, ...children);
  return element;
}

/** @param {...Content} children */
export const createNote = (...children) => createElement("span", "note", ...children);
/** Keeps right-to-left text from reordering what stands around it. @param {string} text */
export const isolateText = (text) => createElement("bdi", {}, text);
/** @param {unknown} error */
export const showError = (error) => createElement("span", "error", error instanceof Error ? error.message : `${error}`);
/** @param {readonly unknown[]} items */
export const joinWithCommas = (items) => items.map((item, index) => [index > 0 && ", ", item]);

/**
 * @param {Content} label
 * @param {(button: HTMLButtonElement) => unknown} action
 * @param {Partial<HTMLButtonElement>} properties
 */
export function createButton(label, action, properties = {}) {
  const button = createElement("button", { type: "button", ...properties }, label);
  button.addEventListener("click", () => action(button));
  return button;
}

/**
 * @param {string} label
 * @param {string[][]} options Each is a value and its text.
 * @param {string | undefined} selectedValue
 * @param {(value: string) => unknown} action
 */
export function createSelect(label, options, selectedValue, action) {
  const select = createElement("select", {}, options.map(([value, text]) => new Option(text, value, false, value === selectedValue)));
  select.addEventListener("change", () => action(select.value));
  return createElement("label", {}, createNote(label), select);
}

/** @param {number} share @param {string} className */
export function createBar(share, className = "") {
  const filled = createElement("span", className);
  filled.style.width = `${100 * share}%`;
  return createElement("span", { className: "bar", ariaHidden: "true" }, filled);
}

/** @param {string} label @param {() => string} getText */
export function createCopyButton(label, getText) {
  return createButton(label, (button) => {
    // The Clipboard API exists only on localhost and under HTTPS.
    const field = createElement("textarea", { value: getText() });
    button.after(field);
    field.select();
    button.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    field.remove();
    button.focus();
    setTimeout(() => (button.textContent = label), 1500);
  });
}

/**
 * @param {string} label
 * @param {string} fileName
 * @param {() => BlobPart | Promise<BlobPart>} getContent
 * @param {Partial<HTMLButtonElement>} properties
 */
export function createDownloadButton(label, fileName, getContent, properties = {}) {
  /** @param {HTMLButtonElement} button */
  const download = async (button) => {
    button.parentElement?.querySelector(".error")?.remove();
    try {
      const link = createElement("a", { download: fileName, href: URL.createObjectURL(new Blob([await getContent()])) });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
    } catch (error) {
      button.after(showError(error));
    }
  };
  return createButton(label, download, properties);
}

/** @param {number} share */
export const formatPercent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.min(Math.round(100 * share), share < 1 ? 99 : 100)}%`);
/** @param {number} count @param {string} singular @param {string} plural */
export const formatCount = (count, singular, plural = `${singular}s`) => `${count.toLocaleString("en")} ${count === 1 ? singular : plural}`;
/** @param {string} uri */
export const getLocalName = (uri) => (/^https?:/.test(uri) ? uri.replace(/.*[/#]/, "") : uri);

/**
 * Returns a function that runs one task of a view. That empties the view at once, and cancels the task before it.
 * @param {string} view
 */
export function createRunner(view) {
  let controller = new AbortController();
  /** @param {(signal: AbortSignal, setStatus: (...parts: Content[]) => void) => Promise<Content>} [task] */
  return async (task) => {
    controller.abort();
    const { signal } = (controller = new AbortController());
    /** @param {...Content} parts */
    const setStatus = (...parts) => void (signal.aborted || setChildren(getElement(`${view}-status`), parts));
    setChildren(getElement(`${view}-result`));
    setStatus(task && createElement("span", "note working", "Working…"));
    try {
      const result = await task?.(signal, setStatus);
      if (signal.aborted) return;
      setStatus();
      setChildren(getElement(`${view}-result`), result);
    } catch (error) {
      setStatus(showError(error));
    }
  };
}
