/* Puts one recording's lines in order, each once, and their payloads together into records. */
#ifndef SCFW_CAPTURE_COMPACT_LINE_STREAM_H
#define SCFW_CAPTURE_COMPACT_LINE_STREAM_H

#include "capture/compact/delivery.h"
#include "capture/compact/line.h"
#include "capture/label.h"

enum { REMEMBERED_LINES = 256 /* how far back a logger may repeat itself */ };

/* A line whose CRC is right, and where it stood. */
typedef struct {
    const compact_line *line;
    const line_label *label;
    uint64_t log_line;
} found_line;

/* It must not move once it is in use. */
typedef struct {
    uint32_t recording_id;
    uint64_t first_number, next_number;
    struct {
        uint64_t number_after; /* the line's number plus 1, so that 0 is no line */
        uint32_t crc;
    } taken[REMEMBERED_LINES];
    /* A line that has skipped one, which may still come. */
    bool has_early_line;
    compact_line early_line;

    line_label label;    /* that most of the lines have */
    uint64_t label_lead; /* lines with that label, less those with another */
    bool label_varies;   /* it holds a counter, so it names no board */
    bool has_copy_label; /* a second logger repeats the lines */
    line_label copy_label;
    bool shares_id; /* with a board that only the content of its lines has shown to be another */

    text record;
    bool skips_record; /* the record at hand is done with, or has lost a line */
    compact_dump dump;
} line_stream;

/* `stream` starts zeroed. This does not take the line yet. `other_cpu` is as for compact_dump_init.
 */
void line_stream_init(line_stream *stream, reader_input *input, found_line first,
                      const compact_dump *other_cpu);
/* False if the line, though it has the same id, is of another run or another board. */
bool line_stream_fits(const line_stream *stream, found_line found);
bool line_stream_is_copied_by(const line_stream *stream, const line_label *label);
/* For a line that fits. */
bool line_stream_take(line_stream *stream, found_line found);
bool line_stream_end(line_stream *stream, sample_store *store);
void line_stream_free(line_stream *stream);

#endif
