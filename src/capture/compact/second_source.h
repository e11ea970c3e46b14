/* Lines that start an open recording's id anew, under a prefix or a suffix that may be another
 * board's or a second logger's. They are held until their content shows which: a logger repeats the
 * recording's lines, and a board has other lines under the same numbers. */
#ifndef SCFW_CAPTURE_COMPACT_SECOND_SOURCE_H
#define SCFW_CAPTURE_COMPACT_SECOND_SOURCE_H

#include "capture/compact/line_stream.h"

typedef struct {
    compact_line line;
    line_label label;
    uint64_t log_line;
} waiting_line;

typedef VEC(waiting_line *) waiting_lines;

bool waiting_lines_add(waiting_lines *lines, found_line found);
found_line as_found(const waiting_line *waiting);
void waiting_lines_free(waiting_lines *lines);

typedef enum {
    LINES_TELL_NOTHING, /* the stream has none of their numbers */
    LINES_AGREE_SO_FAR,
    LINES_ARE_COPIES,
    LINES_DIFFER,
} line_comparison;

line_comparison compare_with_stream(const waiting_lines *lines, const line_stream *stream);

#endif
