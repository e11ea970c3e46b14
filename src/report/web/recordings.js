// When each sample was taken. Recordings lie end to end on one axis of microseconds, and the tracks
// of several CPUs lie side by side. A range is { from, to }, and does not include `to`.
/* global readData, newSum, addTo, MICROSECONDS_IN_A_SECOND */
/* exported Recordings */

const MILLIHERTZ_IN_A_HERTZ = 1000;
// Perf text of a whole machine has hundreds of threads. The least busy share the last lane.
const MOST_LANES = 40;
// The sampler's dither lengthens an interval by up to a quarter, and a delay by some more. One of more
// than this many periods holds a gap, or samples that a filter has left out.
const LONGEST_INTERVAL = 1.6;
// A flight recorder keeps only the end of its run. The axis leaves out an empty start that is more
// than this part of a recording.
const LATE_START = 0.1;
// The period that is drawn for perf text that shows none: perf's 4000 Hz.
const USUAL_PERF_PERIOD = 250;
// Hardly anyone samples faster, so closer samples are those of several CPUs at one tick.
const SHORTEST_PERF_PERIOD = 100;

// Reads a track that put_page_timeline wrote. Its times still count from its own start.
function readTrack(data, markNames, stacks) {
  const SAMPLE_FIELDS = 4;
  const EVENT_FIELDS = 3;
  const track = { ...data, samples: [], marks: [], gaps: [] };
  // For an amount of 1. Perf text has no rate.
  track.period = data.amountMillihertz ? (MICROSECONDS_IN_A_SECOND * MILLIHERTZ_IN_A_HERTZ) / data.amountMillihertz : 0;
  let time = 0;
  for (let i = 0; i < data.samples.length; i += SAMPLE_FIELDS) {
    time += data.samples[i];
    const row = data.samples[i + 1];
    const count = data.samples[i + 2];
    const amount = data.samples[i + 3];
    // The time between its instants, if it has several.
    const step = count > 1 ? (amount * track.period) / count : 0;
    if (count) track.samples.push({ time, row, stack: stacks[row], count, amount, step, length: 0 });
  }
  time = 0;
  for (let i = 0; i < data.events.length; i += EVENT_FIELDS) {
    const [interval, length, mark] = data.events.slice(i, i + EVENT_FIELDS);
    time += interval;
    if (mark in markNames) track.marks.push({ time, name: markNames[mark] });
    else track.gaps.push({ time, length });
  }
  return track;
}

// A sample stands for the time before it.
function setLengthsByRate(track) {
  let before = -Infinity;
  for (const sample of track.samples) {
    const nominal = sample.amount * track.period;
    const interval = sample.time - before;
    sample.length = interval <= LONGEST_INTERVAL * nominal ? interval : nominal;
    before = sample.time;
  }
}

// While a thread runs its samples come one period apart, so the median interval is about that.
function setLengthsByIntervals(track) {
  const latest = new Map();
  const intervals = [];
  for (const { stack, time } of track.samples) {
    const interval = time - (latest.get(stack.thread) ?? time);
    if (interval >= SHORTEST_PERF_PERIOD) intervals.push(interval);
    latest.set(stack.thread, time);
  }
  const sorted = Float64Array.from(intervals).sort();
  const period = sorted[Math.floor(sorted.length / 2)] ?? USUAL_PERF_PERIOD;
  for (const sample of track.samples) sample.length = period;
}

// The first track of each CPU makes the first recording, and so on.
function groupIntoRecordings(tracks) {
  const recordings = [];
  const tracksOfCpu = new Map();
  for (const track of tracks) {
    const index = tracksOfCpu.get(track.cpu) ?? 0;
    tracksOfCpu.set(track.cpu, index + 1);
    recordings[index] ??= { tracks: [] };
    recordings[index].tracks.push(track);
  }
  return recordings;
}

// The range that a track has, in its own time. After --from and the like, that is what was kept.
function extentOf({ samples, gaps, length }, isCut) {
  if (!samples.length) return { from: Infinity, to: isCut ? 0 : length + 1 };
  const start = Math.max(Math.floor(samples[0].time - samples[0].length), 0);
  if (isCut) return { from: start, to: samples.at(-1).time + 1 };
  const earliest = Math.min(start, gaps[0]?.time ?? Infinity);
  return { from: earliest > LATE_START * length ? earliest : 0, to: length + 1 };
}

