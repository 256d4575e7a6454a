// Joins the views, the address and the home.

import { MAX_NAME_LENGTH, getAddressField, setAddressField } from "./address.js";
import { showCard } from "./card.js";
import { createButton, createNote, formatCount, getElement, getField, isolateText, setChildren, showError } from "./dom.js";
import { findName } from "./name.js";
import { fetchJson, getLanguageName, home } from "./server.js";
import { linkList, openFile, refreshSheet, restoreSheet } from "./sheet.js";
import { clearStorage } from "./storage.js";
import { annotateText, refreshText, restoreText } from "./text.js";

/** Each view's input field. @type {Record<string, string>} */
const FIELDS = { name: "name", text: "text", sheet: "list" };
const VIEWS = Object.keys(FIELDS);
/** For a home that has Wikipedia's well-known entities. */
const WIKIPEDIA_EXAMPLES = {
  names: ["Sieben Wunder der Antiken Welt", "Джон Клиз", "東京", "Tour Eiffel"],
  texts: ["Альберт Эйнштейн родился в Германии, а умер в США.", "Microsoft eröffnet ein Büro in München, sagte Bill Gates in Paris.", "سافر الرئيس من ألمانيا إلى فرنسا."],
};
const WIKIPEDIA_PROBE = "https://en.wikipedia.org/wiki/Albert_Einstein";

const getAddressedView = () => VIEWS.find((view) => view === getAddressField("view")) ?? VIEWS[0];

/** @param {string} view @param {HTMLElement | null} focusTarget */
function showView(view, focusTarget = getElement(FIELDS[view])) {
  for (const other of VIEWS) {
    getElement(`${other}-view`).hidden = other !== view;
    Object.assign(getElement(`${other}-tab`), { ariaSelected: `${other === view}`, tabIndex: other === view ? 0 : -1 });
  }
  if (view !== getAddressedView()) setAddressField("view", view === VIEWS[0] ? "" : view, true);
  focusTarget?.focus();
}

function followAddress() {
  getField("language").value = getAddressField("lang");
  getField("language").value ||= "";
  showView(getAddressedView(), null);
  if (getAddressField("name") !== getField("name").value.trim()) findName(getAddressField("name"));
  void showCard();
}

async function showExamples() {
  const suggestions = await fetchJson("reconcile/suggest/entity", { prefix: WIKIPEDIA_PROBE }).catch(() => undefined);
  const own = { names: home.examples, texts: [`Yesterday we talked about ${home.examples.slice(0, 2).join(" and then about ")}.`] };
  const { names, texts } = suggestions?.result[0]?.name === "Albert Einstein" ? WIKIPEDIA_EXAMPLES : own;
  const buttons = {
    name: names.map((name) => createButton(isolateText(name), () => findName(name))),
    text: texts.map((text) => createButton(isolateText(text), () => annotateText(text))),
    sheet: createButton(`a list of ${formatCount(names.length, "name")}`, () => linkList(names.join("\n"))),
  };
  for (const [view, examples] of Object.entries(buttons)) setChildren(getElement(`${view}-examples`), createNote("Try"), examples);
}

async function start() {
  try {
    Object.assign(home, await fetchJson("v1/info"));
  } catch (error) {
    return setChildren(getElement("home"), showError(error));
  }
  const source = home.name ? ["“", isolateText(home.name), "”."] : "the built-in demo.";
  setChildren(getElement("home"), `It searches the ${formatCount(home.entities, "entity", "entities")} of `, source);
  const languages = home.languages.map((code) => new Option(getLanguageName(code), code)).toSorted((a, b) => a.text.localeCompare(b.text));
  setChildren(getElement("language"), new Option("Any", ""), languages);
  followAddress();
  if (!getAddressField("entity")) showView(getAddressedView());
  restoreText();
  await Promise.all([restoreSheet(), showExamples()]);
}

VIEWS.forEach((view, index) => {
  getElement(`${view}-tab`).addEventListener("click", () => showView(view));
  getElement(`${view}-tab`).addEventListener("keydown", ({ key }) => {
    const step = { ArrowLeft: VIEWS.length - 1, ArrowRight: 1 }[key];
    const next = step && VIEWS[(index + step) % VIEWS.length];
    if (next) showView(next, getElement(`${next}-tab`));
  });
});
for (const field of [getField("text"), getField("list")]) {
  field.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && field.form?.requestSubmit());
}
getElement("name").addEventListener("paste", (event) => {
  const text = event.clipboardData?.getData("text").trim() ?? "";
  const lines = text.split("\n");
  const isProse = !text.includes("\t") && lines.some((line) => line.length > MAX_NAME_LENGTH || /\p{Ll}{4}[.!?] \S.* |。./u.test(line));
  if (!isProse && lines.length === 1) return;
  event.preventDefault();
  showView(isProse ? "text" : "sheet");
  (isProse ? annotateText : linkList)(text);
});
document.addEventListener("dragover", (event) => event.dataTransfer?.types.includes("Files") && event.preventDefault());
document.addEventListener("drop", (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  showView("sheet");
  void openFile(file);
});
getElement("language").addEventListener("change", () => {
  setAddressField("lang", getField("language").value);
  findName();
  refreshText();
  refreshSheet();
});
getElement("clear-storage").addEventListener("click", async () => {
  if (!confirm("Remove the text, the table and all decisions that this browser keeps?")) return;
  await clearStorage();
  for (const field of Object.values(FIELDS)) getField(field).value = "";
  location.reload();
});
getElement("token-form").addEventListener("submit", (event) => {
  event.preventDefault();
  void start();
});
addEventListener("popstate", followAddress);
showView(getAddressedView());
void start();
