/* An output buffer. A failure sticks, so a writer checks once at its end.
 *
 * With a sink the buffer drains as it fills. Without one it grows, and stays NUL-terminated. */
#ifndef SCFW_BASE_TEXT_H
#define SCFW_BASE_TEXT_H

#include "base/diag.h"
#include "base/span.h"
#include "base/vec.h"

typedef struct {
    char *at;
    size_t count, capacity;
    scfw_write_fn sink;
    void *sink_context;
    bool failed; /* memory ran out, or the sink refused */
    bool sink_refused;
} text;

void text_append(text *out, const void *bytes, size_t size);
void text_put(text *out, const char *string);
void text_char(text *out, char c);
void text_number(text *out, uint64_t number);
PRINTF_LIKE(2) void text_format(text *out, const char *format, ...);
/* Drains into the sink; false if anything has failed. */
bool text_flush(text *out);

static inline const char *text_string(const text *from) {
    return from->count ? from->at : "";
}

static inline span text_span(const text *from) {
    return (span){.at = text_string(from), .size = from->count};
}

static inline bool is_printable_ascii(char c) {
    return c >= ' ' && c <= '~';
}

/* In UTF-8, every byte of a character but its first is 10xxxxxx. */
enum { UTF8_CONTINUATION = 0x80, UTF8_CONTINUATION_MASK = 0xc0 };

static inline bool is_utf8_continuation(char byte) {
    return (byte & UTF8_CONTINUATION_MASK) == UTF8_CONTINUATION;
}

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void make_printable(char *string);
void text_put_printable(text *out, const char *string);
bool is_printable(const char *string);
/* The size of the first character, or 0 if it is not printable. */
size_t printable_size(const char *string);

#endif
