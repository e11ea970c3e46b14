/* Reads the recordings in a log's compact lines. Several CPUs' lines may be mixed. */
#ifndef SCFW_CAPTURE_COMPACT_COMPACT_H
#define SCFW_CAPTURE_COMPACT_COMPACT_H

#include "capture/compact/line.h"
#include "stream/sample.h"

/* Starts zeroed but for the first field. */
typedef struct {
    capture *reading;
    VEC(struct open_recording *) open;
    uint64_t damaged_lines, first_damaged_line;

    bool has_backlog; /* compact_deliver should run soon */
    word_list batch;
} compact_reader;

/* `rest` follows the marker. Nothing reaches the sink from here, since a printbuf may be open. */
bool compact_take(compact_reader *reader, span rest, uint64_t line_number);
/* Hands on what has gathered; at the log's end, all that is left. */
bool compact_deliver(compact_reader *reader, bool is_end);
void compact_free(compact_reader *reader);

#endif
