#include "capture/printbuf/landmark.h"

#include "base/vec.h"

static const char length_phrase[] = "Perf buf length";

enum { SPLIT_PHRASE_REACH = 6 };

static const struct {
    const char *phrase;
    landmark_kind kind;
} phrases[] = {
    {"Perf buf overflow", LANDMARK_OVERFLOW},
    {"Perf buffer is full", LANDMARK_OVERFLOW},
    {"Perf buffer cleared", LANDMARK_CLEARED},
    {"PERF START", LANDMARK_START},
    {"PERF END", LANDMARK_END},
    {"prof: end", LANDMARK_END},
    {"*** Booting", LANDMARK_END},
    {"Enabled perf", LANDMARK_END},
    {"Perf done", LANDMARK_NONE},
    {"Perf is ", LANDMARK_NONE},
};

static landmark length_line(span line, const char *phrase, size_t phrase_size) {
    span before = span_first(line, (size_t)(phrase - line.at));
    span after = span_from(line, before.size + phrase_size);
    landmark found = {.kind = LANDMARK_LENGTH, .length = UINT64_MAX};
    after = span_trim(after);
    size_t digits = span_run(after, is_digit);

    span rest = after;
    found.length_is_absurd =
        digits && (!span_take_decimal(&rest, &found.length) || found.length >> 48);
    after = span_from(after, digits);
    found.length_is_open = after.size || !digits;
    found.around =
        decoration_of_header(before, digits && span_run(after, is_letter) ? span_of("") : after);
    return found;
}

static landmark find_rest_of_length_line(const landmark_finder *finder, span line) {
    const char *rest = length_phrase + finder->matched;
    const char *found = span_find(line, rest);
    landmark joined = found ? length_line(line, found, strlen(rest)) : (landmark){0};
    return joined.length == UINT64_MAX ? (landmark){0} : joined;
}

static void remember_partial_phrase(landmark_finder *finder, span line) {
    for (const char *start; (start = span_find(line, "P")); line = span_from(line, 1)) {
        line = span_from(line, (size_t)(start - line.at));
        size_t matched = 0;
        while (matched < line.size && line.at[matched] == length_phrase[matched])
            matched++;
        if (!finder->lines_left || matched > finder->matched)
            *finder = (landmark_finder){matched, SPLIT_PHRASE_REACH};
    }
}

landmark find_landmark(landmark_finder *finder, span line) {
    const char *phrase = span_find(line, length_phrase);
    landmark found = {0};
    if (phrase)
        found = length_line(line, phrase, sizeof length_phrase - 1);
    else if (finder->lines_left && finder->lines_left--)
        found = find_rest_of_length_line(finder, line);
    if (found.kind) {
        finder->lines_left = 0;
        return found;
    }
    if (span_find(line, "Perf buf: "))
        return (landmark){.kind = span_find(line, "(full)") ? LANDMARK_OVERFLOW : LANDMARK_NONE};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (span_find(line, phrases[i].phrase))
            return (landmark){.kind = phrases[i].kind};
    remember_partial_phrase(finder, line);
    return found;
}
