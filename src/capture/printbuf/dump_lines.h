/* Turns the lines of a dump that has begun into words for the framer.
 *
 * Most lines are one word inside the dump's decoration. The others are foreign text, pieces of a
 * split word, or the last digits of a split length line. */
#ifndef SCFW_CAPTURE_PRINTBUF_DUMP_LINES_H
#define SCFW_CAPTURE_PRINTBUF_DUMP_LINES_H

#include "capture/printbuf/framer.h"
#include "capture/printbuf/word_joiner.h"

/* The latest line of a kind, and how often it has come in a row. Starts zeroed. */
typedef struct {
    uint64_t content; /* the word, or a hash of the text */
    uint64_t times;
} line_repeats;

/* Starts zeroed. Set `around` and `copies` before dump_lines_begin. */
typedef struct {
    decoration around;
    unsigned copies; /* of each line */
    line_repeats word_repeats, text_repeats;
    bool length_is_open; /* more digits of the declared length may come */
    word_joiner joiner;
    framer frames;
} dump_lines;

bool dump_lines_begin(dump_lines *dump, reader_input *input, const dump_start *start);
/* Lets a word that is still to come help with joining split ones. */
void dump_lines_preview(dump_lines *dump, span line);
/* `digits` is what decoration_find_word found on line `number`. */
bool dump_lines_take_word(dump_lines *dump, const char *digits, uint64_t number);
/* Takes any other line, and says whether it has surely completed a word. */
bool dump_lines_take_other(dump_lines *dump, span line, uint64_t number, bool *completes_word);
/* Whether a word that comes after the dump's end is its last one again. */
bool dump_lines_repeat_last_word(const dump_lines *dump, const char *digits);
bool dump_lines_are_complete(dump_lines *dump);
bool dump_lines_end(dump_lines *dump);

#endif
