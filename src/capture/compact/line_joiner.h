/* Puts together a compact line that other output has cut into pieces.
 *
 * The sampler prints at the lowest priority and takes no lock, so the application's messages land
 * inside its lines:
 *
 *     @scfw:tVqYJQSDsensor: 21 C
 *     AQFFZm[00:00:01.250] <inf> net: up
 *     lyc3STL1jk
 *
 * Each piece starts a line of the log. Where it ends is not plain, since a message may start with
 * characters that a piece could have. The joiner guesses that from the words that messages have
 * started with before, tries other ends if need be, and takes only a line whose CRC is right. */
#ifndef SCFW_CAPTURE_COMPACT_LINE_JOINER_H
#define SCFW_CAPTURE_COMPACT_LINE_JOINER_H

#include "capture/compact/foreign_words.h"
#include "capture/compact/line.h"

enum {
    /* On a busy CPU a line takes half a second. This allows for over 100 messages a second. */
    PIECE_LIMIT = 64,
    /* The longest line, and a word of foreign text after each piece. */
    PIECE_CHARS_LIMIT = 1024 + PIECE_LIMIT * FOREIGN_WORD_LIMIT,
};

/* The characters that start a line and could be ours. The last of them may be foreign. */
typedef struct {
    size_t offset, size; /* in the joiner's `chars` */
    char next;           /* the character after them; NUL at the line's end */
} piece;

/* Starts zeroed. */
typedef struct {
    piece pieces[PIECE_LIMIT];
    size_t count; /* 0 while no line is cut */
    char chars[PIECE_CHARS_LIMIT];
    unsigned tries_left;               /* for the line at hand */
    uint64_t tries_used, tries_earned; /* by all lines */
    foreign_words words;
} line_joiner;

/* `rest` starts at the marker, or at as much of it as came. */
void line_joiner_start(line_joiner *joiner, span rest);
/* Whether too little of the line has come to show which recording it is from. */
bool line_joiner_lacks_id(const line_joiner *joiner);
void line_joiner_give_up(line_joiner *joiner);
/* Takes a line of the log that has no marker. True if it completes `whole`. */
bool line_joiner_take(line_joiner *joiner, span line, compact_line *whole);

#endif
