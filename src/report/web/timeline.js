// The timeline's section of the page: its labels, dragging a range, and what it says about one.
/* global byId, createHtml, onWidthChange, percent, duration, seconds, TIMELINE_ROW, TimelineCanvas */
/* exported Timeline */

// In pixels. A hand that only clicks still moves the mouse a little.
const SHORTEST_DRAG = 3;
// An arrow key moves a range by its own length, and first chooses this part of the time in view.
const FIRST_RANGE_SHARE = 0.1;

class Timeline {
  // `onRange` is given a range, or null for all of the time. `onThread` is given a lane's thread.
  constructor(recordings, { onRange, onThread }) {
    this.recordings = recordings;
    this.onRange = onRange;
    this.shown = null; // what `show` was given
    this.dragStart = null; // an x, while the pointer is down
    byId("timeline").hidden = false;
    this.painter = new TimelineCanvas(byId("lanes"), recordings);
    this.addLabels(onThread);
    byId("timeline-notes").textContent = this.describeLimits();

    const canvas = byId("lanes");
    canvas.addEventListener("pointerdown", (event) => this.startDrag(event));
    canvas.addEventListener("pointermove", (event) => this.move(event));
    canvas.addEventListener("pointerup", (event) => this.endDrag(event));
    canvas.addEventListener("pointercancel", () => this.cancelDrag());
    canvas.addEventListener("keydown", (event) => this.press(event));
    onWidthChange(canvas, () => this.draw());
    window.matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.draw());
  }

  addLabels(onThread) {
    const labels = byId("lane-labels");
    createHtml("div", {}, labels);
    if (this.recordings.marks.length) createHtml("div", { class: "marks" }, labels, "marks");
    this.labels = this.recordings.lanes.map((lane) => {
      const button = createHtml("button", { title: lane.label }, labels);
      createHtml("span", { class: "name" }, button, lane.label);
      const share = createHtml("span", { class: "share" }, button);
      button.disabled = lane.thread === null;
      button.addEventListener("click", () => onThread(lane.thread));
      return { lane, button, share };
    });
  }

  describeLimits() {
    const { recordings } = this;
    const notes = [];
    if (recordings.list.length > 1) notes.push(`${recordings.list.length} recordings lie end to end, with a line between them.`);
    if (recordings.tracks.some((track) => track.gaps.length)) notes.push("Red bands are gaps, in which samples are missing.");
    if (recordings.someTrack("isEstimated")) notes.push("Times are estimated from the samples' order and rate.");
    if (recordings.tracks.some((track) => !track.period)) notes.push("The input gives no rate, so the heights of the bars are estimated.");
    if (recordings.someTrack("isThinned")) {
      notes.push("The timeline is thinned, so a range's numbers are estimates; give the log with --from and --to for exact ones.");
    }
    if (recordings.someTrack("lacksEvents")) notes.push("Some marks and gaps are left out.");
    if (recordings.isPartial) notes.push("Some samples have no time, and are in no lane and no range.");
    return notes.join(" ");
  }

  // `shown` has the `range` or null, the chosen `thread`, and what TimelineCanvas paints.
  // `threadShares` adds up the stacks that pass its test `isCounted`.
  show(shown) {
    this.shown = shown;
    this.showShares();
    this.draw();
    byId("whole-time").disabled = !shown.range && shown.span === this.recordings.whole;
    byId("zoom-time").disabled = !shown.range;
  }

  // A thread with one lane has the very share that the menu gives it, also if the timeline is thinned.
  amountOf(lane) {
    const { range, isCounted, threadShares } = this.shown;
    const { lanes, whole } = this.recordings;
    const lanesOfThread = lanes.filter((other) => other.thread === lane.thread);
    const hasMergedLanes = lanes.at(-1).thread === null;
    if (lanesOfThread.length === 1 && !hasMergedLanes) return threadShares.amounts.get(lane.thread);
    return this.recordings.amountOf(lane, range ?? whole, isCounted);
  }

  showShares() {
    for (const { lane, button, share } of this.labels) {
      share.textContent = percent(this.amountOf(lane), this.shown.threadShares.total);
      button.setAttribute("aria-pressed", lane.thread === this.shown.thread);
    }
  }

  draw() {
    this.painter.paint(this.shown);
    this.showRange(this.shown.range);
  }

  describeRange(range) {
    const words = `${seconds(range.from)} s to ${seconds(range.to)} s (${duration(range.to - range.from)})`;
    const recording = this.recordings.recordingWith(range);
    if (!recording) return words;
    const options = `--from ${seconds(range.from - recording.zero)}s --to ${seconds(range.to - recording.zero)}s`;
    const { list } = this.recordings;
    if (list.length === 1) return `${words}: ${options}`;
    return `${words}: ${options} in recording ${list.indexOf(recording) + 1}`;
  }

  showRange(range) {
    const band = byId("range");
    band.hidden = !range;
    byId("range-words").textContent = range ? this.describeRange(range) : "Drag to choose a range of time.";
    if (!range) return;
    const left = this.painter.xOf(range.from);
    band.style.left = `${left}px`;
    band.style.width = `${this.painter.xOf(range.to) - left}px`;
  }

  xOf(event) {
    const x = event.clientX - byId("lanes").getBoundingClientRect().left;
    return Math.min(Math.max(x, 0), this.painter.width);
  }

  // Rounds to the power of ten below a pixel's time, so that the options for a range are short.
  roundedTimeAt(x) {
    const { span, width } = this.painter;
    if (x <= 0) return span.from;
    if (x >= width) return span.to;
    const unit = 10 ** Math.floor(Math.log10(Math.max((span.to - span.from) / width, 1)));
    return Math.round(this.painter.timeAt(x) / unit) * unit;
  }

  // Null for what is only a click.
  rangeBetween(firstX, secondX) {
    if (Math.abs(secondX - firstX) < SHORTEST_DRAG) return null;
    const from = this.roundedTimeAt(Math.min(firstX, secondX));
    const to = this.roundedTimeAt(Math.max(firstX, secondX));
    return from < to ? { from, to } : null;
  }

  // The phase under the pointer, if that is in the row of the marks.
  phaseOf(event) {
    const isOnMarks = Math.floor(event.offsetY / TIMELINE_ROW) === 1;
    return isOnMarks ? this.recordings.phaseAt(this.painter.timeAt(this.xOf(event))) : null;
  }

  describePoint(event) {
    const time = this.roundedTimeAt(this.xOf(event));
    const phase = this.phaseOf(event);
    if (phase) return `Mark ${phase.name} at ${seconds(phase.from)} s; click to choose its ${duration(phase.to - phase.from)}`;
    const lane = this.recordings.lanes[Math.floor(event.offsetY / TIMELINE_ROW) - this.painter.firstLaneRow];
    const sample = lane?.samples.find((candidate) => candidate.time - candidate.length <= time && time <= candidate.time);
    return sample ? `${seconds(time)} s: ${sample.stack.node.name.text}` : `${seconds(time)} s`;
  }

  startDrag(event) {
    if (event.button !== 0) return;
    this.dragStart = this.xOf(event);
    event.target.setPointerCapture(event.pointerId);
  }

  move(event) {
    if (this.dragStart === null) event.target.title = this.describePoint(event);
    else this.showRange(this.rangeBetween(this.dragStart, this.xOf(event)));
  }

  endDrag(event) {
    if (this.dragStart === null) return;
    const dragged = this.rangeBetween(this.dragStart, this.xOf(event));
    this.dragStart = null;
    this.onRange(dragged ?? this.phaseOf(event));
  }

  cancelDrag() {
    this.dragStart = null;
    this.showRange(this.shown.range);
  }

  // The range beside the chosen one, in the direction -1 or 1.
  nextRange(direction) {
    const { range, span } = this.shown;
    if (!range) return { from: span.from, to: span.from + Math.ceil((span.to - span.from) * FIRST_RANGE_SHARE) };
    const length = range.to - range.from;
    const from = Math.max(Math.min(range.from + direction * length, span.to - length), span.from);
    return { from, to: from + length };
  }

  press(event) {
    if (event.altKey) return;
    if (event.key === "Escape") this.onRange(null);
    else if (event.key === "ArrowLeft") this.onRange(this.nextRange(-1));
    else if (event.key === "ArrowRight") this.onRange(this.nextRange(1));
    else return;
    event.preventDefault();
  }
}
