#include "capture/log/escaped_line.h"

enum {
    UNICODE_DIGITS = 4, /* after \u */
    LAST_ASCII = 0x7f,
    /* The text around a string is copied for each of its lines. Past this size, which no decoration
     * reaches, that could take time in the square of the line's length. */
    LONGEST_SURROUNDINGS = 2048,
};

static bool is_backslash(char c) {
    return c == '\\';
}

static bool is_not_backslash(char c) {
    return c != '\\';
}

/* Consumes an escape, and sets *meant to its character. A string within a string has its
 * backslashes doubled, so any number of them counts as one. */
static bool take_escape(span *chars, char *meant) {
    static const char letters[] = "nrtb/\"";
    static const char meanings[] = "\n\r\t\b/\"";
    span rest = span_from(*chars, span_run(*chars, is_backslash));
    if (rest.size == chars->size || !rest.size)
        return false;
    const char *letter = *rest.at ? strchr(letters, *rest.at) : NULL;
    if (letter) {
        *meant = meanings[letter - letters];
        *chars = span_from(rest, 1);
        return true;
    }
    if (!span_take(&rest, "u") || rest.size < UNICODE_DIGITS)
        return false;
    span digits = span_first(rest, UNICODE_DIGITS);
    if (span_run(digits, is_hex) < UNICODE_DIGITS || hex_value(digits) > LAST_ASCII)
        return false;
    *meant = (char)hex_value(digits);
    *chars = span_from(rest, UNICODE_DIGITS);
    return true;
}

static bool is_line_end(char c) {
    return c == '\n' || c == '\r';
}

/* Consumes a string's content, up to its closing quote or the line's end. */
static span take_content(span *rest, char quote, bool *has_line_end) {
    span start = *rest;
    *has_line_end = false;
    while (rest->size && *rest->at != quote) {
        char meant;
        size_t backslashes = span_run(*rest, is_backslash);
        bool ends_with_backslashes =
            backslashes % 2 == 0 && backslashes < rest->size && rest->at[backslashes] == quote;
        if (ends_with_backslashes || !take_escape(rest, &meant))
            *rest = span_from(*rest, MAX(backslashes, 1));
        else if (is_line_end(meant))
            *has_line_end = true;
    }
    return span_first(start, start.size - rest->size);
}

/* Finds the first string that holds a line end. */
static bool find_string_of_lines(span line, span *content) {
    while (line.size) {
        char quote = *line.at;
        line = span_from(line, 1);
        if (quote != '"' && quote != '\'')
            continue;
        bool has_line_end;
        *content = take_content(&line, quote, &has_line_end);
        if (has_line_end)
            return true;
        line = span_from(line, MIN(line.size, 1));
    }
    return false;
}

void escaped_line_start(escaped_line *escaped, span line) {
    escaped->before = span_of("");
    escaped->after = span_of("");
    escaped->rest = line;
    span content;
    if (!find_string_of_lines(line, &content) || line.size - content.size > LONGEST_SURROUNDINGS)
        return;
    escaped->before = span_before(line, content.at);
    escaped->after = span_from(line, escaped->before.size + content.size);
    escaped->rest = content;
}

/* Appends the plain text up to the next line end, and consumes both. */
static void take_one_line(span *rest, text *plain) {
    while (rest->size) {
        char meant;
        if (!take_escape(rest, &meant)) {
            size_t size = span_run(*rest, is_backslash);
            size += span_run(span_from(*rest, size), is_not_backslash);
            text_append(plain, rest->at, size);
            *rest = span_from(*rest, size);
            continue;
        }
        if (is_line_end(meant))
            return;
        text_char(plain, meant);
    }
}

/* Empty lines mean nothing in a dump, and CR LF is one line end. */
static void skip_line_ends(span *rest) {
    span ahead = *rest;
    char meant;
    while (take_escape(&ahead, &meant) && is_line_end(meant))
        *rest = ahead;
}

span escaped_line_next(escaped_line *escaped) {
    text *plain = &escaped->plain;
    plain->count = 0;
    span before = escaped->before;
    span after = escaped->after;
    take_one_line(&before, plain);
    take_one_line(&escaped->rest, plain);
    skip_line_ends(&escaped->rest);
    take_one_line(&after, plain);
    return text_span(plain);
}
