#include "capture/log/run_notes.h"

#include "base/run_note.h"

/* False if the line is no note. */
static bool split_note(span line, span *kind, span *cause) {
    if (!span_take_through(&line, RUN_NOTE_MARKER))
        return false;
    *kind = span_take_field(&line);
    if (!span_ends(*kind, ":"))
        return false;
    kind->size--;
    *cause = span_trim(line);
    return true;
}

bool is_run_note(span line) {
    span kind;
    span cause;
    return split_note(line, &kind, &cause);
}

/* A log cannot claim any other kind, since those rest on counts. */
static doubt_kind kind_of_note(span name) {
    static const doubt_kind kinds[] = {DOUBT_CUT_SHORT, DOUBT_REBOOT, DOUBT_REPEATED_ROUND,
                                       DOUBT_SAMPLER_ERROR, DOUBT_WRONG_RATE};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span_is(name, doubt_kind_of(kinds[i])->name))
            return kinds[i];
    return DOUBT_OTHER;
}

bool add_run_note(doubt_list *notes, const reader_input *input, span line, uint64_t line_number) {
    uint64_t wanted = input->options.wanted_dump;
    if (wanted != EVERY_DUMP && wanted != input->dump_count)
        return true;
    span kind;
    span cause;
    if (!split_note(line, &kind, &cause))
        return true;
    doubt found = {.kind = kind_of_note(kind), .file = input->file, .line = line_number};
    found.remedy = doubt_remedy(&found);
    return doubts_add(notes, found, "%.*s", (int)MIN(cause.size, DIAG_MESSAGE_SIZE), cause.at);
}
