#include "capture/log/compact_text.h"

#include "base/terminal_text.h"

static void remember_prefix(compact_text *finder, span line, const char *marker) {
    size_t size = (size_t)(marker - line.at);
    finder->prefix_size = size <= LOGGER_PREFIX_LIMIT ? size : 0;
    memcpy(finder->prefix, line.at, finder->prefix_size);
}

/* A logger's prefix is the same on each line, but for the digits of its time. */
static bool has_prefix(const compact_text *finder, span line) {
    if (line.size < finder->prefix_size)
        return false;
    for (size_t i = 0; i < finder->prefix_size; i++) {
        bool both_are_digits = is_digit(line.at[i]) && is_digit(finder->prefix[i]);
        if (!both_are_digits && line.at[i] != finder->prefix[i])
            return false;
    }
    return true;
}

static span without_prefix(const compact_text *finder, span line) {
    return has_prefix(finder, line) ? span_from(line, finder->prefix_size) : line;
}

/* A logger that loses line ends can leave several on one line. */
static bool take_marked_lines(span line, uint64_t number, compact_reader *reader) {
    while (span_take_through(&line, COMPACT_MARKER))
        if (!compact_take(reader, line, number))
            return false;
    return true;
}

static bool take_part(span shown, uint64_t number, compact_reader *reader) {
    if (span_find(shown, COMPACT_MARKER))
        return take_marked_lines(shown, number, reader);
    /* Blanks are left where the shell's prompt stood. */
    return compact_take_other(reader, span_from(shown, span_run(shown, is_blank)), number);
}

bool find_compact_text(compact_text *finder, span line, uint64_t number, compact_reader *reader) {
    span first = as_terminal_shows(take_text_before_erasure(&line), &finder->shown);
    if (finder->shown.failed)
        return false;
    const char *marker = span_find(first, COMPACT_MARKER);
    if (marker)
        remember_prefix(finder, first, marker);
    if (!take_part(without_prefix(finder, first), number, reader))
        return false;
    /* After each erasure the shell starts its line again. */
    while (line.size) {
        span later = as_terminal_shows(take_text_before_erasure(&line), &finder->shown);
        if (finder->shown.failed || !take_part(later, number, reader))
            return false;
    }
    return true;
}
