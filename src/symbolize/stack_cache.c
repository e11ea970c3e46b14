#include "symbolize/stack_cache.h"

#include "image/inlined_calls.h"
#include "match/chain_tests.h"
#include "stream/system_call.h"
#include "symbolize/pseudo_frames.h"
#include "unwind/other_world.h"
#include "unwind/repair.h"

bool stack_cache_init(stack_cache *cache, namer names, bool like_script) {
    *cache =
        (stack_cache){.names = names, .like_script = like_script, .known = TABLE_OF(cached_stack)};
    return chain_init(&cache->frames);
}

void stack_cache_free(stack_cache *cache) {
    namer_free(&cache->names);
    table_clear(&cache->known);
    free(cache->key.at);
    chain_free(&cache->frames);
    free(cache->frame_ids.at);
}

void stack_cache_forget(stack_cache *cache) {
    table_clear(&cache->known);
    namer_forget(&cache->names);
}

static bool name_like_script(stack_cache *cache, const sample *walked) {
    for (size_t i = 0; i < walked->depth; i++)
        if (!namer_add_like_script(&cache->names, walked->addresses[i], &cache->frame_ids))
            return false;
    return true;
}

static bool repair_and_name(stack_cache *cache) {
    chain *frames = &cache->frames;
    if (is_in_other_world(frames->at[0].raw)) {
        if (!add_world_frame(cache->names.model, frames->at[0].raw, &cache->frame_ids))
            return false;
        if (!keep_callers_of_other_world(cache->names.images, frames))
            return false;
        if (frames->count == 0)
            return true;
    }
    if (!repair_chain(frames))
        return false;
    for (size_t i = 0; i < frames->count; i++)
        if (!namer_add(&cache->names, &frames->at[i], &cache->frame_ids))
            return false;
    return true;
}

static truncation truncation_of(uint32_t sample_flags) {
    if (sample_flags & SAMPLE_UNWOUND)
        return (sample_flags >> SAMPLE_TRUNCATION_SHIFT) & TRUNCATION_MASK;
    if (sample_flags & SAMPLE_GARBLED)
        return TRUNCATED_FOR_UNKNOWN_CAUSE;
    return sample_flags & SAMPLE_SCANNED ? TRUNCATED_IN_SCAN : TRUNCATED_IN_WALK;
}

static uint32_t stack_flags_of(uint32_t sample_flags) {
    uint32_t flags = 0;
    if (sample_flags & SAMPLE_INTERRUPT)
        flags |= STACK_INTERRUPT;
    if (sample_flags & SAMPLE_TRUNCATED)
        flags |= STACK_TRUNCATED | truncation_of(sample_flags) << STACK_TRUNCATION_SHIFT;
    if (sample_flags & (SAMPLE_SCANNED | SAMPLE_GUESSED))
        flags |= STACK_APPROXIMATE;
    return flags;
}

/* Appends to the frame ids, and leaves the stack's flags in cache->frames. */
static bool name_stack(stack_cache *cache, const sample *walked) {
    const image_list *images = cache->names.images;
    chain *frames = &cache->frames;
    if (!locate_chain(images, walked, frames))
        return false;
    /* Unwinding has kept only what fits, so there is no flaw to find. */
    bool may_be_flawed = !(walked->flags & SAMPLE_UNWOUND);
    bool is_flawed = false;
    if (may_be_flawed && !test_chain(images, frames, NULL, &is_flawed))
        return false;
    if (is_flawed)
        frames->flags |= SAMPLE_FLAWED;
    return cache->like_script ? name_like_script(cache, walked) : repair_and_name(cache);
}

static bool name_stacks(stack_cache *cache, const sample *walked, uint32_t *flags) {
    sample_parts parts = split_at_system_call(walked);
    if (!name_stack(cache, &parts.kernel))
        return false;
    *flags = cache->frames.flags;
    /* After a kernel's stack that is cut short, the caller would seem to have called the cut. */
    if (!parts.caller.depth || *flags & SAMPLE_TRUNCATED)
        return true;
    if (!name_stack(cache, &parts.caller))
        return false;
    *flags |= cache->frames.flags;
    return true;
}

static bool resolve(stack_cache *cache, const sample *walked, id thread, cached_stack *entry) {
    cache->frame_ids.count = 0;
    if (!add_masked_frame(cache->names.model, walked->flags, &cache->frame_ids))
        return false;
    uint32_t flags;
    if (!name_stacks(cache, walked, &flags))
        return false;
    entry->findings = (uint16_t)(flags & SAMPLE_FINDINGS);
    stack_owner owner = {
        .thread = thread, .cpu = walked->cpu, .flags = stack_flags_of(flags), .task = NO_ID};
    entry->stack =
        profile_stack(cache->names.model, owner, cache->frame_ids.at, cache->frame_ids.count);
    entry->is_filled = entry->stack != NO_ID;
    return entry->is_filled;
}

bool stack_cache_shares_leaves(const stack_cache *cache) {
    return !cache->like_script && !(cache->names.detail & (DETAIL_ADDRESSES | DETAIL_SOURCES));
}

bool stack_cache_classify(const stack_cache *cache, uint64_t pc, uint32_t flags,
                          leaf_class *found) {
    *found = (leaf_class){.traits = pc};
    /* Which of a scan's candidates are kept depends on the very PC. */
    if (!stack_cache_shares_leaves(cache) || flags & SAMPLE_SCANNED)
        return true;
    place leaf = locate(cache->names.images, pc, AS_PC);
    if (!leaf.symbol || namer_keeps_address(&cache->names, &leaf))
        return true;
    id scope = NO_ID;
    if (cache->names.detail & DETAIL_ALL_NAMES) {
        if (!image_scope_at(leaf.program, leaf.address, &scope))
            return false;
    }
    *found = (leaf_class){.function = (uintptr_t)leaf.symbol, .scope = scope};
    if (flags & SAMPLE_UNWOUND)
        return true;
    return leaf_traits(&leaf, &found->traits);
}

/* The callers follow this. */
typedef struct {
    leaf_class leaf;
    uint64_t thread, cpu, flags;
} key_head;

static bool make_key(stack_cache *cache, const sample *walked, id thread) {
    key_head head = {.thread = thread, .cpu = walked->cpu, .flags = walked->flags};
    if (!stack_cache_classify(cache, walked->addresses[0], walked->flags, &head.leaf))
        return false;
    word_list *key = &cache->key;
    key->count = 0;
    if (!append_words(key, &head, sizeof head))
        return false;
    return append_words(key, walked->addresses + 1,
                        (walked->depth - 1) * sizeof *walked->addresses);
}

bool stack_cache_find(stack_cache *cache, const sample *walked, id thread, cached_stack *found) {
    if (!make_key(cache, walked, thread))
        return false;
    if (cache->known.bytes > CACHE_BYTES)
        table_clear(&cache->known);
    cached_stack *entry =
        table_put(&cache->known, cache->key.at, cache->key.count * sizeof *cache->key.at);
    if (!entry)
        return false;
    if (!entry->is_filled && !resolve(cache, walked, thread, entry))
        return false;
    *found = *entry;
    return true;
}
