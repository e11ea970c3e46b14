/* What a logger put around every word of a dump, learned from the dump's first lines.
 *
 * The text on either side is reduced to a shape, in which numbers and dates count as alike. A
 * foreign line that holds a hex number has another shape. */
#ifndef SCFW_CAPTURE_PRINTBUF_DECORATION_H
#define SCFW_CAPTURE_PRINTBUF_DECORATION_H

#include "base/span.h"

typedef enum {
    FIT_NUMBERS_VARY,
    FIT_SUFFIX_VARIES, /* anything may follow the word, after a separator */
    FIT_NAMES_VARY,    /* only the punctuation is constant */
    FIT_COUNT
} decoration_fit;

typedef struct {
    size_t digits; /* in a word: 16 or 8 */
    decoration_fit fit;
    uint64_t prefix, suffix;
} decoration;

/* The decoration of a length line, given the text around its phrase and number. */
decoration decoration_of_header(span before, span after);

/* Chooses the decoration under which `lines` hold the most well-formed samples, and returns how
 * many they are. `header` may be NULL. */
size_t decoration_learn(const span *lines, size_t count, const decoration *header,
                        decoration *best);

/* Where the word's digits start in a line that is exactly one decorated word, else NULL. */
const char *decoration_find_word(const decoration *around, span line);

/* What the target printed on this line. False if the line lacks the prefix. */
bool decoration_strip(const decoration *around, span line, span *body);

/* Whether a line has enough hex digits in a row to hold a word. */
bool may_hold_word(span line);
bool decoration_equals(const decoration *a, const decoration *b);
bool decoration_is_bare(const decoration *around);

#endif
