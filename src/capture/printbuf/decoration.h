/* What a logger put around every word of a dump, such as "[12:00:01.250] 00> " before it.
 *
 * The text on either side is reduced to a shape: a hash of its tokens, in which all numbers and
 * dates count as alike. A foreign line that holds a hex number has another shape. */
#ifndef SCFW_CAPTURE_PRINTBUF_DECORATION_H
#define SCFW_CAPTURE_PRINTBUF_DECORATION_H

#include "base/span.h"

/* Zephyr pads every word to 64 bits. Some other firmware prints 32. */
enum { WIDE_WORD_DIGITS = 16, NARROW_WORD_DIGITS = 8 };

/* How much a decoration may differ between lines, strictest first. */
typedef enum {
    FIT_NUMBERS_VARY,
    FIT_SUFFIX_VARIES, /* anything may follow the word, after a separator */
    FIT_NAMES_VARY,    /* only the punctuation is constant */
    FIT_COUNT
} decoration_fit;

typedef struct {
    size_t digits; /* in a word */
    decoration_fit fit;
    uint64_t prefix, suffix; /* shapes */
} decoration;

/* The decoration of a length line, given the text around its phrase and number. */
decoration decoration_of_header(span before, span after);
/* The decoration that the line has if its word starts at `offset`. */
decoration decoration_at(span line, size_t offset, size_t digits, decoration_fit fit);
bool decoration_equals(const decoration *a, const decoration *b);
bool decoration_is_bare(const decoration *around);

/* Whether a line has enough hex digits in a row to hold a word. */
bool may_hold_word(span line);
/* Moves *offset to the first place, from there on, where a word may start. False if none is. */
bool next_word_place(span line, size_t digits, size_t *offset);
/* Where the word's digits start in a line that is exactly one decorated word, else NULL. */
const char *decoration_find_word(const decoration *around, span line);
/* What the target printed on this line. False if the line lacks the prefix. */
bool decoration_strip(const decoration *around, span line, span *body);

#endif
