#include "capture/printbuf/printbuf.h"

#include "capture/printbuf/learning.h"

/* A foreign hex dump can form a sample or two by chance, but hardly this many. */
enum { CONVINCING_SAMPLES = 3 };

static bool has_length_line(const printbuf_reader *reader) {
    return reader->opening.kind == BOUNDARY_LENGTH;
}

static bool has_final_length(const printbuf_reader *reader) {
    return has_length_line(reader) && !reader->opening.length_is_open;
}

static bool words_are_leftovers(const printbuf_reader *reader) {
    return !has_length_line(reader) && !reader->uses_bare_words;
}

static void count_leftovers(leftover_words *leftovers, const framer *frames) {
    if (!leftovers->words)
        leftovers->first_line = frames->dump.line;
    leftovers->words += frames->totals.received_words;
    leftovers->samples += frames->totals.kept_samples;
}

static bool dump_proves_decoration(const printbuf_reader *reader) {
    const framer *frames = &reader->dump.frames;
    if (!has_length_line(reader) || frames->dump.is_damaged)
        return false;
    return frames->totals.kept_samples >= CONVINCING_SAMPLES &&
           reader->dump.around.fit == FIT_NUMBERS_VARY;
}

static bool end_dump(printbuf_reader *reader) {
    if (!dump_lines_end(&reader->dump))
        return false;
    if (words_are_leftovers(reader))
        count_leftovers(&reader->leftovers, &reader->dump.frames);
    reader->proven_header =
        dump_proves_decoration(reader) ? reader->opening.around : (decoration){0};
    reader->phase = PRINTBUF_IDLE;
    reader->opening = (boundary){.kind = BOUNDARY_NONE};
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

/* Leftovers are read like a dump that nobody wants, in order to count them. */
static bool begin_dump(printbuf_reader *reader, uint64_t line) {
    dump_start start = {.dump = {.file = reader->input->file, .line = line},
                        .declared_words = UNKNOWN_LENGTH};
    if (has_length_line(reader) && !reader->opening.length_is_absurd)
        start.declared_words = reader->opening.length;
    if (!words_are_leftovers(reader)) {
        start.is_wanted = number_next_dump(reader->input, line, &start.dump);
        start.unbuffered.overflowed = reader->next_dump_overflowed;
        reader->next_dump_overflowed = false;
    }
    if (start.is_wanted && !report_unusable_length(reader, &start.dump))
        return false;
    reader->phase = PRINTBUF_READING;
    reader->dump.length_is_open = reader->opening.length_is_open;
    if (!dump_lines_begin(&reader->dump, reader->input, &start))
        return false;
    return printbuf_end_if_complete(reader);
}

static bool begin_dump_at_length_line(printbuf_reader *reader) {
    if (!report_leftovers_before_dump(reader->input, &reader->leftovers))
        return false;
    reader->leftovers = (leftover_words){0};
    reader->has_seen_length_line = true;
    return begin_dump(reader, reader->opening_line);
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
    if (reader->phase == PRINTBUF_IDLE && !may_hold_word(line))
        return true;
    reader->phase = PRINTBUF_LEARNING;
    return held_lines_add(&reader->held, line, number);
}

static bool replay_from(printbuf_reader *reader, const held_lines *held, size_t first) {
    for (size_t i = first; i < held->lines.count; i++) {
        span line = held_line_at(held, i);
        uint64_t number = held->lines.at[i].number;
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

/* Hex numbers with no length line are a dump only if they are laid out like one. */
static bool bare_words_are_convincing(const printbuf_reader *reader, size_t samples) {
    const decoration *around = &reader->dump.around;
    if (samples >= CONVINCING_SAMPLES)
        return true;
    /* Without a whole sample they can at most be counted as leftovers. */
    if (!samples)
        return decoration_is_bare(around) && !reader->uses_bare_words;
    return decoration_is_bare(around) || reader->opening.kind == BOUNDARY_START ||
           around->digits == WIDE_WORD_DIGITS;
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
    /* The bare phrase, with neither a number nor samples, is a quotation or a firmware's string. */
    bool lacks_number =
        reader->opening.length == UNKNOWN_LENGTH && !reader->opening.length_is_absurd;
    if (lacks_number && !samples)
        reader->opening = (boundary){.kind = BOUNDARY_NONE};
    return samples;
}

typedef enum { MORE_LINES_MAY_COME, NO_MORE_LINES } continuation;

static bool learn_and_replay(printbuf_reader *reader, const held_lines *held, continuation next) {
    size_t samples = learn_from(reader, held);
    if (has_length_line(reader)) {
        if (!begin_dump_at_length_line(reader))
            return false;
        return replay_dump_from(reader, held, 0);
    }
    size_t count = held->lines.count;
    size_t first = first_word_line(&reader->dump.around, held);
    if (first < count && bare_words_are_convincing(reader, samples)) {
        if (!begin_dump(reader, held->lines.at[first].number))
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

static bool take_boundary(printbuf_reader *reader, const boundary *found, uint64_t number) {
    /* A start marker right after a length line belongs to the same dump. */
    if (found->kind == BOUNDARY_START && awaits_first_word(reader))
        return true;
    if (!end_any_dump(reader))
        return false;
    reader->opening = *found;
    reader->opening_line = number;
    if (found->kind == BOUNDARY_OVERFLOW)
        reader->next_dump_overflowed = true;
    else if (found->kind == BOUNDARY_CLEARED)
        reader->next_dump_overflowed = false;
    else if (found->kind == BOUNDARY_LENGTH)
        reader->phase = PRINTBUF_LEARNING;
    return true;
}

/* A rig prints thousands of dumps alike, and learning from each would take most of the time. */
static bool starts_like_last_dump(const printbuf_reader *reader, span line) {
    bool is_first_line = reader->phase == PRINTBUF_LEARNING && !reader->held.lines.count;
    if (!is_first_line || !has_final_length(reader))
        return false;
    if (!decoration_equals(&reader->proven_header, &reader->opening.around))
        return false;
    return decoration_find_word(&reader->dump.around, line) != NULL;
}

bool printbuf_take(printbuf_reader *reader, span line, uint64_t number, const char **word) {
    if (starts_like_last_dump(reader, line) && !begin_dump_at_length_line(reader))
        return false;
    *word = find_word(reader, line);
    if (*word)
        return take_word(reader, *word, number);
    boundary found = find_boundary(&reader->finder, line);
    if (found.kind != BOUNDARY_NONE)
        return take_boundary(reader, &found, number);
    if (!take_other_line(reader, line, number))
        return false;
    if (!held_lines_are_enough(&reader->held))
        return true;
    return release_held_lines(reader, MORE_LINES_MAY_COME);
}

bool printbuf_end_if_all_held(printbuf_reader *reader) {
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
    /* In a log with no length line at all, the caller reads the leftovers again as dumps. */
    if (!reader->has_seen_length_line)
        return true;
    return report_leftovers_at_end(reader->input, &reader->leftovers);
}

void printbuf_free(printbuf_reader *reader) {
    held_lines_free(&reader->held);
    framer_free(&reader->dump.frames);
}
