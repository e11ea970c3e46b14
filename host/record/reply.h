/* What a line from the board means to `record`. The profile is read later, from the saved log. */
#ifndef SCFW_HOST_RECORD_REPLY_H
#define SCFW_HOST_RECORD_REPLY_H

#include "base/span.h"

/* Bits, so that a wait can name several. */
typedef enum {
    REPLY_NONE = 0,       /* no line came */
    REPLY_OTHER = 1 << 0, /* the application's own output */

    /* From our sampler. */
    REPLY_READY = 1 << 1,
    REPLY_BUSY = 1 << 2,
    REPLY_DUMPED = 1 << 3,
    REPLY_COMPACT = 1 << 4,      /* a line of a recording */
    REPLY_COMPACT_END = 1 << 5,  /* the first line of a recording's end record */
    REPLY_COMPACT_PART = 1 << 6, /* a line of one that is damaged, or cut short */

    /* From Zephyr's perf. */
    REPLY_PERF_INFO = 1 << 7, /* its number is the words in the buffer */
    REPLY_PERF_HELP = 1 << 8,
    REPLY_PERF_RUNNING = 1 << 9,
    REPLY_PERF_FULL = 1 << 10,
    REPLY_OVERFLOW = 1 << 11,
    REPLY_LENGTH = 1 << 12,      /* a dump begins; its number is the words to come */
    REPLY_WORD = 1 << 13,        /* its number is the word */
    REPLY_TIMER_FIRES = 1 << 14, /* after Zephyr 4.3; its number is how often the timer fired */

    /* From either, or from the shell. */
    REPLY_STARTED = 1 << 15,
    REPLY_DONE = 1 << 16,
    REPLY_REFUSED = 1 << 17,
    REPLY_NO_SCFW = 1 << 18,
    REPLY_NO_PERF = 1 << 19,
    REPLY_BOOT = 1 << 20,

    /* Added to the kind of the first line that matches --until. */
    REPLY_UNTIL = 1 << 21,

    REPLY_ANY_COMPACT = REPLY_COMPACT | REPLY_COMPACT_END | REPLY_COMPACT_PART,
} reply_kind;

typedef struct {
    reply_kind kind;
    uint64_t number;
} reply;

reply classify_line(span line);

/* Whether it is of any of these kinds. */
static inline bool reply_is(reply answer, unsigned kinds) {
    return (answer.kind & kinds) != 0;
}

#endif
