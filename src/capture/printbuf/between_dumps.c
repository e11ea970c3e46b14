#include "capture/printbuf/between_dumps.h"

/* Lines this close follow one another, since some loggers put an empty one between. */
enum { NEXT_LINE_REACH = 2 };

bool follows_at_once(uint64_t earlier_line, uint64_t line) {
    return earlier_line && line >= earlier_line && line - earlier_line <= NEXT_LINE_REACH;
}

bool no_dump_follows(const printbuf_reader *reader, uint64_t line) {
    uint64_t last_word_line = reader->reads_leftovers ? 0 : reader->dump.frames.totals.last_line;
    return line > reader->input->latest_dump_line && line > last_word_line;
}

bool printbuf_awaits_length(const printbuf_reader *reader) {
    return !has_length_line(reader) && no_dump_follows(reader, reader->command_line);
}

bool bare_words_are_convincing(const printbuf_reader *reader, size_t samples) {
    const decoration *around = &reader->dump.around;
    if (samples >= CONVINCING_SAMPLES)
        return true;
    /* Without a whole sample they can at most be counted as leftovers. */
    if (!samples)
        return decoration_is_bare(around) && !reader->uses_bare_words;
    return decoration_is_bare(around) || reader->opening.kind == BOUNDARY_START ||
           around->digits == WIDE_WORD_DIGITS;
}

bool bare_words_are_dump(const printbuf_reader *reader, size_t samples) {
    if (reader->uses_bare_words)
        return true;
    if (!samples)
        return false;
    if (printbuf_awaits_length(reader))
        return true;
    return reader->has_seen_dump &&
           decoration_equals(&reader->dump.around, &reader->last_decoration);
}

/* NULL unless the line is a word that comes right after a dump's end. */
static const char *find_surplus_word(const printbuf_reader *reader, span line, uint64_t number) {
    if (reader->phase != PRINTBUF_IDLE || reader->opening.kind != BOUNDARY_NONE)
        return NULL;
    if (reader->reads_leftovers || !reader->dump.frames.totals.received_words)
        return NULL;
    if (reader->garbled_line > reader->dump.frames.totals.last_line)
        return NULL;
    /* Each copy of a line may stand that far from the one before. */
    uint64_t reach = (uint64_t)reader->dump.copies * NEXT_LINE_REACH;
    if (number - reader->dump.frames.totals.last_line > reach)
        return NULL;
    return decoration_find_word(&reader->dump.around, line);
}

bool is_last_word_again(const printbuf_reader *reader, span line, uint64_t number) {
    const char *digits = find_surplus_word(reader, line, number);
    return digits && dump_lines_repeat_last_word(&reader->dump, digits);
}

void note_line_between_dumps(printbuf_reader *reader, span line, uint64_t number) {
    const framer *frames = &reader->dump.frames;
    if (find_surplus_word(reader, line, number) && frames->is_wanted)
        note_unknown_loss(reader->input, &frames->dump, "more words follow than its length says");
    uint64_t length;
    if (may_be_garbled_length_line(line, &length)) {
        reader->garbled_line = number;
        reader->garbled_length = length;
        /* So much of the phrase is no chance, though the words may be too damaged to show. */
        if (span_find(line, "erf buf length "))
            reader->recording_line = number;
    }
}

void count_leftovers(leftover_words *leftovers, const framer *frames) {
    if (!leftovers->words)
        leftovers->first_line = frames->dump.line;
    leftovers->words += frames->totals.received_words;
    leftovers->samples += frames->totals.kept_samples;
}

bool report_earlier_leftovers(printbuf_reader *reader) {
    leftover_words leftovers = reader->leftovers;
    reader->leftovers = (leftover_words){0};
    if (!reader->has_seen_dump)
        return report_leftovers_before_first_dump(reader->input, &leftovers);
    /* The dump before would have had the same decoration, so a sample or two are chance. */
    if (leftovers.samples < CONVINCING_SAMPLES)
        leftovers.samples = 0;
    return report_leftovers_after_dump(reader->input, &leftovers);
}

uint64_t printbuf_unprinted_line(const printbuf_reader *reader) {
    const leftover_words *leftovers = &reader->leftovers;
    if (leftovers->samples >= CONVINCING_SAMPLES &&
        leftovers->first_line > reader->input->latest_dump_line)
        return leftovers->first_line;
    return no_dump_follows(reader, reader->recording_line) ? reader->recording_line : 0;
}
