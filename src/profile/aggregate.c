#include "profile/aggregate.h"

static bool take_batch(void *self, sample_batch batch) {
    /* A large profile outgrows the CPU's caches, so sums are fetched this far ahead. */
    enum { LOOK_AHEAD = 16 };
    profile *model = self;
    for (size_t i = 0; i < batch.count; i++) {
        if (i + LOOK_AHEAD < batch.count)
            __builtin_prefetch(table_value(&model->stacks, batch.samples[i + LOOK_AHEAD].stack));
        if (!profile_count(model, batch.samples[i].stack, batch.samples[i].amount))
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
