#include "capture/printbuf/printbuf.h"

#include "capture/printbuf/between_dumps.h"
#include "capture/printbuf/learning.h"
#include "capture/printbuf/numbering.h"

printbuf_reader printbuf_beside(const printbuf_reader *other) {
    return (printbuf_reader){.input = other->input,
                             .uses_bare_words = other->uses_bare_words,
                             .has_seen_dump = true,
                             .last_decoration = other->last_decoration};
}

static bool has_final_length(const printbuf_reader *reader) {
    return has_length_line(reader) && !reader->opening.length_is_open;
}

static bool dump_proves_decoration(const printbuf_reader *reader) {
    const framer *frames = &reader->dump.frames;
    if (!has_length_line(reader) || frames->dump.is_damaged || reader->dump.copies > 1)
        return false;
    return frames->totals.kept_samples >= CONVINCING_SAMPLES &&
           reader->dump.around.fit == FIT_NUMBERS_VARY;
}

static bool end_dump(printbuf_reader *reader) {
    if (!compare_with_twin(reader) || !dump_lines_end(&reader->dump))
        return false;
    if (reader->reads_leftovers)
        count_leftovers(&reader->leftovers, &reader->dump.frames);
    reader->proven_header =
        dump_proves_decoration(reader) ? reader->opening.around : (decoration){0};
    reader->phase = PRINTBUF_IDLE;
    reader->opening = (boundary){.kind = BOUNDARY_NONE};
    reader->number.is_given = false;
    return true;
}

bool printbuf_end_if_complete(printbuf_reader *reader) {
    if (!dump_lines_are_complete(&reader->dump))
        return true;
    return end_dump(reader);
}

static bool report_unusable_length(const printbuf_reader *reader, dump_info *dump) {
    if (!has_length_line(reader))
        return report_no_length(reader->input->doubts, dump);
    if (reader->opening.length_is_absurd)
        return report_absurd_length(reader->input->doubts, dump);
    return true;
}

static bool begin_reading(printbuf_reader *reader, const dump_start *start) {
    reader->phase = PRINTBUF_READING;
    reader->dump.length_is_open = reader->opening.length_is_open;
    if (!dump_lines_begin(&reader->dump, reader->input, start))
        return false;
    return printbuf_end_if_complete(reader);
}

/* Leftovers are read like a dump that nobody wants. */
static bool begin_leftovers(printbuf_reader *reader, uint64_t line) {
    reader->reads_leftovers = true;
    dump_start start = {.dump = {.file = reader->input->file, .line = line},
                        .declared_words = UNKNOWN_LENGTH};
    return begin_reading(reader, &start);
}

static bool begin_dump(printbuf_reader *reader, uint64_t line) {
    if (!report_earlier_leftovers(reader))
        return false;
    reader->reads_leftovers = false;
    reader->has_seen_dump = true;
    reader->last_decoration = reader->dump.around;
    dump_start start = {.dump = {.file = reader->input->file, .line = line},
                        .declared_words = UNKNOWN_LENGTH,
                        .has_start_marker = reader->opening.kind == BOUNDARY_START,
                        .unbuffered = reader->notes.unbuffered};
    reader->notes.unbuffered = (unbuffered_samples){0};
    if (has_length_line(reader) && !reader->opening.length_is_absurd)
        start.declared_words = reader->opening.length;
    if (!may_be_copy(reader))
        take_number(reader, line);
    if (reader->number.is_given) {
        start.dump = reader->number.dump;
        start.is_wanted = reader->number.is_wanted;
    }
    if (start.is_wanted && !report_unusable_length(reader, &start.dump))
        return false;
    return begin_reading(reader, &start);
}

/* NULL unless the line is one whole word of a dump that is being read. */
static const char *find_word(const printbuf_reader *reader, span line) {
    if (reader->phase != PRINTBUF_READING)
        return NULL;
    return decoration_find_word(&reader->dump.around, line);
}

static bool take_word(printbuf_reader *reader, const char *digits, uint64_t number) {
    if (!dump_lines_take_word(&reader->dump, digits, number))
        return false;
    return printbuf_end_if_complete(reader);
}

/* Takes a line that is no boundary, and in which find_word finds nothing. */
static bool take_other_line(printbuf_reader *reader, span line, uint64_t number) {
    if (reader->phase == PRINTBUF_READING) {
        bool completes_word;
        if (!dump_lines_take_other(&reader->dump, line, number, &completes_word))
            return false;
        return completes_word ? printbuf_end_if_complete(reader) : true;
    }
    if (reader->phase == PRINTBUF_IDLE) {
        note_line_between_dumps(reader, line, number);
        if (!may_hold_word(line))
            return true;
    }
    reader->phase = PRINTBUF_LEARNING;
    return held_lines_add(&reader->held, line, number);
}

