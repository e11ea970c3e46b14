/* The lines of a log as a terminal would have shown them: no escapes, no shell prompt. */
#ifndef SCFW_CAPTURE_LOG_CONSOLE_H
#define SCFW_CAPTURE_LOG_CONSOLE_H

#include "base/lines.h"
#include "base/text.h"

typedef struct {
    line_reader lines;
    uint64_t number; /* where the last line began */
    span raw;        /* that line in the file with its line end; empty if it was joined or cut */
    text joined, shown;
    bool failed;
} console;

/* Close the console whether or not this succeeds. */
bool console_open(console *screen, source *in);
/* False at the end, and on an error, which sets `failed`. The line lasts until the next call. */
bool console_next(console *screen, span *line);
void console_close(console *screen);

#endif
