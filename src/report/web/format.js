// Numbers as the reader sees them. Times are kept in microseconds.
/* exported MICROSECONDS_IN_A_SECOND, percent, countOfSamples, duration, seconds */

const MICROSECONDS_IN_A_MILLISECOND = 1000;
const MICROSECONDS_IN_A_SECOND = 1000 * MICROSECONDS_IN_A_MILLISECOND;

// The steps are those of put_flame_percent, so that a tie rounds the same way without scripts.
function percent(part, whole) {
  const value = whole ? 100 * (part / whole) : 0;
  return `${(Math.round(value * 10) / 10).toFixed(1)}%`;
}

// The count of a thinned range is an estimate, and no whole number.
function countOfSamples(count) {
  const whole = Math.round(count);
  return whole === 1 ? "1 sample" : `${whole} samples`;
}

// A length of time, such as "12.5 ms".
function duration(microseconds) {
  const DIGITS = 4;
  const rounded = (value) => Number(value.toPrecision(DIGITS));
  if (microseconds >= MICROSECONDS_IN_A_SECOND) return `${rounded(microseconds / MICROSECONDS_IN_A_SECOND)} s`;
  return `${rounded(microseconds / MICROSECONDS_IN_A_MILLISECOND)} ms`;
}

// An instant as a number of seconds, exact to the microsecond.
function seconds(microseconds) {
  return String(Math.round(microseconds) / MICROSECONDS_IN_A_SECOND);
}
