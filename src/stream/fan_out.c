#include "stream/fan_out.h"

static bool begin_dump(void *self, dump_info *dump) {
    const sink_list *consumers = self;
    for (size_t i = 0; i < consumers->count; i++)
        if (!sink_begin_dump(&consumers->at[i], dump))
            return false;
    return true;
}

static bool take_batch(void *self, sample_batch batch) {
    const sink_list *consumers = self;
    for (size_t i = 0; i < consumers->count; i++)
        if (!sink_take(&consumers->at[i], batch))
            return false;
    return true;
}

static bool end_dump(void *self, const dump_info *dump) {
    const sink_list *consumers = self;
    for (size_t i = 0; i < consumers->count; i++)
        if (!sink_end_dump(&consumers->at[i], dump))
            return false;
    return true;
}

sample_sink fan_out_sink(sink_list *consumers) {
    return (sample_sink){
        .self = consumers, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}
