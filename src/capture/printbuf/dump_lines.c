#include "capture/printbuf/dump_lines.h"

#include "capture/label.h"

bool dump_lines_begin(dump_lines *dump, reader_input *input, const dump_start *start) {
    dump->joiner = (word_joiner){.digits = dump->around.digits, .images = &input->symbols->given};
    dump->word_repeats = (line_repeats){0};
    dump->text_repeats = (line_repeats){0};
    return framer_begin(&dump->frames, input, start);
}

static uint64_t word_at(const dump_lines *dump, const char *digits) {
    return hex_value((span){.at = digits, .size = dump->around.digits});
}

void dump_lines_preview(dump_lines *dump, span line) {
    const char *digits = decoration_find_word(&dump->around, line);
    if (digits)
        joiner_remember(&dump->joiner, word_at(dump, digits));
}

static bool add_joined(dump_lines *dump, join_result joined, uint64_t number) {
    switch (joined.kind) {
    case JOINED_WORD:
        return framer_add(&dump->frames, joined.word, number);
    case JOINED_UNCERTAIN:
        return framer_add_uncertain(&dump->frames, joined.word, number);
    case JOINED_UNREADABLE:
        return framer_add_gap(&dump->frames);
    case JOINED_NOTHING:
        break;
    }
    return true;
}

/* Where every line comes twice, four equal lines are two of the target's. */
static bool is_loggers_copy(const dump_lines *dump, line_repeats *latest, uint64_t content) {
    if (latest->content != content)
        *latest = (line_repeats){.content = content};
    bool is_copy = latest->times % dump->copies != 0;
    latest->times++;
    return is_copy;
}

bool dump_lines_repeat_last_word(const dump_lines *dump, const char *digits) {
    return word_at(dump, digits) == dump->frames.last_word;
}

bool dump_lines_take_word(dump_lines *dump, const char *digits, uint64_t number) {
    uint64_t word = word_at(dump, digits);
    if (is_loggers_copy(dump, &dump->word_repeats, word))
        return true;
    dump->text_repeats = (line_repeats){0};
    joiner_remember(&dump->joiner, word);
    if (!add_joined(dump, joiner_flush(&dump->joiner), number - 1))
        return false;
    return framer_add(&dump->frames, word, number);
}

static bool awaits_rest_of_length(const dump_lines *dump) {
    return dump->length_is_open && !dump->frames.totals.received_words;
}

static bool is_rest_of_length(const dump_lines *dump, span body) {
    if (!awaits_rest_of_length(dump))
        return false;
    bool is_number = body.size && span_run(body, is_digit) == body.size;
    if (!is_number || body.size >= NARROW_WORD_DIGITS)
        return false;
    /* After a head that starts with a zero it is a word's tail, since no length starts so. */
    const word_joiner *joiner = &dump->joiner;
    return !joiner->head_count || joiner->heads[0].digits[0] != '0';
}

static void append_to_length(dump_lines *dump, span digits) {
    uint64_t length = dump->frames.totals.declared_words;
    /* The line was cut before its number, or what stood there is too large to be a start of it. */
    if (length > UINT32_MAX)
        length = 0;
    for (size_t i = 0; i < digits.size; i++)
        length = length * 10 + (uint64_t)(digits.at[i] - '0');
    dump->frames.totals.declared_words = length;
    dump->length_is_open = false;
}

bool dump_lines_take_other(dump_lines *dump, span line, uint64_t number, bool *completes_word) {
    *completes_word = false;
    span body;
    if (!decoration_strip(&dump->around, line, &body))
        return true;
    if (body.size && is_loggers_copy(dump, &dump->text_repeats, hash_of_text(body)))
        return true;
    if (is_rest_of_length(dump, body)) {
        append_to_length(dump, body);
        return true;
    }
    join_result joined = joiner_take(&dump->joiner, body);
    *completes_word = joined.kind == JOINED_WORD;
    return add_joined(dump, joined, number);
}

bool dump_lines_are_complete(dump_lines *dump) {
    if (awaits_rest_of_length(dump))
        return false;
    return framer_is_complete(&dump->frames);
}

bool dump_lines_end(dump_lines *dump) {
    if (!add_joined(dump, joiner_flush(&dump->joiner), dump->frames.totals.last_line))
        return false;
    return framer_end(&dump->frames);
}
