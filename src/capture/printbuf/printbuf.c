#include "capture/printbuf/printbuf.h"

#include <inttypes.h>

enum {
    LINES_TO_LEARN_FROM = 96,
    HELD_TEXT_LIMIT = 1 << 20,
    HELD_LINE_LIMIT = 1 << 14,
    CONVINCING_SAMPLES = 3
};

static bool has_length_line(const printbuf_reader *reader) {
    return reader->opening.kind == LANDMARK_LENGTH;
}

static bool add_mended(printbuf_reader *reader, mend_result mended, uint64_t number) {
    if (mended.kind == MEND_GARBLED)
        return framer_add_gap(&reader->frames);
    return !mended.kind ||
           framer_add(&reader->frames, mended.word, number, mended.kind == MEND_DOUBTFUL);
}

static bool end_dump(printbuf_reader *reader) {
    framer *frames = &reader->frames;
    bool ok =
        add_mended(reader, mender_flush(&reader->pieces), frames->last_line) && framer_end(frames);
    if (!has_length_line(reader) && !reader->uses_bare_words) {
        if (!reader->leftovers.words)
            reader->leftovers.first_line = frames->dump.line;
        reader->leftovers.words += frames->received;
        reader->leftovers.samples += frames->samples;
    }
    bool is_proven = has_length_line(reader) && !frames->dump.is_damaged &&
                     frames->samples >= CONVINCING_SAMPLES &&
                     reader->around.fit == FIT_NUMBERS_VARY;
    reader->proven_header = is_proven ? reader->opening.around : (decoration){0};
    reader->state = PRINTBUF_IDLE;
    reader->opening = (landmark){0};
    return ok;
}

bool printbuf_end_if_complete(printbuf_reader *reader) {
    return reader->opening.length_is_open && !reader->frames.received
               ? true
               : !framer_is_complete(&reader->frames) || end_dump(reader);
}

static bool take_rest_of_length(printbuf_reader *reader, span body) {
    framer *frames = &reader->frames;
    size_t digits = body.size;
    uint64_t rest;
    if (!reader->opening.length_is_open || frames->received || digits >= 8 ||
        !span_take_decimal(&body, &rest) || body.size)
        return false;
    /* A word's first digits are zeros; a length's are not. */
    if (reader->pieces.head_count && reader->pieces.heads[0].digits[0] == '0')
        return false;
    if (frames->declared >> 32)
        frames->declared = 0;
    while (digits--)
        frames->declared *= 10;
    frames->declared += rest;
    reader->opening.length_is_open = false;
    return true;
}

static bool take_word(printbuf_reader *reader, const char *digits, uint64_t number) {
    uint64_t word = hex_value((span){digits, reader->around.digits});
    mender_remember(&reader->pieces, word);
    return add_mended(reader, mender_flush(&reader->pieces), number - 1) &&
           framer_add(&reader->frames, word, number, false) && printbuf_end_if_complete(reader);
}

static bool take_other_line(printbuf_reader *reader, span line, uint64_t number) {
    span body;
    if (!decoration_strip(&reader->around, line, &body) || take_rest_of_length(reader, body))
        return true;
    mend_result mended = mender_take(&reader->pieces, body);
    return add_mended(reader, mended, number) &&
           (mended.kind != MEND_WORD || printbuf_end_if_complete(reader));
}

static bool doubt_leftovers(printbuf_reader *reader, const char *where, uint64_t lost_samples) {
    uint64_t words = reader->leftovers.words;
    reader->leftovers.words = reader->leftovers.samples = 0;
    if (!words || reader->reading->options.wanted_dump != EVERY_DUMP)
        return true;
    doubt found = {.kind = DOUBT_LEFTOVER_WORDS,
                   .samples = lost_samples,
                   .file = reader->reading->file,
                   .line = reader->leftovers.first_line};
    return doubts_add(reader->reading->doubts, found,
                      "skipped %" PRIu64 " leftover word%s with no length line %s", words,
                      plural(words), where);
}

