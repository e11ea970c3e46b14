#include "record/live_text.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* More would only be the noise of single samples. */
    MOST_FUNCTIONS = 20,
    /* A table starts with an empty line and its heading. */
    HEADING_LINES = 2,
    /* A narrower window needs its columns for the names. */
    NARROWEST_WITH_BARS = 60,
    BAR_WIDTH = 10,
    NAMES_IN_A_LINE = 3,
};

static void put_bar(text *out, double percent) {
    int length = (int)(percent * BAR_WIDTH / 100 + 0.5);
    for (int i = 0; i < BAR_WIDTH; i++)
        text_char(out, i < length ? '#' : ' ');
    text_put(out, "  ");
}

/* Takes at most `line_count` lines. */
static void put_table(text *out, const char *title, live_rows rows, size_t line_count,
                      bool has_bars) {
    if (rows.count == 0 || line_count <= HEADING_LINES)
        return;
    size_t shown = MIN(rows.count, line_count - HEADING_LINES);
    text_format(out, "\nrecent     all  %*s%s", has_bars ? BAR_WIDTH + 2 : 0, "", title);
    if (shown < rows.count)
        text_format(out, " (%zu of %zu)", shown, rows.count);
    text_char(out, '\n');
    for (size_t i = 0; i < shown; i++) {
        text_format(out, "%5.1f%%  %5.1f%%  ", rows.at[i].recent_percent, rows.at[i].percent);
        if (has_bars)
            put_bar(out, rows.at[i].recent_percent);
        text_put_printable(out, rows.at[i].name);
        text_char(out, '\n');
    }
}

/* None where the capture tells no threads apart. */
static live_rows thread_rows(const live_shares *shares) {
    live_rows rows = live_shares_rows(shares, &shares->threads);
    if (rows.count == 1 && strcmp(rows.at[0].name, LIVE_NO_THREAD) == 0)
        rows.count = 0;
    return rows;
}

void put_live_table(text *out, const live_shares *shares, const char *status, os_window_size room) {
    if (room.lines == 0)
        return;
    text_format(out, "%" PRIu64 " sample%s; %s\n", shares->samples, plural(shares->samples),
                status);
    live_rows functions = live_shares_rows(shares, &shares->functions);
    live_rows threads = thread_rows(shares);

    /* Each table may have half of the lines, and what the other leaves. */
    size_t lines = room.lines - 1;
    size_t wanted_by_functions = HEADING_LINES + MIN(functions.count, MOST_FUNCTIONS);
    size_t wanted_by_threads = threads.count > 0 ? HEADING_LINES + threads.count : 0;
    size_t left_by_threads = lines - MIN(wanted_by_threads, lines / 2);
    size_t for_functions = MIN(wanted_by_functions, left_by_threads);
    bool has_bars = room.columns >= NARROWEST_WITH_BARS;
    put_table(out, "function", functions, for_functions, has_bars);
    put_table(out, "thread", threads, lines - for_functions, has_bars);
    free(functions.at);
    free(threads.at);
}

static void put_list(text *out, const char *title, live_rows rows) {
    for (size_t i = 0; i < MIN(rows.count, NAMES_IN_A_LINE); i++) {
        if (i == 0)
            text_format(out, "; %s: ", title);
        else
            text_put(out, ", ");
        text_format(out, "%s %.0f%%", rows.at[i].name, rows.at[i].recent_percent);
    }
    free(rows.at);
}

void put_live_line(text *out, const live_shares *shares) {
    text_format(out, "%" PRIu64 " sample%s so far", shares->samples, plural(shares->samples));
    put_list(out, "recent functions", live_shares_rows(shares, &shares->functions));
    put_list(out, "threads", thread_rows(shares));
}
