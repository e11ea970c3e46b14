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
    {.phrase = "Enabled perf", .kind = BOUNDARY_END},
    /* These are listed so that they are not taken for the start of a split length line. */
    {.phrase = "Perf done", .kind = BOUNDARY_NONE},
    {.phrase = "Perf is ", .kind = BOUNDARY_NONE},
};

static void read_length(span digits, boundary *found) {
    bool fits = span_take_decimal(&digits, &found->length);
    found->length_is_absurd = !fits || found->length >= LEAST_ABSURD_LENGTH;
}

/* `phrase` is the length phrase, or its second part. */
static boundary find_length_line(span line, const char *phrase) {
    const char *start = span_find(line, phrase);
    if (!start)
        return (boundary){.kind = BOUNDARY_NONE};
    span before = span_first(line, (size_t)(start - line.at));
    span rest = span_trim(span_from(line, before.size + strlen(phrase)));
    span digits = span_first(rest, span_run(rest, is_digit));
    span after = span_from(rest, digits.size);

    boundary found = {.kind = BOUNDARY_LENGTH,
                      .length = UNKNOWN_LENGTH,
                      .length_is_open = after.size || !digits.size};
    if (digits.size)
        read_length(digits, &found);
    /* Letters that touch the number are foreign text, not a logger's suffix. */
    if (digits.size && span_run(after, is_letter))
        after = span_of("");
    found.around = decoration_of_header(before, after);
    return found;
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

/* The longest start of the phrase is the one whose rest is awaited. */
static void remember_partial_phrase(boundary_finder *finder, span line) {
    const char first_letter[] = {length_phrase[0], '\0'};
    while (span_take_through(&line, first_letter)) {
        span from_letter = {.at = line.at - 1, .size = line.size + 1};
        size_t matched = characters_of_phrase(from_letter);
        if (!finder->lines_left || matched > finder->matched)
            *finder = (boundary_finder){.matched = matched, .lines_left = SPLIT_PHRASE_REACH};
    }
}

boundary find_boundary(boundary_finder *finder, span line) {
    boundary found = find_length_line(line, length_phrase);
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
    return (boundary){.kind = BOUNDARY_NONE};
}
