// The HTML page: health, thread filter, inverted view and function table.
/* global createHtml, newNode, readTree, walk, percent, matcher, FlameGraph, searchOnSlash */
{
  const ROWS_AT_A_TIME = 200;
  // Most nodes have a child or two, for which a Map costs more than a search.
  const FEWEST_CHILDREN_TO_INDEX = 8;
  const NS_PER_US = 1000;
  const byId = (name) => document.getElementById(name);
  const byThread = readTree();
  const choices = { inverted: false, sort: "self", reversed: false, rows: ROWS_AT_A_TIME };
  // The table's content, for the chosen thread.
  const table = { functions: [], periods: 0 };

  function describeDoubt({ file, line, cause, remedy }) {
    const place = [file, line].filter((part) => part !== null).join(":");
    const sentence = `${cause}; ${remedy}.`;
    return place ? `${place}: ${sentence}` : sentence;
  }

  function addCard(term, value, attributes = {}) {
    const card = createHtml("div", {}, byId("health"));
    createHtml("dt", {}, card, term);
    createHtml("dd", attributes, card, value);
  }

  function addFaultCard(term, count) {
    addCard(term, count, count > 0 ? { class: "alert" } : {});
  }

  function showTitle(firmware) {
    const names = [...new Set(firmware.map((image) => image.name))];
    if (!names.length) return;
    const title = `Profile of ${names.join(", ")}`;
    document.title = title;
    document.querySelector("h1").textContent = title;
  }

  function showIdentities(firmware) {
    const identified = firmware.filter((image) => image.build_id || image.checksum);
    if (!identified.length) addCard("Firmware identity", "not recorded");
    for (const image of identified) {
      if (image.build_id) addCard(`Build id of ${image.name}`, image.build_id);
      else addCard(`Code checksum of ${image.name}`, image.checksum);
    }
  }

  // Only recordings with time have these figures.
  function showTiming(health) {
    if (!health.recorded_ns) return;
    const overhead = (100 * health.overhead_ns) / health.recorded_ns;
    addCard("Profiler's overhead", `${overhead.toFixed(1)}%`);
    if (!health.longest_delay_ns) return;
    const microseconds = Math.round(health.longest_delay_ns / NS_PER_US);
    addCard("Interrupts masked", `for up to ${microseconds} us`);
  }

  function showHealth(health) {
    showTitle(health.firmware);
    addCard("Samples", health.samples);
    addCard("Rate", health.rate_hz ? `${health.rate_hz.toFixed(1)} Hz` : "not recorded");
    addFaultCard("Lost", health.lost_samples);
    addFaultCard("Unknown", health.unknown_samples);
    addFaultCard("Truncated", health.truncated_samples);
    showTiming(health);
    showIdentities(health.firmware);
    for (const doubt of health.doubts) createHtml("li", {}, byId("cautions"), describeDoubt(doubt));
  }

  // Calls `visit` with the names, leaf first, and the own samples of each node that has some.
  function eachStack(visit) {
    const chosen = byId("thread").value;
    for (const thread of chosen ? [byThread.children[chosen]] : byThread.children) {
      walk(thread, (node) => {
        const own = { count: node.count, periods: node.periods, width: node.width };
        for (const child of node.children) {
          own.count -= child.count;
          own.periods -= child.periods;
          own.width -= child.width;
        }
        if (!own.count) return;
        const names = [];
        for (let frame = node; frame !== thread; frame = frame.parent) names.push(frame.name);
        visit(names, own);
      });
    }
  }

  function childNamed(node, name) {
    if (node.children.length < FEWEST_CHILDREN_TO_INDEX) {
      const found = node.children.find((child) => child.name === name);
      return found ?? newNode(name, node);
    }
    node.index ??= new Map(node.children.map((child) => [child.name, child]));
    if (!node.index.has(name)) node.index.set(name, newNode(name, node));
    return node.index.get(name);
  }

  function addSamples(sum, added) {
    sum.count += added.count;
    sum.periods += added.periods;
    sum.width += added.width;
  }

  function newRow(name) {
    const none = { count: 0, periods: 0, width: 0 };
    return { name, self: { ...none }, total: { ...none } };
  }

  function countFunctions(functions, names, samples) {
    names.forEach((name, depth) => {
      if (!functions.has(name.text)) functions.set(name.text, newRow(name));
      const row = functions.get(name.text);
      if (depth === 0) addSamples(row.self, samples);
      // A recursive function counts once for each stack.
      if (row.countedIn !== names) addSamples(row.total, samples);
      row.countedIn = names;
    });
  }

  function addPath(root, names, samples) {
    addSamples(root, samples);
    let node = root;
    for (const name of names) {
      node = childNamed(node, name);
      addSamples(node, samples);
    }
  }

  function sortChildrenByWidth(node) {
    node.children.sort((a, b) => b.width - a.width);
  }

  // Returns the tree of the chosen thread, and fills `table` on the way.
  function mergeStacks() {
    const root = newNode(byThread.name);
    const functions = new Map();
    eachStack((names, samples) => {
      countFunctions(functions, names, samples);
      if (!choices.inverted) names.reverse();
      addPath(root, names, samples);
    });
    if (choices.inverted) walk(root, sortChildrenByWidth);
    table.functions = [...functions.values()];
    table.periods = root.periods;
    return root;
  }

  function addShare(row, { count, periods }) {
    const share = percent(periods, table.periods);
    const cell = createHtml("td", {}, row, `${share} `);
    cell.style.setProperty("--share", share);
    createHtml("span", {}, cell, `${count} samples`);
  }

  function compareRows(a, b) {
    if (choices.sort !== "name") {
      for (const column of [choices.sort, "total"]) {
        const difference = b[column].periods - a[column].periods;
        if (difference) return difference;
      }
    }
    return a.name.text < b.name.text ? -1 : 1;
  }

  // Names start from A, and numbers from the largest.
  function sortDirection() {
    if (choices.sort === "name") return choices.reversed ? "descending" : "ascending";
    return choices.reversed ? "ascending" : "descending";
  }

  function showTable() {
    const query = byId("search").value;
    const matches = matcher(query);
    const rows = table.functions.filter((row) => !query || matches(row.name));
    rows.sort(compareRows);
    if (choices.reversed) rows.reverse();
    byId("functions").replaceChildren();
    for (const { name, self, total } of rows.slice(0, choices.rows)) {
      const row = createHtml("tr", {}, byId("functions"));
      createHtml("button", { title: "Find in the graph" }, createHtml("td", {}, row), name.text);
      addShare(row, self);
      addShare(row, total);
    }
    byId("more").hidden = rows.length <= choices.rows;
    for (const button of document.querySelectorAll("[data-sort]")) {
      const direction = button.dataset.sort === choices.sort ? sortDirection() : "none";
      button.parentNode.setAttribute("aria-sort", direction);
    }
  }

  const graph = new FlameGraph(byId("frames"), {
    left: 0,
    width: () => byId("graph").getBoundingClientRect().width,
    describe: (text) => {
      byId("details").textContent = text;
    },
    resize: (height) => byId("graph").setAttribute("height", height),
  });

  function search() {
    byId("matched").textContent = graph.search(byId("search").value);
    showTable();
  }

  function rebuild() {
    graph.show(mergeStacks(), choices.inverted);
    if (byId("search").value) search();
    else showTable();
  }

  showHealth(JSON.parse(byId("capture").textContent));
  byThread.children.forEach((thread, value) => {
    const share = percent(thread.periods, byThread.periods);
    createHtml("option", { value }, byId("thread"), `${thread.name.text} (${share})`);
  });
  rebuild();

  byId("thread").addEventListener("change", rebuild);
  byId("search").addEventListener("input", search);
  byId("reset").addEventListener("click", () => graph.zoom(graph.root));
  byId("invert").addEventListener("click", () => {
    choices.inverted = !choices.inverted;
    byId("invert").setAttribute("aria-pressed", choices.inverted);
    rebuild();
  });
  byId("more").addEventListener("click", () => {
    choices.rows += ROWS_AT_A_TIME;
    showTable();
  });
  byId("functions").addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    byId("search").value = target.textContent;
    byId("search").focus();
    search();
  });
  document.querySelector("thead").addEventListener("click", ({ target }) => {
    if (!target.dataset.sort) return;
    choices.reversed = choices.sort === target.dataset.sort && !choices.reversed;
    choices.sort = target.dataset.sort;
    showTable();
  });
  window.addEventListener("resize", () => graph.draw());
  searchOnSlash(byId("search"));
}
