#include "symbolize/stack_cache.h"

#include "match/evidence.h"
#include "unwind/repair.h"

enum { CACHE_BYTES = 16 << 20, KEY_HEAD = 3, WINDOW_BITS = 7, WINDOW_STACKS = 3 };

typedef struct {
    id stack_id;
    bool is_filled, is_flawed;
    uint64_t dump_serial; /* of the last dump that was told of the flaw */
} cached_stack;

/* The stacks seen so far with the same callers and a PC in the same 128 bytes. Finding a sample
 * here takes one look-up, and touches neither the symbols nor the code. */
typedef struct {
    uint64_t pcs[WINDOW_STACKS]; /* a bit for each half-word */
    tally *totals[WINDOW_STACKS];
} pc_window;

bool stack_cache_init(stack_cache *cache, namer names, bool like_script) {
    *cache = (stack_cache){.names = names,
                           .like_script = like_script,
                           .known = TABLE_OF(cached_stack),
                           .windows = TABLE_OF(pc_window),
                           .key = malloc((DEPTH_LIMIT + KEY_HEAD) * sizeof(uint64_t)),
                           .frames.at = malloc(DEPTH_LIMIT * sizeof(place))};
    return cache->key && cache->frames.at;
}

void stack_cache_free(stack_cache *cache) {
    namer_free(&cache->names);
    table_clear(&cache->windows);
    table_clear(&cache->known);
    free(cache->key);
    free(cache->frames.at);
    free(cache->frame_ids.at);
    free(cache->threads.at);
}

void stack_cache_forget(stack_cache *cache) {
    table_clear(&cache->windows);
    table_clear(&cache->known);
    namer_forget(&cache->names);
}

static id thread_of(const stack_cache *cache, uint64_t header) {
    uint64_t number = header >> SAMPLE_THREAD_SHIFT;
    return number < cache->threads.count ? cache->threads.at[number] : NO_ID;
}

static bool name_frames(stack_cache *cache, const uint64_t *sample) {
    chain *frames = &cache->frames;
    bool ok = true;
    cache->frame_ids.count = 0;
    if (cache->like_script) {
        for (size_t i = 1; ok && i <= sample_size(*sample); i++)
            ok = namer_add_like_script(&cache->names, sample[i], &cache->frame_ids);
        return ok;
    }
    if (!(frames->flags & SAMPLE_UNWOUND))
        ok = (frames->flags & SAMPLE_SCANNED ? prune_scan(frames) : drop_stale_link(frames)) &&
             cut_at_handler(frames);
    for (size_t i = 0; ok && i < frames->count; i++)
        ok = namer_add(&cache->names, &frames->at[i], &cache->frame_ids);
    return ok;
}

static bool resolve(stack_cache *cache, const uint64_t *sample, cached_stack *entry) {
    chain *frames = &cache->frames;
    if (!locate_chain(cache->names.images, sample, frames) ||
        (!(*sample & SAMPLE_UNWOUND) &&
         !evidence_add(NULL, cache->names.images, frames, &entry->is_flawed)) ||
        !name_frames(cache, sample))
        return false;
    stack_owner owner = {
        thread_of(cache, *sample), cache->cpu,
        (frames->flags & SAMPLE_INTERRUPT ? STACK_INTERRUPT : 0U) |
            (frames->flags & SAMPLE_TRUNCATED ? STACK_TRUNCATED : 0U) |
            (frames->flags & (SAMPLE_SCANNED | SAMPLE_GUESSED) ? STACK_APPROXIMATE : 0U)};
    entry->stack_id =
        profile_stack(cache->names.model, owner, cache->frame_ids.at, cache->frame_ids.count);
    entry->is_filled = entry->stack_id != NO_ID;
    return entry->is_filled;
}

