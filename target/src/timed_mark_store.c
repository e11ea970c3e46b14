/* Stores the marks in the ring, before the sample that follows them. docs/compact-format.md
 * specifies their items under "Time".
 *
 * Some marks go in as if they were a sample, and end with an item of sleep, mostly of no length.
 * So a group can take them whether or not a sample comes after them. */
#include "compact_encode.h"
#include "scale.h"
#include "timed_marks.h"

#if SCFW_REAL_TIME

enum {
    /* The weights start to slow the sampling when a quarter of the room is in use. Marks give up
     * their times at half of that, so that the samples come first. */
    CROWDED_PARTS = 8,
    /* Up to this many take little more with their times than as counts. */
    FEW_MARKS = 3,
};

/* The ticks of the timer from a mark to the last interrupt's reading of the clock. Negative for a
 * mark that came after that. */
static int64_t age_of(const scfw_console *console, uint32_t clock) {
    uint32_t timer_hz = console->setup->config->clock_hz;
    uint32_t clock_hz = scfw_real_time_of(console)->clock_hz;
    uint32_t last_clock = console->timed->delays.last_clock;
    if ((int32_t)(last_clock - clock) >= 0)
        return (int64_t)scfw_scale(last_clock - clock, timer_hz, clock_hz);
    return -(int64_t)scfw_scale(clock - last_clock, timer_hz, clock_hz);
}

/* The ticks from the time that the ring has come to. At least one, which is all that is known
 * without a clock, so that the mark comes after the last sample in time too. */
static uint32_t ticks_until_mark(const scfw_console *console, uint32_t clock) {
    const scfw_timed *timed = console->timed;
    if (!scfw_marks_of(console)->log.clock || !timed->delays.has_moment)
        return 1;
    uint32_t stored_ticks = timed->recorder.stored_time << timed->recorder.unit_shift;
    uint32_t until_interrupt = timed->delays.last_timer - stored_ticks;
    int64_t ticks = (int64_t)until_interrupt - age_of(console, clock);
    return ticks > 0 ? scfw_at_most((uint64_t)ticks, UINT32_MAX) : 1;
}

static uint32_t clock_of(const scfw_mark_batch *batch, uint32_t mark) {
    return batch->clocks[scfw_mark_slot(mark)];
}

/* Each of these returns the end of what it wrote, or NULL if there is no room. */

static uint8_t *put_untimed_marks(const scfw_mark_batch *batch, uint32_t ticks, uint8_t *out,
                                  const uint8_t *limit) {
    for (unsigned number = 0; number <= SCFW_MARK_NAMES; number++) {
        if (batch->untimed[number] == 0)
            continue;
        if (out >= limit)
            return NULL;
        uint8_t *size = put_byte(out, SCFW_ITEM_UNTIMED_MARKS);
        uint8_t *fields = size + 1;
        out = put_varint(fields, number);
        out = put_varint(out, ticks);
        out = put_varint(out, batch->untimed[number]);
        *size = (uint8_t)(out - fields);
    }
    return out;
}

static uint8_t *put_mark(unsigned number, uint32_t ticks, uint8_t *out, const uint8_t *limit) {
    if (out >= limit)
        return NULL;
    out = put_byte(out, SCFW_ITEM_MARK);
    out = put_varint(out, number);
    return put_varint(out, ticks);
}

static uint8_t *put_marks(const scfw_console *console, const scfw_mark_range *range, uint8_t *out,
                          const uint8_t *limit) {
    const scfw_mark_batch *batch = range->batch;
    uint32_t ticks = 1;
    for (uint32_t mark = batch->first; mark < range->end; mark++) {
        ticks = ticks_until_mark(console, clock_of(batch, mark));
        if (mark == batch->first)
            out = put_untimed_marks(batch, ticks, out, limit);
        if (out)
            out = put_mark(batch->numbers[scfw_mark_slot(mark)], ticks, out, limit);
        if (!out)
            return NULL;
    }
    return range->says_lost ? put_mark(SCFW_LOST_MARK, ticks, out, limit) : out;
}

/* As scfw_stack_method.encode. It passes `limit` by less than the 30 bytes that a sample may. */
static uint8_t *put_range(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                          uint8_t *out, const uint8_t *limit) {
    (void)context;
    (void)kind;
    const scfw_console *console = scfw_console_of(sampler);
    const scfw_mark_range *range = &scfw_marks_of(console)->log.range;
    scfw_timed *timed = console->timed;
    const uint8_t *start = out;
    out = scfw_put_clock_and_weight(timed, sampler->storage, out);
    out = put_marks(console, range, out, limit);
    if (!out)
        return NULL;
    out = put_byte(out, SCFW_ITEM_ASLEEP);
    out = put_varint(out, range->sleep);

    timed->recorder.stored_sleep += range->sleep;
    timed->recorder.stored_time += range->sleep;
    timed->traffic.stored_bytes += (uint32_t)(out - start);
    return out;
}

/* Whether the marks' times would take room that the samples need. */
static bool is_crowded(const scfw_timed *timed) {
    uint32_t backlog = timed->traffic.stored_bytes - timed->traffic.printed_bytes;
    return timed->weigher.weight > 1 || backlog > timed->weigher.room / CROWDED_PARTS;
}

