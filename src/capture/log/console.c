#include "capture/log/console.h"

#include "base/terminal_text.h"

/* GitLab starts a line with "2026-01-21T09:47:05.094269Z 01O", then ' ', or '+' to continue the
 * line before. The letter is O or E, for the output stream. These are offsets into that text. */
enum {
    GITLAB_TIME_MARK = 10,
    GITLAB_ZONE = 26,
    GITLAB_STREAM = 30,
    GITLAB_SEPARATOR = 31,
    GITLAB_PREFIX_SIZE = 32,
};

static bool has_gitlab_prefix(span line, char separator) {
    if (line.size < GITLAB_PREFIX_SIZE || line.at[GITLAB_SEPARATOR] != separator)
        return false;
    bool names_stream = line.at[GITLAB_STREAM] == 'O' || line.at[GITLAB_STREAM] == 'E';
    return names_stream && line.at[GITLAB_TIME_MARK] == 'T' &&
           span_starts(span_from(line, GITLAB_ZONE), "Z ");
}

static bool next_file_line(console *screen, span *line) {
    if (!screen->has_put_back)
        return splitter_next(&screen->lines, line);
    screen->has_put_back = false;
    *line = screen->put_back;
    return true;
}

static void join(console *screen, span piece) {
    if (!screen->is_joining) {
        screen->is_joining = true;
        screen->joined.count = 0;
        screen->number = screen->lines.number;
    }
    piece = span_from(piece, GITLAB_PREFIX_SIZE);
    text_append(&screen->joined, piece.at, piece.size);
}

static span end_joining(console *screen) {
    screen->is_joining = false;
    screen->raw = span_of("");
    return text_span(&screen->joined);
}

static bool next_whole_line(console *screen, span *line) {
    while (next_file_line(screen, line)) {
        bool continues = has_gitlab_prefix(*line, '+');
        if (screen->is_joining && (!continues || screen->joined.count >= LINE_LIMIT)) {
            screen->put_back = *line;
            screen->has_put_back = true;
            *line = end_joining(screen);
            return true;
        }
        if (!continues && !has_gitlab_prefix(*line, ' ')) {
            screen->number = screen->lines.number;
            screen->raw = screen->lines.raw;
            return true;
        }
        join(screen, *line);
    }
    if (!screen->is_joining || !screen->lines.at_end)
        return false;
    *line = end_joining(screen);
    return true;
}

static bool next_unescaped_line(console *screen, span *line) {
    escaped_line *escaped = &screen->escaped;
    if (!escaped->rest.size) {
        if (!next_whole_line(screen, line))
            return false;
        if (!span_find(*line, "\\"))
            return true;
        escaped_line_start(escaped, *line);
    }
    *line = escaped_line_next(escaped);
    /* The file's line holds several, so it is no pattern for one. */
    if (escaped->rest.size)
        screen->raw = span_of("");
    return true;
}

bool console_next(console *screen, span *line) {
    bool has_line = next_unescaped_line(screen, line);
    if (has_line) {
        screen->unshown = *line;
        *line = as_terminal_shows(*line, &screen->shown);
    }
    screen->failed = screen->lines.failed || screen->joined.failed ||
                     screen->escaped.plain.failed || screen->shown.failed;
    return has_line && !screen->failed;
}

void console_close(console *screen) {
    splitter_close(&screen->lines);
    free(screen->joined.at);
    free(screen->escaped.plain.at);
    free(screen->shown.at);
    *screen = (console){0};
}
