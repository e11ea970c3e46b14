#include "unit.h"

#include "capture/printbuf/word_run.h"

#include <inttypes.h>
#include <stdio.h>

enum { LINES = 8 };

/* Changes one byte of a run of lines to every value in turn. */
static void compare_paths(const char *prefix, int digits, const char *suffix) {
    char text[LINES * LAYOUT_LIMIT + 1];
    uint64_t seed = 1, written[LINES], plain[LINES], fast[LINES];
    size_t size = 0;
    for (int i = 0; i < LINES; i++) {
        written[i] = next_random(&seed) * (digits == 16 ? 0x9e3779b97f4a7c15U : 1);
        size += (size_t)snprintf(text + size, sizeof text - size,
                                 i % 2 ? "%s%0*" PRIX64 "%s" : "%s%0*" PRIx64 "%s", prefix, digits,
                                 written[i], suffix);
    }
    word_layout layout;
    span all = {text, size};
    assert_true(word_layout_of(span_first(all, size / LINES),
                               (span){text + strlen(prefix), (size_t)digits}, &layout));
    assert_int_equal(word_run_decode(&layout, all, fast, LINES), LINES - 1);
    assert_memory_equal(fast, written, (LINES - 1) * sizeof *fast);
    for (size_t at = 0; at < size; at++) {
        char original = text[at];
        for (int byte = 0; byte < 256; byte++) {
            text[at] = (char)byte;
            size_t count = word_run_decode_plainly(&layout, all, plain, LINES);
            assert_int_equal(word_run_decode(&layout, all, fast, LINES), count);
            assert_true(!memcmp(fast, plain, count * sizeof *fast));
        }
        text[at] = original;
    }
}

TEST(vector_path_agrees_with_the_plain_one) {
    compare_paths("", 16, "\n");
    compare_paths("", 16, "\r\n");
    compare_paths("", 8, "\n");
    compare_paths("[2026-01-02 03:04:05.678] ", 16, "\r\n");
    compare_paths("00> 0x", 8, " from rig 4, on the shelf by the window\n");
}

RUN_TESTS(cmocka_unit_test(vector_path_agrees_with_the_plain_one))
