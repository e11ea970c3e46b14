/* The fast path through a dump, against the words that were printed and against the plain path. */
#include "unit.h"

#include "capture/printbuf/word_run.h"

#include <inttypes.h>
#include <stdio.h>

/* Enough for a whole group of lines, then single ones, then those left to the plain path. */
enum { LINES = 12 };

typedef struct {
    char chars[LINES * LAYOUT_LIMIT + 1];
    size_t size;
    uint64_t words[LINES];
} printed_lines;

/* Every second line is in capitals. */
static void print_lines(const char *prefix, int digits, const char *suffix, printed_lines *out) {
    uint64_t seed = 1;
    out->size = 0;
    for (int i = 0; i < LINES; i++) {
        uint64_t word = next_random(&seed);
        if (digits == 16)
            word = word << 32 | next_random(&seed);
        out->words[i] = word;
        const char *format = i % 2 ? "%s%0*" PRIX64 "%s" : "%s%0*" PRIx64 "%s";
        out->size += (size_t)snprintf(out->chars + out->size, sizeof out->chars - out->size, format,
                                      prefix, digits, word, suffix);
    }
}

static void assert_paths_agree(const word_layout *layout, span lines) {
    uint64_t plain[LINES];
    uint64_t fast[LINES];
    size_t count = word_run_decode_plainly(layout, lines, plain, LINES);
    assert_int_equal(word_run_decode(layout, lines, fast, LINES), count);
    assert_int_equal(memcmp(fast, plain, count * sizeof *fast), 0);
}

/* Changes each byte of a run of lines to every value in turn. */
static void compare_paths(const char *prefix, int digits, const char *suffix) {
    printed_lines printed;
    print_lines(prefix, digits, suffix, &printed);
    span all = {.at = printed.chars, .size = printed.size};
    span first_word = {.at = printed.chars + strlen(prefix), .size = (size_t)digits};
    word_layout layout;
    assert_true(word_layout_of(span_first(all, all.size / LINES), first_word, &layout));

    uint64_t decoded[LINES];
    assert_int_equal(word_run_decode(&layout, all, decoded, LINES), LINES - 1);
    assert_memory_equal(decoded, printed.words, (LINES - 1) * sizeof *decoded);

    for (size_t at = 0; at < all.size; at++) {
        char original = printed.chars[at];
        for (int byte = 0; byte <= UINT8_MAX; byte++) {
            printed.chars[at] = (char)byte;
            assert_paths_agree(&layout, all);
        }
        printed.chars[at] = original;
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
