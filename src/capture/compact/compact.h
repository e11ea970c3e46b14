/* Sorts a log's compact lines by recording, and puts their records together. Several CPUs' lines
 * may be mixed. */
#ifndef SCFW_CAPTURE_COMPACT_COMPACT_H
#define SCFW_CAPTURE_COMPACT_COMPACT_H

#include "capture/compact/line_joiner.h"
#include "capture/compact/sample_store.h"
#include "stream/reader.h"

/* Starts zeroed but for the first field. */
typedef struct {
    reader_input *input;
    VEC(struct line_stream *) streams; /* of the open recordings, oldest first */
    uint64_t damaged_lines, first_damaged_line;
    line_joiner joiner;
    bool cut_line_is_counted; /* the joiner's line is among the damaged ones */
    sample_store store;
} compact_reader;

/* `rest` follows the marker, which has to stand before it in memory. */
bool compact_take(compact_reader *reader, span rest, uint64_t line_number);
/* For a line without a marker, which may hold a piece of a line that was cut. */
bool compact_take_other(compact_reader *reader, span line, uint64_t line_number);
/* Hands on the samples that have come and can be read. */
bool compact_deliver(compact_reader *reader);
/* Ends the open recordings. Until the log ends, a second printing could still mend any of them. */
bool compact_finish(compact_reader *reader);
void compact_free(compact_reader *reader);

#endif