// Moves a recording onto the axis, so that it starts at `start`, or for null where its times say.
function place(recording, start, isCut) {
  const extents = recording.tracks.map((track) => extentOf(track, isCut));
  const to = Math.max(...extents.map((extent) => extent.to));
  const from = Math.min(to, ...extents.map((extent) => extent.from));
  recording.zero = start === null ? 0 : start - from;
  recording.from = recording.zero + from;
  recording.to = recording.zero + to;
  if (!recording.zero) return;
  for (const track of recording.tracks) {
    for (const list of [track.samples, track.marks, track.gaps]) {
      for (const timed of list) timed.time += recording.zero;
    }
  }
}

// How many of a sample's instants come at `limit` or later. A long sleep has many, as in --from.
function instantsFrom(limit, sample) {
  if (sample.time < limit) return 0;
  if (!sample.step) return sample.count;
  return Math.min(Math.floor((sample.time - limit) / sample.step) + 1, sample.count);
}

function instantsIn(range, sample) {
  return instantsFrom(range.from, sample) - instantsFrom(range.to, sample);
}

class Recordings {
  constructor(stacks) {
    const data = readData("times");
    this.stacks = stacks;
    this.isPartial = Boolean(data.isPartial);
    this.tracks = data.tracks.map((track) => readTrack(track, data.marks, stacks));
    for (const track of this.tracks) {
      if (track.period) setLengthsByRate(track);
      else setLengthsByIntervals(track);
    }
    this.list = groupIntoRecordings(this.tracks);
    let end = null;
    for (const recording of this.list) {
      place(recording, end, data.isCut);
      end = recording.to;
    }
    this.whole = { from: this.list[0]?.from ?? 0, to: end ?? 0 };
    this.marks = this.tracks.flatMap((track) => track.marks).sort((a, b) => a.time - b.time);
    this.lanes = this.makeLanes();
  }

  // A lane for each thread of each CPU: interrupts first, then the busiest.
  makeLanes() {
    const hasSeveralCpus = this.tracks.some((track) => track.cpu !== this.tracks[0].cpu);
    const lanes = [];
    const lanesOfCpu = new Map();
    for (const { cpu, samples } of this.tracks) {
      if (!lanesOfCpu.has(cpu)) lanesOfCpu.set(cpu, new Map());
      const byThread = lanesOfCpu.get(cpu);
      for (const sample of samples) {
        const { thread, isIdle } = sample.stack;
        if (!byThread.has(thread)) {
          const label = hasSeveralCpus ? `cpu${cpu} ${thread}` : thread;
          lanes.push({ cpu, thread, label, isInterrupt: thread === "[interrupt]", busy: 0, samples: [] });
          byThread.set(thread, lanes.at(-1));
        }
        const lane = byThread.get(thread);
        lane.samples.push(sample);
        if (!isIdle) lane.busy += sample.amount;
      }
    }
    lanes.sort((a, b) => Number(b.isInterrupt) - Number(a.isInterrupt) || b.busy - a.busy);
    const others = lanes.length > MOST_LANES ? lanes.splice(MOST_LANES - 1) : [];
    lanes.sort((a, b) => a.cpu - b.cpu);
    if (others.length) {
      const samples = others.flatMap((lane) => lane.samples);
      lanes.push({ cpu: null, thread: null, label: `${others.length} others`, samples });
    }
    return lanes;
  }

  someTrack(property) {
    return this.tracks.some((track) => track[property]);
  }

  // A sum for each stack.
  sumsIn(range) {
    const sums = this.stacks.map(newSum);
    for (const { samples, isThinned } of this.tracks) {
      for (const sample of samples) {
        const count = instantsIn(range, sample);
        if (!count) continue;
        const amount = (sample.amount * count) / sample.count;
        // A thinned sample has the amount of all that it stands for, but not their number.
        const { whole } = sample.stack;
        const isEstimate = isThinned && whole.amount > 0;
        addTo(sums[sample.row], { count: isEstimate ? (amount * whole.count) / whole.amount : count, amount });
      }
    }
    return sums;
  }

  // The amount that a lane has in a range, of the stacks that pass the test.
  amountOf(lane, range, isCounted) {
    let amount = 0;
    for (const sample of lane.samples) {
      if (isCounted(sample.stack)) amount += (sample.amount * instantsIn(range, sample)) / sample.count;
    }
    return amount;
  }

  // The recording that holds all of the range, if one does.
  recordingWith(range) {
    return this.list.find((recording) => recording.from <= range.from && range.to <= recording.to);
  }

  // The range from the last mark before that time to the next one, with that mark's name.
  phaseAt(time) {
    const recording = this.recordingWith({ from: time, to: time });
    const index = this.marks.findLastIndex((mark) => mark.time <= time);
    const mark = this.marks[index];
    if (!recording || !mark || mark.time < recording.from) return null;
    const next = this.marks[index + 1]?.time ?? Infinity;
    return { name: mark.name, from: mark.time, to: Math.min(next, recording.to) };
  }
}
