#include "capture/printbuf/held_lines.h"

#include "capture/printbuf/decoration.h"

enum {
    /* About a dozen samples: enough to outvote foreign lines, and quick to score many times. */
    LINES_TO_LEARN_FROM = 96,
    /* These bound the memory where a few hex numbers are followed by a flood of other text. */
    HELD_TEXT_LIMIT = 1 << 20,
    HELD_LINE_LIMIT = 1 << 14,
};

bool held_lines_add(held_lines *held, span line, uint64_t number) {
    held_line added = {.offset = held->chars.count, .size = line.size, .number = number};
    if (may_hold_word(line))
        held->lines_with_words++;
    text_append(&held->chars, line.at, line.size);
    if (held->chars.failed)
        return false;
    return VEC_PUSH(&held->lines, added);
}

span held_line_at(const held_lines *held, size_t index) {
    const held_line *line = &held->lines.at[index];
    return (span){.at = text_string(&held->chars) + line->offset, .size = line->size};
}

bool held_lines_are_enough(const held_lines *held) {
    return held->lines_with_words >= LINES_TO_LEARN_FROM || held->chars.count > HELD_TEXT_LIMIT ||
           held->lines.count > HELD_LINE_LIMIT;
}

void held_lines_free(held_lines *held) {
    free(held->chars.at);
    free(held->lines.at);
}
