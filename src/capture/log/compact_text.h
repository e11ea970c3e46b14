/* Finds the compact lines, and the pieces of cut ones, in a log's lines. */
#ifndef SCFW_CAPTURE_LOG_COMPACT_TEXT_H
#define SCFW_CAPTURE_LOG_COMPACT_TEXT_H

#include "capture/compact/compact.h"
#include "capture/compact/line_joiner.h"

enum {
    LOGGER_PREFIX_LIMIT = 64,
    /* Boards and loggers that can each be in the middle of a cut line. */
    WRITER_LIMIT = 8,
};

/* A board or a logger, which is known by what stood before its last marker. */
typedef struct {
    line_label label;
    uint64_t last_line; /* that had a marker */
    line_joiner joiner;
    bool is_counted, is_stray; /* the joiner's line is among the damaged, or the stray ones */
} line_writer;

/* The last line of the log that was taken while a compact line is cut. */
typedef struct {
    uint32_t content; /* a hash */
    bool is_first_piece;
    uint64_t times;  /* that it has come in a row */
    uint64_t copies; /* the same of the first piece, which shows how often each line is logged */
} piece_repeats;

/* Starts zeroed, and must not move. */
typedef struct {
    text shown;
    line_writer writers[WRITER_LIMIT];
    size_t writer_count;
    line_writer *latest; /* NULL before the first marker */
    /* The latest label's characters, for a prefix that touches the pieces, which no token ends. */
    char prefix[LOGGER_PREFIX_LIMIT];
    size_t prefix_size;
    piece_repeats repeats;
    bool was_used; /* the last line has completed a cut one, or was a copy of a piece */
    uint64_t damaged_lines, first_damaged_line;
} compact_text;

/* `line` still has its escapes. */
bool find_compact_text(compact_text *finder, span line, uint64_t number, compact_reader *reader);
/* The same for a line with no marker, given also as restore_marker has written it. */
bool find_unmarked_text(compact_text *finder, span line, span restored, uint64_t number,
                        compact_reader *reader);
/* Whether the last compact line still lacks pieces. */
bool compact_text_is_cut(const compact_text *finder);
/* Reports the lines that stay damaged. Comes before compact_finish. */
bool compact_text_finish(compact_text *finder, uint64_t last_line, compact_reader *reader);

#endif
