#include "base/terminal_text.h"

enum {
    ESCAPE = 0x1b,
    DELETE = 0x7f,
    /* Room for a shell's colours and movements. A stray ESC [ takes no more than this. */
    LONGEST_PARAMETERS = 32,
    /* A 32-bit word of a dump. */
    SHORTEST_WORD_DIGITS = 8,
};

/* In UTF-8. */
#define NO_BREAK_SPACE "\xc2\xa0"       /* U+00A0 */
#define ZERO_WIDTH_SPACE "\xe2\x80\x8b" /* U+200B */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"  /* U+FEFF */
#define ESCAPE_PICTURE "\xe2\x90\x9b"   /* U+241B */

/* miniterm shows control characters as their pictures, U+2400 to U+2421: e2 90 80 to e2 90 a1. */
#define CONTROL_PICTURE_START "\xe2\x90"
enum { CONTROL_PICTURE_SIZE = 3, CONTROL_PICTURE_LAST_BYTE = 0xa1 };

/* The end of Zephyr's prompts, such as "uart:~$". */
#define PROMPT_END ":~$"

/* ESC itself, and what miniterm, cat -v, Python, C and JSON make of it. */
static const char *const escape_spellings[] = {"\x1b",    ESCAPE_PICTURE, "^[",   "\\x1b", "\\033",
                                               "\\u001b", "\\e",          "#033", "<ESC>"};
/* Line ends that a logger wrote out at the end of a line. */
static const char *const spelled_line_ends[] = {"^M", "\\r", "\\n", "<CR>", "<LF>", "#015"};

/* It starts no spelling of an escape or of a line end, and ends no prompt. */
static bool is_plain(char c) {
    return is_printable_ascii(c) && c != '^' && c != '\\' && c != '#' && c != '<' && c != '$';
}

/* A control sequence is ESC [, any parameter and intermediate bytes, and a final byte (ECMA-48). */
static bool is_parameter(char c) {
    return c >= ' ' && c <= '?';
}

static bool is_final_byte(char c) {
    return c >= '@' && c <= '~';
}

enum { CURSOR_LEFT = 'D' };

static bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static void erase(text *shown, uint64_t count) {
    shown->count -= (size_t)MIN(count, shown->count);
}

/* Zephyr's shell takes back its prompt by moving the cursor left and clearing what follows. */
static bool take_control_sequence(span *rest, text *shown) {
    size_t size = span_run(span_first(*rest, MIN(rest->size, LONGEST_PARAMETERS)), is_parameter);
    if (size == rest->size || !is_final_byte(rest->at[size]))
        return false;
    span parameters = span_first(*rest, size);
    uint64_t columns = 1;
    span_take_decimal(&parameters, &columns);
    if (rest->at[size] == CURSOR_LEFT)
        erase(shown, columns);
    *rest = span_from(*rest, size + 1);
    return true;
}

static bool is_in_title(char c) {
    return c != '\a' && c != ESCAPE;
}

/* Consumes what belongs to an ESC that starts no control sequence. */
static void skip_other_sequence(span *rest) {
    static const char *const short_sequences[] = {
        "\\", /* the end of a title */
        "(B", /* choose ASCII */
        "=",  /* keypad for the application */
        ">",  /* keypad for numbers */
    };
    if (span_take(rest, "]")) {
        *rest = span_from(*rest, span_run(*rest, is_in_title));
        return;
    }
    for (size_t i = 0; i < COUNT_OF(short_sequences); i++)
        if (span_take(rest, short_sequences[i]))
            return;
}

/* Every "<inf>" of a log comes here, so the first character is compared before the call. */
static bool take_escape_spelling(span *rest) {
    for (size_t i = 0; i < COUNT_OF(escape_spellings); i++)
        if (*rest->at == *escape_spellings[i] && span_take(rest, escape_spellings[i]))
            return true;
    return false;
}

/* A spelled ESC may be ordinary text, so it counts only before a whole control sequence. */
static bool take_escape(span *line, text *shown) {
    span rest = *line;
    if (!take_escape_spelling(&rest))
        return false;
    if (span_take(&rest, "[")) {
        if (!take_control_sequence(&rest, shown))
            return false;
    } else if (*line->at == ESCAPE) {
        skip_other_sequence(&rest);
    } else {
        return false;
    }
    *line = rest;
    return true;
}

/* The size of the first character if it shows nothing, and otherwise 0. */
static size_t invisible_size(span line) {
    const uint8_t *bytes = (const uint8_t *)line.at;
    if ((bytes[0] < ' ' && bytes[0] != '\t') || bytes[0] == DELETE)
        return 1;
    if (line.size >= CONTROL_PICTURE_SIZE && span_starts(line, CONTROL_PICTURE_START) &&
        bytes[CONTROL_PICTURE_SIZE - 1] <= CONTROL_PICTURE_LAST_BYTE)
        return CONTROL_PICTURE_SIZE;
    if (span_starts(line, BYTE_ORDER_MARK))
        return strlen(BYTE_ORDER_MARK);
    if (span_starts(line, ZERO_WIDTH_SPACE))
        return strlen(ZERO_WIDTH_SPACE);
    return 0;
}

/* Consumes at least one byte of a line that starts with a character that is not plain. */
static void show_special(span *line, text *shown) {
    if (span_take(line, "\b")) {
        erase(shown, 1);
        return;
    }
    if (span_take(line, NO_BREAK_SPACE)) {
        text_char(shown, ' ');
        return;
    }
    if (take_escape(line, shown))
        return;
    size_t invisible = invisible_size(*line);
    if (invisible) {
        *line = span_from(*line, invisible);
        return;
    }
    text_char(shown, *line->at);
    *line = span_from(*line, 1);
}

/* The size of a prompt's name, such as "uart", at the end of `before`. */
static size_t prompt_name_size(span before) {
    span name = span_from(before, before.size - span_last_run(before, is_name_char));
    /* A word that the prompt interrupts is no part of the prompt's name. */
    size_t digits = span_run(name, is_hex);
    return digits >= SHORTEST_WORD_DIGITS ? name.size - digits : name.size;
}

/* Blanks out "uart:~$", for logs that have lost the escapes which erase it. */
static void blank_prompts(text *shown) {
    span line = text_span(shown);
    span rest = line;
    while (span_take_through(&rest, PROMPT_END)) {
        size_t end = line.size - rest.size;
        size_t name_end = end - strlen(PROMPT_END);
        size_t start = name_end - prompt_name_size(span_first(line, name_end));
        memset(shown->at + start, ' ', end - start);
    }
}

static bool drop_spelled_line_end(span *line) {
    for (size_t i = 0; i < COUNT_OF(spelled_line_ends); i++) {
        if (span_ends(*line, spelled_line_ends[i])) {
            line->size -= strlen(spelled_line_ends[i]);
            return true;
        }
    }
    return false;
}

static span without_spelled_line_ends(span line) {
    while (drop_spelled_line_end(&line))
        continue;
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
    return without_spelled_line_ends(text_span(shown));
}

span take_text_before_erasure(span *line) {
    span whole = *line;
    span rest = whole;
    while (span_take_through(&rest, "\x1b[")) {
        size_t sequence_start = whole.size - rest.size - strlen("\x1b[");
        rest = span_from(rest, span_run(rest, is_digit));
        if (span_take(&rest, "D")) {
            *line = rest;
            return span_first(whole, sequence_start);
        }
    }
    *line = span_from(whole, whole.size);
    return whole;
}
