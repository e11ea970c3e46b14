// Draws a call tree as a flame graph, for the SVG and for the HTML page.
/* global byId, createSvg, onWidthChange, fullName, sumOfMatches, describeShare */
/* exported FlameGraph */

// Sizes in pixels, as in flame_frames.c, which gives their reasons.
const ROW_HEIGHT = 20;
const FRAME_GAP = 1;
const CORNER_RADIUS = 3;
const CHARACTER_WIDTH = 7;
const TEXT_INSET = 5;
const TEXT_BASELINE = 14;
const THINNEST_FRAME = 0.4;
const SHORTEST_CAPTION = 3; // characters

// Frames with this share of all samples look like one trunk, and tell nothing of where time goes.
const TRUNK_SHARE = 0.9;
// So many callers stay in view when a tall graph is scrolled to a frame.
const CONTEXT_ROWS = 2;
// Beyond so many rows, a tower of frames that are too thin for their names is not worth the room.
const ROWS_FOR_THIN_FRAMES = 12;

// As much of the name as fits in a frame of that width.
function caption(name, width) {
  const room = Math.floor((width - 2 * TEXT_INSET) / CHARACTER_WIDTH);
  if (room < SHORTEST_CAPTION) return "";
  return name.length > room ? `${name.slice(0, room - 1)}…` : name;
}

function nodeOfEvent(event) {
  return event.target.closest(".frame")?.node;
}

function endOfTrunk(root) {
  let node = root;
  for (;;) {
    const next = node.children.find((child) => child.width > TRUNK_SHARE * root.width);
    if (!next) return node;
    node = next;
  }
}

// It takes over #frames in the svg #graph, which scrolls in #scroller, and writes into #details and
// #matched.
class FlameGraph {
  // `onZoom` is given the node that the reader asks for, and has to call `show`.
  constructor(onZoom) {
    this.onZoom = onZoom;
    this.group = byId("frames");
    this.scroller = byId("scroller");
    this.root = null;
    this.focus = null; // the node that is zoomed to the full width
    this.hanging = false; // whether the root is at the top
    this.found = null; // the set of names that the search finds
    this.chosen = ""; // the name of the chosen function
    this.current = null; // the node that the keyboard is on
    this.drawn = new Map(); // the element of each node that has one
    this.height = 0; // in pixels
    this.tallest = 0; // the scroller's greatest height so far

    const { group } = this;
    byId("graph").removeAttribute("viewBox");
    group.replaceChildren();
    group.removeAttribute("transform");
    group.setAttribute("tabindex", "0");
    group.setAttribute("role", "application");
    group.setAttribute("aria-label", "Flame graph. Arrow keys move, Enter zooms, Escape resets.");
    group.addEventListener("click", (event) => this.zoom(nodeOfEvent(event)));
    group.addEventListener("mouseover", (event) => this.showDetails(nodeOfEvent(event)));
    group.addEventListener("focus", () => this.showDetails(this.current));
    group.addEventListener("keydown", (event) => this.press(event));
    onWidthChange(this.scroller, () => this.draw());
  }

  show({ root, focus, hanging = false, found, chosen = "" }) {
    const hasMoved = focus !== this.focus;
    const isNewlyChosen = chosen !== this.chosen;
    Object.assign(this, { root, focus, hanging, found, chosen });
    if (hasMoved) this.current = focus;
    this.draw();
    if (hasMoved) this.scrollTo(focus === root && !hanging ? endOfTrunk(root) : focus);
    if (isNewlyChosen && focus.name.text !== chosen) this.scrollToChosen();
    byId("matched").textContent = this.describeMatches();
    byId("details").textContent = "Click a frame to zoom, or use the arrow keys, Enter and Escape.";
  }

  zoom(node) {
    if (!node) return;
    this.onZoom(node);
    this.showDetails(node);
    // The page around the graph may have moved too.
    if (node !== this.root) this.reveal(node);
  }

  // The root is no function, so it is never chosen and never matches.
  isChosen(node) {
    return node.parent !== null && node.name.text === this.chosen;
  }

  isMatch(node) {
    if (!this.found) return this.isChosen(node);
    return node.parent !== null && this.found.has(node.name.text);
  }

  // Whether a frame that passes the test is the focus, or calls it, or is called from it.
  isInZoomedPart(test) {
    for (let node = this.focus; node; node = node.parent) if (test(node)) return true;
    return sumOfMatches(this.focus, test).width > 0;
  }

  describeMatches() {
    if (!this.found && !this.chosen) return "";
    const isMatch = (node) => this.isMatch(node);
    const sum = sumOfMatches(this.root, isMatch);
    const words = `Matched: ${describeShare(sum, this.root)}`;
    return sum.width && !this.isInZoomedPart(isMatch) ? `${words}, all outside the zoomed part` : words;
  }

  describe(node) {
    return `${fullName(node)} (${Math.round(node.count)} samples, ${describeShare(node, this.root)})`;
  }

  showDetails(node) {
    if (node) byId("details").textContent = this.describe(node);
  }

  // The boxes from the root to the focus, which all have the full width.
  layOutAncestors(width) {
    const nodes = [];
    for (let node = this.focus; node; node = node.parent) nodes.push(node);
    nodes.reverse();
    return nodes.map((node) => ({ node, left: 0, width, isAncestor: node !== this.focus }));
  }

