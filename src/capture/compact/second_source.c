#include "capture/compact/second_source.h"

/* Boards with the same firmware may share a header and their threads' names, and one group while
 * they start up. More would hold back a second logger's lines, which can replace lost ones. */
enum { EQUAL_GROUPS_OF_COPY = 2 };

bool waiting_lines_add(waiting_lines *lines, found_line found) {
    waiting_line *added = malloc(sizeof *added);
    if (!added || !VEC_PUSH(lines, added)) {
        free(added);
        return false;
    }
    copy_compact_line(&added->line, found.line);
    added->label = *found.label;
    added->log_line = found.log_line;
    return true;
}

found_line as_found(const waiting_line *waiting) {
    return (found_line){
        .line = &waiting->line, .label = &waiting->label, .log_line = waiting->log_line};
}

void waiting_lines_free(waiting_lines *lines) {
    for (size_t i = 0; i < lines->count; i++)
        free(lines->at[i]);
    free(lines->at);
    *lines = (waiting_lines){0};
}

line_comparison compare_with_stream(const waiting_lines *lines, const line_stream *stream) {
    line_comparison result = LINES_TELL_NOTHING;
    size_t equal_groups = 0;
    uint64_t next_number = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const compact_line *line = &lines->at[i]->line;
        size_t slot = line->number % REMEMBERED_LINES;
        if (line->number < next_number || stream->taken[slot].number_after != line->number + 1)
            continue;
        if (stream->taken[slot].crc != line->crc)
            return LINES_DIFFER;
        result = LINES_AGREE_SO_FAR;
        next_number = line->number + 1;
        if (record_started_by(line) == RECORD_SAMPLES)
            equal_groups++;
    }
    return equal_groups >= EQUAL_GROUPS_OF_COPY ? LINES_ARE_COPIES : result;
}
