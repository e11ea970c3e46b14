/* Follows a dump of Zephyr's `perf printbuf` to its end. */
#ifndef SCFW_HOST_RECORD_PRINTBUF_H
#define SCFW_HOST_RECORD_PRINTBUF_H

#include "record/board.h"

/* Reads the words after a length line. Returns how many samples they are, or 0 if not all came. */
uint64_t read_printbuf_words(board *target, uint64_t length);

#endif
