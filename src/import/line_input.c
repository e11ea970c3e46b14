#include "import/line_input.h"

static bool hand_on_lines(line_splitter *lines, line_handler *handle, void *reader) {
    span line;
    while (splitter_next(lines, &line))
        if (!handle(reader, line))
            return false;
    return !lines->failed;
}

bool feed_lines(line_splitter *lines, span bytes, line_handler *handle, void *reader) {
    if (!splitter_feed(lines, bytes))
        return false;
    return hand_on_lines(lines, handle, reader);
}

bool finish_lines(line_splitter *lines, line_handler *handle, void *reader) {
    splitter_end(lines);
    return hand_on_lines(lines, handle, reader);
}
