#include "capture/log/rotation.h"

#include "capture/log/console.h"
#include "capture/log/no_dump.h"
#include "capture/printbuf/boundary.h"

typedef enum { UNDECIDED, GOES_ON, STARTS_ANEW } sign;

static boundary_kind boundary_in(span line) {
    boundary_finder finder = {0};
    return find_boundary(&finder, line).kind;
}

/* Whether the line is one by which a dump is known. */
static bool is_telling(span line) {
    compact_line found;
    return boundary_in(line) != BOUNDARY_NONE || find_whole_compact_line(line, &found);
}

/* The lines of a recording that starts in the later file, as long as they come in a row. */
typedef struct {
    uint32_t recording_id;
    uint64_t count;
} new_recording;

/* A new recording may be another board's, so an awaited line may still come between its own. */
static sign sign_of_compact_line(const log_end *end, const compact_line *line,
                                 new_recording *started) {
    bool is_next = line->number == started->count &&
                   (!started->count || line->recording_id == started->recording_id);
    if (!is_next || !compact_is_unfinished(end->compact))
        return compact_awaits(end->compact, line) ? GOES_ON : STARTS_ANEW;
    started->recording_id = line->recording_id;
    started->count++;
    return UNDECIDED;
}

static sign sign_of_line(const log_end *end, span line, uint64_t number, new_recording *started) {
    compact_line found;
    if (find_whole_compact_line(line, &found))
        return sign_of_compact_line(end, &found, started);
    if (boundary_in(line) == BOUNDARY_LENGTH) {
        bool answers_command = end->awaits_length && number == 1;
        return answers_command || end->has_target_notes ? GOES_ON : STARTS_ANEW;
    }
    return end->lacks_words && may_hold_word(line) ? GOES_ON : UNDECIDED;
}

/* `line` is the first of the later file. */
static bool completes_partial_line(const log_end *end, span line, bool *completes) {
    *completes = false;
    compact_line found;
    if (!end->partial_line.size || is_telling(line))
        return true;
    /* Such a line lacks only its line end. */
    bool is_whole = find_whole_compact_line(end->partial_line, &found);
    if (is_whole)
        return true;
    text whole = {0};
    text_append(&whole, end->partial_line.at, end->partial_line.size);
    text_append(&whole, line.at, line.size);
    *completes = is_telling(text_span(&whole));
    free(whole.at);
    return !whole.failed;
}

static bool find_first_sign(const log_end *end, const reader_input *next, console *screen,
                            sign *found) {
    if (!splitter_open(&screen->lines, next->head, next->file, next->log))
        return false;
    if (!splitter_feed(&screen->lines, next->head))
        return false;
    splitter_end(&screen->lines);
    new_recording started = {0};
    span line;
    while (*found == UNDECIDED && console_next(screen, &line)) {
        bool completes = false;
        if (screen->number == 1 && !completes_partial_line(end, line, &completes))
            return false;
        *found = completes ? GOES_ON : sign_of_line(end, line, screen->number, &started);
    }
    if (*found == UNDECIDED && started.count)
        *found = STARTS_ANEW;
    return !screen->failed;
}

static bool is_amid_dump(const log_end *end) {
    if (end->lacks_words || end->has_cut_line || compact_is_unfinished(end->compact))
        return true;
    return span_find(end->partial_line, COMPACT_MARKER) != NULL;
}

/* A file with no whole line of a dump may hold the rest of the last one. But where the earlier file
 * lacks only its last line end, the later one is some other file, which deserves its own error. */
static bool may_hold_last_piece(const log_end *end, span head) {
    if (!is_amid_dump(end) || looks_binary(head))
        return false;
    compact_line found;
    bool ends_with_whole_line = find_whole_compact_line(end->partial_line, &found) ||
                                span_last_run(end->partial_line, is_hex) == WIDE_WORD_DIGITS;
    if (!ends_with_whole_line || !head.size)
        return true;
    return !is_letter(*head.at) && !is_digit(*head.at);
}

bool log_goes_on_in(const log_end *end, const reader_input *next, bool *goes_on) {
    *goes_on = false;
    bool is_before_dump = end->awaits_length || end->has_target_notes;
    if (!is_amid_dump(end) && !is_before_dump && !end->partial_line.size)
        return true;
    console screen = {0};
    sign found = UNDECIDED;
    bool ok = find_first_sign(end, next, &screen, &found);
    console_close(&screen);
    *goes_on = found == UNDECIDED ? may_hold_last_piece(end, next->head) : found == GOES_ON;
    return ok;
}
