/* Adds up the samples that Zephyr's statistics (see target_notes.h) announce for the next dump.
 * Each board and each logger has a sum of its own, since their statistics may all come before the
 * first dump does. In doubt a sum is too low, which raises no false alarm. */
#ifndef SCFW_CAPTURE_PRINTBUF_SAMPLE_COUNTS_H
#define SCFW_CAPTURE_PRINTBUF_SAMPLE_COUNTS_H

#include "capture/label.h"

/* Boards and loggers that can await a dump at one time. A further one replaces the oldest. */
enum { SAMPLE_COUNT_LIMIT = 8 };

typedef struct {
    line_label label;
    uint64_t samples;
    uint64_t line;     /* of its last statistics; 0 if it is not in use */
    uint64_t next_cpu; /* a lower one's line is a repeat, until a new recording starts */
} sample_count;

/* Starts zeroed. */
typedef struct {
    sample_count all[SAMPLE_COUNT_LIMIT];
    uint64_t last_word_line; /* set by the caller: a dump there has used up the sums before it */
} sample_counts;

/* Takes any line, and heeds only statistics. */
void sample_counts_add(sample_counts *counts, span line, uint64_t number);
void sample_counts_start_recording(sample_counts *counts);
/* Uses up the sum for a length line with this label. 0 if there is none. */
uint64_t sample_counts_take(sample_counts *counts, const line_label *label);
/* For when the target's buffer is emptied. */
void sample_counts_clear(sample_counts *counts);

#endif
