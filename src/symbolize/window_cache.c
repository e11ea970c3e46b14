#include "symbolize/window_cache.h"

enum {
    /* A window has a bit for each place where an instruction can start. x86's odd addresses get
     * windows of their own. */
    PC_STEP = 2,
    WINDOW_PCS = 64,
    WINDOW_BYTES = WINDOW_PCS * PC_STEP,
    /* A function has a prologue, a body and an epilogue. A fourth stack goes the slow way. */
    WINDOW_STACKS = 3,
    /* A window that misses this often is hot, and learning all of its PCs at once is cheaper than
     * one by one. Most windows of a short capture never get there. */
    MISSES_OF_HOT_WINDOW = 3,
};

typedef struct {
    uint64_t pcs[WINDOW_STACKS];
    cached_stack stacks[WINDOW_STACKS];
    uint64_t misses;
} pc_window;

/* The callers follow this. */
typedef struct {
    uint64_t first_pc;
    uint64_t thread_and_cpu;
    uint64_t flags;
} key_head;

window_cache window_cache_new(stack_cache *stacks) {
    return (window_cache){.stacks = stacks, .windows = TABLE_OF(pc_window)};
}

void window_cache_forget(window_cache *cache) {
    table_clear(&cache->windows);
}

void window_cache_free(window_cache *cache) {
    table_clear(&cache->windows);
    free(cache->keys.at);
}

static unsigned index_in_window(uint64_t pc) {
    return (unsigned)(pc % WINDOW_BYTES / PC_STEP);
}

static uint64_t first_pc_of_window(uint64_t pc) {
    return pc - index_in_window(pc) * PC_STEP;
}

static uint64_t bit_of(uint64_t pc) {
    return (uint64_t)1 << index_in_window(pc);
}

/* The PCs of the sample's window that would give the same stack as its own. */
static bool find_alike_pcs(const window_cache *cache, const sample *walked, uint64_t *pcs) {
    uint64_t pc = walked->addresses[0];
    leaf_class own;
    if (!stack_cache_classify(cache->stacks, pc, walked->flags, &own))
        return false;
    for (unsigned index = 0; own.function && index < WINDOW_PCS; index++) {
        uint64_t other_pc = first_pc_of_window(pc) + index * PC_STEP;
        leaf_class other;
        if (!stack_cache_classify(cache->stacks, other_pc, walked->flags, &other))
            return false;
        if (other.function == own.function && other.traits == own.traits &&
            other.scope == own.scope)
            *pcs |= bit_of(other_pc);
    }
    return true;
}

static void remember(pc_window *window, cached_stack found, uint64_t pcs) {
    for (size_t i = 0; i < WINDOW_STACKS; i++) {
        cached_stack *known = &window->stacks[i];
        bool is_same = known->stack == found.stack && known->findings == found.findings;
        if (known->is_filled && !is_same)
            continue;
        *known = found;
        window->pcs[i] |= pcs;
        return;
    }
}

static bool name_after_miss(window_cache *cache, pc_window *window, sample *walked, id thread) {
    cached_stack found;
    if (!stack_cache_find(cache->stacks, walked, thread, &found))
        return false;
    uint64_t pcs = bit_of(walked->addresses[0]);
    window->misses++;
    if (window->misses == MISSES_OF_HOT_WINDOW && !find_alike_pcs(cache, walked, &pcs))
        return false;
    remember(window, found, pcs);
    apply_stack(walked, found);
    return true;
}

static bool name_through(window_cache *cache, pc_window *window, sample *walked, id thread) {
    uint64_t bit = bit_of(walked->addresses[0]);
    for (size_t i = 0; i < WINDOW_STACKS; i++) {
        if (window->pcs[i] & bit) {
            apply_stack(walked, window->stacks[i]);
            return true;
        }
    }
    return name_after_miss(cache, window, walked, thread);
}

static table_request make_key(uint64_t *key, const sample *walked, id thread) {
    key_head head = {.first_pc = first_pc_of_window(walked->addresses[0]),
                     .thread_and_cpu = (uint64_t)thread << 32 | walked->cpu,
                     .flags = walked->flags};
    size_t callers_size = (walked->depth - 1) * sizeof *walked->addresses;
    memcpy(key, &head, sizeof head);
    memcpy((char *)key + sizeof head, walked->addresses + 1, callers_size);
    return (table_request){.key = key, .size = sizeof head + callers_size};
}

static bool name_group(window_cache *cache, sample *samples, size_t count, id thread) {
    size_t words = 0;
    for (size_t i = 0; i < count; i++)
        words += sizeof(key_head) / sizeof *cache->keys.at + samples[i].depth;
    if (!VEC_RESERVE(&cache->keys, words))
        return false;
    table_request requests[TABLE_GROUP_LIMIT];
    uint64_t *key = cache->keys.at;
    for (size_t i = 0; i < count; i++) {
        requests[i] = make_key(key, &samples[i], thread);
        key += requests[i].size / sizeof *key;
    }

    if (cache->windows.bytes > CACHE_BYTES)
        table_clear(&cache->windows);
    if (!table_put_group(&cache->windows, requests, count))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!name_through(cache, requests[i].value, &samples[i], thread))
            return false;
    return true;
}

bool window_cache_name(window_cache *cache, sample *samples, size_t count, id thread) {
    for (size_t done = 0; done < count; done += TABLE_GROUP_LIMIT)
        if (!name_group(cache, samples + done, MIN(count - done, TABLE_GROUP_LIMIT), thread))
            return false;
    return true;
}
