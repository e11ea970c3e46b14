#include "capture/log/lost_marker.h"

enum {
    /* An id, a number, one byte of payload and a CRC are 10 bytes. */
    FEWEST_DIGITS = 14,
    /* Without its colon, the rest of a marker looks like base64 too. */
    MARKER_SIZE = sizeof COMPACT_MARKER - 1,
};

static bool is_base64(char c) {
    return is_digit(c) || is_letter(c) || c == '+' || c == '/';
}

/* The first run of at least FEWEST_DIGITS; empty if there is none. Looking backwards from where
 * such a run would end passes over most characters of ordinary text. */
static span find_long_run(span chars) {
    while (chars.size >= FEWEST_DIGITS) {
        size_t digits = span_last_run(span_first(chars, FEWEST_DIGITS), is_base64);
        if (digits == FEWEST_DIGITS)
            return span_first(chars, span_run(chars, is_base64));
        chars = span_from(chars, FEWEST_DIGITS - digits);
    }
    return span_of("");
}

/* An application may print base64 with a CRC-32 too, so the content has to be ours. */
static bool starts_like_our_line(span digits, const compact_reader *reader) {
    compact_line start;
    if (!decode_start_of_compact_line(span_first(digits, FEWEST_DIGITS), &start))
        return false;
    return record_started_by(&start) != RECORD_UNKNOWN ||
           compact_has_id(reader, start.recording_id);
}

static bool is_our_line(span digits, const compact_reader *reader) {
    compact_line line;
    return starts_like_our_line(digits, reader) && decode_exact_compact_line(digits, &line);
}

/* Where in the run a compact line's digits start, or NULL. */
static const char *find_digits(span before, span run, const compact_reader *reader) {
    /* This much of the marker is proof enough, so a line that is also cut counts as damaged. */
    if (span_ends(before, "scfw:") && starts_like_our_line(run, reader))
        return run.at;
    if (span_run(run, is_hex) == run.size)
        return NULL;
    for (size_t skipped = 0; skipped <= MIN(MARKER_SIZE, run.size - FEWEST_DIGITS); skipped++)
        if (is_our_line(span_from(run, skipped), reader))
            return run.at + skipped;
    return NULL;
}

static bool is_marker_char(char c) {
    return c && strchr(COMPACT_MARKER, c);
}

bool restore_marker(span line, const compact_reader *reader, text *restored) {
    span run = find_long_run(line);
    while (run.size) {
        span before = span_before(line, run.at);
        const char *digits = find_digits(before, run, reader);
        if (digits) {
            before = span_before(line, digits);
            span rest = span_from(line, before.size);
            size_t remains = MIN(span_last_run(before, is_marker_char), MARKER_SIZE);
            restored->count = 0;
            text_append(restored, before.at, before.size - remains);
            text_append(restored, COMPACT_MARKER, MARKER_SIZE);
            text_append(restored, rest.at, rest.size);
            return true;
        }
        run = find_long_run(span_from(line, before.size + run.size));
    }
    return false;
}
