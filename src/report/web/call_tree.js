// The call tree behind a flame graph. A node's `count` is its samples, and its `amount` is what every
// share is made of: the samples too, or their periods or weights. Both include its descendants'.
/* global readData, percent */
/* exported newNode, readTree, walk, fullName, pathTo, nodeAt, sumOfMatches, describeShare */

function newNode(name, parent) {
  const depth = parent ? parent.depth + 1 : 0;
  const node = { name, parent, depth, children: [], colour: name.colour, count: 0, amount: 0, width: 0 };
  if (parent) parent.children.push(node);
  return node;
}

// The sum of both sides leaves room for what has gone as well as for what is new.
function setDifferentialWidth(node, root, milliseconds) {
  const whole = milliseconds ?? { before: 1, after: 1 };
  const before = (whole.before * node.before) / (root.before || 1);
  const after = (whole.after * node.amount) / (root.amount || 1);
  node.width = before + after;
}

// Reads what put_flame_data wrote. Returns the names, and the nodes with parents first.
function readTree() {
  const data = readData("tree");
  const names = data.names.map(([text, colour, inlined]) => ({ text, colour, inlined }));
  let position = 0;
  function nextNumber() {
    position += 1;
    return data.nodes[position - 1];
  }
  const nodes = [];
  const latestAtDepth = [];
  while (position < data.nodes.length) {
    const depth = nextNumber();
    const name = names[nextNumber()];
    const node = newNode(name, depth ? latestAtDepth[depth - 1] : null);
    nodes.push(node);
    latestAtDepth[depth] = node;
    node.count = nextNumber();
    node.amount = data.weighted ? nextNumber() : node.count;
    node.width = node.amount;
    if (data.differential) {
      node.before = nextNumber();
      node.colour = nextNumber();
      setDifferentialWidth(node, nodes[0], data.milliseconds);
    }
  }
  nodes[0].milliseconds = data.milliseconds;
  return { names, nodes };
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

function fullName(node) {
  return node.name.inlined ? `${node.name.text} [inlined]` : node.name.text;
}

// The names that lead from the root to a node. They also fit a later profile of the same firmware.
function pathTo(node) {
  const path = [];
  for (let step = node; step.parent; step = step.parent) path.push(fullName(step));
  return path.reverse();
}

// Follows a path as far as it has samples.
function nodeAt(root, path) {
  let node = root;
  for (const name of path) {
    const child = node.children.find((candidate) => fullName(candidate) === name);
    if (!child?.width) break;
    node = child;
  }
  return node;
}

// Adds up the nodes from `top` on that pass the test. A match inside a match is not counted again.
function sumOfMatches(top, isMatch) {
  const sum = { amount: 0, before: 0, width: 0 };
  walk(top, (node) => {
    if (!node.width) return false;
    if (!isMatch(node)) return true;
    sum.amount += node.amount;
    sum.before += node.before ?? 0;
    sum.width += node.width;
    return false;
  });
  return sum;
}

// For a node or a sum of nodes. A differential graph's widths are no profile's, so it gives both.
function describeShare(part, root) {
  if (root.before === undefined) return percent(part.amount, root.amount);
  if (!root.milliseconds) return `${percent(part.amount, root.amount)}, was ${percent(part.before, root.before)}`;
  const after = (root.milliseconds.after * part.amount) / (root.amount || 1);
  const before = (root.milliseconds.before * part.before) / (root.before || 1);
  return `${after.toFixed(1)} ms, was ${before.toFixed(1)} ms`;
}
