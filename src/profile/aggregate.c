#include "profile/aggregate.h"

/* Where it is several samples added up, they share its periods evenly. */
static bool set_periods(profile *model, const sample *timed) {
    tally amount = timed->amount;
    if (amount.weight == amount.count || !amount.count)
        return true;
    uint64_t periods_of_one = (amount.weight + amount.count - 1) / amount.count;
    sample_sum counted = {.count = amount.count, .periods = amount.weight};
    if (__builtin_mul_overflow(amount.weight, periods_of_one, &counted.squares))
        counted.squares = UINT64_MAX;
    model->heaviest = MAX(model->heaviest, periods_of_one);
    return profile_set_periods(model, timed->stack, counted);
}

static bool take_batch(void *self, sample_batch batch) {
    /* A large profile outgrows the CPU's caches, so sums are fetched this far ahead. */
    enum { LOOK_AHEAD = 16 };
    profile *model = self;
    for (size_t i = 0; i < batch.count; i++) {
        if (i + LOOK_AHEAD < batch.count)
            __builtin_prefetch(table_value(&model->stacks, batch.samples[i + LOOK_AHEAD].stack));
        const sample *named = &batch.samples[i];
        if (!profile_count(model, named->stack, named->amount))
            return false;
        if ((named->flags & SAMPLE_TIMED) && !set_periods(model, named))
            return false;
    }
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    profile *model = self;
    model->dumps++;
    timing_add(&model->timing, dump->timing);
    profile_add_rate(model, dump->rate_millihertz, dump->sample_count);
    return true;
}

sample_sink aggregate_sink(profile *model) {
    return (sample_sink){.self = model, .take = take_batch, .end_dump = end_dump};
}
