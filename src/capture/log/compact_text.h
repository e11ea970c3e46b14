/* Finds the compact lines, and the pieces of cut ones, in a log's lines. */
#ifndef SCFW_CAPTURE_LOG_COMPACT_TEXT_H
#define SCFW_CAPTURE_LOG_COMPACT_TEXT_H

#include "capture/compact/compact.h"

enum { LOGGER_PREFIX_LIMIT = 64 };

/* Starts zeroed. */
typedef struct {
    text shown;
    /* What stood before the last marker. If it is a logger's, it stands before each piece too. */
    char prefix[LOGGER_PREFIX_LIMIT];
    size_t prefix_size;
} compact_text;

/* `line` still has its escapes. */
bool find_compact_text(compact_text *finder, span line, uint64_t number, compact_reader *reader);

#endif
