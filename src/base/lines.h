/* Splits a source into lines: UTF-8, UTF-16 or UTF-32, with any line end. */
#ifndef SCFW_BASE_LINES_H
#define SCFW_BASE_LINES_H

#include "base/source.h"

#include <iconv.h>

/* Of a longer line only the end is kept. */
enum { LINE_LIMIT = 1 << 20 };

typedef struct {
    source *in;
    char *buffer;
    size_t next, end; /* the unread bytes */
    uint64_t number;  /* of the line last returned, from 1 */
    bool was_cut;     /* that line was longer than LINE_LIMIT */
    bool had_line_end;
    bool at_end, failed;
    size_t unit_size; /* above 1 when `converter` is open */
    iconv_t converter;
    char encoded[4096];
    size_t encoded_size;
} line_reader;

/* Starts at the source's first byte. Close the reader whether or not this succeeds. */
bool lines_open(line_reader *lines, source *in);
/* False at the end, and on an error, which sets `failed`. The line lasts until the next call. */
bool lines_next(line_reader *lines, span *line);
/* Buffers at least `size` more bytes if the input has them. This ends the last line's life. */
bool lines_want(line_reader *lines, size_t size);
void lines_close(line_reader *lines);

/* Splits a line off text in memory. An unended last line counts only if the text `is_all`. */
bool take_line(span *rest, bool is_all, span *line);

/* The text that is already buffered. */
static inline span lines_ahead(const line_reader *lines) {
    return (span){lines->buffer + lines->next, lines->end - lines->next};
}

/* Passes over whole lines of that text. */
static inline void lines_skip(line_reader *lines, size_t size, uint64_t count) {
    lines->next += size;
    lines->number += count;
}

#endif
