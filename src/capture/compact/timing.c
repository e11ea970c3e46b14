#include "capture/compact/timing.h"

enum {
    ITEM_CLOCK = FIRST_ITEM_HEAD,
    ITEM_WEIGHT,
    ITEM_GAP,
    ITEM_LATE,
    ITEM_PROFILER,
    ITEM_PROFILER_IN_IDLE_TIME,
    ITEM_ASLEEP,
    ITEM_MARK,
    ITEM_UNTIMED_MARKS,
};

/* The target counts in 32 bits. One bit less for a weight and a count keeps their product in 63. */
static const uint64_t longest_time = UINT32_MAX;
static const uint64_t largest_factor = INT32_MAX;
static const uint64_t most_untimed_marks = UINT16_MAX;

group_timing timing_at_group_start(const recording *described) {
    return (group_timing){.described = described,
                          .start = described->latest_time,
                          .now = described->latest_time,
                          .weight = 1};
}

double ticks_of_units(const recording *described, uint64_t units) {
    return (double)units * (double)((uint64_t)1 << described->numbers[FIELD_UNIT_SHIFT]);
}

uint64_t nanoseconds_of_units(const recording *described, uint64_t units) {
    return recording_nanoseconds(described, ticks_of_units(described, units));
}

static uint64_t read_time(cursor *in) {
    uint64_t units = cursor_varint(in);
    if (units <= longest_time)
        return units;
    in->overrun = true;
    return 0;
}

static uint64_t read_factor(cursor *in) {
    uint64_t factor = cursor_varint(in);
    if (factor && factor <= largest_factor)
        return factor;
    in->overrun = true;
    return 1;
}

/* The clock wraps around, and a second printing goes back in time. So of all the times with these
 * 32 bits, the nearest to the last one is meant. */
static uint64_t unwrap(uint64_t last, uint64_t low_bits) {
    const uint64_t turn = longest_time + 1;
    uint64_t ahead = (low_bits + turn - last % turn) % turn;
    bool is_behind = ahead > turn / 2 && turn - ahead <= last;
    return is_behind ? last - (turn - ahead) : last + ahead;
}

/* The sample stands for `count` that are alike, each of `weight` periods. */
static void stamp(const group_timing *timing, uint64_t count, uint64_t weight, sample *decoded) {
    const recording *described = timing->described;
    decoded->flags |= SAMPLE_TIMED;
    decoded->amount.count = count;
    decoded->amount.weight = count * weight;
    double ticks = (double)decoded->amount.weight * (double)described->numbers[FIELD_PERIOD];
    decoded->period_ns = recording_nanoseconds(described, ticks);
    if (described->numbers[FIELD_CLOCK_HZ])
        decoded->time_ns = nanoseconds_of_units(described, timing->now);
}

void read_interval(group_timing *timing, cursor *in, sample *decoded) {
    timing->now += read_time(in);
    stamp(timing, MAX(timing->late_count, 1), timing->weight, decoded);
    if (timing->late_count)
        decoded->flags |= SAMPLE_MASKED;
    timing->late_count = 0;
}

uint64_t whole_periods_in(const recording *described, uint64_t units) {
    double period = (double)MAX(described->numbers[FIELD_PERIOD], 1);
    return (uint64_t)MIN(ticks_of_units(described, units) / period, (double)INT64_MAX);
}

/* Sleep becomes the samples that a running timer would have taken in it. Counting them from the
 * recording's start, and not in each sleep, loses no fractions. */
static bool read_sleep(group_timing *timing, cursor *in, sample decoded, sample_store *store) {
    uint64_t periods_before = whole_periods_in(timing->described, timing->now);
    timing->now += read_time(in);
    uint64_t count = whole_periods_in(timing->described, timing->now) - periods_before;
    if (!count)
        return true;
    decoded.flags = SAMPLE_ASLEEP | SAMPLE_IDLE;
    stamp(timing, count, 1, &decoded);
    return VEC_PUSH(&store->samples, decoded);
}

static bool read_profiler_sample(group_timing *timing, unsigned head, cursor *in, sample decoded,
                                 sample_store *store) {
    decoded.flags = SAMPLE_PROFILER;
    if (head == ITEM_PROFILER_IN_IDLE_TIME)
        decoded.flags |= SAMPLE_IDLE;
    read_interval(timing, in, &decoded);
    return VEC_PUSH(&store->samples, decoded);
}

static bool read_gap(group_timing *timing, cursor *in, sample_store *store) {
    time_span gap = {.start = timing->now, .end = timing->now + read_time(in)};
    timing->now = gap.end;
    stream_event lost = {.time_ns = nanoseconds_of_units(timing->described, gap.start),
                         .length_ns = nanoseconds_of_units(timing->described, gap.end - gap.start),
                         .next_sample = store->samples.count};
    if (!VEC_PUSH(&store->gaps, gap))
        return false;
    return VEC_PUSH(&store->events, lost);
}

/* The number 0 stands for marks that the target had no room for. Those, and a mark whose name was
 * lost, become a gap without a length. */
static bool read_mark(group_timing *timing, cursor *in, sample_store *store) {
    const recording *described = timing->described;
    uint64_t number = cursor_varint(in);
    double ticks = ticks_of_units(described, timing->now) + (double)cursor_varint(in);
    stream_event mark = {.time_ns = recording_nanoseconds(described, ticks),
                         .next_sample = store->samples.count};
    if (number && number < RECORDING_THREAD_LIMIT) {
        mark.mark = described->mark_names[number];
        if (!mark.mark)
            timing->lacks_mark_name = true;
    }
    return VEC_PUSH(&store->events, mark);
}

/* These have the fields of a mark, and then their count. */
static bool read_untimed_marks(group_timing *timing, cursor *in, sample_store *store) {
    cursor fields = cursor_take(in, cursor_varint(in));
    if (!read_mark(timing, &fields, store))
        return false;
    uint64_t count = cursor_varint(&fields);
    if (fields.overrun || count == 0 || count > most_untimed_marks) {
        in->overrun = true;
        return true;
    }
    stream_event *marks = &store->events.at[store->events.count - 1];
    if (marks->mark)
        marks->repeats = count - 1;
    return true;
}

bool read_item(group_timing *timing, unsigned head, cursor *in, sample decoded, sample_store *store,
               bool *is_sample) {
    *is_sample = head >= ITEM_PROFILER && head <= ITEM_ASLEEP;
    switch (head) {
    case ITEM_CLOCK:
        timing->now = unwrap(timing->now, read_time(in));
        timing->start = timing->now;
        return true;
    case ITEM_WEIGHT:
        timing->weight = read_factor(in);
        return true;
    case ITEM_GAP:
        return read_gap(timing, in, store);
    case ITEM_LATE:
        timing->late_count = read_factor(in);
        return true;
    case ITEM_PROFILER:
    case ITEM_PROFILER_IN_IDLE_TIME:
        return read_profiler_sample(timing, head, in, decoded, store);
    case ITEM_ASLEEP:
        return read_sleep(timing, in, decoded, store);
    case ITEM_MARK:
        return read_mark(timing, in, store);
    case ITEM_UNTIMED_MARKS:
        return read_untimed_marks(timing, in, store);
    default:
        cursor_take(in, cursor_varint(in));
        return true;
    }
}
