#include "capture/label.h"

#include "base/vec.h"

#include <strings.h>

enum {
    /* A board's number, or its TCP port, is as a rule shorter. A count of seconds or ticks is not.
     */
    FEWEST_DIGITS_OF_TIME = 6,
    DOTS_IN_IP_ADDRESS = 3,
};

static bool is_name_char(char c) {
    return is_digit(c) || is_letter(c) || c == '_';
}

static bool is_time_separator(char c) {
    return c == ':' || c == '.' || c == ',' || c == '-' || c == '/';
}

static bool is_logger_word(span word) {
    static const char *const words[] = {"trace",  "debug",  "info",    "warning", "error",
                                        "stdout", "stderr", "console", "file",    "log",
                                        "serial", "uart",   "rtt"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (word.size == strlen(words[i]) && strncasecmp(word.at, words[i], word.size) == 0)
            return true;
    return false;
}

uint32_t hash_of_text(span chars) {
    const uint32_t fnv_offset = 0x811c9dc5U;
    const uint32_t fnv_prime = 0x01000193U;
    uint32_t hash = fnv_offset;
    for (size_t i = 0; i < chars.size; i++)
        hash = (hash ^ (uint8_t)chars.at[i]) * fnv_prime;
    return hash;
}

/* `chars` starts with a digit. Gives the size of a number such as "7", "10.0.0.7" or
 * "2026-01-02T03:04:05.678Z". */
static size_t number_size(span chars, bool *is_time) {
    size_t size = 0;
    size_t separators = 0;
    size_t dots = 0;
    for (; size < chars.size; size++) {
        char next = chars.at[size];
        if (is_name_char(next))
            continue;
        if (!is_time_separator(next) || size + 1 == chars.size || !is_digit(chars.at[size + 1]))
            break;
        separators++;
        if (next == '.')
            dots++;
    }
    if (separators)
        *is_time = dots != DOTS_IN_IP_ADDRESS;
    else
        *is_time = span_run(chars, is_digit) >= FEWEST_DIGITS_OF_TIME;
    return size;
}

static span skip_blanks(span chars) {
    return span_from(chars, span_run(chars, is_blank));
}

/* `rest` starts with a token. Consumes that and the blanks after it. */
static label_token take_token(span *rest) {
    bool is_time = false;
    size_t size =
        is_digit(*rest->at) ? number_size(*rest, &is_time) : span_run(*rest, is_name_char);
    span chars = span_first(*rest, MAX(size, 1));
    *rest = skip_blanks(span_from(*rest, chars.size));
    if (is_time)
        return (label_token){.kind = TOKEN_TIME};
    if (!size)
        return (label_token){.kind = TOKEN_PUNCTUATION, .hash = hash_of_text(chars)};
    return (label_token){.kind = is_logger_word(chars) ? TOKEN_LOGGER : TOKEN_NAME,
                         .hash = hash_of_text(chars),
                         .is_number = is_digit(*chars.at)};
}

static bool tokens_are_equal(label_token first, label_token second) {
    return first.kind == second.kind && first.hash == second.hash;
}

void label_read(span prefix, line_label *label) {
    label->count = 0;
    label->suffix.count = 0;
    prefix = skip_blanks(prefix);
    while (prefix.size && label->count < LABEL_TOKEN_LIMIT) {
        label->tokens[label->count] = take_token(&prefix);
        label->count++;
    }
}

static bool start_alike(const line_label *first, const line_label *second) {
    for (size_t i = 0; i < MIN(first->count, second->count); i++)
        if (!tokens_are_equal(first->tokens[i], second->tokens[i]))
            return false;
    return true;
}

bool labels_are_equal(const line_label *first, const line_label *second) {
    return first->count == second->count && start_alike(first, second);
}

bool one_label_extends_other(const line_label *first, const line_label *second) {
    return first->count != second->count && start_alike(first, second);
}

bool labels_name_two_boards(const line_label *first, const line_label *second) {
    if (first->count != second->count)
        return false;
    bool name_differs = false;
    for (size_t i = 0; i < first->count; i++) {
        label_token one = first->tokens[i];
        label_token other = second->tokens[i];
        if (tokens_are_equal(one, other))
            continue;
        if (one.kind != TOKEN_NAME || other.kind != TOKEN_NAME)
            return false;
        name_differs = true;
    }
    return name_differs;
}

int label_fit(const line_label *label, span line) {
    int fit = 0;
    line = skip_blanks(line);
    for (size_t i = 0; i < label->count; i++) {
        bool has_token = line.size && tokens_are_equal(take_token(&line), label->tokens[i]);
        fit += has_token ? 1 : -1;
    }
    return fit;
}

bool label_take(const line_label *label, span *line) {
    span rest = skip_blanks(*line);
    for (size_t i = 0; i < label->count; i++) {
        if (!rest.size)
            return false;
        if (!tokens_are_equal(take_token(&rest), label->tokens[i]))
            return false;
    }
    *line = rest;
    return true;
}

void suffix_read(span chars, line_suffix *suffix) {
    label_token ring[SUFFIX_TOKEN_LIMIT];
    size_t total = 0;
    chars = skip_blanks(chars);
    while (chars.size) {
        ring[total % SUFFIX_TOKEN_LIMIT] = take_token(&chars);
        total++;
    }
    suffix->count = MIN(total, SUFFIX_TOKEN_LIMIT);
    for (size_t i = 0; i < suffix->count; i++)
        suffix->tokens[i] = ring[(total - 1 - i) % SUFFIX_TOKEN_LIMIT];
}

suffix_difference compare_suffixes(const line_suffix *first, const line_suffix *second) {
    suffix_difference found = SUFFIXES_NAME_NOTHING;
    if (first->count != second->count)
        return found;
    for (size_t i = 0; i < first->count; i++) {
        label_token one = first->tokens[i];
        label_token other = second->tokens[i];
        if (tokens_are_equal(one, other))
            continue;
        if (one.kind == TOKEN_PUNCTUATION || other.kind == TOKEN_PUNCTUATION)
            return SUFFIXES_NAME_NOTHING;
        if (one.kind != TOKEN_NAME || other.kind != TOKEN_NAME)
            continue;
        if (!one.is_number && !other.is_number)
            found = SUFFIXES_DIFFER_IN_WORD;
        else if (found == SUFFIXES_NAME_NOTHING)
            found = SUFFIXES_DIFFER_IN_NUMBER;
    }
    return found;
}

int suffix_fit(const line_suffix *suffix, const line_suffix *found) {
    int fit = 0;
    for (size_t i = 0; i < suffix->count; i++) {
        bool has_token = i < found->count && tokens_are_equal(suffix->tokens[i], found->tokens[i]);
        fit += has_token ? 1 : -1;
    }
    return fit;
}
