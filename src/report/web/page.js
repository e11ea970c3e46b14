// The HTML page: draws each part from the view in the address, and lets the controls change that.
/* global byId, createHtml, percent, duration, seconds, MICROSECONDS_IN_A_SECOND, pathTo, nodeAt */
/* global findNames, connectSearch, Address, FlameGraph, Stacks, Recordings, Timeline */
/* global FunctionTable, showFunctionPanel, countOfSamples */
{
  // A switch is "" or "1". A range is "FROM-TO", in seconds.
  const DEFAULT_VIEW = {
    thread: "",
    noidle: "",
    range: "", // the time that is counted
    span: "", // the time that the timeline shows
    inverted: "",
    zoom: [],
    function: "",
    search: "",
    sort: "", // by self time, or "name" or "total"
    reversed: "",
  };

  const stacks = new Stacks();
  const recordings = new Recordings(stacks.all);
  const threads = [...new Set(stacks.all.map((stack) => stack.thread))].sort();
  // What is added up from the stacks in view. `key` has the choices that it was counted for.
  let counted = { key: null };

  function switchValue(isOn) {
    return isOn ? "1" : "";
  }

  // Null for no range, and for anything else that an edited address may hold.
  function parseRange(words) {
    const [from, to] = words.split("-").map((number) => Math.round(Number(number) * MICROSECONDS_IN_A_SECOND));
    const { whole, lanes } = recordings;
    const range = { from: Math.max(from, whole.from), to: Math.min(to, whole.to) };
    return lanes.length && range.from < range.to ? range : null;
  }

  function formatRange(range) {
    return range ? `${seconds(range.from)}-${seconds(range.to)}` : "";
  }

  // `sums` has a sum for each stack.
  function sharesOfThreads(sums, isCounted) {
    const shares = { amounts: new Map(), total: 0 };
    stacks.all.forEach((stack, index) => {
      const amount = isCounted(stack) ? sums[index].amount : 0;
      shares.amounts.set(stack.thread, (shares.amounts.get(stack.thread) ?? 0) + amount);
      shares.total += amount;
    });
    return shares;
  }

  // Without a range the sums are the profile's own, so they are exact whatever the timeline lacks.
  function count(view) {
    const key = JSON.stringify([view.thread, view.noidle, view.range, view.inverted]);
    if (key === counted.key) return;
    const thread = threads.includes(view.thread) ? view.thread : "";
    const range = parseRange(view.range);
    const sums = range ? recordings.sumsIn(range) : stacks.all.map((stack) => stack.whole);
    const isCounted = (stack) => !(view.noidle && stack.isIdle);
    const isInView = (stack) => isCounted(stack) && (!thread || stack.thread === thread);
    stacks.choose(sums, isInView);
    counted = {
      key,
      thread,
      range,
      isCounted,
      isInView,
      threadShares: sharesOfThreads(sums, isCounted),
      root: view.inverted ? stacks.invertedTree() : stacks.tree(),
      functions: stacks.functions(),
    };
  }

  function describeSamples() {
    const { total, periodsPerSecond } = stacks;
    if (!total.count) return "No samples are in view";
    const isEstimate = counted.range && recordings.someTrack("isThinned");
    const samples = `${isEstimate ? "About " : ""}${countOfSamples(total.count)} in view`;
    if (!periodsPerSecond) return samples;
    return `${samples} (${duration((total.amount / periodsPerSecond) * MICROSECONDS_IN_A_SECOND)})`;
  }

  // It names the hottest function, which deep stacks or a narrow window would put out of sight.
  function describeView() {
    const samples = describeSamples();
    if (!counted.functions.length) return `${samples}.`;
    const hottest = counted.functions.reduce((best, row) => (row.self.amount > best.self.amount ? row : best));
    return `${samples}. Hottest: ${hottest.key}, ${percent(hottest.self.amount, stacks.total.amount)}`;
  }

  function showControls(view) {
    const { amounts, total } = counted.threadShares;
    threads.forEach((thread, index) => {
      // The first option is for all threads.
      byId("thread").options[index + 1].textContent = `${thread} (${percent(amounts.get(thread), total)})`;
    });
    byId("thread").selectedIndex = threads.indexOf(counted.thread) + 1;
    byId("search").value = view.search;
    byId("invert").setAttribute("aria-pressed", Boolean(view.inverted));
    byId("idle").setAttribute("aria-pressed", Boolean(view.noidle));
    byId("in-view").textContent = describeView();
    document.body.style.setProperty("--count-digits", stacks.total.count.toFixed().length);
  }

  function showTimeline(view, found) {
    const names = found ?? new Set([view.function]);
    const highlighted = found || view.function ? stacks.containing(names) : new Set();
    const span = parseRange(view.span) ?? recordings.whole;
    timeline.show({ ...counted, span, isHighlighted: (stack) => highlighted.has(stack) });
  }

  function show(view) {
    count(view);
    const { root, functions } = counted;
    const found = findNames(stacks.names, view.search);
    const chosen = view.function;
    const column = ["name", "total"].includes(view.sort) ? view.sort : "self";
    showControls(view);
    table.show({ functions, whole: stacks.total, found, chosen, column, isReversed: Boolean(view.reversed) });
    showFunctionPanel({ stacks, functions, name: chosen, onChoose: chooseFunction });
    if (timeline) showTimeline(view, found);
    graph.show({ root, focus: nodeAt(root, view.zoom), hanging: Boolean(view.inverted), found, chosen });
  }

  // The graph zooms out if it would not show the function.
  function chooseFunction(name) {
    const isVisible = graph.isInZoomedPart((node) => node.name.text === name);
    address.go({ function: name, zoom: isVisible ? address.view.zoom : [] });
    byId("function-name").scrollIntoView({ block: "nearest" });
  }

  function zoomTo(node) {
    address.go({ zoom: pathTo(node), function: node.parent ? node.name.text : "" });
  }

  function sortBy(column) {
    const { sort, reversed } = address.view;
    const isSameColumn = column === (sort || "self");
    address.go({ sort: column, reversed: switchValue(isSameColumn && !reversed) });
  }

  function newTimeline() {
    if (!recordings.lanes.length) return null;
    return new Timeline(recordings, {
      onRange: (range) => address.go({ range: formatRange(range) }),
      onThread: (thread) => address.go({ thread: thread === address.view.thread ? "" : thread }),
    });
  }

  // `changesOf` is given the view, and returns what the click changes in it.
  function onClick(id, changesOf) {
    byId(id).addEventListener("click", () => address.go(changesOf(address.view)));
  }

  function connectControls() {
    for (const element of document.querySelectorAll(".scripted")) element.hidden = false;
    byId("unscripted").remove();
    byId("idle").hidden = !stacks.all.some((stack) => stack.isIdle);
    threads.forEach((thread, value) => createHtml("option", { value }, byId("thread")));
    byId("thread").addEventListener("change", () => address.go({ thread: threads[byId("thread").value] ?? "" }));
    connectSearch(byId("search"), address);
    onClick("idle", (view) => ({ noidle: switchValue(!view.noidle) }));
    onClick("invert", (view) => ({ inverted: switchValue(!view.inverted), zoom: [] }));
    onClick("reset", () => ({ zoom: [] }));
    onClick("close", () => ({ function: "" }));
    onClick("zoom-time", (view) => ({ span: view.range }));
    onClick("whole-time", () => ({ range: "", span: "" }));
  }

  document.body.classList.remove("unscripted");
  const address = new Address(DEFAULT_VIEW, show);
  const graph = new FlameGraph(zoomTo);
  const table = new FunctionTable({ onChoose: chooseFunction, onSort: sortBy });
  const timeline = newTimeline();
  connectControls();
  address.start();
}