static bool replay_from(printbuf_reader *reader, const held_lines *held, size_t first) {
    for (size_t i = first; i < held->lines.count; i++) {
        span line = held_line_at(held, i);
        uint64_t number = held->lines.at[i].number;
        if (is_last_word_again(reader, line, number))
            continue;
        const char *digits = find_word(reader, line);
        bool ok =
            digits ? take_word(reader, digits, number) : take_other_line(reader, line, number);
        if (!ok)
            return false;
    }
    return true;
}

static bool replay_dump_from(printbuf_reader *reader, const held_lines *held, size_t first) {
    for (size_t i = 0; i < held->lines.count; i++)
        dump_lines_preview(&reader->dump, held_line_at(held, i));
    return replay_from(reader, held, first);
}

/* The number of held lines if none is a word. */
static size_t first_word_line(const decoration *around, const held_lines *held) {
    size_t first = 0;
    while (first < held->lines.count && !decoration_find_word(around, held_line_at(held, first)))
        first++;
    return first;
}

/* Returns how many well-formed samples the lines hold. */
static size_t learn_from(printbuf_reader *reader, const held_lines *held) {
    reader->proven_header = (decoration){0};
    const decoration *header = has_length_line(reader) ? &reader->opening.around : NULL;
    size_t samples = learn_decoration(held, header, &reader->dump.around);
    reader->dump.copies = learn_copies(held, &reader->dump.around);
    /* The bare phrase, with neither a number nor samples, is a quotation or a firmware's string. */
    bool lacks_number =
        reader->opening.length == UNKNOWN_LENGTH && !reader->opening.length_is_absurd;
    if (!lacks_number || samples)
        return samples;
    if (reader->opening.ends_after_phrase)
        reader->command_line = reader->opening_line;
    reader->opening = (boundary){.kind = BOUNDARY_NONE};
    return 0;
}

static bool begin_bare_words(printbuf_reader *reader, uint64_t line, size_t samples) {
    if (samples && follows_at_once(reader->garbled_line, line)) {
        reader->opening = (boundary){.kind = BOUNDARY_LENGTH, .length = reader->garbled_length};
        reader->opening_line = reader->garbled_line;
        return begin_dump(reader, reader->opening_line);
    }
    if (bare_words_are_dump(reader, samples))
        return begin_dump(reader, line);
    return begin_leftovers(reader, line);
}

typedef enum { MORE_LINES_MAY_COME, NO_MORE_LINES } continuation;

static bool learn_and_replay(printbuf_reader *reader, const held_lines *held, continuation next) {
    size_t samples = learn_from(reader, held);
    if (has_length_line(reader)) {
        if (!begin_dump(reader, reader->opening_line))
            return false;
        return replay_dump_from(reader, held, 0);
    }
    size_t count = held->lines.count;
    size_t first = first_word_line(&reader->dump.around, held);
    if (first < count && bare_words_are_convincing(reader, samples)) {
        if (!begin_bare_words(reader, held->lines.at[first].number, samples))
            return false;
        return replay_dump_from(reader, held, first);
    }
    reader->phase = PRINTBUF_IDLE;
    if (next == NO_MORE_LINES)
        return true;
    /* A dump may have only just begun, so the later half of the lines gets another chance. */
    return replay_from(reader, held, count - count / 2);
}

static bool release_held_lines(printbuf_reader *reader, continuation next) {
    /* The replay may hold lines anew, so these are moved out of its way. */
    held_lines held = reader->held;
    reader->held = (held_lines){0};
    bool ok = learn_and_replay(reader, &held, next);
    held_lines_free(&held);
    return ok;
}

static bool end_any_dump(printbuf_reader *reader) {
    while (reader->phase == PRINTBUF_LEARNING)
        if (!release_held_lines(reader, NO_MORE_LINES))
            return false;
    if (reader->phase == PRINTBUF_IDLE)
        return true;
    return end_dump(reader);
}

static bool awaits_first_word(const printbuf_reader *reader) {
    return reader->phase == PRINTBUF_LEARNING && has_length_line(reader) &&
           !reader->held.lines_with_words;
}

bool printbuf_lacks_words(const printbuf_reader *reader) {
    if (reader->phase == PRINTBUF_IDLE || !has_length_line(reader))
        return false;
    if (reader->phase == PRINTBUF_READING)
        return true;
    return reader->held.lines_with_words < reader->opening.length;
}

uint64_t printbuf_words_due(const printbuf_reader *reader) {
    if (!printbuf_lacks_words(reader))
        return 0;
    uint64_t received = reader->held.lines_with_words;
    if (reader->phase == PRINTBUF_READING)
        received = reader->dump.frames.totals.received_words;
    return reader->opening.length - MIN(received, reader->opening.length);
}

bool printbuf_is_repeated_length(const printbuf_reader *reader, const boundary *found,
                                 uint64_t number) {
    if (found->kind != BOUNDARY_LENGTH || !awaits_first_word(reader))
        return false;
    /* Two empty dumps in a row look the same, but a shell would have echoed a second command. */
    bool answers_command = follows_at_once(reader->command_line, reader->opening_line);
    if (!found->length && !answers_command && reader->dump.copies <= 1)
        return false;
    if (reader->command_line > reader->opening_line)
        return false;
    return found->length == reader->opening.length && follows_at_once(reader->opening_line, number);
}

