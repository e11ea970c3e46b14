// The table of functions.
/* global byId, createHtml, percent, countOfSamples */
/* exported addShareCell, addNameCell, FunctionTable */

// As in html.c. More rows than anyone reads at once would only slow each redraw.
const ROWS_AT_A_TIME = 200;

function addShareCell(row, sum, whole) {
  const share = percent(sum.amount, whole.amount);
  const cell = createHtml("td", {}, row, `${share} `);
  cell.style.setProperty("--share", share);
  createHtml("span", {}, cell, countOfSamples(sum.count));
}

// A click on it calls `onChoose` with the name.
function addNameCell(row, name, onChoose) {
  const button = createHtml("button", {}, createHtml("td", {}, row), name);
  button.addEventListener("click", () => onChoose(name));
  return button;
}

// `column` is "name", "self" or "total". Names start from A, and numbers from the largest.
function compareRows(a, b, column) {
  if (column !== "name") {
    for (const sum of [column, "total"]) {
      const difference = b[sum].amount - a[sum].amount;
      if (difference) return difference;
    }
  }
  return a.key < b.key ? -1 : 1;
}

class FunctionTable {
  // `onChoose` is given a function's name, and `onSort` a column.
  constructor({ onChoose, onSort }) {
    this.onChoose = onChoose;
    this.limit = ROWS_AT_A_TIME;
    this.shown = null; // what `show` was given
    for (const button of document.querySelectorAll("[data-sort]")) {
      button.disabled = false;
      button.addEventListener("click", () => onSort(button.dataset.sort));
    }
    byId("more").addEventListener("click", () => {
      this.limit += ROWS_AT_A_TIME;
      this.show(this.shown);
    });
  }

  // `found` is the set of names that the search finds, or null. `whole` is what shares are of.
  show(shown) {
    const { functions, whole, found, chosen, column, isReversed } = shown;
    this.shown = shown;
    const rows = functions.filter((row) => !found || found.has(row.key));
    rows.sort((a, b) => compareRows(a, b, column));
    if (isReversed) rows.reverse();

    const body = byId("functions");
    // The keyboard keeps its place, although the rows are made anew.
    const focusedName = body.contains(document.activeElement) ? document.activeElement.textContent : null;
    const lines = document.createDocumentFragment();
    let focused = null;
    for (const { key, self, total } of rows.slice(0, this.limit)) {
      const line = createHtml("tr", key === chosen ? { class: "chosen" } : {}, lines);
      const button = addNameCell(line, key, this.onChoose);
      addShareCell(line, self, whole);
      addShareCell(line, total, whole);
      if (key === focusedName) focused = button;
    }
    body.replaceChildren(lines);
    focused?.focus({ preventScroll: true });
    byId("more").hidden = rows.length <= this.limit;
    this.showOrder();
  }

  showOrder() {
    const { column, isReversed } = this.shown;
    const isAscending = column === "name" ? !isReversed : isReversed;
    const direction = isAscending ? "ascending" : "descending";
    for (const button of document.querySelectorAll("[data-sort]")) {
      button.parentNode.setAttribute("aria-sort", button.dataset.sort === column ? direction : "none");
    }
  }
}
