/* Finds the stack in the profile for a sample with addresses, resolving each distinct one once. */
#ifndef SCFW_SYMBOLIZE_STACK_CACHE_H
#define SCFW_SYMBOLIZE_STACK_CACHE_H

#include "symbolize/namer.h"
#include "unwind/chain.h"

/* Each of the caches starts afresh at this size, which bounds a run's memory. */
enum { CACHE_BYTES = 16 << 20 };

typedef struct {
    id stack;
    bool is_flawed; /* as SAMPLE_FLAWED */
    bool is_filled;
} cached_stack;

typedef struct {
    namer names;
    bool like_script; /* --compat */
    table known, windows;
    uint64_t *key;
    chain frames;
    id_list frame_ids;
} stack_cache;

/* Free the cache whether or not this succeeds. */
bool stack_cache_init(stack_cache *cache, namer names, bool like_script);
void stack_cache_free(stack_cache *cache);
/* For when the images have changed. */
void stack_cache_forget(stack_cache *cache);
/* `thread` is the sample's, as a string of the profile. */
bool stack_cache_find(stack_cache *cache, const sample *walked, id thread, cached_stack *found);

#endif
