/* The lines of a log as a terminal would have shown them: no escapes, no shell prompt. */
#ifndef SCFW_CAPTURE_LOG_CONSOLE_H
#define SCFW_CAPTURE_LOG_CONSOLE_H

#include "base/splitter.h"
#include "capture/log/escaped_line.h"

/* Open and feed `lines`; the rest starts zeroed. */
typedef struct {
    line_splitter lines;
    uint64_t number; /* where the last line began */
    span raw;        /* that line in the file with its line end; empty if it was put together */
    span unshown;    /* that line with its escapes, and without its line end */
    bool failed;

    text joined; /* a line that a CI runner has cut into pieces */
    bool is_joining;
    span put_back; /* the line that showed the joined one to be whole */
    bool has_put_back;
    escaped_line escaped;
    text shown;
} console;

/* False when more bytes are needed, and on an error, which sets `failed`. The line lasts until the
 * next call. */
bool console_next(console *screen, span *line);
void console_close(console *screen);

#endif
