/* Puts together words that foreign text has split.
 *
 * A dump shares its console with log messages, which can land in the middle of a word:
 *
 *     00000000adc: raw 291      the word's head, then the message
 *     80009e5c                  its tail
 *
 * Several messages leave several heads. A message can also start with hex digits, as this one
 * does, so there may be more than one way to join the pieces. The likeliest word wins. */
#ifndef SCFW_CAPTURE_PRINTBUF_WORD_JOINER_H
#define SCFW_CAPTURE_PRINTBUF_WORD_JOINER_H

#include "capture/printbuf/decoration.h"
#include "image/place.h"

enum {
    /* Each digit of a word could be a head of its own. */
    HEAD_LIMIT = WIDE_WORD_DIGITS,
    /* Room for a firmware's hot addresses, and little to clear for each dump. */
    RECENT_WORD_SLOTS = 1024,
};

/* The hex digits that start a line. The last of them may belong to the foreign text. */
typedef struct {
    char digits[WIDE_WORD_DIGITS];
    size_t size;
    bool text_touches; /* no blank parts the digits from the text */
} word_head;

/* Starts zeroed but for the first two fields. */
typedef struct {
    size_t digits;               /* in a word */
    const image_list *images;    /* show which words are code */
    word_head heads[HEAD_LIMIT]; /* since the last word, oldest first */
    size_t head_count;
    /* A word with both pieces on one line. It counts only if no later line completes its head. */
    bool has_one_line_word;
    uint64_t one_line_word;
    uint64_t recent[RECENT_WORD_SLOTS]; /* whole words, by their hash */
} word_joiner;

typedef enum {
    JOINED_NOTHING,
    JOINED_WORD,
    JOINED_UNCERTAIN,  /* a word, or a foreign line that starts with a hex number */
    JOINED_UNREADABLE, /* a garbled word */
} join_kind;

typedef struct {
    join_kind kind;
    uint64_t word;
} join_result;

/* Takes a line that is no whole word, without its decoration. */
join_result joiner_take(word_joiner *joiner, span body);
/* Ends the wait for further pieces, as the next whole word or the dump's end does. */
join_result joiner_flush(word_joiner *joiner);
/* Notes a whole word of the dump, since a split word is likely to repeat one. */
void joiner_remember(word_joiner *joiner, uint64_t word);

#endif
