/* Reads the statistics that newer versions of Zephyr's `perf` print after a recording:
 *
 *     Tracing thread: 0x20000100      only if "perf record" was given one
 *     Timer fires: 16
 *     CPU 0: Attempts=16, Samples=15
 *     Perf done!
 *
 * Recordings add up in the buffer until it is printed, and so do these numbers. */
#ifndef SCFW_CAPTURE_PRINTBUF_TARGET_NOTES_H
#define SCFW_CAPTURE_PRINTBUF_TARGET_NOTES_H

#include "capture/printbuf/damage_report.h"

typedef struct {
    uint64_t cpu, attempts, samples;
} cpu_statistics;

typedef struct {
    cpu_statistics numbers;
    span before, after; /* what a logger has added */
} statistics_line;

/* Starts zeroed. */
typedef struct {
    unbuffered_samples unbuffered; /* for the next dump */
    bool traces_one_thread;
    cpu_statistics last; /* of this recording, by which a line that is logged twice counts once */
} target_notes;

/* False if it is some other line. */
bool read_statistics(span line, statistics_line *found);
bool is_note_of_target(span line);
void target_notes_take(target_notes *notes, span line);
bool target_notes_are_empty(const target_notes *notes);

#endif
