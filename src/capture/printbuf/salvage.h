/* Finds the whole samples among a printbuf's words. A sample is a count and that many addresses;
 * counts are told from addresses by being smaller than any code address. */
#ifndef SCFW_CAPTURE_PRINTBUF_SALVAGE_H
#define SCFW_CAPTURE_PRINTBUF_SALVAGE_H

#include "stream/sample.h"

typedef struct {
    const uint64_t *words;
    size_t count;
    uint64_t lowest_code;
    const size_t *gaps; /* ascending indexes of words that follow a garbled one */
    size_t gap_count;
    uint64_t missing; /* words that the length line promises beyond these; UINT64_MAX: unknown */
    bool is_last;     /* no more words will come */
} salvage_input;

typedef struct {
    size_t index, size; /* the words that were dropped */
    size_t samples;     /* lost with them, at least */
    uint64_t missing;   /* words that never came, at least */
    const char *cause;
} damage;

typedef void damage_fn(void *context, const damage *found);

/* How many words from the start form a flawless chain of samples. */
size_t intact_prefix(const salvage_input *input, size_t *samples);
size_t count_whole_samples(const salvage_input *input);
/* Replaces `kept` with the whole samples. Words from *used on wait for the next part. */
bool salvage(const salvage_input *input, damage_fn *on_damage, void *context, word_list *kept,
             size_t *samples, size_t *used, bool *may_be_spliced);

#endif
