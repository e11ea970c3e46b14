#include "capture/log/unprinted.h"

#include <inttypes.h>

void note_any_recording_start(recording_start *start, span line, uint64_t number) {
    /* A search for a rare letter is quick, and most lines end it. */
    if (!span_find(line, "w: "))
        return;
    const char *reply = span_find(line, "scfw: recording");
    if (!reply)
        return;
    start->line = number;
    label_read(span_before(line, reply), &start->label);
}

void note_recording_output(recording_start *start, const line_label *label) {
    if (start->line && !labels_name_two_boards(&start->label, label))
        start->line = 0;
}

uint64_t unprinted_start_line(const recording_start *start, const reader_input *input) {
    return start->line > input->latest_dump_line ? start->line : 0;
}

bool refuse_unprinted_recording(const reader_input *input, uint64_t line, const char *command) {
    return diag_fail(input->log, SCFW_BAD_INPUT,
                     "%s:%" PRIu64 ": the last recording starts here, and no dump of it can be "
                     "read; log all that \"%s\" prints for it, or choose the one before with "
                     "--dump %" PRIu64,
                     input->file, line, command, input->dump_count);
}

bool doubt_unprinted_recording(const reader_input *input, uint64_t line) {
    doubt found = {.kind = DOUBT_UNPRINTED, .file = input->file, .line = line};
    found.remedy = doubt_remedy(&found);
    return doubts_add(input->doubts, found, "a recording starts here, and no dump of it follows");
}
