#include "capture/word_run.h"

/* Cleaning may have moved the digits, so they are looked for again; they must occur once. */
static bool find_only(span raw, span word, size_t *offset) {
    size_t found = 0;
    for (size_t at = 0; at + word.size <= raw.size; at++) {
        if (raw.at[at] != *word.at || memcmp(raw.at + at, word.at, word.size) != 0)
            continue;
        *offset = at;
        found++;
    }
    return found == 1;
}

bool word_layout_of(span raw, span word, word_layout *layout) {
    if (raw.size > LAYOUT_LIMIT || !find_only(raw, word, &layout->word_offset))
        return false;
    layout->size = raw.size;
    layout->digits = word.size;

    memset(layout->range, UINT8_MAX, sizeof layout->range);
    memset(layout->lowest, 0, sizeof layout->lowest);
    /* The digits of an escape sequence change what a line shows. */
    bool has_escape = memchr(raw.at, 0x1b, raw.size) != NULL;
    for (size_t i = 0; i < raw.size; i++) {
        if (i - layout->word_offset < word.size)
            continue;
        bool varies = is_digit(raw.at[i]) && !has_escape;
        layout->lowest[i] = (uint8_t)(varies ? '0' : raw.at[i]);
        layout->range[i] = varies ? 9 : 0;
    }
    return true;
}

static bool decode_line(const word_layout *layout, const char *line, uint64_t *word) {
    for (size_t i = 0; i < layout->size; i++)
        if ((uint8_t)((uint8_t)line[i] - layout->lowest[i]) > layout->range[i])
            return false;
    span digits = {line + layout->word_offset, layout->digits};
    if (span_run(digits, is_hex) < digits.size)
        return false;
    *word = hex_value(digits);
    return true;
}

size_t word_run_decode(const word_layout *layout, span ahead, uint64_t *words, size_t room) {
    size_t count = 0;
    for (;
         count < room && ahead.size > layout->size && decode_line(layout, ahead.at, &words[count]);
         count++)
        ahead = span_from(ahead, layout->size);
    return count;
}