static bool doubt_length_line(const printbuf_reader *reader, dump_info *dump) {
    doubt found = {.file = dump->file, .line = dump->line};
    if (!has_length_line(reader)) {
        found.kind = DOUBT_NO_LENGTH;
        found.remedy = "save the log from before that line";
        return doubts_add(reader->reading->doubts, found,
                          "words with no \"Perf buf length\" line are used, but lost lines cannot "
                          "be counted and may have spliced samples");
    }
    if (!reader->opening.length_is_absurd)
        return true;
    dump->is_damaged = true;
    found.kind = DOUBT_WRONG_LENGTH;
    return doubts_add(reader->reading->doubts, found,
                      "no target has a buffer of this length; the length line is damaged, so lost "
                      "lines cannot be counted");
}

static bool begin_dump(printbuf_reader *reader, uint64_t line) {
    if (has_length_line(reader)) {
        if (!doubt_leftovers(reader, "before a dump", 0))
            return false;
        reader->length_lines++;
    }
    reader_input *reading = reader->reading;
    dump_info dump = {.file = reading->file, .line = line};
    bool is_dump = has_length_line(reader) || reader->uses_bare_words;
    bool wanted = is_dump && number_next_dump(reading, line, &dump);
    if (wanted && !doubt_length_line(reader, &dump))
        return false;
    reader->state = PRINTBUF_READING;
    reader->pieces = (mender){.digits = reader->around.digits, .images = &reading->symbols->given};
    if (!framer_begin(&reader->frames, reading, &dump, wanted))
        return false;
    reader->frames.overflowed = reader->overflowed;
    reader->overflowed &= !is_dump;
    if (has_length_line(reader) && !reader->opening.length_is_absurd)
        reader->frames.declared = reader->opening.length;
    return printbuf_end_if_complete(reader);
}

static bool hold(printbuf_reader *reader, span line, uint64_t number) {
    held_line held = {reader->held_text.count, line.size, number};
    reader->state = PRINTBUF_LEARNING;
    reader->held_with_words += may_hold_word(line);
    text_append(&reader->held_text, line.at, line.size);
    return !reader->held_text.failed && VEC_PUSH(&reader->held, held);
}

static bool feed(printbuf_reader *reader, span line, uint64_t number) {
    if (reader->state == PRINTBUF_READING) {
        const char *digits = decoration_find_word(&reader->around, line);
        return digits ? take_word(reader, digits, number) : take_other_line(reader, line, number);
    }
    return (reader->state == PRINTBUF_IDLE && !may_hold_word(line)) || hold(reader, line, number);
}

/* Hex numbers with no length line are a dump only if they are laid out like one. */
static bool is_convincing(const printbuf_reader *reader, size_t samples) {
    if (has_length_line(reader) || samples >= CONVINCING_SAMPLES)
        return true;
    bool is_bare = decoration_is_bare(&reader->around);
    if (samples)
        return is_bare || reader->opening.kind == LANDMARK_START || reader->around.digits == 16;
    return is_bare && !reader->uses_bare_words;
}

static size_t first_word_line(const printbuf_reader *reader, const span *lines, size_t count) {
    size_t first = 0;
    while (first < count && !decoration_find_word(&reader->around, lines[first]))
        first++;
    return first;
}

static bool replay(printbuf_reader *reader, const span *lines, const held_line *held, size_t count,
                   bool more_will_come) {
    reader->proven_header = (decoration){0};
    size_t samples = decoration_learn(
        lines, count, has_length_line(reader) ? &reader->opening.around : NULL, &reader->around);
    /* The bare phrase, with neither a number nor samples, is a quotation or a firmware's string. */
    if (reader->opening.length == UNKNOWN_LENGTH && !reader->opening.length_is_absurd && !samples)
        reader->opening = (landmark){0};
    size_t first = has_length_line(reader) ? 0 : first_word_line(reader, lines, count);
    bool ok = true;
    if (has_length_line(reader) || (first < count && is_convincing(reader, samples))) {
        ok =
            begin_dump(reader, has_length_line(reader) ? reader->opening_line : held[first].number);
        for (size_t i = 0; ok && i < count; i++) {
            const char *digits = decoration_find_word(&reader->around, lines[i]);
            if (digits)
                mender_remember(&reader->pieces, hex_value((span){digits, reader->around.digits}));
        }
    } else {
        /* A dump may have only just begun. */
        reader->state = PRINTBUF_IDLE;
        first = more_will_come ? count - count / 2 : count;
    }
    for (size_t i = first; ok && i < count; i++)
        ok = feed(reader, lines[i], held[i].number);
    return ok;
}

