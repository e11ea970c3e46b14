/* What compact.c and shared_id.c use of each other. */
#ifndef SCFW_CAPTURE_COMPACT_COMPACT_PRIVATE_H
#define SCFW_CAPTURE_COMPACT_COMPACT_PRIVATE_H

#include "capture/compact/compact.h"

/* The newest stream with the id and, unless it is NULL, the label. NULL if there is none. */
line_stream *compact_find_stream(const compact_reader *reader, uint32_t recording_id,
                                 const line_label *label);
bool compact_open_stream(compact_reader *reader, found_line first);
/* `stream` has the line's id, or is NULL. A line that does not fit it opens another. */
bool compact_take_in(compact_reader *reader, line_stream *stream, found_line found);
/* Chooses the stream by the line's id and prefix alone. */
bool compact_take_by_label(compact_reader *reader, found_line found);

/* Takes the lines of the second sources that are still undecided. */
bool compact_release_held_lines(compact_reader *reader);

#endif
