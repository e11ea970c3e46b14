/* Copies of a dump's first lines, which cannot be read until its decoration has been learned. */
#ifndef SCFW_CAPTURE_PRINTBUF_HELD_LINES_H
#define SCFW_CAPTURE_PRINTBUF_HELD_LINES_H

#include "base/text.h"

typedef struct {
    size_t offset, size; /* in `chars` */
    uint64_t number;
} held_line;

/* Starts zeroed. */
typedef struct {
    text chars;
    VEC(held_line) lines;
    size_t lines_with_words; /* that may hold one */
} held_lines;

bool held_lines_add(held_lines *held, span line, uint64_t number);
/* Valid until the next line is added. */
span held_line_at(const held_lines *held, size_t index);
/* Whether it is time to learn from them. */
bool held_lines_are_enough(const held_lines *held);
void held_lines_free(held_lines *held);

#endif
