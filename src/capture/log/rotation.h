/* Decides whether a file goes on where the one before it has stopped, as when a logger rotates its
 * files. The first line of the new file that belongs to a dump shows that. */
#ifndef SCFW_CAPTURE_LOG_ROTATION_H
#define SCFW_CAPTURE_LOG_ROTATION_H

#include "capture/compact/compact.h"

/* What was unfinished at the end of the earlier file. */
typedef struct {
    span partial_line;
    bool lacks_words;      /* a printbuf does */
    uint64_t words_due;    /* that many */
    bool awaits_length;    /* "perf printbuf" has got no answer yet */
    bool has_target_notes; /* which apply to the next printbuf */
    bool has_cut_line;     /* a compact one */
    const compact_reader *compact;
} log_end;

/* `next` has the name, the head and the log of the later file. */
bool log_goes_on_in(const log_end *end, const reader_input *next, bool *goes_on);

#endif
