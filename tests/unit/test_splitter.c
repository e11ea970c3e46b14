/* Lines are the same wherever their bytes are cut. */
#include "unit.h"

#include "base/splitter.h"

#include <iconv.h>

/* A string literal, which may hold zero bytes. */
#define BYTES(literal) ((span){literal, sizeof literal - 1})

static void take_lines(line_splitter *lines, text *seen) {
    span line;
    while (splitter_next(lines, &line)) {
        text_append(seen, line.at, line.size);
        text_put(seen, lines->was_cut ? "!" : "|");
    }
    assert_false(lines->failed);
}

/* The lines, each followed by | or, if it was cut, by !. Free `at`. */
static text split(span bytes, size_t first_size, size_t later_size) {
    diag log = {0};
    line_splitter lines;
    text seen = {0};
    assert_true(splitter_open(&lines, bytes, "test", &log));
    for (size_t size = first_size; bytes.size; size = later_size) {
        span piece = span_first(bytes, MIN(size, bytes.size));
        assert_true(splitter_feed(&lines, piece));
        take_lines(&lines, &seen);
        bytes = span_from(bytes, piece.size);
    }
    splitter_end(&lines);
    take_lines(&lines, &seen);
    splitter_close(&lines);
    return seen;
}

static void assert_splits(span bytes, const char *expected) {
    /* The first piece is a head, and so holds any byte order mark. */
    enum { LONGEST_MARK = 4 };
    for (size_t size = 1; size <= bytes.size; size++) {
        text seen = split(bytes, MAX(size, LONGEST_MARK), size);
        assert_string_equal(text_string(&seen), expected);
        free(seen.at);
    }
}

TEST(line_ends_of_every_kind) {
    assert_splits(BYTES("one\ntwo\r\nthree\r\r\nfour\rfive"), "one|two|three|four|five|");
    assert_splits(BYTES("first\r\r\rlast\r"), "first|||last|");
    assert_splits(BYTES("first\n\n\r\nlast\n"), "first|||last|");
}

TEST(encodings) {
    assert_splits(BYTES("\xef\xbb\xbfone\ntwo\n"), "one|two|");
    /* A cross compiler's C library comes without iconv's modules. */
    iconv_t converter = iconv_open("UTF-8", "UTF-16LE");
    if ((intptr_t)converter == -1)
        skip();
    iconv_close(converter);
    assert_splits(BYTES("\xff\xfeo\0\xe9\0\r\0\n\0t\0"), "o\xc3\xa9|t|");
    assert_splits(BYTES("\0o\0n\0\n\0t\0w"), "on|tw|");
}

TEST(an_endless_line_keeps_its_end) {
    size_t size = 3 * LINE_LIMIT;
    char *bytes = malloc(size);
    memset(bytes, 'x', size);
    memcpy(bytes + size - sizeof "end\nnext", "end\nnext\n", sizeof "end\nnext");
    text seen = split((span){bytes, size}, 1000, 1000);
    assert_true(span_ends(text_span(&seen), "xxend!next|"));
    assert_in_range(seen.count, LINE_LIMIT / 2, LINE_LIMIT + sizeof "!next|");
    free(seen.at);
    free(bytes);
}

RUN_TESTS(cmocka_unit_test(line_ends_of_every_kind), cmocka_unit_test(encodings),
          cmocka_unit_test(an_endless_line_keeps_its_end))
