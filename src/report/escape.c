#include "report/escape.h"

#include <math.h>

static bool is_never_special(char c) {
    return is_letter(c) || is_digit(c) || c == '.' || c == ' ';
}

static void put_escaped(text *out, span string, const char *special, const char *format) {
    while (string.size) {
        size_t plain = span_run(string, is_never_special);
        text_append(out, string.at, plain);
        if (!(string = span_from(string, plain)).size)
            break;
        size_t size = printable_size(string.at);
        if (size && !strchr(special, *string.at))
            text_append(out, string.at, MIN(size, string.size));
        else if (size)
            text_format(out, format, *string.at);
        else
            text_char(out, '?');
        string = span_from(string, MIN(MAX(size, 1), string.size));
    }
}

void put_json_string(text *out, const char *string) {
    text_put(out, string ? "\"" : "null");
    if (!string)
        return;
    put_escaped(out, span_of(string), "\"\\<>&", "\\u%04x");
    text_char(out, '"');
}

void put_xml(text *out, span string) {
    put_escaped(out, string, "\"'<>&", "&#%d;");
}

void put_markdown(text *out, const char *string) {
    for (span rest = span_of(string); rest.size;) {
        /* An underscore inside a word means nothing, and names are full of them. */
        size_t size = 1;
        while (size < rest.size && !(rest.at[size] == '_' && is_letter(rest.at[size - 1]) &&
                                     is_letter(rest.at[size + 1])))
            size++;
        put_escaped(out, span_first(rest, size), "\\`*_[]<>&|~$@", "&#%d;");
        text_put(out, size < rest.size ? "_" : "");
        rest = span_from(rest, MIN(size + 1, rest.size));
    }
}

void put_decimal(text *out, double value, int places) {
    uint64_t scale = 1;
    for (int i = 0; i < places; i++)
        scale *= 10;
    uint64_t scaled = (uint64_t)(fabs(value) * (double)scale + 0.5);
    text_put(out, value < 0 && scaled ? "-" : "");
    text_number(out, scaled / scale);
    text_char(out, '.');
    while (scale /= 10)
        text_char(out, (char)('0' + scaled / scale % 10));
}
