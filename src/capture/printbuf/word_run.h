/* The fast path through a dump: lines that differ from a known word's line only in digits. */
#ifndef SCFW_CAPTURE_PRINTBUF_WORD_RUN_H
#define SCFW_CAPTURE_PRINTBUF_WORD_RUN_H

#include "base/span.h"

enum { LAYOUT_LIMIT = 128 };

/* A byte at offset i fits when (byte - lowest[i]) is at most range[i]. */
typedef struct {
    size_t size; /* with the line end */
    size_t word_offset, digits;

    uint8_t lowest[LAYOUT_LIMIT + 16], range[LAYOUT_LIMIT + 16];
} word_layout;

/* `raw` is a line as the file has it, and `word` the digits that were read from it. */
bool word_layout_of(span raw, span word, word_layout *layout);
/* Decodes the leading lines of `ahead` that fit, at most `room`, and returns their number. */
size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room);

/* The same without vector instructions. */
size_t word_run_decode_plainly(const word_layout *layout, span ahead, uint64_t *words, size_t room);

#endif
