#include "report/escape.h"

#include <math.h>

typedef struct {
    const char *special; /* the ASCII characters to escape */
    const char *format;  /* for printf, which is given such a character's code */
} markup;

/* Without < > and &, a string cannot end the script element that holds it. */
static const markup json = {.special = "\"\\<>&", .format = "\\u%04x"};
static const markup xml = {.special = "\"'<>&", .format = "&#%d;"};
/* On GitHub, $ starts a formula and @ notifies a user. */
static const markup markdown = {.special = "\\`*_[]<>&|~$@", .format = "&#%d;"};

static bool is_never_special(char c) {
    return is_letter(c) || is_digit(c) || c == '.' || c == ' ';
}

/* Writes the first character, and returns how many bytes it has. */
static size_t put_character(text *out, span string, const markup *rules) {
    size_t size = MIN(printable_size(string.at), string.size);
    if (!size) {
        text_char(out, '?');
        return 1;
    }
    if (strchr(rules->special, *string.at))
        text_format(out, rules->format, *string.at);
    else
        text_append(out, string.at, size);
    return size;
}

static void put_escaped(text *out, span string, const markup *rules) {
    while (string.size) {
        size_t written = span_run(string, is_never_special);
        if (written)
            text_append(out, string.at, written);
        else
            written = put_character(out, string, rules);
        string = span_from(string, written);
    }
}

void put_json_string(text *out, const char *string) {
    if (!string) {
        text_put(out, "null");
        return;
    }
    text_char(out, '"');
    put_escaped(out, span_of(string), &json);
    text_char(out, '"');
}

void put_xml(text *out, span string) {
    put_escaped(out, string, &xml);
}

/* An underscore between letters means nothing, and names are full of them, so it stays. */
void put_markdown(text *out, const char *string) {
    span whole = span_of(string);
    size_t written = 0;
    for (size_t i = 1; i < whole.size; i++) {
        if (string[i] != '_' || !is_letter(string[i - 1]) || !is_letter(string[i + 1]))
            continue;
        put_escaped(out, span_from(span_first(whole, i), written), &markdown);
        text_char(out, '_');
        written = i + 1;
    }
    put_escaped(out, span_from(whole, written), &markdown);
}

void put_decimal(text *out, double value, int places) {
    uint64_t scale = 1;
    for (int i = 0; i < places; i++)
        scale *= 10;
    uint64_t rounded = (uint64_t)(fabs(value) * (double)scale + 0.5);
    if (value < 0 && rounded)
        text_char(out, '-');
    text_number(out, rounded / scale);
    text_char(out, '.');
    for (uint64_t place = scale / 10; place; place /= 10)
        text_char(out, (char)('0' + rounded / place % 10));
}
