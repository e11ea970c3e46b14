/* Holds decoded samples, with the words that they point to, until they are handed on. */
#ifndef SCFW_CAPTURE_COMPACT_SAMPLE_STORE_H
#define SCFW_CAPTURE_COMPACT_SAMPLE_STORE_H

#include "base/text.h"
#include "stream/sink.h"

/* In the time units of a recording. */
typedef struct {
    uint64_t start, end;
} time_span;

/* Starts zeroed. The arrays move as they grow, so the samples get their pointers at the end. A
 * sample with a depth owns the next addresses, and any other with a stack the next snapshot and its
 * words. In a system call it owns two snapshots, the caller's first. */
typedef struct {
    VEC(sample) samples;
    word_list addresses;
    VEC(stack_snapshot) snapshots;
    VEC(stack_word) stack_words;
    VEC(time_span) gaps; /* between the samples */
    VEC(stream_event) events;
    text spelled_out; /* working space for a sample that repeats part of another */
} sample_store;

/* How full the store was. A zeroed one stands for the empty store. */
typedef struct {
    size_t samples, addresses, snapshots, stack_words, gaps, events;
} store_level;

store_level store_level_of(const sample_store *store);
void store_roll_back(sample_store *store, store_level level);
/* The batch lasts until the store changes. */
sample_batch store_as_batch(sample_store *store, const dump_info *dump);
void store_free(sample_store *store);

#endif
