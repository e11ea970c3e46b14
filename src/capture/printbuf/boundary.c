#include "capture/printbuf/boundary.h"

#include "base/vec.h"

static const char length_phrase[] = "Perf buf length";

/* Lines within which the rest of a split phrase may come: room for a burst of log messages, yet
 * too few for a stray "P" to meet a chance ending. */
enum { SPLIT_PHRASE_REACH = 6 };

/* Far more words than any target has memory for. */
#define LEAST_ABSURD_LENGTH ((uint64_t)1 << 48)

static const struct {
    const char *phrase;
    boundary_kind kind;
} phrases[] = {
    {.phrase = "Perf buf overflow", .kind = BOUNDARY_OVERFLOW},
    {.phrase = "Perf buffer is full", .kind = BOUNDARY_OVERFLOW},
    {.phrase = "Perf buffer cleared", .kind = BOUNDARY_CLEARED},
    {.phrase = "PERF START", .kind = BOUNDARY_START},
    {.phrase = "PERF END", .kind = BOUNDARY_END},
    {.phrase = "prof: end", .kind = BOUNDARY_END},
    {.phrase = "*** Booting", .kind = BOUNDARY_END},
    {.phrase = "Enabled perf", .kind = BOUNDARY_RECORDING},
    {.phrase = "Perf is running", .kind = BOUNDARY_REFUSAL},
    /* These are listed so that they are not taken for the start of a split length line. */
    {.phrase = "Perf done", .kind = BOUNDARY_NONE},
    {.phrase = "Perf is ", .kind = BOUNDARY_NONE},
};

static void read_length(span digits, boundary *found) {
    bool fits = span_take_decimal(&digits, &found->length);
    found->length_is_absurd = !fits || found->length >= LEAST_ABSURD_LENGTH;
}

/* `phrase` is where the line has the length phrase, or what is left of it. */
static boundary length_line_at(span line, span phrase) {
    span before = span_before(line, phrase.at);
    span rest = span_trim(span_from(line, before.size + phrase.size));
    span digits = span_first(rest, span_run(rest, is_digit));
    span after = span_from(rest, digits.size);

    boundary found = {.kind = BOUNDARY_LENGTH,
                      .length = UNKNOWN_LENGTH,
                      .length_is_open = after.size || !digits.size,
                      .ends_after_phrase = !rest.size,
                      .before = before};
    if (digits.size)
        read_length(digits, &found);
    /* Letters that touch the number are foreign text, not a logger's suffix. */
    if (digits.size && span_run(after, is_letter))
        after = span_of("");
    found.around = decoration_of_header(before, after);
    return found;
}

/* `phrase` is the length phrase, or its second part. */
static boundary find_length_line(span line, const char *phrase) {
    const char *start = span_find(line, phrase);
    if (!start)
        return (boundary){.kind = BOUNDARY_NONE};
    return length_line_at(line, (span){.at = start, .size = strlen(phrase)});
}

static boundary find_rest_of_length_line(boundary_finder *finder, span line) {
    if (!finder->lines_left)
        return (boundary){.kind = BOUNDARY_NONE};
    finder->lines_left--;
    boundary found = find_length_line(line, length_phrase + finder->matched);
    /* The rest may be a single letter, which proves nothing without a number. */
    if (found.length == UNKNOWN_LENGTH)
        return (boundary){.kind = BOUNDARY_NONE};
    return found;
}

static size_t characters_of_phrase(span chars) {
    size_t limit = MIN(chars.size, strlen(length_phrase));
    size_t matched = 0;
    while (matched < limit && chars.at[matched] == length_phrase[matched])
        matched++;
    return matched;
}

/* Consumes the line up to the next place where the phrase could start. False if there is none. */
static bool skip_to_first_letter(span *line) {
    const char *letter = line->size ? memchr(line->at, length_phrase[0], line->size) : NULL;
    if (letter)
        *line = span_from(*line, (size_t)(letter - line->at));
    return letter != NULL;
}

