/* Follows a dump of Zephyr's `perf printbuf` to its end. */
#ifndef SCFW_HOST_RECORD_PRINTBUF_H
#define SCFW_HOST_RECORD_PRINTBUF_H

#include "record/board.h"

typedef struct {
    bool has_every_word;
    bool has_rebooted; /* which ended the dump */
    uint64_t samples;  /* 0 unless the words are exactly those that were announced */
} printbuf_result;

/* Reads the words after a length line. */
printbuf_result read_printbuf_words(board *target, uint64_t length);

#endif