static bool learn_and_replay(printbuf_reader *reader, bool more_will_come) {
    text chars = reader->held_text;
    held_line *held = reader->held.at;
    size_t count = reader->held.count;
    span *lines = calloc(count + 1, sizeof *lines);
    if (!lines)
        return false;
    reader->held_text = (text){0};
    memset(&reader->held, 0, sizeof reader->held);
    reader->held_with_words = 0;
    for (size_t i = 0; i < count; i++)
        lines[i] = (span){text_string(&chars) + held[i].offset, held[i].size};
    bool ok = replay(reader, lines, held, count, more_will_come);
    free(lines);
    free(held);
    free(chars.at);
    return ok;
}

static bool close_words(printbuf_reader *reader) {
    while (reader->state == PRINTBUF_LEARNING)
        if (!learn_and_replay(reader, false))
            return false;
    return reader->state == PRINTBUF_IDLE || end_dump(reader);
}

static bool take_landmark(printbuf_reader *reader, const landmark *found, uint64_t number) {
    if (found->kind == LANDMARK_START && has_length_line(reader) &&
        reader->state == PRINTBUF_LEARNING && !reader->held_with_words)
        return true;
    if (!close_words(reader))
        return false;
    reader->opening = *found;
    reader->opening_line = number;
    if (found->kind == LANDMARK_OVERFLOW || found->kind == LANDMARK_CLEARED)
        reader->overflowed = found->kind == LANDMARK_OVERFLOW;
    if (found->kind == LANDMARK_LENGTH)
        reader->state = PRINTBUF_LEARNING;
    return true;
}

/* A rig prints thousands of dumps alike, and learning anew from each would take most of the time.
 */
static bool starts_like_last_dump(const printbuf_reader *reader, span line) {
    return reader->state == PRINTBUF_LEARNING && !reader->held.count && has_length_line(reader) &&
           !reader->opening.length_is_open &&
           decoration_equals(&reader->proven_header, &reader->opening.around) &&
           decoration_find_word(&reader->around, line);
}

bool printbuf_take(printbuf_reader *reader, span line, uint64_t number, const char **word) {
    if (starts_like_last_dump(reader, line) && !begin_dump(reader, reader->opening_line))
        return false;
    *word = reader->state == PRINTBUF_READING ? decoration_find_word(&reader->around, line) : NULL;
    if (*word)
        return take_word(reader, *word, number);
    landmark found = find_landmark(&reader->finder, line);
    if (found.kind)
        return take_landmark(reader, &found, number);
    if (!feed(reader, line, number))
        return false;
    bool has_enough = reader->held_with_words >= LINES_TO_LEARN_FROM ||
                      reader->held_text.count > HELD_TEXT_LIMIT ||
                      reader->held.count > HELD_LINE_LIMIT;
    return !has_enough || learn_and_replay(reader, true);
}

/* Foreign lines with hex numbers are held too, so only lines that are decorated like the length
 * line are counted here. */
bool printbuf_end_if_all_held(printbuf_reader *reader) {
    bool knows_length = has_length_line(reader) && !reader->opening.length_is_open;
    if (reader->state != PRINTBUF_LEARNING || !knows_length || !reader->opening.length ||
        reader->held_with_words != reader->opening.length)
        return true;
    decoration narrow = reader->opening.around;
    narrow.digits = 8;
    uint64_t words = 0;
    for (size_t i = 0; i < reader->held.count; i++) {
        const held_line *held = &reader->held.at[i];
        span line = {text_string(&reader->held_text) + held->offset, held->size};
        if (decoration_find_word(&reader->opening.around, line) ||
            decoration_find_word(&narrow, line))
            words++;
    }
    if (words != reader->opening.length)
        return true;
    return learn_and_replay(reader, true);
}

bool printbuf_settle(printbuf_reader *reader) {
    return reader->state != PRINTBUF_LEARNING || !has_length_line(reader) ||
           learn_and_replay(reader, true);
}

bool printbuf_finish(printbuf_reader *reader) {
    if (!close_words(reader))
        return false;
    if (!reader->length_lines)
        return true;
    /* Whole samples after the last dump are a dump that has lost its length line. */
    return doubt_leftovers(reader,
                           "after the last dump; to use them, cut them into a file of their own",
                           reader->leftovers.samples);
}

void printbuf_free(printbuf_reader *reader) {
    free(reader->held_text.at);
    free(reader->held.at);
    framer_free(&reader->frames);
}
