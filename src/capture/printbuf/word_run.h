/* The fast path through a dump.
 *
 * Nearly every line of a dump is as long as the one before, and differs only in the word and in the
 * digits of a timestamp. So a line that is known to be a word serves as a pattern, and the lines
 * that fit it are decoded straight from the file's bytes. */
#ifndef SCFW_CAPTURE_PRINTBUF_WORD_RUN_H
#define SCFW_CAPTURE_PRINTBUF_WORD_RUN_H

#include "base/span.h"

enum {
    /* A line with a timestamp and a rig's name fits. Longer ones take the usual path. */
    LAYOUT_LIMIT = 128,
    VECTOR_BYTES = 16,
};

typedef struct {
    size_t size; /* with the line end */
    size_t word_offset, digits;
    /* The byte at offset i fits if it is from lowest[i] to lowest[i] + range[i]. Within the word
     * and past the line's end, every byte fits. */
    uint8_t lowest[LAYOUT_LIMIT + VECTOR_BYTES], range[LAYOUT_LIMIT + VECTOR_BYTES];
} word_layout;

/* `raw` is a line as the file has it, and `word` the digits that were read from it. */
bool word_layout_of(span raw, span word, word_layout *layout);
/* Decodes the leading lines of `ahead` that fit, at most `room`, and returns their number. It may
 * write to all of the room. A line that ends `ahead` is left, since its line end may go on. */
size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room);

/* The same without vector instructions. */
size_t word_run_decode_plainly(const word_layout *layout, span ahead, uint64_t *words, size_t room);

#endif
