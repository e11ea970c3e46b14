#include "symbolize/symbolizer.h"

#include "symbolize/pseudo_frames.h"

/* Snapshots repeat less than stacks do, so a large cache of them would gain little. */
enum { SNAPSHOT_CACHE_BYTES = CACHE_BYTES / 4 };

bool symbolizer_init(symbolizer *naming, profile *model, symbolizer_options options) {
    *naming = (symbolizer){.windows = window_cache_new(&naming->stacks),
                           .unwinding = unwinder_new(&naming->images),
                           .snapshots = TABLE_OF(cached_stack)};
    namer names = namer_new(model, &naming->images, options.detail);
    return stack_cache_init(&naming->stacks, names, options.like_script);
}

void symbolizer_free(symbolizer *naming) {
    window_cache_free(&naming->windows);
    stack_cache_free(&naming->stacks);
    unwinder_forget(&naming->unwinding);
    table_clear(&naming->snapshots);
    free(naming->images.at);
    free(naming->used.at);
    free(naming->key.at);
}

static bool add_once(image_list *list, image *program) {
    for (size_t i = 0; i < list->count; i++)
        if (list->at[i] == program)
            return true;
    return VEC_PUSH(list, program);
}

bool symbolizer_use_images(symbolizer *naming, const image_list *images) {
    if (is_same_image_list(&naming->images, images))
        return true;
    window_cache_forget(&naming->windows);
    stack_cache_forget(&naming->stacks);
    unwinder_forget(&naming->unwinding);
    table_clear(&naming->snapshots);
    if (!copy_image_list(&naming->images, images))
        return false;
    for (size_t i = 0; i < images->count; i++)
        if (!add_once(&naming->used, images->at[i]))
            return false;
    return namer_list_functions(&naming->stacks.names);
}

static cached_stack *snapshot_entry(symbolizer *naming, const sample *raw, id thread) {
    word_list *key = &naming->key;
    key->count = 0;
    if (!VEC_PUSH(key, thread) || !VEC_PUSH(key, raw->cpu) || !sample_append_key(raw, key))
        return NULL;
    if (naming->snapshots.bytes > SNAPSHOT_CACHE_BYTES)
        table_clear(&naming->snapshots);
    return table_put(&naming->snapshots, key->at, key->count * sizeof *key->at);
}

/* Snapshots that differ in stale words unwind to the same addresses, so both caches serve. */
static bool resolve_snapshot(symbolizer *naming, const sample *raw, id thread,
                             cached_stack *entry) {
    uint64_t addresses[DEPTH_LIMIT];
    sample walked;
    if (!unwind_sample(&naming->unwinding, raw, addresses, &walked))
        return false;
    return stack_cache_find(&naming->stacks, &walked, thread, entry);
}

static bool resolve_without_stack(symbolizer *naming, const sample *raw, cached_stack *entry) {
    entry->stack = stack_without_code(naming->stacks.names.model, &naming->images, raw);
    entry->is_filled = entry->stack != NO_ID;
    return entry->is_filled;
}

static bool find_without_addresses(symbolizer *naming, const sample *raw, id thread,
                                   cached_stack *found) {
    cached_stack *entry = snapshot_entry(naming, raw, thread);
    if (!entry)
        return false;
    if (!entry->is_filled) {
        bool is_resolved = raw->snapshot ? resolve_snapshot(naming, raw, thread, entry)
                                         : resolve_without_stack(naming, raw, entry);
        if (!is_resolved)
            return false;
    }
    *found = *entry;
    return true;
}

static bool name_sample(symbolizer *naming, sample *raw, id thread) {
    cached_stack found;
    bool ok = raw->addresses ? stack_cache_find(&naming->stacks, raw, thread, &found)
                             : find_without_addresses(naming, raw, thread, &found);
    if (!ok)
        return false;
    apply_stack(raw, found);
    return true;
}

static bool name_run(symbolizer *naming, sample *samples, size_t count) {
    id thread;
    if (!profile_optional_string(naming->stacks.names.model, samples->thread, &thread))
        return false;
    /* With addresses in the frames, no two PCs of a window share a stack. */
    bool windows_help = !(naming->stacks.names.detail & DETAIL_ADDRESSES);
    if (samples->addresses && windows_help)
        return window_cache_name(&naming->windows, samples, count, thread);
    for (size_t i = 0; i < count; i++)
        if (!name_sample(naming, &samples[i], thread))
            return false;
    return true;
}

/* How many samples from the first on have its thread and its form. */
static size_t run_length(const sample *samples, size_t count) {
    for (size_t i = 1; i < count; i++) {
        bool has_same_form = !samples[i].addresses == !samples->addresses;
        if (samples[i].thread != samples->thread || !has_same_form)
            return i;
    }
    return count;
}

static bool take_batch(void *self, sample_batch batch) {
    symbolizer *naming = self;
    if (!symbolizer_use_images(naming, batch.images))
        return false;
    size_t done = 0;
    while (done < batch.count) {
        size_t count = run_length(batch.samples + done, batch.count - done);
        if (!name_run(naming, batch.samples + done, count))
            return false;
        done += count;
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
