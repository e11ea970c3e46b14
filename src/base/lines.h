/* Reads a source line by line, for the small files that are read in one go. */
#ifndef SCFW_BASE_LINES_H
#define SCFW_BASE_LINES_H

#include "base/source.h"
#include "base/splitter.h"

/* A zeroed one is closed. */
typedef struct {
    uint64_t number; /* of the line last returned, from 1 */
    bool was_cut;    /* that line was longer than LINE_LIMIT */
    bool failed;
    source *in;
    char *buffer;
    line_splitter splitter;
} line_reader;

/* Close the reader whether or not this succeeds. */
bool lines_open(line_reader *lines, source *in);
/* False at the end, and on an error, which sets `failed`. The line lasts until the next call. */
bool lines_next(line_reader *lines, span *line);
void lines_close(line_reader *lines);

#endif