unbuffered_samples printbuf_unbuffered(const printbuf_reader *reader) {
    if (reader->phase == PRINTBUF_READING)
        return reader->dump.frames.totals.unbuffered;
    return reader->notes.unbuffered;
}

/* A rig may log the command late, so it does not cut short a dump that has a length. */
static bool take_command(printbuf_reader *reader, uint64_t number) {
    if (!printbuf_lacks_words(reader) && !end_any_dump(reader))
        return false;
    reader->command_line = number;
    return true;
}

static void open_at(printbuf_reader *reader, const boundary *found, uint64_t number) {
    reader->opening = *found;
    reader->opening_line = number;
    if (found->kind == BOUNDARY_OVERFLOW) {
        reader->notes.unbuffered.overflowed = true;
    } else if (found->kind == BOUNDARY_CLEARED) {
        reader->notes = (target_notes){0};
        reader->recording_line = 0;
    } else if (found->kind == BOUNDARY_RECORDING) {
        reader->recording_line = number;
    } else if (found->kind == BOUNDARY_LENGTH) {
        reader->last_length = found->length;
        reader->phase = PRINTBUF_LEARNING;
    }
}

static bool take_boundary(printbuf_reader *reader, const boundary *found, uint64_t number) {
    if (found->kind == BOUNDARY_COMMAND)
        return take_command(reader, number);
    if (found->kind == BOUNDARY_REFUSAL) {
        reader->command_line = 0;
        return true;
    }
    /* A start marker right after a length line belongs to the same dump. */
    if (found->kind == BOUNDARY_START && awaits_first_word(reader))
        return true;
    if (printbuf_is_repeated_length(reader, found, number)) {
        reader->opening.is_repeated = true;
        reader->opening_line = number;
        return true;
    }
    if (!end_any_dump(reader))
        return false;
    open_at(reader, found, number);
    return true;
}

/* A rig prints thousands of dumps alike, and learning from each would take most of the time. */
static bool starts_like_last_dump(const printbuf_reader *reader, span line) {
    bool is_first_line = reader->phase == PRINTBUF_LEARNING && !reader->held.lines.count;
    if (!is_first_line || !has_final_length(reader) || reader->opening.is_repeated)
        return false;
    if (!decoration_equals(&reader->proven_header, &reader->opening.around))
        return false;
    return decoration_find_word(&reader->dump.around, line) != NULL;
}

bool printbuf_take_word(printbuf_reader *reader, span line, uint64_t number, const char **word) {
    if (starts_like_last_dump(reader, line) && !begin_dump(reader, reader->opening_line))
        return false;
    *word = find_word(reader, line);
    return *word ? take_word(reader, *word, number) : true;
}

bool printbuf_take_other(printbuf_reader *reader, const boundary *found, span line,
                         uint64_t number) {
    if (is_note_of_target(line)) {
        /* A short dump that is still held must not get what is said of the next one. */
        if (!printbuf_lacks_words(reader) && !printbuf_settle(reader))
            return false;
        target_notes_take(&reader->notes, line);
    }
    if (found->kind != BOUNDARY_NONE)
        return take_boundary(reader, found, number);
    if (is_last_word_again(reader, line, number))
        return true;
    if (!take_other_line(reader, line, number))
        return false;
    if (!held_lines_are_enough(&reader->held))
        return true;
    return release_held_lines(reader, MORE_LINES_MAY_COME);
}

bool printbuf_settle_if_all_came(printbuf_reader *reader) {
    if (reader->phase != PRINTBUF_LEARNING || !has_final_length(reader))
        return true;
    uint64_t length = reader->opening.length;
    if (!length || reader->held.lines_with_words != length)
        return true;
    /* Foreign lines with hex numbers are held too, and must not be taken for the last words. */
    if (count_words_decorated_like(&reader->held, &reader->opening.around) != length)
        return true;
    return release_held_lines(reader, MORE_LINES_MAY_COME);
}

bool printbuf_settle(printbuf_reader *reader) {
    if (reader->phase != PRINTBUF_LEARNING || !has_length_line(reader))
        return true;
    return release_held_lines(reader, MORE_LINES_MAY_COME);
}

bool printbuf_finish(printbuf_reader *reader) {
    if (!end_any_dump(reader))
        return false;
    /* In a log with no dump at all, the caller reads the leftovers again as dumps. */
    if (!reader->input->dump_count)
        return true;
    bool has_leftovers = reader->has_seen_dump || reader->leftovers.samples >= CONVINCING_SAMPLES;
    if (has_leftovers && !report_leftovers_after_dump(reader->input, &reader->leftovers))
        return false;
    if (printbuf_awaits_length(reader))
        number_dump_that_never_came(reader);
    return true;
}

void printbuf_free(printbuf_reader *reader) {
    held_lines_free(&reader->held);
    framer_free(&reader->dump.frames);
    free(reader->last_words.at);
}