/* The longest start of the phrase is the one whose rest is awaited. */
static void remember_partial_phrase(boundary_finder *finder, span line) {
    while (skip_to_first_letter(&line)) {
        size_t matched = characters_of_phrase(line);
        if (!finder->lines_left || matched > finder->matched)
            *finder = (boundary_finder){.matched = matched, .lines_left = SPLIT_PHRASE_REACH};
        line = span_from(line, 1);
    }
}

/* Whether one character was lost, added or changed. With two, "nrf buf length" would pass. */
static bool is_phrase_but_for_one(span chars) {
    size_t phrase_size = strlen(length_phrase);
    size_t same_at_start = characters_of_phrase(chars);
    size_t same_at_end = 0;
    while (same_at_start + same_at_end < MIN(chars.size, phrase_size) &&
           chars.at[chars.size - 1 - same_at_end] == length_phrase[phrase_size - 1 - same_at_end])
        same_at_end++;
    return same_at_start + same_at_end + 1 >= MAX(chars.size, phrase_size);
}

static bool starts_with_blank_and_digit(span chars) {
    return chars.size >= 2 && is_blank(chars.at[0]) && is_digit(chars.at[1]);
}

static boundary find_misspelled_length_line(span line) {
    size_t phrase_size = strlen(length_phrase);
    for (span rest = line; skip_to_first_letter(&rest); rest = span_from(rest, 1)) {
        for (size_t size = phrase_size - 1; size <= MIN(phrase_size + 1, rest.size); size++) {
            span phrase = span_first(rest, size);
            if (starts_with_blank_and_digit(span_from(rest, size)) && is_phrase_but_for_one(phrase))
                return length_line_at(line, phrase);
        }
    }
    return (boundary){.kind = BOUNDARY_NONE};
}

static bool announces_dump(span line) {
    /* A shorter start of the phrase ends other lines too. */
    static const char shortest_start[] = "Perf";
    line = span_trim(line);
    const char *letter = span_find_last(line, length_phrase[0]);
    if (letter) {
        span end = span_from(line, (size_t)(letter - line.at));
        if (end.size >= strlen(shortest_start) && characters_of_phrase(end) == end.size)
            return true;
    }
    /* A logger's suffix starts with punctuation. A sentence about the command goes on with a word.
     */
    if (span_find(line, "\"perf printbuf\" ") || !span_take_through(&line, "perf printbuf"))
        return false;
    line = span_trim(line);
    return !line.size || *line.at == '"' || *line.at == '|';
}

boundary find_boundary(boundary_finder *finder, span line) {
    boundary found = find_length_line(line, length_phrase);
    if (found.kind == BOUNDARY_NONE)
        found = find_misspelled_length_line(line);
    if (found.kind == BOUNDARY_NONE)
        found = find_rest_of_length_line(finder, line);
    if (found.kind == BOUNDARY_LENGTH) {
        finder->lines_left = 0;
        return found;
    }
    /* The answer to "perf info". */
    if (span_find(line, "Perf buf: "))
        return (boundary){.kind = span_find(line, "(full)") ? BOUNDARY_OVERFLOW : BOUNDARY_NONE};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (span_find(line, phrases[i].phrase))
            return (boundary){.kind = phrases[i].kind};
    remember_partial_phrase(finder, line);
    bool is_due = span_find(line, "erf") && announces_dump(line);
    return (boundary){.kind = is_due ? BOUNDARY_COMMAND : BOUNDARY_NONE};
}

static bool is_no_digit(char c) {
    return !is_digit(c);
}

bool may_be_garbled_length_line(span line, uint64_t *length) {
    static const char *const parts[] = {"ength", "buf l", "erf b"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        span rest = line;
        if (!span_take_through(&rest, parts[i]))
            continue;
        rest = span_from(rest, span_run(rest, is_no_digit));
        return span_take_decimal(&rest, length) && *length && *length < LEAST_ABSURD_LENGTH;
    }
    return false;
}
