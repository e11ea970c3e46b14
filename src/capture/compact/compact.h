/* Sorts a log's compact lines by recording. The lines of several CPUs may be mixed, which their ids
 * tell apart, and so may those of several boards. Boards with the same firmware can draw the same
 * id, so only their labels tell them apart. */
#ifndef SCFW_CAPTURE_COMPACT_COMPACT_H
#define SCFW_CAPTURE_COMPACT_COMPACT_H

#include "capture/compact/second_source.h"

/* One line may wait for each of this many further boards that start at the same time. */
enum { WAITING_LINE_LIMIT = 8 };

/* Starts zeroed but for the first field. */
typedef struct {
    reader_input *input;
    VEC(line_stream *) streams; /* of the open recordings, oldest first */
    /* The first line with each new label. Only a second one shows that the label names a board, and
     * does not just count lines. */
    waiting_lines waiting;
    waiting_lines second_sources[WAITING_LINE_LIMIT]; /* an empty one is not in use */
    size_t second_source_count;                       /* of those in use */
    /* Damaged lines that no recording accounts for. They may be all that came of another one. */
    uint64_t stray_lines, first_stray_line;
    sample_store store;
} compact_reader;

bool compact_take(compact_reader *reader, found_line found);
/* Whether an open recording has the id. */
bool compact_has_id(const compact_reader *reader, uint32_t recording_id);
/* Whether a damaged line, of which `rest` follows the marker, is from no open recording. */
bool compact_is_stray(const compact_reader *reader, span rest);
void compact_add_stray(compact_reader *reader, uint64_t log_line);
/* For a stray line that has been put together after all. */
void compact_remove_stray(compact_reader *reader);

/* Whether a recording still lacks its end. */
bool compact_is_unfinished(const compact_reader *reader);
/* Whether the line goes on with such a recording. */
bool compact_awaits(const compact_reader *reader, const compact_line *line);

/* Hands on the samples that have come and can be read. */
bool compact_deliver(compact_reader *reader);
/* Ends the open recordings. Until the log ends, a second printing could still mend any of them. */
bool compact_finish(compact_reader *reader);
void compact_free(compact_reader *reader);

#endif
