/* What a line from the board means to `record`. The profile is read later, from the saved log. */
#ifndef SCFW_HOST_RECORD_REPLY_H
#define SCFW_HOST_RECORD_REPLY_H

#include "base/span.h"

/* Bits, so that a wait can name several. */
typedef enum {
    REPLY_OTHER = 1 << 0,
    REPLY_READY = 1 << 1, /* our sampler's console */
    REPLY_BUSY = 1 << 2,
    REPLY_DUMPED = 1 << 3,
    REPLY_PERF_INFO = 1 << 4, /* Zephyr's perf */
    REPLY_PERF_HELP = 1 << 5,
    REPLY_PERF_RUNNING = 1 << 6,
    REPLY_PERF_FULL = 1 << 7,
    REPLY_OVERFLOW = 1 << 8,
    REPLY_LENGTH = 1 << 9,
    REPLY_WORD = 1 << 10,
    REPLY_STARTED = 1 << 11, /* either */
    REPLY_DONE = 1 << 12,
    REPLY_REFUSED = 1 << 13,
    REPLY_NO_SCFW = 1 << 14,
    REPLY_NO_PERF = 1 << 15,
    REPLY_BOOT = 1 << 16,
    REPLY_COMPACT = 1 << 17,
    REPLY_COMPACT_END = 1 << 18, /* the first line of an end record */
    REPLY_UNTIL = 1 << 19,
    REPLY_ANY_COMPACT = REPLY_COMPACT | REPLY_COMPACT_END,
} reply_kind;

typedef struct {
    reply_kind kind; /* 0 for none */
    uint64_t number; /* the words in the buffer, or a word's value */
} reply;

reply classify_line(span line);

#endif
