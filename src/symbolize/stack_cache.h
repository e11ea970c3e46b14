/* Counts raw samples into the profile, and resolves each distinct one once. */
#ifndef SCFW_SYMBOLIZE_STACK_CACHE_H
#define SCFW_SYMBOLIZE_STACK_CACHE_H

#include "symbolize/namer.h"

typedef struct {
    namer names;
    bool like_script;     /* --compat */
    table known, windows; /* both bounded */
    uint64_t *key;
    chain frames;
    id_list frame_ids;
    id_list threads; /* the current dump's, by their number in a sample's header */
    uint32_t cpu;
    uint64_t dump_serial;
    bool met_new_flaw; /* a sample failed a test of the evidence, for the first time in this dump */
} stack_cache;

/* Free the cache whether or not this succeeds. */
bool stack_cache_init(stack_cache *cache, namer names, bool like_script);
void stack_cache_free(stack_cache *cache);
void stack_cache_forget(stack_cache *cache);
bool stack_cache_count(stack_cache *cache, sample_batch batch);

#endif
