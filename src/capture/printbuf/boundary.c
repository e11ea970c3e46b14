#include "capture/printbuf/boundary.h"

#include "base/vec.h"

static const char length_phrase[] = "Perf buf length";

/* Lines within which the rest of a split phrase may come: room for a burst of log messages, yet
 * too few for a stray "P" to meet a chance ending. */
enum { SPLIT_PHRASE_REACH = 6 };

/* Far more words than any target has memory for. */
#define LEAST_ABSURD_LENGTH ((uint64_t)1 << 48)

typedef struct {
    const char *phrase;
    boundary_kind kind;
} known_phrase;

/* Those that start like the length phrase, with a letter that most lines lack. */
static const known_phrase perf_phrases[] = {
    {.phrase = "Perf buf overflow", .kind = BOUNDARY_OVERFLOW},
    {.phrase = "Perf buffer is full", .kind = BOUNDARY_OVERFLOW},
    {.phrase = "Perf buffer cleared", .kind = BOUNDARY_CLEARED},
    {.phrase = "PERF START", .kind = BOUNDARY_START},
    {.phrase = "PERF END", .kind = BOUNDARY_END},
    {.phrase = "Perf is running", .kind = BOUNDARY_REFUSAL},
    /* These are listed so that they are not taken for the start of a split length line. */
    {.phrase = "Perf done", .kind = BOUNDARY_NONE},
    {.phrase = "Perf is ", .kind = BOUNDARY_NONE},
};

static const known_phrase other_phrases[] = {
    {.phrase = "prof: end", .kind = BOUNDARY_END},
    {.phrase = "*** Booting", .kind = BOUNDARY_END},
    {.phrase = "Enabled perf", .kind = BOUNDARY_RECORDING},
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
                      .before = before,
                      .after = after};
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

static bool ends_inside_phrase(span line) {
    /* A shorter start of the phrase ends other lines too. */
    static const char shortest_start[] = "Perf";
    line = span_trim(line);
    const char *letter = span_find_last(line, length_phrase[0]);
    if (!letter)
        return false;
    span end = span_from(line, (size_t)(letter - line.at));
    return end.size >= strlen(shortest_start) && characters_of_phrase(end) == end.size;
}

static bool is_print_command(span line) {
    span rest = line;
    if (!span_take_through(&rest, "perf printbuf") || span_find(line, "\"perf printbuf\" "))
        return false;
    /* A logger's suffix starts with punctuation. A sentence about the command goes on with words.
     */
    rest = span_trim(rest);
    return !rest.size || *rest.at == '"' || *rest.at == '|';
}

/* NULL if the line has none of them. */
static const known_phrase *find_phrase(const known_phrase *phrases, size_t count, span line) {
    for (size_t i = 0; i < count; i++)
        if (span_find(line, phrases[i].phrase))
            return &phrases[i];
    return NULL;
}

static boundary_kind find_other_phrase(span line) {
    const known_phrase *found = find_phrase(other_phrases, COUNT_OF(other_phrases), line);
    if (found)
        return found->kind;
    return is_print_command(line) ? BOUNDARY_COMMAND : BOUNDARY_NONE;
}

static boundary_kind find_any_phrase(boundary_finder *finder, span line) {
    /* The answer to "perf info". */
    if (span_find(line, "Perf buf: "))
        return span_find(line, "(full)") ? BOUNDARY_OVERFLOW : BOUNDARY_NONE;
    const known_phrase *found = find_phrase(perf_phrases, COUNT_OF(perf_phrases), line);
    if (found)
        return found->kind;
    boundary_kind other = find_other_phrase(line);
    if (other != BOUNDARY_NONE)
        return other;
    remember_partial_phrase(finder, line);
    return ends_inside_phrase(line) ? BOUNDARY_COMMAND : BOUNDARY_NONE;
}

static boundary find_whole_length_line(span line) {
    boundary found = find_length_line(line, length_phrase);
    return found.kind == BOUNDARY_NONE ? find_misspelled_length_line(line) : found;
}

boundary find_boundary(boundary_finder *finder, span line) {
    span from_first_letter = line;
    bool has_first_letter = skip_to_first_letter(&from_first_letter);
    boundary found = {.kind = BOUNDARY_NONE};
    if (has_first_letter)
        found = find_whole_length_line(line);
    if (found.kind == BOUNDARY_NONE)
        found = find_rest_of_length_line(finder, line);
    if (found.kind == BOUNDARY_LENGTH)
        finder->lines_left = 0;
    else
        found.kind = has_first_letter ? find_any_phrase(finder, line) : find_other_phrase(line);
    return found;
}

static bool is_no_digit(char c) {
    return !is_digit(c);
}

bool may_be_garbled_length_line(span line, uint64_t *length) {
    /* Each starts with a rare letter, which makes the search quick. */
    static const char *const parts[] = {"gth", "buf l", "f buf"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        span rest = line;
        if (!span_take_through(&rest, parts[i]))
            continue;
        rest = span_from(rest, span_run(rest, is_no_digit));
        return span_take_decimal(&rest, length) && *length && *length < LEAST_ABSURD_LENGTH;
    }
    return false;
}
