#include "profile/aggregate.h"

#include "profile/rates.h"

/* NULL for a dump that is no recording, and so has no rate. */
static open_recording *recording_of(aggregator *adding, const dump_info *dump) {
    for (size_t i = 0; i < adding->recordings.count; i++)
        if (adding->recordings.at[i].dump == dump)
            return &adding->recordings.at[i];
    return NULL;
}

static bool begin_dump(void *self, dump_info *dump) {
    aggregator *adding = self;
    if (!dump->identity)
        return true;
    open_recording added = {.dump = dump, .samples = rate_group_empty()};
    return VEC_PUSH(&adding->recordings, added);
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
    open_recording *recording = recording_of(adding, batch.dump);
    for (size_t i = 0; i < batch.count; i++) {
        if (i + LOOK_AHEAD < batch.count)
            __builtin_prefetch(table_value(&model->stacks, batch.samples[i + LOOK_AHEAD].stack));
        const sample *named = &batch.samples[i];
        if (!profile_count(model, named->stack, named->amount))
            return false;
        if (recording && !add_periods(model, named, &recording->samples))
            return false;
    }
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    aggregator *adding = self;
    profile *model = adding->model;
    model->dumps++;
    timing_add(&model->timing, dump->timing);
    open_recording *recording = recording_of(adding, dump);
    if (!recording)
        return true;
    recording->samples.millihertz = dump->rate_millihertz;
    bool ok = profile_add_rate_group(model, &recording->samples);
    adding->recordings.count--;
    *recording = adding->recordings.at[adding->recordings.count];
    return ok;
}

sample_sink aggregate_sink(aggregator *adding) {
    return (sample_sink){
        .self = adding, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}

void aggregator_free(aggregator *adding) {
    for (size_t i = 0; i < adding->recordings.count; i++)
        table_clear(&adding->recordings.at[i].samples.stacks);
    free(adding->recordings.at);
}
