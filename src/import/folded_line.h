/* One line of folded text: "root;...;leaf COUNT". */
#ifndef SCFW_IMPORT_FOLDED_LINE_H
#define SCFW_IMPORT_FOLDED_LINE_H

#include "base/span.h"

typedef enum {
    COUNT_ABSENT,
    COUNT_DIGITS,        /* 12 */
    COUNT_ZERO_FRACTION, /* 12.0, as tools print that count in floating point */
    COUNT_OTHER_NUMBER,  /* 1.5, -3, 1e+06 or 1,5 */
} count_form;

typedef struct {
    span names;
    count_form form;
    uint64_t count; /* for COUNT_DIGITS and COUNT_ZERO_FRACTION */
} folded_line;

/* The line is trimmed, for both. An empty one counts as a comment. */
folded_line parse_folded_line(span line);
bool is_folded_comment(span line);

#endif
