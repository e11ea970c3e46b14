/* A stretch of a printbuf's words, and the test of whether they are undamaged.
 *
 * A printbuf is a row of samples with nothing between them. A sample is a count, then that many
 * addresses, leaf first:
 *
 *     2 leaf root 3 leaf caller root 1 leaf ...
 *
 * There is no checksum. Damage shows only in that a count does not lead to the next count, and a
 * count is told from an address only by being smaller than any code address. */
#ifndef SCFW_CAPTURE_PRINTBUF_CHUNK_H
#define SCFW_CAPTURE_PRINTBUF_CHUNK_H

#include "stream/sample.h"

typedef struct {
    const uint64_t *words;
    size_t count;
    uint64_t largest_sure_count; /* a larger word may be an address */
} word_chunk;

/* `lowest_code` is the firmware's lowest code address, or 0 if that is not known. */
word_chunk word_chunk_of(const word_list *words, uint64_t lowest_code);

static inline bool may_be_count(uint64_t word) {
    return word >= 1 && word <= DEPTH_LIMIT;
}

static inline bool is_sure_count(const word_chunk *chunk, uint64_t word) {
    return word >= 1 && word <= chunk->largest_sure_count;
}

/* The samples at a chunk's start in which each count leads to the next. Starts zeroed. */
typedef struct {
    size_t words, samples;
} intact_prefix;

/* Makes the prefix as long as the chunk allows. Words that it covers already are not read again. */
void extend_intact_prefix(const word_chunk *chunk, intact_prefix *prefix);

#endif
