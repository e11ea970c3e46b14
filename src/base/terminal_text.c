#include "base/terminal_text.h"

enum { ESCAPE = 0x1b, LONGEST_SEQUENCE = 32 };

/* ESC itself, and what miniterm, cat -v, Python, C and JSON make of it. */
static const char *const escape_spellings[] = {"\x1b",    "\xe2\x90\x9b", "^[",   "\\x1b", "\\033",
                                               "\\u001b", "\\e",          "#033", "<ESC>"};
/* Line ends that a logger wrote out at the end of a line. */
static const char *const spelled_line_ends[] = {"^M", "\\r", "\\n", "<CR>", "<LF>", "#015"};

static bool is_plain(char c) {
    return c >= ' ' && c < 0x7f && c != '^' && c != '\\' && c != '#' && c != '<' && c != '$';
}

static bool is_parameter(char c) {
    return c >= ' ' && c <= '?';
}

static bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static void erase(text *shown, uint64_t count) {
    shown->count -= (size_t)MIN(count, shown->count);
}

/* Zephyr's shell takes back its prompt by moving the cursor left and clearing what follows. */
static bool take_control_sequence(span *rest, text *shown) {
    size_t size = span_run(span_first(*rest, MIN(rest->size, LONGEST_SEQUENCE)), is_parameter);
    if (size == rest->size || rest->at[size] < '@' || rest->at[size] > '~')
        return false;
    span parameters = span_first(*rest, size);
    uint64_t columns = 1;
    span_take_decimal(&parameters, &columns);
    if (rest->at[size] == 'D')
        erase(shown, columns);
    *rest = span_from(*rest, size + 1);
    return true;
}

static bool is_in_title(char c) {
    return c != '\a' && c != ESCAPE;
}

static bool take_escape(span *line, text *shown) {
    for (size_t i = 0; i < COUNT_OF(escape_spellings); i++) {
        span rest = *line;
        if (!span_take(&rest, escape_spellings[i]))
            continue;
        if (span_take(&rest, "[")) {
            if (!take_control_sequence(&rest, shown))
                return false;
        } else if (*line->at != ESCAPE) {
            return false;
        } else if (span_take(&rest, "]")) {
            rest = span_from(rest, span_run(rest, is_in_title));
        } else if (!span_take(&rest, "\\") && !span_take(&rest, "(B") && !span_take(&rest, "=")) {
            span_take(&rest, ">");
        }
        *line = rest;
        return true;
    }
    return false;
}

static bool take_invisible(span *line) {
    const uint8_t *bytes = (const uint8_t *)line->at;
    bool is_control_picture =
        line->size >= 3 && bytes[0] == 0xe2 && bytes[1] == 0x90 && bytes[2] <= 0xa1;
    bool is_control = (bytes[0] < ' ' && bytes[0] != '\t') || bytes[0] == 0x7f;
    if (!is_control_picture && !is_control)
        return span_take(line, "\xef\xbb\xbf") || span_take(line, "\xe2\x80\x8b");
    *line = span_from(*line, is_control ? 1 : 3);
    return true;
}

static void show_special(span *line, text *shown) {
    if (span_take(line, "\b")) {
        erase(shown, 1);
    } else if (span_take(line, "\xc2\xa0")) {
        text_char(shown, ' ');
    } else if (!take_escape(line, shown) && !take_invisible(line)) {
        text_char(shown, *line->at);
        *line = span_from(*line, 1);
    }
}

/* Blanks out "uart:~$", for logs that have lost the escapes which erase it. */
static void blank_prompts(text *shown) {
    for (size_t from = 0;;) {
        const char *tail = span_find(span_from(text_span(shown), from), ":~$");
        if (!tail)
            return;
        from = (size_t)(tail - shown->at);
        size_t name = span_last_run(span_first(text_span(shown), from), is_name_char);
        /* A word that the prompt interrupts is no part of the prompt's name. */
        size_t digits = span_run((span){tail - name, name}, is_hex);
        if (digits >= 8)
            name -= digits;
        memset(shown->at + from - name, ' ', name + 3);
    }
}

static span without_spelled_line_end(span line) {
    for (size_t before = 0; before != line.size;) {
        before = line.size;
        for (size_t i = 0; i < COUNT_OF(spelled_line_ends); i++)
            if (span_ends(line, spelled_line_ends[i]))
                line.size -= strlen(spelled_line_ends[i]);
    }
    return line;
}

span as_terminal_shows(span line, text *shown) {
    if (span_run(line, is_plain) == line.size)
        return line;
    shown->count = 0;
    while (line.size) {
        size_t plain = span_run(line, is_plain);
        text_append(shown, line.at, plain);
        line = span_from(line, plain);
        if (line.size)
            show_special(&line, shown);
    }
    blank_prompts(shown);
    return without_spelled_line_end(text_span(shown));
}
