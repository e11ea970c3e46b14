#include "stream/joined_clock.h"

joined_clock joined_clock_new(void) {
    return (joined_clock){.latest = TABLE_OF(uint64_t)};
}

void joined_clock_free(joined_clock *clock) {
    dump_notes_free(&clock->starts);
    table_clear(&clock->latest);
}

bool joined_clock_apply(joined_clock *clock, sample_batch batch, sample *copy) {
    /* Perf text has one clock already. */
    if (copy->time_ns == NO_TIME || !batch.dump)
        return true;
    if (batch.dump->has_estimated_times)
        copy->period_ns = 0;
    uint64_t *latest_ns = table_put(&clock->latest, &copy->cpu, sizeof copy->cpu);
    if (!latest_ns)
        return false;
    uint64_t *start_ns = dump_note_find(&clock->starts, batch.dump);
    if (!start_ns) {
        start_ns = dump_note_get(&clock->starts, batch.dump, sizeof *start_ns);
        if (!start_ns)
            return false;
        *start_ns = *latest_ns;
    }
    copy->time_ns = MIN(*start_ns + time_since_start(batch, copy), LONGEST_TIME_NS);
    *latest_ns = MAX(*latest_ns, copy->time_ns);
    return true;
}

void joined_clock_end_dump(joined_clock *clock, const dump_info *dump) {
    if (dump_note_find(&clock->starts, dump))
        dump_note_remove(&clock->starts, dump);
}
