#include "profile/aggregate.h"

#include "profile/rates.h"

static bool begin_dump(void *self, dump_info *dump) {
    aggregator *adding = self;
    if (!dump->has_rate)
        return true;
    rate_group *recorded = dump_note_get(&adding->recordings, dump, sizeof *recorded);
    if (!recorded)
        return false;
    *recorded = rate_group_empty();
    return true;
}

/* Where it is several samples added up, they share its periods evenly. */
static bool add_periods(profile *model, const sample *named, rate_group *recorded) {
    tally amount = named->amount;
    sample_sum counted = sum_of_single_periods(amount);
    if ((named->flags & SAMPLE_TIMED) && amount.weight != amount.count && amount.count) {
        uint64_t periods_of_one = (amount.weight + amount.count - 1) / amount.count;
        counted.periods = amount.weight;
        if (__builtin_mul_overflow(amount.weight, periods_of_one, &counted.squares))
            counted.squares = UINT64_MAX;
        recorded->heaviest = MAX(recorded->heaviest, periods_of_one);
        if (!profile_set_periods(model, named->stack, counted))
            return false;
    }
    return rate_group_add(recorded, named->stack, counted);
}

static bool take_batch(void *self, sample_batch batch) {
    /* A large profile outgrows the CPU's caches, so sums are fetched this far ahead. */
    enum { LOOK_AHEAD = 16 };
    aggregator *adding = self;
    profile *model = adding->model;
    rate_group *recorded = dump_note_find(&adding->recordings, batch.dump);
    for (size_t i = 0; i < batch.count; i++) {
        if (i + LOOK_AHEAD < batch.count)
            __builtin_prefetch(table_value(&model->stacks, batch.samples[i + LOOK_AHEAD].stack));
        const sample *named = &batch.samples[i];
        if (!profile_count(model, named->stack, named->amount))
            return false;
        if (recorded && !add_periods(model, named, recorded))
            return false;
    }
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    aggregator *adding = self;
    profile *model = adding->model;
    if (!dump->is_further_cpu)
        model->dumps++;
    if (!dump->identity && dump->sample_count)
        model->has_input_without_cpus = true;
    timing_add(&model->timing, dump->timing);
    rate_group *recorded = dump_note_find(&adding->recordings, dump);
    if (!recorded)
        return true;
    recorded->millihertz = dump->rate_millihertz;
    bool ok = profile_add_rate_group(model, recorded);
    dump_note_remove(&adding->recordings, dump);
    return ok;
}

sample_sink aggregate_sink(aggregator *adding) {
    return (sample_sink){
        .self = adding, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}

void aggregator_free(aggregator *adding) {
    for (size_t i = 0; i < adding->recordings.count; i++) {
        rate_group *recorded = adding->recordings.at[i].note;
        table_clear(&recorded->stacks);
    }
    dump_notes_free(&adding->recordings);
}
