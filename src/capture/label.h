/* The prefix by which a line shows which board, or which logger, it comes from:
 *
 *     [12:00:01.250] dut1 | Perf buf length 3451
 *     [12:00:01.251] dut2 | Perf buf length 2048
 *
 * A label is the tokens of such a prefix. All times count as alike, and names keep their digits. */
#ifndef SCFW_CAPTURE_LABEL_H
#define SCFW_CAPTURE_LABEL_H

#include "base/span.h"

/* Room for a JSON logger's first eight fields. Later tokens are left out. */
enum { LABEL_TOKEN_LIMIT = 64 };

typedef enum {
    TOKEN_PUNCTUATION,
    TOKEN_TIME,
    TOKEN_LOGGER, /* a log level or a channel, such as DEBUG or stdout */
    TOKEN_NAME,   /* any other word or short number, which may name a board */
} token_kind;

typedef struct {
    token_kind kind;
    uint32_t hash;
} label_token;

/* A zeroed one is that of a line with no prefix. */
typedef struct {
    size_t count;
    label_token tokens[LABEL_TOKEN_LIMIT];
} line_label;

uint32_t hash_of_text(span chars);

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

#endif
