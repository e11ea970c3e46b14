#include "profile/history.h"

#include "profile/profile.h"

/* No stack's id has this bit. */
enum { HAS_ENTRY = DISTINCT_STACK_LIMIT };

static bool follows_from(history_entry last, history_entry next) {
    if (next.amount.count != last.amount.count || next.amount.weight != last.amount.weight)
        return false;
    if (next.period_ns != last.period_ns)
        return false;
    if (next.time_ns == NO_TIME || last.time_ns == NO_TIME)
        return next.time_ns == last.time_ns;
    return next.time_ns >= last.time_ns && next.time_ns - last.time_ns <= UINT32_MAX;
}

static bool add_sample(history *past, const sample *named) {
    history_entry last = past->last;
    past->last = (history_entry){
        .amount = named->amount, .time_ns = named->time_ns, .period_ns = named->period_ns};
    if (!follows_from(last, past->last)) {
        if (!VEC_PUSH(&past->entries, past->last))
            return false;
        return VEC_PUSH(&past->stacks, named->stack | HAS_ENTRY);
    }
    if (named->time_ns != NO_TIME) {
        if (!VEC_PUSH(&past->time_steps_ns, (uint32_t)(named->time_ns - last.time_ns)))
            return false;
    }
    return VEC_PUSH(&past->stacks, named->stack);
}

static bool take_batch(void *self, sample_batch batch) {
    history *past = self;
    for (size_t i = 0; i < batch.count; i++) {
        sample named = batch.samples[i];
        if (!joined_clock_apply(&past->clock, batch, &named) || !add_sample(past, &named))
            return false;
    }
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    history *past = self;
    joined_clock_end_dump(&past->clock, dump);
    return true;
}

sample_sink history_sink(history *past) {
    past->clock = joined_clock_new();
    return (sample_sink){.self = past, .take = take_batch, .end_dump = end_dump};
}

bool history_replay(const history *past, const sample_sink *sink) {
    size_t entries_used = 0;
    size_t steps_used = 0;
    history_entry current = {0};
    for (size_t i = 0; i < past->stacks.count; i++) {
        if (past->stacks.at[i] & HAS_ENTRY) {
            current = past->entries.at[entries_used];
            entries_used++;
        } else if (current.time_ns != NO_TIME) {
            current.time_ns += past->time_steps_ns.at[steps_used];
            steps_used++;
        }
        sample named = {.stack = past->stacks.at[i] & ~(id)HAS_ENTRY,
                        .amount = current.amount,
                        .time_ns = current.time_ns,
                        .period_ns = current.period_ns};
        if (!sink_take_one(sink, named))
            return false;
    }
    return true;
}

void history_free(history *past) {
    free(past->stacks.at);
    free(past->entries.at);
    free(past->time_steps_ns.at);
    joined_clock_free(&past->clock);
}
