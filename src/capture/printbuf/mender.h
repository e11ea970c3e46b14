/* Puts together words that foreign text has split: "00000000raw 291", then "80009e5c". */
#ifndef SCFW_CAPTURE_PRINTBUF_MENDER_H
#define SCFW_CAPTURE_PRINTBUF_MENDER_H

#include "base/span.h"
#include "image/place.h"

enum { MENDER_HEAD_LIMIT = 16, MENDER_MEMORY = 1024 };

/* The hex digits that start a line. The last of them may belong to the foreign text. */
typedef struct {
    char digits[16];
    size_t size;
    bool text_touches; /* no blank parts the digits from the text */
} word_head;

typedef struct {
    size_t digits;            /* in a word */
    const image_list *images; /* show which words are code */
    word_head heads[MENDER_HEAD_LIMIT];
    size_t head_count;
    /* A word with both pieces on one line. It counts only if no later line completes its head. */
    bool has_one_line_word;
    uint64_t one_line_word;
    uint64_t recent[MENDER_MEMORY]; /* whole words, to choose between readings */
} mender;

typedef enum {
    MEND_NOTHING,
    MEND_WORD,
    MEND_DOUBTFUL, /* a word, or a foreign line that starts with a hex number */
    MEND_GARBLED,  /* a word that cannot be read */
} mend_kind;

typedef struct {
    mend_kind kind;
    uint64_t word;
} mend_result;

/* Takes a line's body that is no whole word. */
mend_result mender_take(mender *pieces, span body);
/* Ends the wait for further pieces, as the next whole word or the dump's end does. */
mend_result mender_flush(mender *pieces);
void mender_remember(mender *pieces, uint64_t word);

#endif