/* PCs vary far more than callers do. Those that must give the same result share a key. */
static bool leaf_key(const stack_cache *cache, const uint64_t *sample, uint64_t key[2]) {
    uint64_t raw = sample[1];
    place leaf = locate(cache->names.images, raw, false);
    link_worth worth = LINK_IRRELEVANT;
    fit result = FIT_UNTESTED;
    key[0] = 0;
    key[1] = raw;
    if (!leaf.symbol || cache->like_script ||
        cache->names.detail & (DETAIL_ADDRESSES | DETAIL_SOURCES))
        return true;
    if (is_scanned(sample))
        return true;
    if (!(*sample & SAMPLE_UNWOUND) &&
        (!frame_fit(&leaf, &result) || !link_worth_at(&leaf, &worth)))
        return false;
    key[0] = (uintptr_t)leaf.symbol;
    key[1] = (uint64_t)worth << 2 | result;
    return true;
}

static uint64_t header_key(const stack_cache *cache, uint64_t header) {
    return (uint32_t)header | (uint64_t)thread_of(cache, header) << SAMPLE_THREAD_SHIFT;
}

static cached_stack *find_entry(stack_cache *cache, const uint64_t *sample) {
    size_t size = sample_size(*sample);
    uint64_t *key = cache->key;
    key[0] = header_key(cache, *sample);
    if (!leaf_key(cache, sample, key + 1))
        return NULL;
    memcpy(key + KEY_HEAD, sample + 2, (size - 1) * sizeof *sample);
    if (cache->known.bytes > CACHE_BYTES)
        table_clear(&cache->known);
    return table_put(&cache->known, key, (KEY_HEAD + size - 1) * sizeof *key);
}

/* Sets *total to the stack's, if later samples like this one need no more than counting. */
static bool count_sample(stack_cache *cache, const uint64_t *sample, tally **total) {
    profile *model = cache->names.model;
    cached_stack *entry = find_entry(cache, sample);
    if (!entry || (!entry->is_filled && !resolve(cache, sample, entry)))
        return false;
    if (entry->is_flawed && entry->dump_serial != cache->dump_serial) {
        entry->dump_serial = cache->dump_serial;
        cache->met_new_flaw = true;
    }
    *total = entry->is_flawed ? NULL : table_value(&model->stacks, entry->stack_id);
    return profile_count(model, entry->stack_id, (tally){1, 1});
}

static bool count_through_window(stack_cache *cache, const uint64_t *sample) {
    size_t size = sample_size(*sample);
    uint64_t *key = cache->key, pc = sample[1], bit = (uint64_t)1 << (pc >> 1 & 63);
    key[0] = header_key(cache, *sample);
    key[1] = pc >> WINDOW_BITS << 1 | (pc & 1);
    memcpy(key + 2, sample + 2, (size - 1) * sizeof *sample);
    pc_window *window = table_put(&cache->windows, key, (size + 1) * sizeof *key);
    if (!window)
        return false;
    size_t at = (window->pcs[1] & bit ? 1U : 0U) + (window->pcs[2] & bit ? 2U : 0U);
    tally *total = window->totals[at];
    if (window->pcs[at] & bit) {
        tally_add(total, (tally){1, 1});
        tally_add(&cache->names.model->total, (tally){1, 1});
        return true;
    }
    if (!count_sample(cache, sample, &total))
        return false;
    for (at = 0; total && at < WINDOW_STACKS; at++)
        if (!window->totals[at] || window->totals[at] == total) {
            window->totals[at] = total;
            window->pcs[at] |= bit;
            break;
        }
    if (cache->windows.bytes > CACHE_BYTES)
        table_clear(&cache->windows);
    return true;
}

bool stack_cache_count(stack_cache *cache, sample_batch batch) {
    /* An observer has to see each sample, and with addresses no two PCs share a stack. */
    bool uses_windows = !cache->names.model->observer && !(cache->names.detail & DETAIL_ADDRESSES);
    tally *unused;
    for (const uint64_t *sample = batch.words; sample < batch.words + batch.count;
         sample += sample_size(*sample) + 1)
        if (!(uses_windows ? count_through_window(cache, sample)
                           : count_sample(cache, sample, &unused)))
            return false;
    return true;
}
