#include "capture/log/console.h"

#include "base/terminal_text.h"

/* GitLab starts a line with "2026-01-21T09:47:05.094269Z 01O", then ' ', or '+' to continue. */
enum { GITLAB_PREFIX_SIZE = 32 };

static bool has_gitlab_prefix(span line, char separator) {
    return line.size >= GITLAB_PREFIX_SIZE && line.at[31] == separator && line.at[10] == 'T' &&
           span_starts(span_from(line, 26), "Z ") && (line.at[30] == 'O' || line.at[30] == 'E');
}

static span join_continuations(console *screen, span line) {
    line_reader *lines = &screen->lines;
    if (!has_gitlab_prefix(line, ' ') && !has_gitlab_prefix(line, '+'))
        return line;
    screen->raw.size = 0;
    screen->joined.count = 0;
    do
        text_append(&screen->joined, line.at + GITLAB_PREFIX_SIZE, line.size - GITLAB_PREFIX_SIZE);
    while (screen->joined.count < LINE_LIMIT && lines_want(lines, GITLAB_PREFIX_SIZE) &&
           has_gitlab_prefix(lines_ahead(lines), '+') && lines_next(lines, &line) &&
           line.size >= GITLAB_PREFIX_SIZE);
    return text_span(&screen->joined);
}

bool console_open(console *screen, source *in) {
    *screen = (console){0};
    return lines_open(&screen->lines, in);
}

bool console_next(console *screen, span *line) {
    line_reader *lines = &screen->lines;
    bool more = lines_next(lines, line);
    if (more) {
        screen->number = lines->number;
        screen->raw = span_first(*line, lines->was_cut || !lines->had_line_end
                                            ? 0
                                            : (size_t)(lines_ahead(lines).at - line->at));
        *line = as_terminal_shows(join_continuations(screen, *line), &screen->shown);
    }
    screen->failed = lines->failed || screen->joined.failed || screen->shown.failed;
    return more && !screen->failed;
}

void console_close(console *screen) {
    lines_close(&screen->lines);
    free(screen->joined.at);
    free(screen->shown.at);
}
