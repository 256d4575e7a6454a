// Going through a table's rows, the doubtful ones first.

/** @import {RowItem, TableModel} from "./table-model.js" */
import { createEntityLink } from "./card.js";
import { createButton, createCopyButton, createDownloadButton, createElement, createNote, formatCount, formatPercent, getLocalName, isolateText, setChildren } from "./dom.js";
import { VERDICTS, createBadge, createChooser, createDecisionsButton, createUndoButton, getLink, getVerdict } from "./review.js";
import { isResultColumn } from "./table-model.js";

const PAGE_ROWS = 50;
const SHOWN_COLUMNS = 3;

/** @param {RowItem} item */
const needsReview = (item) => item.isDoubtful && item.decision === undefined;

/**
 * @param {TableModel} model It has at least one item.
 * @param {(string | undefined)[]} properties For each column, the property that it is compared with.
 */
export function createTableView(model, properties) {
  const { items, nameIndex, table } = model;
  const [toolbar, list, panel] = [createElement("p", "verdict"), createElement("div", "scrolls"), createElement("div", "panel side")];
  const otherColumns = [...table.header.keys()].filter((column) => column !== nameIndex && !isResultColumn(table.header[column]));
  const comparedColumns = otherColumns.filter((column) => properties[column]);
  const shownColumns = [...new Set([...comparedColumns, ...otherColumns])].slice(0, SHOWN_COLUMNS).toSorted((a, b) => a - b);
  let current = items.find(needsReview) ?? items[0];
  let filter = "";
  /** The row that was decided last. @type {RowItem | undefined} */
  let lastDecided;

  const listShown = () => items.filter((item) => !filter || getVerdict(item) === filter || item === current);
  const undoButton = createUndoButton(panel, () => {
    lastDecided = undefined;
    selectRow(model.undo());
  });

  function focusCurrent() {
    list.querySelector(".current")?.scrollIntoView({ block: "center" });
    /** @type {HTMLElement | null} */ (panel.querySelector(".chooser"))?.focus({ preventScroll: true });
  }

  /** @param {RowItem | undefined} item */
  function selectRow(item) {
    current = item ?? current;
    render();
    focusCurrent();
  }

  const selectNextDoubtful = () => selectRow(items.slice(current.index).find(needsReview) ?? items.find(needsReview));

  function renderToolbar() {
    const filters = Object.entries({ "": "All", ...VERDICTS }).map(([verdict, label]) => {
      const members = items.filter((item) => !verdict || getVerdict(item) === verdict);
      const applyFilter = () => {
        filter = verdict;
        selectRow(members[0]);
      };
      return members.length > 0 && createButton(`${label} ${members.length.toLocaleString("en")}`, applyFilter, { className: "filter", ariaPressed: `${filter === verdict}` });
    });
    const decided = items.filter((item) => item.decision !== undefined);
    const rows = decided.map((item) => ({ item, cells: [nameIndex, ...comparedColumns].map((column) => table.rows[item.index][column]) }));
    undoButton.disabled = !model.canUndo;
    const actions = [
      undoButton,
      createCopyButton("Copy", () => model.toText()),
      createDecisionsButton(comparedColumns.map((column) => properties[column] ?? ""), rows),
      createDownloadButton("Download", model.fileName, () => model.fetchContent(), { className: "primary" }),
    ];
    setChildren(toolbar, filters, createElement("span", "actions", actions));
  }

  /** Marks whether a cell agrees with the row's link, or else with its best candidate. @param {RowItem} item @param {number} column */
  function classifyCell(item, column) {
    const candidate = item.decision === undefined ? item.candidates[0] : item.candidates.find(({ uri }) => uri === item.decision?.uri);
    const property = properties[column] ?? "";
    return candidate?.conflicts?.includes(property) ? "conflicts" : candidate?.agrees?.includes(property) ? "agrees" : "";
  }

  /** @param {RowItem} item */
  function createRow(item) {
    const [link, cells] = [getLink(item), table.rows[item.index]];
    const row = createElement(
      "tr",
      item === current ? "current" : "",
      createElement("td", "note", table.lines[item.index]),
      createElement("td", {}, isolateText(item.name)),
      shownColumns.map((column) => createElement("td", `note ${classifyCell(item, column)}`, isolateText(cells[column].slice(0, 60)))),
      createElement("td", {}, link ? createEntityLink(link) : createNote(model.results.rows[item.index].cells.at(-1))),
      createElement("td", {}, createBadge(item), link && item.decision === undefined && createNote(` ${formatPercent(link.confidence)}`)),
    );
    row.addEventListener("click", ({ target }) => (target instanceof Element && target.closest("a")) || selectRow(item));
    return row;
  }

  function renderList() {
    const shown = listShown();
    const start = shown.indexOf(current) - (shown.indexOf(current) % PAGE_ROWS);
    const titles = ["Row", "Name", ...shownColumns.map((column) => table.header[column]), "Entity", "Status"];
    /** @param {string} label @param {number} index */
    const createPageButton = (label, index) => createButton(label, () => selectRow(shown[index]), { disabled: !shown[index] });
    setChildren(
      list,
      createElement("table", {}, createElement("tr", {}, titles.map((title) => createElement("th", {}, title))), shown.slice(start, start + PAGE_ROWS).map(createRow)),
      shown.length > PAGE_ROWS && createElement("p", "actions", createPageButton("Earlier", start - PAGE_ROWS), createPageButton("Later", start + PAGE_ROWS)),
    );
  }

  function offerEqualRows() {
    const source = lastDecided;
    const others = source ? model.findEqualRows(source) : [];
    if (!source || !others.length) return undefined;
    const apply = () => {
      model.decide(others, source.decision ?? null);
      selectNextDoubtful();
    };
    const button = createButton(`Apply to ${formatCount(others.length, "equal row")}`, apply);
    return createElement("p", "actions offer", createNote(isolateText(source.name), " → ", isolateText(source.decision?.label ?? "no match")), button);
  }

  function render() {
    renderToolbar();
    renderList();
    const row = table.rows[current.index];
    const cells = otherColumns
      .filter((column) => row[column])
      .map((column) => createElement("span", classifyCell(current, column), `${getLocalName(table.header[column])}: `, isolateText(row[column].slice(0, 200))));
    const chooser = createChooser(current, (entity) => {
      model.decide([current], entity);
      lastDecided = current;
      selectNextDoubtful();
    });
    setChildren(
      panel,
      offerEqualRows(),
      createElement("p", "verdict", createElement("strong", {}, isolateText(current.name)), createBadge(current)),
      createElement("p", "chips cells", cells),
      chooser,
      createElement("p", "note", `${formatCount(items.filter(needsReview).length, "row")} to check. A digit chooses, and goes on to the next. ↑ and ↓ move without choosing.`),
    );
  }

  panel.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    const shown = listShown();
    selectRow(shown[shown.indexOf(current) + step]);
  });
  render();
  setTimeout(focusCurrent);
  return [toolbar, createElement("div", "columns wide review", list, panel)];
}