/* False if there is no room, which counts as a lost sample. The marks then stay in the batch. */
static bool store_range(scfw_console *console, scfw_mark_batch *batch, uint32_t end,
                        uint32_t sleep) {
    static const scfw_stack_method method = {.encode = put_range};
    static const scfw_context no_thread = {.in_interrupt = true};
    scfw_mark_log *log = &scfw_marks_of(console)->log;
    bool has_marks = end > batch->first;
    bool says_lost = log->has_lost && sleep == 0;
    if (!has_marks && sleep == 0 && !says_lost)
        return true;
    if (end - batch->first > FEW_MARKS && is_crowded(console->timed)) {
        while (end - batch->first > 1)
            scfw_give_up_first_time(batch);
    }

    log->range.batch = batch;
    log->range.end = end;
    log->range.sleep = sleep;
    log->range.says_lost = says_lost;
    scfw_compact *recording = console->sampler.storage;
    uint32_t lost_before = recording->without_room;
    recording->method = &method;
    log->store(&console->sampler, &no_thread);
    recording->method = &scfw_timed_stacks;
    if (recording->without_room != lost_before)
        return false;

    if (says_lost)
        log->has_lost = false;
    if (has_marks)
        scfw_clear((uint8_t *)batch->untimed, sizeof batch->untimed);
    batch->first = end;
    return true;
}

static bool store_rest(scfw_console *console, scfw_mark_batch *batch) {
    if (batch->first == batch->end)
        return true;
    return store_range(console, batch, batch->end, 0);
}

/* A sample belongs to the moment when it fell due. Marks come after that where interrupts were
 * masked, or where a handler has preempted the sampler's. */
static uint32_t first_mark_after_sample(const scfw_console *console, const scfw_mark_batch *batch) {
    const scfw_timed *timed = console->timed;
    if (!scfw_marks_of(console)->log.clock)
        return batch->end;
    uint32_t lateness = 0;
    if (timed->recorder.late_count > 0)
        lateness = timed->delays.last_timer - (timed->recorder.time << timed->recorder.unit_shift);
    uint32_t mark = batch->end;
    while (mark > batch->first && age_of(console, clock_of(batch, mark - 1)) < lateness)
        mark--;
    return mark;
}

/* Only the length of a sleep is known. It is taken to lie in the longest stretch without a mark. */
static uint32_t first_mark_after_sleep(const scfw_console *console, const scfw_mark_batch *batch,
                                       uint32_t end) {
    bool has_untimed_marks = batch->first > 0;
    uint32_t start =
        has_untimed_marks ? ticks_until_mark(console, clock_of(batch, batch->first)) : 0;
    uint32_t longest = 0;
    uint32_t after_longest = end;
    for (uint32_t mark = batch->first; mark <= end; mark++) {
        uint32_t clock = mark < end ? clock_of(batch, mark) : console->timed->delays.last_clock;
        uint32_t time = ticks_until_mark(console, clock);
        if (time > start && time - start > longest) {
            longest = time - start;
            after_longest = mark;
        }
        start = time;
    }
    return after_longest;
}

static bool store_up_to_sample(scfw_console *console, scfw_mark_batch *batch) {
    const scfw_timed_recorder *recorder = &console->timed->recorder;
    uint32_t end = first_mark_after_sample(console, batch);
    /* The sample fell due among the marks without times, so its phase is not known. */
    if (end == batch->first && end > 0)
        scfw_marks_of(console)->log.has_lost = true;
    uint32_t sleep = scfw_in_units(recorder, recorder->sleep_ticks) - recorder->stored_sleep;
    if (end > batch->first && sleep > 0) {
        if (!store_range(console, batch, first_mark_after_sleep(console, batch, end), sleep))
            return false;
    }
    return store_range(console, batch, end, 0);
}

/* False if there is no room. */
static bool store_due_marks(scfw_console *console) {
    scfw_cpu_marks *marks = scfw_marks_of(console);
    scfw_mark_log *log = &marks->log;
    scfw_mark_batch *taken = &log->batches[log->filling];
    scfw_mark_batch *spare = &log->batches[1 - log->filling];
    if (!store_rest(console, spare))
        return false;
    /* A timer that cannot be masked may have interrupted scfw_mark. */
    if (marks->is_adding)
        return true;
    spare->first = 0;
    spare->end = 0;
    SCFW_BARRIER();
    log->filling = (uint8_t)(1 - log->filling);
    SCFW_BARRIER();
    return store_up_to_sample(console, taken);
}

void scfw_store_marks_and_sample(scfw_sampler *sampler, const scfw_context *context) {
    scfw_console *console = scfw_console_of(sampler);
    scfw_mark_log *log = &scfw_marks_of(console)->log;
    /* Without its marks, the sample would count for the wrong phase. */
    if (store_due_marks(console))
        log->store(sampler, context);
    if (log->is_flight_recording && log->is_triggered) {
        log->was_ended_by_trigger = true;
        sampler->running = false;
    }
}

void scfw_store_last_marks(scfw_console *console) {
    scfw_cpu_marks *marks = scfw_marks_of(console);
    scfw_mark_log *log = &marks->log;
    SCFW_BARRIER();
    while (SCFW_SMP && marks->is_adding) {
    }
    SCFW_BARRIER();
    scfw_mark_batch *last = &log->batches[log->filling];
    if (store_rest(console, &log->batches[1 - log->filling]))
        store_range(console, last, last->end, 0);
}

#endif
