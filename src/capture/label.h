/* The prefix by which a line shows which board, or which logger, it comes from:
 *
 *     [12:00:01.250] dut1 | Perf buf length 3451
 *     [12:00:01.251] dut2 | Perf buf length 2048
 *
 * A label is the tokens of such a prefix. All times count as alike, and names keep their digits.
 * Where the prefixes are alike, what follows the target's text may tell:
 *
 *     {"msg": "Perf buf length 3451", "board": "left"} */
#ifndef SCFW_CAPTURE_LABEL_H
#define SCFW_CAPTURE_LABEL_H

#include "base/span.h"

/* Room for a JSON logger's first eight fields. Later tokens are left out. */
enum { LABEL_TOKEN_LIMIT = 64 };
/* Room for its last four fields. */
enum { SUFFIX_TOKEN_LIMIT = 32 };

typedef enum {
    TOKEN_PUNCTUATION,
    TOKEN_TIME,
    TOKEN_LOGGER, /* a log level or a channel, such as DEBUG or stdout */
    TOKEN_NAME,   /* any other word or short number, which may name a board */
} token_kind;

typedef struct {
    token_kind kind;
    uint32_t hash;
    bool is_number; /* a name that starts with a digit, and so may be a counter */
} label_token;

typedef struct {
    size_t count;
    label_token tokens[SUFFIX_TOKEN_LIMIT]; /* from the line's end backwards */
} line_suffix;

/* A zeroed one is that of a line with no prefix. */
typedef struct {
    size_t count;
    label_token tokens[LABEL_TOKEN_LIMIT];
    line_suffix suffix; /* which the functions for labels do not compare */
} line_label;

uint32_t hash_of_text(span chars);

/* Leaves the suffix empty. */
void label_read(span prefix, line_label *label);
bool labels_are_equal(const line_label *first, const line_label *second);
/* Whether one label is the other with more tokens, as when foreign text precedes ours. */
bool one_label_extends_other(const line_label *first, const line_label *second);
/* One logger gives its boards labels of one form, which differ only in names. */
bool labels_name_two_boards(const line_label *first, const line_label *second);

/* The label's tokens that the line starts with, less those that it lacks. */
int label_fit(const line_label *label, span line);
/* Consumes the label and the blanks after it, if the line starts with it. */
bool label_take(const line_label *label, span *line);

typedef enum {
    SUFFIXES_NAME_NOTHING, /* they are equal, or of unlike form */
    SUFFIXES_DIFFER_IN_NUMBER,
    SUFFIXES_DIFFER_IN_WORD,
} suffix_difference;

/* Reads the last tokens of `chars`. */
void suffix_read(span chars, line_suffix *suffix);
suffix_difference compare_suffixes(const line_suffix *first, const line_suffix *second);
/* The suffix's tokens that `found` has in the same place, less those that it lacks. */
int suffix_fit(const line_suffix *suffix, const line_suffix *found);

#endif
