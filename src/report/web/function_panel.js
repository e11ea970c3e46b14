// The chosen function's callers, callees and hot lines. Its shares are of all samples in view, as
// everywhere on the page.
/* global byId, createHtml, newSum, percent, duration, addShareCell, addNameCell */
/* global MICROSECONDS_IN_A_SECOND */
/* exported showFunctionPanel */

// A function such as memcpy can have hundreds of callers.
const MOST_PANEL_ROWS = 30;

// Makes a table's rows anew. `addCells` is given an empty row element and an item.
function fillRows(body, items, addCells, wordsIfEmpty) {
  const addRemark = (words) => createHtml("td", { colspan: 3, class: "remark" }, createHtml("tr", {}, body), words);
  body.replaceChildren();
  for (const item of items.slice(0, MOST_PANEL_ROWS)) addCells(createHtml("tr", {}, body), item);
  if (items.length > MOST_PANEL_ROWS) addRemark(`and ${items.length - MOST_PANEL_ROWS} more`);
  if (!items.length) addRemark(wordsIfEmpty);
}

function describeSum(sum, stacks) {
  const share = percent(sum.amount, stacks.total.amount);
  if (!stacks.periodsPerSecond) return share;
  return `${share} (${duration((sum.amount / stacks.periodsPerSecond) * MICROSECONDS_IN_A_SECOND)})`;
}

function showNeighbours(stacks, name, onChoose) {
  const { callers, callees } = stacks.neighboursOf(name);
  function addCells(row, { key, total }) {
    addNameCell(row, key, onChoose);
    addShareCell(row, total, stacks.total);
  }
  fillRows(byId("callers"), callers, addCells, "None in view.");
  fillRows(byId("callees"), callees, addCells, "None in view.");
}

function showLines(stacks, name) {
  function addCells(row, { key: line, self, total }) {
    const place = `${line.file}:${line.number}`;
    const cell = createHtml("td", {}, row, line.remark ? `${place} (${line.remark})` : place);
    if (line.text) createHtml("code", {}, cell, line.text);
    addShareCell(row, self, stacks.total);
    addShareCell(row, total, stacks.total);
  }
  const wordsIfEmpty = stacks.hasLines ? "None in view." : "Lines need the capture with an ELF that was built with -g.";
  fillRows(byId("lines"), stacks.linesOf(name), addCells, wordsIfEmpty);
}

// `name` is "" if no function is chosen. `functions` are the rows of the table.
function showFunctionPanel({ stacks, functions, name, onChoose }) {
  byId("function").hidden = !name;
  if (!name) return;
  const row = functions.find((candidate) => candidate.key === name) ?? { self: newSum(), total: newSum() };
  byId("function-name").textContent = name;
  byId("function-sums").textContent = `self ${describeSum(row.self, stacks)}, total ${describeSum(row.total, stacks)}`;
  showNeighbours(stacks, name, onChoose);
  showLines(stacks, name);
}
