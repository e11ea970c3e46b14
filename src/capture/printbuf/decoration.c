#include "capture/printbuf/decoration.h"

#include "base/vec.h"

#include <strings.h>

enum {
    EMPTY_SHAPE = 0,
    /* Stands for the suffix where that may vary, but has no separator before it. */
    TOUCHING_SUFFIX_SHAPE = 1,
    /* Stands for any token that varies. */
    VARYING_TOKEN = '0',
};

/* Searching a line takes time in the square of its length, so there are limits. They leave room
 * for a logger that wraps each line in JSON. Stripping tries every offset, and gets less. */
enum { LONGEST_DECORATED_LINE = 2048, LONGEST_STRIPPED_LINE = 512 };

static bool is_alphanumeric(char c) {
    return is_letter(c) || is_digit(c);
}

static bool is_calendar_name(span token) {
    static const char names[][sizeof "jan"] = {"jan", "feb", "mar", "apr", "may", "jun", "jul",
                                               "aug", "sep", "oct", "nov", "dec", "mon", "tue",
                                               "wed", "thu", "fri", "sat", "sun"};
    if (token.size != strlen(names[0]))
        return span_is(token, "AM") || span_is(token, "PM");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strncasecmp(token.at, names[i], token.size) == 0)
            return true;
    return false;
}

/* `token` consists of letters and digits. */
static bool may_vary(span token, decoration_fit fit) {
    if (fit == FIT_NAMES_VARY)
        return true;
    bool has_digit = span_run(token, is_letter) < token.size;
    if (has_digit)
        return true;
    /* A single letter is rather a log level, such as D or E. */
    bool is_hex_number = token.size > 1 && span_run(token, is_hex) == token.size;
    return is_hex_number || is_calendar_name(token);
}

static uint64_t add_to_shape(uint64_t shape, char c) {
    const uint64_t fnv_prime = 0x100000001b3U;
    /* The 1 makes even a null character differ from the empty shape. */
    return (shape + (uint8_t)c + 1) * fnv_prime;
}

static bool starts_with_digit_after(span chars, char one_mark, char other_mark) {
    if (chars.size < 2 || !is_digit(chars.at[1]))
        return false;
    return chars.at[0] == one_mark || chars.at[0] == other_mark;
}

static span skip_run(span chars, bool (*test)(char)) {
    return span_from(chars, span_run(chars, test));
}

/* Adds the first token of `rest` to the shape, and consumes it with the blanks after it. A token is
 * a run of letters and digits, or one other character. A clock, like "-12:00:01.250", is one. */
static uint64_t take_token(span *rest, uint64_t shape, decoration_fit fit) {
    span chars = *rest;
    if (starts_with_digit_after(chars, '-', '+'))
        chars = span_from(chars, 1);
    size_t size = span_run(chars, is_alphanumeric);
    if (size && may_vary(span_first(chars, size), fit)) {
        shape = add_to_shape(shape, VARYING_TOKEN);
        chars = span_from(chars, size);
        while (starts_with_digit_after(chars, '.', ':'))
            chars = skip_run(span_from(chars, 1), is_alphanumeric);
    } else {
        size = MAX(size, 1);
        for (size_t i = 0; i < size; i++)
            shape = add_to_shape(shape, chars.at[i]);
        chars = span_from(chars, size);
    }
    *rest = skip_run(chars, is_blank);
    return shape;
}

static uint64_t shape_of(span chars, decoration_fit fit) {
    uint64_t shape = EMPTY_SHAPE;
    chars = span_trim(chars);
    while (chars.size)
        shape = take_token(&chars, shape, fit);
    return shape;
}

static uint64_t suffix_shape(span after, decoration_fit fit) {
    if (fit != FIT_SUFFIX_VARIES)
        return shape_of(after, fit);
    bool touches_word = after.size && is_alphanumeric(after.at[0]);
    return touches_word ? TOUCHING_SUFFIX_SHAPE : EMPTY_SHAPE;
}

