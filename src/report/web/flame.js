"use strict";
// The flame graph that the SVG and the HTML page share.
/* exported createHtml, newNode, readTree, walk, percent, matcher, FlameGraph, searchOnSlash */

// Sizes in pixels, as in svg.c, which gives their reasons.
const ROW_HEIGHT = 20;
const FRAME_GAP = 1;
const CORNER_RADIUS = 3;
const CHARACTER_WIDTH = 7;
const TEXT_INSET = 5;
const TEXT_BASELINE = 14;
const THINNEST_FRAME = 0.4;
const SHORTEST_CAPTION = 3; // characters

function create(tag, attributes, parent, namespace = "http://www.w3.org/2000/svg") {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function createHtml(tag, attributes, parent, text = "") {
  const element = create(tag, attributes, parent, "http://www.w3.org/1999/xhtml");
  element.textContent = text;
  return element;
}

function percent(part, whole) {
  const value = whole ? (100 * part) / whole : 0;
  return `${value.toFixed(1)}%`;
}

function newNode(name, parent) {
  const node = { name, parent, children: [], colour: name.colour, count: 0, periods: 0, width: 0 };
  if (parent) parent.children.push(node);
  return node;
}

// The nodes are one flat list of numbers, parents first: depth, name, samples, the periods that
// those stand for if the sampler slowed down, then a weight, or the periods before and a colour.
function readTree() {
  const data = JSON.parse(document.getElementById("tree").textContent);
  const names = data.names.map(([text, colour, inlined]) => ({ text, colour, inlined }));
  let position = 0;
  function nextNumber() {
    position += 1;
    return data.nodes[position - 1];
  }
  const latestAtDepth = [];
  while (position < data.nodes.length) {
    const depth = nextNumber();
    const name = names[nextNumber()];
    const node = newNode(name, latestAtDepth[depth - 1]);
    latestAtDepth[depth] = node;
    node.count = nextNumber();
    node.periods = data.slowed ? nextNumber() : node.count;
    node.width = data.weighted ? nextNumber() : node.count;
    if (data.differential) {
      const root = latestAtDepth[0];
      node.before = nextNumber();
      node.colour = nextNumber();
      const whole = data.milliseconds ?? { before: 1, after: 1 };
      const before = (whole.before * node.before) / (root.before || 1);
      const after = (whole.after * node.periods) / (root.periods || 1);
      node.width = before + after;
      if (data.milliseconds) node.milliseconds = { before, after };
    }
  }
  return latestAtDepth[0];
}

// Without recursion, since a stack may be thousands of frames deep. `visit` returns false to prune.
function walk(root, visit) {
  const pending = [root];
  while (pending.length) {
    const node = pending.pop();
    if (visit(node) === false) continue;
    for (let i = node.children.length - 1; i >= 0; i--) pending.push(node.children[i]);
  }
}

// A query is plain text or a regular expression, whichever matches.
function matcher(query) {
  const known = new Map();
  let expression = null;
  try {
    expression = new RegExp(query, "i");
  } catch {
    // Plain text still matches.
  }
  return (name) => {
    if (!known.has(name)) {
      const isMatch = name.text.includes(query) || Boolean(expression?.test(name.text));
      known.set(name, isMatch);
    }
    return known.get(name);
  };
}

// As much of the name as fits in a frame of that width.
function caption(name, width) {
  const room = Math.floor((width - 2 * TEXT_INSET) / CHARACTER_WIDTH);
  if (room < SHORTEST_CAPTION) return "";
  return name.length > room ? `${name.slice(0, room - 1)}…` : name;
}

function nodeOfEvent(event) {
  return event.target.closest(".frame")?.node;
}

class FlameGraph {
  // `view` gives the left edge and the width, and hears of the height and of what to describe.
  constructor(group, view) {
    this.group = group;
    this.view = view;
    this.root = null;
    this.hanging = false; // whether the root is at the top
    this.focus = null; // the node that is zoomed to the full width
    this.current = null; // the node that the keyboard is on
    this.matches = null; // the search's test for a name
    this.drawn = new Map(); // the element of each node that has one
    group.setAttribute("tabindex", "0");
    group.addEventListener("click", (event) => this.zoom(nodeOfEvent(event)));
    group.addEventListener("mouseover", (event) => this.showDetails(nodeOfEvent(event)));
    group.addEventListener("focus", () => this.showDetails(this.current));
    group.addEventListener("keydown", (event) => this.press(event));
  }

  show(root, hanging = false) {
    this.root = root;
    this.hanging = hanging;
    this.zoom(root);
  }

  zoom(node) {
    if (!node) return;
    this.focus = node;
    this.current = node;
    this.draw();
  }

  // The root is no function, so it never matches.
  isMatch(node) {
    if (!this.matches || !node.parent) return false;
    return this.matches(node.name);
  }

  // A match inside a match is not counted again.
  matchedWidth() {
    let width = 0;
    walk(this.root, (node) => {
      if (!this.isMatch(node)) return true;
      width += node.width;
      return false;
    });
    return width;
  }

  // Returns what to say about the matches.
  search(query) {
    this.matches = query ? matcher(query) : null;
    this.draw();
    if (!query) return "";
    return `Matched: ${percent(this.matchedWidth(), this.root.width)}`;
  }

  describeShare(node) {
    const { root } = this;
    const times = node.milliseconds;
    if (times) return `${times.after.toFixed(1)} ms, was ${times.before.toFixed(1)} ms`;
    if (node.before === undefined) return percent(node.width, root.width);
    return `${percent(node.periods, root.periods)}, was ${percent(node.before, root.before)}`;
  }

  describe(node) {
    const mark = node.name.inlined ? " [inlined]" : "";
    return `${node.name.text}${mark} (${node.count} samples, ${this.describeShare(node)})`;
  }

  showDetails(node) {
    if (node) this.view.describe(this.describe(node));
  }

  // The boxes from the root to the focus, which all have the full width.
  layOutAncestors(width) {
    const nodes = [];
    for (let node = this.focus; node; node = node.parent) nodes.push(node);
    nodes.reverse();
    return nodes.map((node, depth) => ({ node, depth, left: 0, width, isAncestor: node !== this.focus }));
  }

  // The visible boxes, row by row.
  layOut() {
    const fullWidth = this.view.width();
    const scale = fullWidth / (this.focus.width || 1);
    const boxes = this.layOutAncestors(fullWidth);
    // From the focus on, each box adds its children to the end of the list.
    for (let i = boxes.length - 1; i < boxes.length; i++) {
      const parent = boxes[i];
      let left = parent.left;
      for (const node of parent.node.children) {
        const width = node.width * scale;
        if (width >= THINNEST_FRAME) boxes.push({ node, depth: parent.depth + 1, left, width });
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
    if (node === this.current) classes.push("current");
    return classes.join(" ");
  }

  drawBox(box, row, parent) {
    const { node, left, width } = box;
    const transform = `translate(${this.view.left + left},${row * ROW_HEIGHT})`;
    const frame = create("g", { class: this.classesOf(box), transform }, parent);
    create("title", {}, frame).textContent = this.describe(node);
    const gap = width > 2 * FRAME_GAP ? FRAME_GAP : 0;
    create("rect", { rx: CORNER_RADIUS, height: ROW_HEIGHT - FRAME_GAP, width: width - gap }, frame);
    const text = caption(node.name.text, width);
    if (text) create("text", { x: TEXT_INSET, y: TEXT_BASELINE }, frame).textContent = text;
    frame.node = node;
    this.drawn.set(node, frame);
  }

  draw() {
    const boxes = this.layOut();
    const deepest = boxes[boxes.length - 1].depth;
    const frames = document.createDocumentFragment();
    this.drawn.clear();
    for (const box of boxes) {
      const row = this.hanging ? box.depth : deepest - box.depth;
      this.drawBox(box, row, frames);
    }
    this.group.replaceChildren(frames);
    this.group.classList.toggle("searching", this.matches !== null);
    this.view.resize((deepest + 1) * ROW_HEIGHT);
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
  }

  press(event) {
    if (event.key === "Enter" || event.key === " ") this.zoom(this.current);
    else if (event.key === "Escape") this.zoom(this.root);
    else if (event.key.startsWith("Arrow")) this.moveTo(this.neighbour(event.key));
    else return;
    this.showDetails(this.current);
    event.preventDefault();
  }
}

function searchOnSlash(input) {
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    input.focus();
    event.preventDefault();
  });
}
