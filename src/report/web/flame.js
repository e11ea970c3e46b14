"use strict";
// The flame graph that the SVG and the HTML page share.
/* exported createHtml, newNode, readTree, walk, percent, matcher, FlameGraph, searchOnSlash */

const ROW = 20;
const CHARACTER = 7;
const TEXT_INSET = 5;
const THINNEST = 0.4;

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
  return `${whole ? ((100 * part) / whole).toFixed(1) : "0.0"}%`;
}

function newNode(name, parent) {
  const node = { name, parent, children: [], colour: name.colour, count: 0, width: 0 };
  if (parent) parent.children.push(node);
  return node;
}

// The nodes come parents first: depth, name, samples, then a weight or the samples before and a colour.
function readTree() {
  const data = JSON.parse(document.getElementById("tree").textContent);
  const names = data.names.map(([text, colour, inlined]) => ({ text, colour, inlined }));
  const open = [];
  for (let at = 0; at < data.nodes.length; ) {
    const depth = data.nodes[at++];
    const node = (open[depth] = newNode(names[data.nodes[at++]], open[depth - 1]));
    node.count = data.nodes[at++];
    node.width = data.weighted ? data.nodes[at++] : node.count;
    if (!data.differential) continue;
    node.before = data.nodes[at++];
    node.colour = data.nodes[at++];
    node.width = node.count / (open[0].count || 1) + node.before / (open[0].before || 1);
  }
  return open[0];
}

// Without recursion, since a stack may be thousands of frames deep. `visit` returns false to prune.
function walk(root, visit) {
  const pending = [root];
  while (pending.length) {
    const node = pending.pop();
    if (visit(node) === false) continue;
    for (let i = node.children.length; i--; ) pending.push(node.children[i]);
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
    if (!known.has(name)) known.set(name, name.text.includes(query) || !!expression?.test(name.text));
    return known.get(name);
  };
}

class FlameGraph {
  // `view` gives the left edge and the width, and hears of the height and of what to describe.
  constructor(group, view) {
    Object.assign(this, { group, view, matches: null, drawn: new Map() });
    group.setAttribute("tabindex", "0");
    group.addEventListener("click", (event) => this.zoom(event.target.closest(".frame")?.node));
    group.addEventListener("mouseover", (event) => this.tell(event.target.closest(".frame")?.node));
    group.addEventListener("focus", () => this.tell(this.current));
    group.addEventListener("keydown", (event) => this.press(event));
  }

  show(root, hanging = false) {
    Object.assign(this, { root, hanging });
    this.zoom(root);
  }

  zoom(node) {
    if (!node) return;
    this.focus = this.current = node;
    this.draw();
  }

  // Returns what to say about the matches.
  search(query) {
    this.matches = query ? matcher(query) : null;
    this.draw();
    let width = 0;
    if (query) walk(this.root, (node) => !(node.parent && this.matches(node.name) && (width += node.width)));
    return query ? `Matched: ${percent(width, this.root.width)}` : "";
  }

  describe(node) {
    const { root } = this;
    const isChange = node.before !== undefined;
    const share = isChange ? `${percent(node.count, root.count)}, was ${percent(node.before, root.before)}` : percent(node.width, root.width);
    return `${node.name.text}${node.name.inlined ? " [inlined]" : ""} (${node.count} samples, ${share})`;
  }

  tell(node) {
    if (node) this.view.describe(this.describe(node));
  }

  layOut() {
    const boxes = [];
    const width = this.view.width();
    for (let node = this.focus; node; node = node.parent) boxes.push({ node, left: 0, width });
    boxes.reverse().forEach((box, depth) => Object.assign(box, { depth, isAncestor: box.node !== this.focus }));
    const scale = width / (this.focus.width || 1);
    for (let i = boxes.length - 1; i < boxes.length; i++) {
      let { left } = boxes[i];
      for (const node of boxes[i].node.children) {
        if (node.width * scale >= THINNEST) boxes.push({ node, left, width: node.width * scale, depth: boxes[i].depth + 1 });
        left += node.width * scale;
      }
    }
    return boxes;
  }

  drawBox({ node, left, width, isAncestor }, row, parent) {
    const { text, inlined } = node.name;
    const states = { inlined, ancestor: isAncestor, match: node.parent && this.matches?.(node.name), current: node === this.current };
    const classes = ["frame", `c${node.colour}`, ...Object.keys(states).filter((state) => states[state])];
    const frame = create("g", { class: classes.join(" "), transform: `translate(${this.view.left + left},${row * ROW})` }, parent);
    create("title", {}, frame).textContent = this.describe(node);
    create("rect", { rx: 3, height: ROW - 1, width: width > 2 ? width - 1 : width }, frame);
    const room = Math.floor((width - 2 * TEXT_INSET) / CHARACTER);
    if (room >= 3) create("text", { x: TEXT_INSET, y: 14 }, frame).textContent = text.length > room ? `${text.slice(0, room - 1)}…` : text;
    frame.node = node;
    this.drawn.set(node, frame);
  }

  draw() {
    const boxes = this.layOut();
    const deepest = boxes[boxes.length - 1].depth;
    const frames = document.createDocumentFragment();
    this.drawn.clear();
    for (const box of boxes) this.drawBox(box, this.hanging ? box.depth : deepest - box.depth, frames);
    this.group.replaceChildren(frames);
    this.group.classList.toggle("searching", !!this.matches);
    this.view.resize((deepest + 1) * ROW);
  }

  neighbour(key) {
    const { current } = this;
    const visible = (node) => (node?.children ?? []).filter((child) => this.drawn.has(child));
    if (key === (this.hanging ? "ArrowUp" : "ArrowDown")) return current.parent;
    if (key === "ArrowUp" || key === "ArrowDown") return visible(current).sort((a, b) => b.width - a.width)[0];
    const siblings = visible(current.parent);
    return siblings[siblings.indexOf(current) + (key === "ArrowLeft" ? -1 : 1)];
  }

  press(event) {
    if (event.key === "Enter" || event.key === " ") this.zoom(this.current);
    else if (event.key === "Escape") this.zoom(this.root);
    else if (event.key.startsWith("Arrow")) {
      this.drawn.get(this.current)?.classList.remove("current");
      this.current = this.neighbour(event.key) ?? this.current;
      this.drawn.get(this.current)?.classList.add("current");
    } else return;
    this.tell(this.current);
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
