#include "base/lines.h"

#include "base/vec.h"

#include <errno.h>

enum { READ_SIZE = 1 << 17, BUFFER_SIZE = LINE_LIMIT + 2 * READ_SIZE, LONGEST_LINE_END = 8 };

typedef struct {
    const char *name;
    const char *mark;
    size_t unit_size;
} encoding;

static const encoding wide_encodings[] = {
    {"UTF-32LE", "\xff\xfe\0\0", 4},
    {"UTF-32BE", "\0\0\xfe\xff", 4},
    {"UTF-16LE", "\xff\xfe", 2},
    {"UTF-16BE", "\xfe\xff", 2},
};

/* Without a byte order mark, mostly ASCII text still shows its zero bytes. */
static const encoding *unmarked_encoding(span head) {
    size_t zeros[2] = {0}, units = MIN(head.size / 2, 512);
    for (size_t i = 0; i < 2 * units; i++)
        zeros[i % 2] += !head.at[i];
    for (size_t high = 0; high < 2; high++)
        if (zeros[high] > units * 3 / 4 && zeros[!high] < units / 8 + 1)
            return &wide_encodings[3 - high];
    return NULL;
}

static const encoding *wide_encoding(span head) {
    /* A board's reset noise can look like a mark; wide text has zero bytes too. */
    if (!memchr(head.at, 0, MIN(head.size, 64)))
        return NULL;
    for (const encoding *each = wide_encodings; each < wide_encodings + COUNT_OF(wide_encodings);
         each++)
        if (head.size >= each->unit_size && !memcmp(head.at, each->mark, each->unit_size))
            return each;
    return unmarked_encoding(head);
}

static bool read_converted(line_reader *lines, size_t *size) {
    char *out = lines->buffer + lines->end;
    size_t room = READ_SIZE, got = 1;
    while (got && room >= 2 * sizeof lines->encoded) {
        if (!source_read(lines->in, lines->encoded + lines->encoded_size,
                         sizeof lines->encoded - lines->encoded_size, &got))
            return false;
        char *in = lines->encoded;
        size_t left = lines->encoded_size + got;
        while (iconv(lines->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ &&
               left >= lines->unit_size) {
            in += lines->unit_size;
            left -= lines->unit_size;
        }
        memmove(lines->encoded, in, left);
        lines->encoded_size = left;
    }
    *size = READ_SIZE - room;
    return true;
}

static bool refill(line_reader *lines) {
    if (lines->end - lines->next > LINE_LIMIT + LONGEST_LINE_END) {
        lines->next = lines->end - LINE_LIMIT / 2;
        lines->was_cut = true;
    }
    span kept = lines_ahead(lines);
    memmove(lines->buffer, kept.at, kept.size);
    lines->next = 0;
    lines->end = kept.size;
    size_t size = 0;
    lines->failed = !(lines->unit_size > 1
                          ? read_converted(lines, &size)
                          : source_read(lines->in, lines->buffer + lines->end, READ_SIZE, &size));
    lines->end += size;
    lines->at_end = !size;
    return !lines->failed;
}

bool lines_open(line_reader *lines, source *in) {
    *lines = (line_reader){.in = in, .buffer = malloc(BUFFER_SIZE), .unit_size = 1};
    if (!lines->buffer || !source_rewind(in))
        return false;
    const encoding *wide = wide_encoding(in->head);
    if (wide) {
        lines->converter = iconv_open("UTF-8", wide->name);
        if ((intptr_t)lines->converter == -1)
            return diag_fail(in->log, SCFW_BAD_INPUT,
                             "%s: this system cannot convert %s; save the file as UTF-8", in->name,
                             wide->name);
        lines->unit_size = wide->unit_size;
    }
    if (!refill(lines))
        return false;
    if (span_starts(lines_ahead(lines), "\xef\xbb\xbf"))
        lines->next = 3;
    return true;
}

bool lines_want(line_reader *lines, size_t size) {
    while (lines_ahead(lines).size < size && !lines->at_end)
        if (!refill(lines))
            return false;
    return true;
}

static bool is_in_line(char c) {
    return c != '\n' && c != '\r';
}

static bool is_carriage_return(char c) {
    return c == '\r';
}

/* LF with the CRs before it is one line end; any other CR is one by itself. */
static size_t line_end_size(span rest) {
    rest.size = MIN(rest.size, LONGEST_LINE_END);
    size_t returns = span_run(rest, is_carriage_return);
    return returns < rest.size && rest.at[returns] == '\n' ? returns + 1 : MIN(rest.size, 1);
}

bool take_line(span *rest, bool is_all, span *line) {
    *line = span_first(*rest, span_run(*rest, is_in_line));
    if (!rest->size || (line->size == rest->size && !is_all))
        return false;
    *rest = span_from(*rest, line->size + line_end_size(span_from(*rest, line->size)));
    return true;
}

bool lines_next(line_reader *lines, span *line) {
    lines->was_cut = false;
    span ahead = lines_ahead(lines);
    size_t size = span_run(ahead, is_in_line);
    while (size + LONGEST_LINE_END > ahead.size && !lines->at_end) {
        size_t unscanned = ahead.size - size, before = ahead.size;
        if (!refill(lines))
            return false;
        ahead = lines_ahead(lines);
        size = (before > LINE_LIMIT + LONGEST_LINE_END ? LINE_LIMIT / 2 : before) - unscanned;
        size += span_run(span_from(ahead, size), is_in_line);
    }
    if (!ahead.size)
        return false;
    lines->was_cut |= size > LINE_LIMIT;
    lines->had_line_end = size < ahead.size;
    *line = span_first(ahead, size);
    lines_skip(lines, size + line_end_size(span_from(ahead, size)), 1);
    return true;
}

void lines_close(line_reader *lines) {
    if (lines->unit_size > 1)
        iconv_close(lines->converter);
    free(lines->buffer);
    lines->buffer = NULL;
    lines->unit_size = 1;
}
