// Paints the timeline: an axis, a row for the marks if there are any, and a row for each lane.
/* global seconds */
/* exported TIMELINE_ROW, TimelineCanvas */

// Sizes in pixels.
const TIMELINE_ROW = 20; // as in page.css
const BAR_HEIGHT = TIMELINE_ROW - 3;
// At 100 Hz one pixel often has one sample, and a lane would show noise in place of load.
const COLUMN_WIDTH = 4;
// A single sample in a long recording still shows, and one that is looked for stands out.
const LOWEST_BAR = 1.5;
const LOWEST_HIGHLIGHT = 5;
const LEAST_TICK_DISTANCE = 70;
const LABEL_INSET = 4;
const LABEL_BASELINE = 14;
const LEAST_LABEL_WIDTH = 20;

// The least of 1, 2, 5, 10, 20 and so on that is at least `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least);
}

class TimelineCanvas {
  constructor(canvas, recordings) {
    this.canvas = canvas;
    this.recordings = recordings;
    this.context = canvas.getContext("2d");
    this.firstLaneRow = recordings.marks.length ? 2 : 1;
    this.height = (this.firstLaneRow + recordings.lanes.length) * TIMELINE_ROW;
    canvas.style.height = `${this.height}px`;
    this.span = recordings.whole; // the range that the width shows
    this.width = 0;
  }

  xOf(time) {
    return ((time - this.span.from) / (this.span.to - this.span.from)) * this.width;
  }

  timeAt(x) {
    return this.span.from + (x / this.width) * (this.span.to - this.span.from);
  }

  // The colours are variables of the style sheet, so that they follow dark mode.
  use(colour) {
    this.context.fillStyle = this.style.getPropertyValue(`--${colour}`);
  }

  // `isInView` and `isHighlighted` are tests for a stack.
  paint({ span, isInView, isHighlighted }) {
    const { canvas, context } = this;
    this.span = span;
    this.width = canvas.clientWidth;
    this.style = getComputedStyle(canvas);
    canvas.width = this.width * window.devicePixelRatio;
    canvas.height = this.height * window.devicePixelRatio;
    context.scale(window.devicePixelRatio, window.devicePixelRatio);
    context.font = "11px system-ui, sans-serif";

    this.paintAxis();
    this.paintMarks();
    this.recordings.lanes.forEach((lane, index) => {
      const top = (this.firstLaneRow + index) * TIMELINE_ROW;
      this.paintGaps(lane, top);
      this.paintLane(top, this.loadsOf(lane, isInView, isHighlighted));
    });
    this.use("ink");
    for (const { from } of this.recordings.list.slice(1)) context.fillRect(this.xOf(from), 0, 1, this.height);
  }

  paintAxis() {
    const { context, span } = this;
    const step = roundStep(this.timeAt(LEAST_TICK_DISTANCE) - span.from);
    for (let time = Math.ceil(span.from / step) * step; time < span.to; time += step) {
      const x = Math.round(this.xOf(time));
      this.use("rule");
      context.fillRect(x, 0, 1, this.height);
      this.use("faint");
      this.paintLabel(`${seconds(time)} s`, x, 0, this.width - x);
    }
  }

  // Only if it fits in `room`.
  paintLabel(text, x, top, room) {
    if (room < LEAST_LABEL_WIDTH || this.context.measureText(text).width + LABEL_INSET > room) return;
    this.context.fillText(text, x + LABEL_INSET, top + LABEL_BASELINE);
  }

  paintMarks() {
    const { marks } = this.recordings;
    let lastX = null;
    this.use("filter");
    marks.forEach((mark, index) => {
      const x = Math.round(this.xOf(mark.time));
      const nextX = index + 1 < marks.length ? this.xOf(marks[index + 1].time) : this.width;
      if (nextX < 0 || x > this.width) return;
      if (x !== lastX) this.context.fillRect(x, TIMELINE_ROW + 2, 1, BAR_HEIGHT);
      lastX = x;
      const left = Math.max(x, 0);
      this.paintLabel(mark.name, left, TIMELINE_ROW, Math.min(nextX, this.width) - left);
    });
  }

  paintGaps(lane, top) {
    this.use("gap");
    for (const track of this.recordings.tracks) {
      if (track.cpu !== lane.cpu) continue;
      for (const { time, length } of track.gaps) {
        const left = this.xOf(time);
        this.context.fillRect(left, top, Math.max(this.xOf(time + length) - left, 1), TIMELINE_ROW);
      }
    }
  }

  // For each colour of a lane, from the bottom up, the part of each column's time that it has.
  loadsOf(lane, isInView, isHighlighted) {
    const columns = Math.ceil(this.width / COLUMN_WIDTH);
    const newLayer = (colour, lowest = LOWEST_BAR) => ({ colour, lowest, loads: new Float32Array(columns) });
    const highlighted = newLayer("highlight", LOWEST_HIGHLIGHT);
    const busy = newLayer(lane.isInterrupt ? "interrupt" : "busy");
    const dimmed = newLayer("dimmed");
    function layerOf(stack) {
      if (!isInView(stack)) return dimmed;
      if (isHighlighted(stack)) return highlighted;
      return stack.isIdle ? dimmed : busy;
    }
    for (const { time, length, stack } of lane.samples) {
      const start = Math.max(this.xOf(time - length) / COLUMN_WIDTH, 0);
      const end = Math.min(this.xOf(time) / COLUMN_WIDTH, columns);
      const { loads } = layerOf(stack);
      for (let column = Math.floor(start); column < end; column++) {
        loads[column] += Math.min(end, column + 1) - Math.max(start, column);
      }
    }
    return [highlighted, busy, dimmed];
  }

  paintLane(top, layers) {
    const bottom = top + TIMELINE_ROW - 1;
    const filled = new Float32Array(layers[0].loads.length);
    this.use("rule");
    this.context.fillRect(0, bottom, this.width, 1);
    for (const { colour, lowest, loads } of layers) {
      this.use(colour);
      loads.forEach((load, column) => {
        if (load <= 0) return;
        // Threads of one name can run on several CPUs at once.
        const height = Math.min(Math.max(load * BAR_HEIGHT, lowest), BAR_HEIGHT - filled[column]);
        filled[column] += height;
        this.context.fillRect(column * COLUMN_WIDTH, bottom - filled[column], COLUMN_WIDTH, height);
      });
    }
  }
}