  // The visible boxes, row by row.
  layOut() {
    const fullWidth = this.scroller.clientWidth;
    const scale = fullWidth / (this.focus.width || 1);
    const boxes = this.layOutAncestors(fullWidth);
    // From the focus on, each box adds its children to the end of the list.
    for (let i = boxes.length - 1; i < boxes.length; i++) {
      let { left } = boxes[i];
      for (const node of boxes[i].node.children) {
        const width = node.width * scale;
        if (width >= THINNEST_FRAME) boxes.push({ node, left, width });
        left += width;
      }
    }
    return boxes;
  }

  classesOf({ node, isAncestor }) {
    const classes = ["frame", `c${node.colour}`];
    if (node.name.inlined) classes.push("inlined");
    if (isAncestor) classes.push("ancestor");
    if (this.isMatch(node)) classes.push("match");
    if (this.isChosen(node)) classes.push("chosen");
    if (node === this.current) classes.push("current");
    return classes.join(" ");
  }

  // From the top of the graph, in pixels.
  topOf(node) {
    return this.hanging ? node.depth * ROW_HEIGHT : this.height - (node.depth + 1) * ROW_HEIGHT;
  }

  drawBox(box, parent) {
    const { node, left, width } = box;
    const transform = `translate(${left},${this.topOf(node)})`;
    const frame = createSvg("g", { class: this.classesOf(box), transform }, parent);
    createSvg("title", {}, frame).textContent = this.describe(node);
    const gap = width > 2 * FRAME_GAP ? FRAME_GAP : 0;
    createSvg("rect", { rx: CORNER_RADIUS, height: ROW_HEIGHT - FRAME_GAP, width: width - gap }, frame);
    const text = caption(node.name.text, width);
    if (text) createSvg("text", { x: TEXT_INSET, y: TEXT_BASELINE }, frame).textContent = text;
    frame.node = node;
    this.drawn.set(node, frame);
  }

  // The scroller never shrinks, so that a zoom moves nothing else. The styles limit its height.
  resize(boxes) {
    const rows = boxes.at(-1).node.depth + 1;
    const lastNamed = boxes.findLast(({ node, width }) => caption(node.name.text, width)) ?? boxes[0];
    const rowsWorthRoom = Math.max(lastNamed.node.depth + 1 + CONTEXT_ROWS, ROWS_FOR_THIN_FRAMES);
    this.height = rows * ROW_HEIGHT;
    this.tallest = Math.max(this.tallest, Math.min(rows, rowsWorthRoom) * ROW_HEIGHT);
    this.scroller.style.height = `${this.tallest}px`;
    this.scroller.classList.toggle("hanging", this.hanging);
    byId("graph").setAttribute("height", this.height);
  }

  draw() {
    const boxes = this.layOut();
    this.resize(boxes);
    const frames = document.createDocumentFragment();
    this.drawn.clear();
    for (const box of boxes) this.drawBox(box, frames);
    this.group.replaceChildren(frames);
    this.group.classList.toggle("searching", this.found !== null);
  }

  // Scrolls a tall graph so that it shows the node, and as much as it can of what that calls. The
  // root stays in view if that leaves half of the room for those.
  scrollTo(node) {
    const room = this.scroller.clientHeight;
    const isNearRoot = node.depth * ROW_HEIGHT < room / 2;
    const hidden = isNearRoot ? 0 : (node.depth - CONTEXT_ROWS) * ROW_HEIGHT;
    this.scroller.scrollTop = this.hanging ? hidden : this.height - room - hidden;
  }

  // Scrolls no further than it takes to show the node.
  reveal(node) {
    this.drawn.get(node)?.scrollIntoView({ block: "nearest" });
  }

  scrollToChosen() {
    const chosen = [...this.drawn.keys()].filter((node) => this.isChosen(node));
    const [widest] = chosen.sort((a, b) => b.width - a.width);
    if (widest) this.scrollTo(widest);
  }

  visibleChildren(node) {
    if (!node) return [];
    return node.children.filter((child) => this.drawn.has(child));
  }

  // The node that an arrow key leads to, if there is one.
  neighbour(key) {
    const { current } = this;
    const towardsRoot = this.hanging ? "ArrowUp" : "ArrowDown";
    if (key === towardsRoot) return current.parent;
    if (key === "ArrowUp" || key === "ArrowDown") {
      const widestFirst = this.visibleChildren(current).sort((a, b) => b.width - a.width);
      return widestFirst[0];
    }
    const siblings = this.visibleChildren(current.parent);
    const step = key === "ArrowLeft" ? -1 : 1;
    return siblings[siblings.indexOf(current) + step];
  }

  moveTo(node) {
    if (!node) return;
    this.drawn.get(this.current)?.classList.remove("current");
    this.current = node;
    this.drawn.get(node)?.classList.add("current");
    this.reveal(node);
  }

  press(event) {
    // Alt with an arrow is the browser's Back and Forward.
    if (event.altKey) return;
    if (event.key === "Enter" || event.key === " ") this.zoom(this.current);
    else if (event.key === "Escape") this.zoom(this.root);
    else if (event.key.startsWith("Arrow")) this.moveTo(this.neighbour(event.key));
    else return;
    this.showDetails(this.current);
    event.preventDefault();
  }
}
