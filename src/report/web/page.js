// The HTML page: health, thread filter, inverted view and function table.
/* global createHtml, newNode, readTree, walk, percent, matcher, FlameGraph, searchOnSlash */
{
  const ROWS_AT_A_TIME = 200;
  const byId = (name) => document.getElementById(name);
  const byThread = readTree();
  const state = { inverted: false, sort: "self", reversed: false, rows: ROWS_AT_A_TIME, functions: [], samples: 0 };

  function describeDoubt({ file, line, cause, remedy }) {
    const place = [file, line].filter((part) => part !== null).join(":");
    const sentence = `${cause}; ${remedy}.`;
    return place ? `${place}: ${sentence}` : sentence;
  }

  function showHealth(health) {
    const add = (term, value, isAlert) => {
      const card = createHtml("div", {}, byId("health"));
      createHtml("dt", {}, card, term);
      createHtml("dd", isAlert ? { class: "alert" } : {}, card, value);
    };
    const names = [...new Set(health.firmware.map((each) => each.name))];
    if (names.length) document.title = document.querySelector("h1").textContent = `Profile of ${names.join(", ")}`;
    add("Samples", health.samples);
    add("Rate", health.rate_hz ? `${health.rate_hz.toFixed(1)} Hz` : "not recorded");
    for (const kind of ["Lost", "Unknown", "Truncated"]) {
      const count = health[`${kind.toLowerCase()}_samples`];
      add(kind, count, count > 0);
    }
    const identified = health.firmware.filter((each) => each.build_id || each.checksum);
    for (const each of identified) add(`${each.build_id ? "Build id" : "Code checksum"} of ${each.name}`, each.build_id ?? each.checksum);
    if (!identified.length) add("Firmware identity", "not recorded");
    for (const doubt of health.doubts) createHtml("li", {}, byId("cautions"), describeDoubt(doubt));
  }

  // Calls `visit` with the names, leaf first, and the own samples of each node that has some.
  function eachStack(visit) {
    const chosen = byId("thread").value;
    for (const thread of chosen ? [byThread.children[chosen]] : byThread.children) {
      walk(thread, (node) => {
        let { count, width } = node;
        for (const child of node.children) [count, width] = [count - child.count, width - child.width];
        if (!count) return;
        const names = [];
        for (let frame = node; frame !== thread; frame = frame.parent) names.push(frame.name);
        visit(names, count, width);
      });
    }
  }

  function childNamed(node, name) {
    if (node.children.length < 8) return node.children.find((child) => child.name === name) ?? newNode(name, node);
    node.index ??= new Map(node.children.map((child) => [child.name, child]));
    if (!node.index.has(name)) node.index.set(name, newNode(name, node));
    return node.index.get(name);
  }

  function mergeStacks() {
    const root = newNode(byThread.name);
    const functions = new Map();
    eachStack((names, count, width) => {
      names.forEach((name, depth) => {
        if (!functions.has(name.text)) functions.set(name.text, { name, self: 0, total: 0 });
        const row = functions.get(name.text);
        if (!depth) row.self += count;
        if (row.countedIn !== names) row.total += count;
        row.countedIn = names;
      });
      if (!state.inverted) names.reverse();
      for (let node = root, depth = 0; node; node = names[depth] && childNamed(node, names[depth++])) {
        node.count += count;
        node.width += width;
      }
    });
    if (state.inverted) walk(root, (node) => void node.children.sort((a, b) => b.width - a.width));
    Object.assign(state, { functions: [...functions.values()], samples: root.count });
    return root;
  }

  function addShare(row, count) {
    const share = percent(count, state.samples);
    const cell = createHtml("td", {}, row, `${share} `);
    cell.style.setProperty("--share", share);
    createHtml("span", {}, cell, `${count} samples`);
  }

  function showTable() {
    const query = byId("search").value;
    const matches = matcher(query);
    const rows = state.functions.filter((row) => !query || matches(row.name));
    const byName = (a, b) => (a.name.text < b.name.text ? -1 : 1);
    rows.sort(state.sort === "name" ? byName : (a, b) => b[state.sort] - a[state.sort] || b.total - a.total || byName(a, b));
    if (state.reversed) rows.reverse();
    byId("functions").replaceChildren();
    for (const { name, self, total } of rows.slice(0, state.rows)) {
      const row = createHtml("tr", {}, byId("functions"));
      createHtml("button", { title: "Find in the graph" }, createHtml("td", {}, row), name.text);
      addShare(row, self);
      addShare(row, total);
    }
    byId("more").hidden = rows.length <= state.rows;
    for (const button of document.querySelectorAll("[data-sort]")) {
      const direction = (state.sort === "name") === state.reversed ? "descending" : "ascending";
      button.parentNode.setAttribute("aria-sort", button.dataset.sort === state.sort ? direction : "none");
    }
  }

  const graph = new FlameGraph(byId("frames"), {
    left: 0,
    width: () => byId("graph").getBoundingClientRect().width,
    describe: (text) => (byId("details").textContent = text),
    resize: (height) => byId("graph").setAttribute("height", height),
  });

  function search() {
    byId("matched").textContent = graph.search(byId("search").value);
    showTable();
  }

  function rebuild() {
    graph.show(mergeStacks(), state.inverted);
    if (byId("search").value) search();
    else showTable();
  }

  showHealth(JSON.parse(byId("capture").textContent));
  byThread.children.forEach((thread, value) => createHtml("option", { value }, byId("thread"), `${thread.name.text} (${percent(thread.count, byThread.count)})`));
  rebuild();

  byId("thread").addEventListener("change", rebuild);
  byId("search").addEventListener("input", search);
  byId("reset").addEventListener("click", () => graph.zoom(graph.root));
  byId("invert").addEventListener("click", () => {
    state.inverted = !state.inverted;
    byId("invert").setAttribute("aria-pressed", state.inverted);
    rebuild();
  });
  byId("more").addEventListener("click", () => {
    state.rows += ROWS_AT_A_TIME;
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
    state.reversed = state.sort === target.dataset.sort && !state.reversed;
    state.sort = target.dataset.sort;
    showTable();
  });
  window.addEventListener("resize", () => graph.draw());
  searchOnSlash(byId("search"));
}
