// The stand-alone SVG. As it is written it is a picture of a fixed size. Here it is rebuilt from
// HTML elements to fit the window, so that its text wraps and its controls are always in reach.
/* global byId, createSvg, createHtml, readTree, pathTo, nodeAt, findNames, connectSearch */
/* global Address, FlameGraph */
{
  const svg = document.documentElement;

  function fitWindow() {
    svg.setAttribute("width", window.innerWidth);
    svg.setAttribute("height", window.innerHeight);
  }

  // Replaces a group of texts with paragraphs.
  function moveNotes(group, parent) {
    const notes = createHtml("div", { class: "notes" }, parent);
    for (const text of group.querySelectorAll(".note")) {
      createHtml("p", { class: text.getAttribute("class") }, notes, text.textContent);
    }
    group.remove();
  }

  function addToolbar(parent) {
    const toolbar = createHtml("div", { class: "toolbar" }, parent);
    createHtml("h1", { class: "heading" }, toolbar, svg.querySelector(".heading").textContent);
    createHtml("span", { id: "matched", role: "status" }, toolbar);
    const search = { id: "search", type: "search", placeholder: "Search ( / )", "aria-label": "Search" };
    createHtml("input", search, toolbar);
    createHtml("button", { id: "reset" }, toolbar, "Reset zoom");
  }

  function rebuildDocument() {
    svg.removeAttribute("viewBox");
    svg.style.overflow = "hidden";
    fitWindow();
    const holder = createSvg("foreignObject", { width: "100%", height: "100%" }, svg);
    const column = createHtml("div", { id: "window" }, holder);
    addToolbar(column);
    moveNotes(byId("above"), column);
    const scroller = createHtml("div", { id: "scroller" }, column);
    createSvg("svg", { id: "graph", width: "100%" }, scroller).append(byId("frames"));
    createHtml("p", { id: "details", role: "status" }, column);
    moveNotes(byId("below"), column);
  }

  rebuildDocument();
  window.addEventListener("resize", fitWindow);

  const { names, nodes } = readTree();
  const root = nodes[0];
  const address = new Address({ zoom: [], search: "" }, (view) => {
    byId("search").value = view.search;
    graph.show({ root, focus: nodeAt(root, view.zoom), found: findNames(names, view.search) });
  });
  const graph = new FlameGraph((node) => address.go({ zoom: pathTo(node) }));
  byId("reset").addEventListener("click", () => address.go({ zoom: [] }));
  connectSearch(byId("search"), address);
  address.start();
}
