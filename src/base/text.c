#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { DRAIN_SIZE = 1 << 16 };

bool text_flush(text *out) {
    if (out->sink && out->count) {
        if (!out->failed && !out->sink(out->sink_context, out->at, out->count))
            out->failed = out->sink_refused = true;
        out->count = 0;
    }
    return !out->failed;
}

static bool make_room(text *out, size_t size) {
    if (out->count >= DRAIN_SIZE)
        text_flush(out);
    if (!out->failed && !VEC_RESERVE(out, size + 1))
        out->failed = true;
    return !out->failed;
}

void text_append(text *out, const void *bytes, size_t size) {
    if (!size || !make_room(out, size))
        return;
    memcpy(out->at + out->count, bytes, size);
    out->count += size;
    out->at[out->count] = '\0';
}

void text_put(text *out, const char *string) {
    text_append(out, string, strlen(string));
}

void text_char(text *out, char c) {
    text_append(out, &c, 1);
}

void text_number(text *out, uint64_t number) {
    char digits[20];
    size_t first = sizeof digits;
    do
        digits[--first] = (char)('0' + number % 10);
    while (number /= 10);
    text_append(out, digits + first, sizeof digits - first);
}

void text_format(text *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char usual[256];
    int size = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if (size < (int)sizeof usual)
        text_append(out, usual, (size_t)MAX(size, 0));
    if (size < (int)sizeof usual || !make_room(out, (size_t)size))
        return;
    va_start(arguments, format);
    vsnprintf(out->at + out->count, (size_t)size + 1, format, arguments);
    va_end(arguments);
    out->count += (size_t)size;
}

/* C1 controls, line separators, direction overrides and what XML forbids are not printable. */
static bool is_printable_code(uint32_t code) {
    return code >= 0xa0 && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) &&
           (code < 0x2028 || code > 0x202e) && (code | 1) != 0xffff;
}

size_t printable_size(const char *string) {
    const uint8_t *bytes = (const uint8_t *)string;
    static const uint32_t shortest_form[] = {0, 0, 0x80, 0x800, 0x10000};
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return bytes[0] >= ' ' && bytes[0] < 0x7f;
    size_t size = 2U + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
    uint32_t code = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3f);
    }
    return code >= shortest_form[size] && is_printable_code(code) ? size : 0;
}

bool is_printable(const char *string) {
    for (size_t size; (size = printable_size(string));)
        string += size;
    return !*string;
}

void text_put_printable(text *out, const char *string) {
    for (size_t size; *string; string += MAX(size, 1)) {
        size = printable_size(string);
        text_append(out, size ? string : "?", MAX(size, 1));
    }
}

void make_printable(char *string) {
    while (*string) {
        size_t size = printable_size(string);
        if (!size)
            *string++ = '?';
        string += size;
    }
}
