/* Finds the stack in the profile for a sample with addresses, resolving each distinct one once. */
#ifndef SCFW_SYMBOLIZE_STACK_CACHE_H
#define SCFW_SYMBOLIZE_STACK_CACHE_H

#include "symbolize/namer.h"
#include "unwind/chain.h"

/* A cache starts afresh at this size, which keeps a night's log within 64 MiB. */
enum { CACHE_BYTES = 16 << 20 };

typedef struct {
    id stack;
    uint16_t findings; /* of SAMPLE_FINDINGS */
    bool is_filled;
} cached_stack;

static inline void apply_stack(sample *named, cached_stack found) {
    named->stack = found.stack;
    named->flags |= found.findings;
}

/* All that a sample's frames depend on in its PC. PCs vary far more than callers do, and most of a
 * function's give the same frames. */
typedef struct {
    uint64_t function; /* the address of its symbol; 0 if the PC stands for itself */
    uint64_t traits;   /* what the code says about the PC, or else the PC */
    uint64_t scope;    /* the inlined calls that it lies in, where they matter */
} leaf_class;

typedef struct {
    namer names;
    bool like_script; /* --compat */
    table known;
    word_list key;
    chain frames;
    id_list frame_ids;
} stack_cache;

/* Free the cache whether or not this succeeds. */
bool stack_cache_init(stack_cache *cache, namer names, bool like_script);
void stack_cache_free(stack_cache *cache);
/* For when the images have changed. */
void stack_cache_forget(stack_cache *cache);

/* False where each PC has frames of its own, so that no class has more than one. */
bool stack_cache_shares_leaves(const stack_cache *cache);
/* `flags` are those of the sample that has the PC. */
bool stack_cache_classify(const stack_cache *cache, uint64_t pc, uint32_t flags, leaf_class *found);
/* `thread` is the sample's, as a string of the profile. */
bool stack_cache_find(stack_cache *cache, const sample *walked, id thread, cached_stack *found);

#endif
