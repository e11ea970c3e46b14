// Reads a trace with the engine of Chrome's DevTools, and prints what it found as JSON.
import fs from 'node:fs';
import {analyzeEvents} from '@paulirish/trace_engine/analyze-trace.mjs';

const {traceEvents} = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));

// Given both kinds of events at once, the engine would merge them into one tree.
async function parse(keeps) {
  const {parsedTrace} = await analyzeEvents(traceEvents.filter(keeps));
  return parsedTrace.data;
}

function slicesBelow(nodes, outer) {
  return [...nodes].flatMap(({entry, children}) => {
    const stack = [...outer, entry.name];
    return [[stack.join(';'), entry.ts, entry.dur ?? null], ...slicesBelow(children, stack)];
  });
}

function stackOf(node) {
  return node.parent ? [...stackOf(node.parent), node.functionName] : [];
}

function samplesOf(profile) {
  return profile.samples.map((id, i) => [
    stackOf(profile.nodeById(id)).join(';'),
    Math.round(profile.timestamps[i] * 1000),
  ]);
}

const lanes = {};
const sampled = (await parse(event => event.ph !== 'X')).Samples.profilesInProcess;
const {Renderer, Meta} = await parse(event => event.ph !== 'P');
for (const [pid, {threads}] of Renderer.processes) {
  for (const [tid, thread] of threads) {
    const profile = sampled.get(pid)?.get(tid)?.parsedProfile;
    lanes[`${Meta.processNames.get(pid).args.name}/${thread.name}`] = {
      slices: slicesBelow(thread.tree?.roots ?? [], []),
      samples: profile ? samplesOf(profile) : [],
    };
  }
}
console.log(JSON.stringify(lanes));
