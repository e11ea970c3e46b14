#include "base/lines.h"

bool lines_open(line_reader *lines, source *in) {
    *lines = (line_reader){.in = in, .buffer = malloc(SOURCE_READ_SIZE)};
    if (!lines->buffer)
        return false;
    return splitter_open(&lines->splitter, in->head, in->name, in->log);
}

static bool refill(line_reader *lines) {
    size_t size;
    if (lines->splitter.failed)
        return false;
    if (!source_read(lines->in, lines->buffer, SOURCE_READ_SIZE, &size))
        return false;
    if (!size)
        splitter_end(&lines->splitter);
    return splitter_feed(&lines->splitter, (span){lines->buffer, size});
}

bool lines_next(line_reader *lines, span *line) {
    while (!splitter_next(&lines->splitter, line)) {
        if (lines->splitter.at_end && !lines->splitter.failed)
            return false;
        lines->failed = !refill(lines);
        if (lines->failed)
            return false;
    }
    lines->number = lines->splitter.number;
    lines->was_cut = lines->splitter.was_cut;
    return true;
}

void lines_close(line_reader *lines) {
    splitter_close(&lines->splitter);
    free(lines->buffer);
    lines->buffer = NULL;
}
