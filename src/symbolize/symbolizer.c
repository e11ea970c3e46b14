#include "symbolize/symbolizer.h"

bool symbolizer_init(symbolizer *naming, profile *model, symbolizer_options options) {
    *naming = (symbolizer){.unwinding = unwinder_new(&naming->images),
                           .snapshots = TABLE_OF(cached_stack)};
    namer names = namer_new(model, &naming->images, options.detail);
    return stack_cache_init(&naming->stacks, names, options.like_script);
}

void symbolizer_free(symbolizer *naming) {
    stack_cache_free(&naming->stacks);
    unwinder_forget(&naming->unwinding);
    table_clear(&naming->snapshots);
    free(naming->images.at);
    free(naming->key.at);
}

bool symbolizer_use_images(symbolizer *naming, const image_list *images) {
    if (is_same_image_list(&naming->images, images))
        return true;
    stack_cache_forget(&naming->stacks);
    unwinder_forget(&naming->unwinding);
    table_clear(&naming->snapshots);
    if (!copy_image_list(&naming->images, images))
        return false;
    return namer_list_functions(&naming->stacks.names);
}

static cached_stack *snapshot_entry(symbolizer *naming, const sample *raw, id thread) {
    word_list *key = &naming->key;
    key->count = 0;
    if (!VEC_PUSH(key, thread) || !VEC_PUSH(key, raw->cpu) || !sample_append_key(raw, key))
        return NULL;
    if (naming->snapshots.bytes > CACHE_BYTES)
        table_clear(&naming->snapshots);
    return table_put(&naming->snapshots, key->at, key->count * sizeof *key->at);
}

/* Snapshots that differ in stale words unwind to the same addresses, so both caches serve. */
static bool find_snapshot(symbolizer *naming, const sample *raw, id thread, cached_stack *found) {
    cached_stack *entry = snapshot_entry(naming, raw, thread);
    if (!entry)
        return false;
    if (!entry->is_filled) {
        uint64_t addresses[DEPTH_LIMIT];
        sample walked;
        if (!unwind_sample(&naming->unwinding, raw, addresses, &walked))
            return false;
        if (!stack_cache_find(&naming->stacks, &walked, thread, entry))
            return false;
    }
    *found = *entry;
    return true;
}

static bool name_sample(symbolizer *naming, sample *raw, id thread) {
    cached_stack found;
    bool ok = raw->snapshot ? find_snapshot(naming, raw, thread, &found)
                            : stack_cache_find(&naming->stacks, raw, thread, &found);
    if (!ok)
        return false;
    raw->stack = found.stack;
    if (found.is_flawed)
        raw->flags |= SAMPLE_FLAWED;
    return true;
}

static bool take_batch(void *self, sample_batch batch) {
    symbolizer *naming = self;
    if (!symbolizer_use_images(naming, batch.images))
        return false;
    /* Threads run for many samples on end, so a name is looked up only when it changes. */
    const char *thread_name = NULL;
    id thread = NO_ID;
    for (size_t i = 0; i < batch.count; i++) {
        sample *raw = &batch.samples[i];
        if (raw->thread != thread_name &&
            !profile_optional_string(naming->stacks.names.model, raw->thread, &thread))
            return false;
        thread_name = raw->thread;
        if (!name_sample(naming, raw, thread))
            return false;
    }
    return sink_take(&naming->next, batch);
}

static bool begin_dump(void *self, dump_info *dump) {
    const symbolizer *naming = self;
    return sink_begin_dump(&naming->next, dump);
}

static bool end_dump(void *self, const dump_info *dump) {
    const symbolizer *naming = self;
    return sink_end_dump(&naming->next, dump);
}

sample_sink symbolizer_sink(symbolizer *naming) {
    return (sample_sink){
        .self = naming, .begin_dump = begin_dump, .take = take_batch, .end_dump = end_dump};
}
