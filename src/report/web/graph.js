// The controls of the stand-alone SVG.
/* global create, createHtml, readTree, FlameGraph, searchOnSlash */
{
  const [WIDTH, MARGIN, HEADER, FOOTER] = [1200, 12, 64, 34];
  const svg = document.documentElement;
  const frames = document.getElementById("frames");
  const panel = create("foreignObject", { x: WIDTH - 400 - MARGIN, y: 4, width: 400, height: 34 }, svg);
  svg.insertBefore(panel, frames);
  const controls = createHtml("div", { class: "controls" }, panel);
  const search = createHtml("input", { id: "search", type: "search", placeholder: "Search ( / )", "aria-label": "Search" }, controls);
  const reset = createHtml("button", { id: "reset" }, controls, "Reset zoom");
  const details = create("text", { id: "details", x: MARGIN }, svg);
  const matched = create("text", { id: "matched", x: WIDTH - MARGIN, "text-anchor": "end" }, svg);

  const graph = new FlameGraph(frames, {
    left: MARGIN,
    width: () => WIDTH - 2 * MARGIN,
    describe: (text) => (details.textContent = text),
    resize(height) {
      const total = HEADER + height + FOOTER;
      svg.setAttribute("height", total);
      svg.setAttribute("viewBox", `0 0 ${WIDTH} ${total}`);
      for (const line of [details, matched]) line.setAttribute("y", total - 12);
    },
  });
  graph.show(readTree());
  reset.addEventListener("click", () => graph.zoom(graph.root));
  search.addEventListener("input", () => (matched.textContent = graph.search(search.value)));
  searchOnSlash(search);
}
