#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    DRAIN_SIZE = 1 << 16,      /* what a Linux pipe holds, so one write can fill it */
    MOST_DECIMAL_DIGITS = 20,  /* of 2^64 - 1 */
    USUAL_FORMATTED_SIZE = 256 /* what is longer is formatted a second time, in place */
};

bool text_flush(text *out) {
    if (!out->sink || !out->count)
        return !out->failed;
    if (!out->failed) {
        out->sink_refused = !out->sink(out->sink_context, out->at, out->count);
        out->failed = out->sink_refused;
    }
    out->count = 0;
    return !out->failed;
}

/* For `size` bytes and a NUL. */
static inline bool make_room(text *out, size_t size) {
    if (out->count >= DRAIN_SIZE && out->sink)
        text_flush(out);
    if (out->failed)
        return false;
    if (VEC_RESERVE(out, size + 1))
        return true;
    out->failed = true;
    return false;
}

void text_append(text *out, const void *bytes, size_t size) {
    if (!size)
        return;
    if (!make_room(out, size))
        return;
    memcpy(out->at + out->count, bytes, size);
    out->count += size;
    out->at[out->count] = '\0';
}

void text_put(text *out, const char *string) {
    text_append(out, string, strlen(string));
}

void text_char(text *out, char c) {
    if (!make_room(out, 1))
        return;
    char *end = out->at + out->count;
    out->count++;
    end[0] = c;
    end[1] = '\0';
}

void text_number(text *out, uint64_t number) {
    char digits[MOST_DECIMAL_DIGITS];
    size_t first = sizeof digits;
    do {
        first--;
        digits[first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_append(out, digits + first, sizeof digits - first);
}

void text_format(text *out, const char *format, ...) {
    char usual[USUAL_FORMATTED_SIZE];
    va_list arguments;
    va_start(arguments, format);
    int result = vsnprintf(usual, sizeof usual, format, arguments);
    va_end(arguments);
    if (result < 0)
        return;
    size_t size = (size_t)result;
    if (size < sizeof usual) {
        text_append(out, usual, size);
        return;
    }
    if (!make_room(out, size))
        return;
    va_start(arguments, format);
    vsnprintf(out->at + out->count, size + 1, format, arguments);
    va_end(arguments);
    out->count += size;
}

/* The characters of more than one byte. Each continuation byte adds six bits to the code. */
enum { UTF8_CONTINUATION_BITS = 6 };

typedef struct {
    uint8_t lead_mask, lead_bits; /* the first byte's fixed bits; the others start the code */
    uint8_t size;
    uint32_t smallest_code; /* a smaller one must be written in fewer bytes */
} utf8_form;

static const utf8_form utf8_forms[] = {
    {.lead_mask = 0xe0, .lead_bits = 0xc0, .size = 2, .smallest_code = 0x80},    /* 110xxxxx */
    {.lead_mask = 0xf0, .lead_bits = 0xe0, .size = 3, .smallest_code = 0x800},   /* 1110xxxx */
    {.lead_mask = 0xf8, .lead_bits = 0xf0, .size = 4, .smallest_code = 0x10000}, /* 11110xxx */
};

static const struct {
    uint32_t first, last;
} unprintable_codes[] = {
    {.first = 0x80, .last = 0x9f},           /* C1 controls, which a terminal may obey */
    {.first = 0x2028, .last = 0x202e},       /* line separators and direction overrides */
    {.first = 0xd800, .last = 0xdfff},       /* UTF-16's surrogates */
    {.first = 0xfffe, .last = 0xffff},       /* forbidden in XML */
    {.first = 0x110000, .last = UINT32_MAX}, /* beyond Unicode */
};

static bool is_printable_code(uint32_t code) {
    for (size_t i = 0; i < COUNT_OF(unprintable_codes); i++)
        if (code >= unprintable_codes[i].first && code <= unprintable_codes[i].last)
            return false;
    return true;
}

/* The string's first byte is that of the form. */
static bool is_printable_in_form(const char *string, const utf8_form *form) {
    uint32_t code = (uint8_t)(string[0] & ~form->lead_mask);
    for (size_t i = 1; i < form->size; i++) {
        if (!is_utf8_continuation(string[i]))
            return false;
        code = code << UTF8_CONTINUATION_BITS | (uint8_t)(string[i] & ~UTF8_CONTINUATION_MASK);
    }
    return code >= form->smallest_code && is_printable_code(code);
}

static size_t printable_multibyte_size(const char *string) {
    for (size_t i = 0; i < COUNT_OF(utf8_forms); i++) {
        const utf8_form *form = &utf8_forms[i];
        if ((string[0] & form->lead_mask) == form->lead_bits)
            return is_printable_in_form(string, form) ? form->size : 0;
    }
    return 0;
}

size_t printable_size(const char *string) {
    return is_printable_ascii(*string) ? 1 : printable_multibyte_size(string);
}

/* The bytes before the first unprintable character, or before the NUL. */
static size_t printable_run(const char *string) {
    size_t run = 0;
    while (string[run]) {
        size_t size = printable_size(string + run);
        if (!size)
            break;
        run += size;
    }
    return run;
}

bool is_printable(const char *string) {
    return string[printable_run(string)] == '\0';
}

void text_put_printable(text *out, const char *string) {
    while (*string) {
        size_t run = printable_run(string);
        text_append(out, string, run);
        string += run;
        if (*string) {
            text_char(out, '?');
            string++;
        }
    }
}

void make_printable(char *string) {
    while (*string) {
        string += printable_run(string);
        if (*string)
            *string = '?';
    }
}
