#include "symbolize/stack_cache.h"

#include "match/evidence.h"
#include "unwind/repair.h"

/* A key is a head of the sample's flags and owner, then what stands for its PC, then its callers.
 */
enum { KEY_HEAD = 2, LONGEST_KEY = KEY_HEAD + 2 + DEPTH_LIMIT };

enum { WINDOW_BITS = 7, WINDOW_STACKS = 3 };

/* The stacks seen so far with the same callers and a PC in the same 128 bytes. Finding a sample
 * here takes one look-up, and touches neither the symbols nor the code. */
typedef struct {
    uint64_t pcs[WINDOW_STACKS]; /* a bit for each half-word */
    cached_stack stacks[WINDOW_STACKS];
} pc_window;

bool stack_cache_init(stack_cache *cache, namer names, bool like_script) {
    *cache = (stack_cache){.names = names,
                           .like_script = like_script,
                           .known = TABLE_OF(cached_stack),
                           .windows = TABLE_OF(pc_window),
                           .key = malloc(LONGEST_KEY * sizeof(uint64_t))};
    return cache->key && chain_init(&cache->frames);
}

void stack_cache_free(stack_cache *cache) {
    namer_free(&cache->names);
    table_clear(&cache->windows);
    table_clear(&cache->known);
    free(cache->key);
    chain_free(&cache->frames);
    free(cache->frame_ids.at);
}

void stack_cache_forget(stack_cache *cache) {
    table_clear(&cache->windows);
    table_clear(&cache->known);
    namer_forget(&cache->names);
}

static bool name_frames(stack_cache *cache, const sample *walked) {
    chain *frames = &cache->frames;
    bool ok = true;
    cache->frame_ids.count = 0;
    if (cache->like_script) {
        for (size_t i = 0; ok && i < walked->depth; i++)
            ok = namer_add_like_script(&cache->names, walked->addresses[i], &cache->frame_ids);
        return ok;
    }
    if (!(frames->flags & SAMPLE_UNWOUND))
        ok = (frames->flags & SAMPLE_SCANNED ? prune_scan(frames) : drop_stale_link(frames)) &&
             cut_at_handler(frames);
    for (size_t i = 0; ok && i < frames->count; i++)
        ok = namer_add(&cache->names, &frames->at[i], &cache->frame_ids);
    return ok;
}

static bool resolve(stack_cache *cache, const sample *walked, id thread, cached_stack *entry) {
    chain *frames = &cache->frames;
    if (!locate_chain(cache->names.images, walked, frames) ||
        (!(walked->flags & SAMPLE_UNWOUND) &&
         !evidence_add(NULL, cache->names.images, frames, &entry->is_flawed)) ||
        !name_frames(cache, walked))
        return false;
    stack_owner owner = {
        thread, walked->cpu,
        (frames->flags & SAMPLE_INTERRUPT ? STACK_INTERRUPT : 0U) |
            (frames->flags & SAMPLE_TRUNCATED ? STACK_TRUNCATED : 0U) |
            (frames->flags & (SAMPLE_SCANNED | SAMPLE_GUESSED) ? STACK_APPROXIMATE : 0U),
        NO_ID};
    entry->stack =
        profile_stack(cache->names.model, owner, cache->frame_ids.at, cache->frame_ids.count);
    entry->is_filled = entry->stack != NO_ID;
    return entry->is_filled;
}

/* PCs vary far more than callers do. Those that must give the same result share a key. */
static bool leaf_key(const stack_cache *cache, const sample *walked, uint64_t key[2]) {
    uint64_t raw = walked->addresses[0];
    place leaf = locate(cache->names.images, raw, false);
    link_worth worth = LINK_IRRELEVANT;
    address_fit result = FIT_UNTESTED;
    key[0] = 0;
    key[1] = raw;
    if (!leaf.symbol || cache->like_script ||
        cache->names.detail & (DETAIL_ADDRESSES | DETAIL_SOURCES))
        return true;
    if (walked->flags & SAMPLE_SCANNED)
        return true;
    if (!(walked->flags & SAMPLE_UNWOUND) &&
        (!frame_fit(&leaf, &result) || !link_worth_at(&leaf, &worth)))
        return false;
    key[0] = (uintptr_t)leaf.symbol;
    key[1] = (uint64_t)worth << 2 | result;
    return true;
}

static size_t fill_key(uint64_t *key, const sample *walked, id thread, size_t leaf_words) {
    size_t callers = walked->depth - 1;
    key[0] = walked->flags | (uint64_t)thread << 32;
    key[1] = walked->cpu;
    memcpy(key + KEY_HEAD + leaf_words, walked->addresses + 1, callers * sizeof *key);
    return (KEY_HEAD + leaf_words + callers) * sizeof *key;
}

static bool find_by_leaf(stack_cache *cache, const sample *walked, id thread, cached_stack *found) {
    size_t size = fill_key(cache->key, walked, thread, 2);
    if (!leaf_key(cache, walked, cache->key + KEY_HEAD))
        return false;
    if (cache->known.bytes > CACHE_BYTES)
        table_clear(&cache->known);
    cached_stack *entry = table_put(&cache->known, cache->key, size);
    if (!entry || (!entry->is_filled && !resolve(cache, walked, thread, entry)))
        return false;
    *found = *entry;
    return true;
}

bool stack_cache_find(stack_cache *cache, const sample *walked, id thread, cached_stack *found) {
    /* With addresses, no two PCs share a stack. */
    if (cache->names.detail & DETAIL_ADDRESSES)
        return find_by_leaf(cache, walked, thread, found);
    uint64_t pc = walked->addresses[0], bit = (uint64_t)1 << (pc >> 1 & 63);
    size_t size = fill_key(cache->key, walked, thread, 1);
    cache->key[KEY_HEAD] = pc >> WINDOW_BITS << 1 | (pc & 1);
    if (cache->windows.bytes > CACHE_BYTES)
        table_clear(&cache->windows);
    pc_window *window = table_put(&cache->windows, cache->key, size);
    if (!window)
        return false;
    size_t at = (window->pcs[1] & bit ? 1U : 0U) + (window->pcs[2] & bit ? 2U : 0U);
    *found = window->stacks[at];
    if (window->pcs[at] & bit)
        return true;
    if (!find_by_leaf(cache, walked, thread, found))
        return false;
    for (at = 0; at < WINDOW_STACKS; at++) {
        cached_stack *known = &window->stacks[at];
        if (!known->is_filled ||
            (known->stack == found->stack && known->is_flawed == found->is_flawed)) {
            *known = *found;
            window->pcs[at] |= bit;
            break;
        }
    }
    return true;
}
