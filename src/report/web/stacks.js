// The page's stacks, and all that is added up from those that the reader has chosen.
/* global readData, readTree, newNode */
/* exported newSum, addTo, Stacks */

// Most nodes have a child or two, for which a Map costs more than a search.
const FEWEST_CHILDREN_TO_INDEX = 8;

function newSum() {
  return { count: 0, amount: 0 };
}

function addTo(sum, added) {
  sum.count += added.count;
  sum.amount += added.amount;
}

// Rows with a self and a total sum, by any key. A key counts once in a stack, however often it recurs.
class Tally {
  constructor() {
    this.byKey = new Map();
  }

  rowOf(key) {
    let row = this.byKey.get(key);
    if (!row) {
      row = { key, self: newSum(), total: newSum(), lastStack: null };
      this.byKey.set(key, row);
    }
    return row;
  }

  addSelf(key, stack) {
    addTo(this.rowOf(key).self, stack.shown);
  }

  addTotal(key, stack) {
    const row = this.rowOf(key);
    if (row.lastStack !== stack) addTo(row.total, stack.shown);
    row.lastStack = stack;
  }

  rows() {
    return [...this.byKey.values()];
  }

  largestFirst() {
    return this.rows().sort((a, b) => b.total.amount - a.total.amount);
  }
}

// `nodes` has each node of the tree, with parents first.
function findOrAddChild(node, name, nodes) {
  if (node.children.length >= FEWEST_CHILDREN_TO_INDEX) {
    node.index ??= new Map(node.children.map((child) => [child.name, child]));
  }
  const found = node.index ? node.index.get(name) : node.children.find((child) => child.name === name);
  if (found) return found;
  const added = newNode(name, node);
  node.index?.set(name, added);
  nodes.push(added);
  return added;
}

class Stacks {
  // Reads what put_page_stacks wrote.
  constructor() {
    const data = readData("stacks");
    const { names, nodes } = readTree();
    const lines = data.lines.map(([name, file, number, text, remark]) => {
      return { name: names[name].text, file, number, text, remark };
    });
    this.names = names;
    this.nodes = nodes;
    this.invertedNodes = null; // made when they are first asked for
    this.periodsPerSecond = data.periodsPerSecond; // 0 if amounts are no times
    this.hasLines = lines.length > 0;
    this.all = data.stacks.map(([count, amount, node, thread, isIdle, leafLine, ...callerLines]) => ({
      whole: { count, amount },
      shown: newSum(), // the part of it that is in view
      node: nodes[node],
      invertedNode: null,
      thread: data.threads[thread],
      isIdle: Boolean(isIdle),
      leafLine: lines[leafLine] ?? null,
      callerLines: callerLines.map((line) => lines[line]),
    }));
    this.inView = [];
    this.total = newSum();
  }

  // `sums` has a sum for each stack, and `isWanted` says which stacks to keep.
  choose(sums, isWanted) {
    this.inView = [];
    this.total = newSum();
    this.all.forEach((stack, index) => {
      stack.shown = sums[index];
      if (!stack.shown.count || !isWanted(stack)) return;
      this.inView.push(stack);
      addTo(this.total, stack.shown);
    });
  }

  // Counts the stacks in view into a tree's nodes, and returns its root.
  fillTree(nodes, nodeOf) {
    for (const node of nodes) {
      node.count = 0;
      node.amount = 0;
    }
    for (const stack of this.inView) addTo(nodeOf(stack), stack.shown);
    for (let i = nodes.length - 1; i >= 0; i--) {
      const node = nodes[i];
      node.width = node.amount;
      if (node.parent) addTo(node.parent, node);
    }
    return nodes[0];
  }

  tree() {
    return this.fillTree(this.nodes, (stack) => stack.node);
  }

  invert() {
    const nodes = [newNode(this.nodes[0].name, null)];
    for (const stack of this.all) {
      let inverted = nodes[0];
      for (let node = stack.node; node.parent; node = node.parent) {
        inverted = findOrAddChild(inverted, node.name, nodes);
      }
      stack.invertedNode = inverted;
    }
    return nodes;
  }

  // The leaves come first, and the widest is on the left.
  invertedTree() {
    this.invertedNodes ??= this.invert();
    const root = this.fillTree(this.invertedNodes, (stack) => stack.invertedNode);
    for (const node of this.invertedNodes) node.children.sort((a, b) => b.width - a.width);
    return root;
  }

  // A row for each function in view, whose key is its name.
  functions() {
    const tally = new Tally();
    for (const stack of this.inView) {
      tally.addSelf(stack.node.name.text, stack);
      for (let node = stack.node; node.parent; node = node.parent) tally.addTotal(node.name.text, stack);
    }
    return tally.rows();
  }

  // The set of all stacks, in view or not, that have a frame with one of these names.
  containing(wanted) {
    const found = new Set();
    for (const stack of this.all) {
      let { node } = stack;
      while (node.parent && !wanted.has(node.name.text)) node = node.parent;
      if (node.parent) found.add(stack);
    }
    return found;
  }

  neighboursOf(name) {
    const callers = new Tally();
    const callees = new Tally();
    for (const stack of this.inView) {
      for (let node = stack.node; node.depth > 1; node = node.parent) {
        const callee = node.name.text;
        const caller = node.parent.name.text;
        if (callee === name) callers.addTotal(caller, stack);
        if (caller === name) callees.addTotal(callee, stack);
      }
    }
    return { callers: callers.largestFirst(), callees: callees.largestFirst() };
  }

  // A row for each line of the function. Its total includes the calls that the line makes.
  linesOf(name) {
    const tally = new Tally();
    // The called and the inlined copy of a function have their lines in common.
    const firstAtPlace = new Map();
    function keyOf(line) {
      const place = `${line.file}:${line.number}`;
      if (!firstAtPlace.has(place)) firstAtPlace.set(place, line);
      return firstAtPlace.get(place);
    }
    for (const stack of this.inView) {
      if (stack.leafLine?.name === name) tally.addSelf(keyOf(stack.leafLine), stack);
      for (const line of [stack.leafLine, ...stack.callerLines]) {
        if (line?.name === name) tally.addTotal(keyOf(line), stack);
      }
    }
    return tally.largestFirst();
  }
}