decoration decoration_at(span line, size_t offset, size_t digits, decoration_fit fit) {
    span before = span_first(line, offset);
    if (span_ends(before, "0x") || span_ends(before, "0X"))
        before.size -= strlen("0x");
    return (decoration){.digits = digits,
                        .fit = fit,
                        .prefix = shape_of(before, fit),
                        .suffix = suffix_shape(span_from(line, offset + digits), fit)};
}

decoration decoration_of_header(span before, span after) {
    return (decoration){.digits = WIDE_WORD_DIGITS,
                        .fit = FIT_NUMBERS_VARY,
                        .prefix = shape_of(before, FIT_NUMBERS_VARY),
                        .suffix = shape_of(after, FIT_NUMBERS_VARY)};
}

bool decoration_equals(const decoration *a, const decoration *b) {
    return a->digits == b->digits && a->fit == b->fit && a->prefix == b->prefix &&
           a->suffix == b->suffix;
}

bool decoration_is_bare(const decoration *around) {
    return around->fit != FIT_SUFFIX_VARIES && around->prefix == EMPTY_SHAPE &&
           around->suffix == EMPTY_SHAPE;
}

/* A wide word may touch a decoration that ends or starts with a hex digit, so it may lie at either
 * end of a longer run. A narrow one may not, or half of each wide word would pass for one. */
static bool run_may_hold_word(size_t run, size_t digits) {
    return digits == WIDE_WORD_DIGITS ? run >= digits : run == digits;
}

bool next_word_place(span line, size_t digits, size_t *offset) {
    size_t start = 0;
    while (start + digits <= line.size) {
        size_t run = span_run(span_from(line, start), is_hex);
        size_t end = start + run;
        if (run_may_hold_word(run, digits) && end - digits >= *offset) {
            *offset = start >= *offset ? start : end - digits;
            return true;
        }
        start = end + 1;
    }
    return false;
}

bool may_hold_word(span line) {
    if (line.size > LONGEST_DECORATED_LINE)
        return false;
    size_t run = 0;
    for (size_t i = 0; i < line.size; i++) {
        run = is_hex(line.at[i]) ? run + 1 : 0;
        if (run == NARROW_WORD_DIGITS)
            return true;
    }
    return false;
}

const char *decoration_find_word(const decoration *around, span line) {
    if (line.size > LONGEST_DECORATED_LINE)
        return NULL;
    size_t offset = 0;
    while (next_word_place(line, around->digits, &offset)) {
        decoration found = decoration_at(line, offset, around->digits, around->fit);
        if (decoration_equals(&found, around))
            return line.at + offset;
        offset++;
    }
    return NULL;
}

static bool splits_token(span chars, size_t offset) {
    if (offset == 0 || offset == chars.size)
        return false;
    return is_alphanumeric(chars.at[offset - 1]) && is_alphanumeric(chars.at[offset]);
}

/* Cuts off the shortest ending that has the suffix's shape, if there is one. */
static span without_suffix(const decoration *around, span body) {
    if (around->fit == FIT_SUFFIX_VARIES)
        return span_take_field(&body);
    if (around->suffix == EMPTY_SHAPE)
        return body;
    for (size_t suffix_size = 0; suffix_size <= body.size; suffix_size++) {
        size_t offset = body.size - suffix_size;
        if (splits_token(body, offset))
            continue;
        if (shape_of(span_from(body, offset), around->fit) == around->suffix)
            return span_trim(span_first(body, offset));
    }
    return body;
}

bool decoration_strip(const decoration *around, span line, span *body) {
    line = span_trim(line);
    if (line.size > LONGEST_STRIPPED_LINE)
        return false;
    uint64_t shape = EMPTY_SHAPE;
    while (shape != around->prefix) {
        if (!line.size)
            return false;
        shape = take_token(&line, shape, around->fit);
    }
    *body = without_suffix(around, line);
    return true;
}
