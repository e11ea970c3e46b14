// The controls of the stand-alone SVG.
/* global create, createHtml, readTree, FlameGraph, searchOnSlash */
{
  // Sizes in pixels. The first four are as in svg.c.
  const PAGE_WIDTH = 1200;
  const MARGIN = 12;
  const HEADER_HEIGHT = 64;
  const FOOTER_HEIGHT = 34;
  const PANEL_WIDTH = 400;
  const PANEL = { x: PAGE_WIDTH - PANEL_WIDTH - MARGIN, y: 4, width: PANEL_WIDTH, height: 34 };

  const svg = document.documentElement;
  const frames = document.getElementById("frames");
  const panel = create("foreignObject", PANEL, svg);
  // So that Tab reaches the controls before the graph.
  svg.insertBefore(panel, frames);
  const controls = createHtml("div", { class: "controls" }, panel);
  const searchAttributes = { id: "search", type: "search", placeholder: "Search ( / )", "aria-label": "Search" };
  const search = createHtml("input", searchAttributes, controls);
  const reset = createHtml("button", { id: "reset" }, controls, "Reset zoom");
  const details = create("text", { id: "details", x: MARGIN }, svg);
  const matched = create("text", { id: "matched", x: PAGE_WIDTH - MARGIN, "text-anchor": "end" }, svg);

  const graph = new FlameGraph(frames, {
    left: MARGIN,
    width: () => PAGE_WIDTH - 2 * MARGIN,
    describe(text) {
      details.textContent = text;
    },
    resize(graphHeight) {
      const height = HEADER_HEIGHT + graphHeight + FOOTER_HEIGHT;
      svg.setAttribute("height", height);
      svg.setAttribute("viewBox", `0 0 ${PAGE_WIDTH} ${height}`);
      details.setAttribute("y", height - MARGIN);
      matched.setAttribute("y", height - MARGIN);
    },
  });
  graph.show(readTree());
  reset.addEventListener("click", () => graph.zoom(graph.root));
  search.addEventListener("input", () => {
    matched.textContent = graph.search(search.value);
  });
  searchOnSlash(search);
}
