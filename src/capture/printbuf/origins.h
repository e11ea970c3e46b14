/* Keeps apart the printbufs of several boards, or of several loggers, whose lines are mixed:
 *
 *     dut1 | Perf buf length 3451
 *     dut1 | 0000000000000006
 *     dut2 | Perf buf length 2048
 *     dut1 | 000000008000091a
 *
 * A log has one origin until a boundary with another label comes in the middle of a dump. From then
 * on each line goes to the origin whose label fits it best, and then whose suffix does. Where the
 * label has changed only because it holds a counter, all fit alike, and the newest origin gets the
 * line. */
#ifndef SCFW_CAPTURE_PRINTBUF_ORIGINS_H
#define SCFW_CAPTURE_PRINTBUF_ORIGINS_H

#include "capture/label.h"
#include "capture/printbuf/printbuf.h"
#include "capture/printbuf/sample_counts.h"

typedef struct {
    printbuf_reader reader;
    line_label label;     /* of its last length line */
    uint64_t length_line; /* where that stood */
    uint64_t last_line;   /* that it was given */
} origin;

/* Starts zeroed. */
typedef struct {
    VEC(origin *) all; /* oldest first */
    sample_counts announced;
    /* Of the origins that have been finished. */
    uint64_t leftover_samples;
    uint64_t unprinted_line; /* the latest that printbuf_unprinted_line has given */
} origin_list;

/* `first` is a reader that has taken no line. Free the list whether or not this succeeds. */
bool origins_open(origin_list *origins, printbuf_reader first);
/* Sets *fast to a reader if the line was a word, at *word, and the lines that are laid out like it
 * are that reader's too. Else to NULL. */
bool origins_take(origin_list *origins, span line, uint64_t number, printbuf_reader **fast,
                  const char **word);
/* Takes the step for each reader, until one fails. */
bool origins_apply(origin_list *origins, bool (*step)(printbuf_reader *));
/* Whether the test holds for any reader. */
bool origins_have(const origin_list *origins, bool (*test)(const printbuf_reader *));
/* The words that the dumps at hand still lack. */
uint64_t origins_words_due(const origin_list *origins);
bool origins_finish(origin_list *origins);
void origins_free(origin_list *origins);

#endif
