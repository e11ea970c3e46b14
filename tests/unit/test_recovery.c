/* Which samples and doubts come out of a damaged printbuf. Most tests damage this dump:
 *
 *     line 1     Perf buf length 14
 *     line 2     2 1001 8000
 *     line 5     3 2001 2002 8000
 *     line 9     2 3001 8000
 *     line 12    3 4001 4002 8000 */
#include "unit.h"

#include "capture/log/log.h"
#include "capture/printbuf/framer.h"

#include <inttypes.h>

#define LENGTH_LINE "Perf buf length 14\n"
#define FIRST "2 1001 8000 "
#define SECOND "3 2001 2002 8000 "
#define THIRD "2 3001 8000 "
#define FOURTH "3 4001 4002 8000 "

/* Samples are written as their addresses, and "?" marks one that may be spliced. */
#define ALL_SAMPLES "1001 8000; 2001 2002 8000; 3001 8000; 4001 4002 8000; "
#define ALL_BUT_SECOND "1001 8000; 3001 8000; 4001 4002 8000; "
#define SUSPECT_BUT_THIRD "?1001 8000; ?2001 2002 8000; ?4001 4002 8000; "

/* A list of these ends with END_OF_DOUBTS. */
typedef struct {
    doubt_kind kind;
    uint64_t samples, line;
} expected_doubt;

#define DOUBT(name, lost, at_line)                                                                 \
    { .kind = DOUBT_##name, .samples = (lost), .line = (at_line) }
#define END_OF_DOUBTS                                                                              \
    { .kind = DOUBT_KIND_COUNT }
#define DOUBTS(...) ((const expected_doubt[]){__VA_ARGS__, END_OF_DOUBTS})
#define NO_DOUBTS ((const expected_doubt[]){END_OF_DOUBTS})

/* Prints each of the hex numbers in `words` with `line_format`. */
static void print_words_as(text *log, const char *line_format, const char *words) {
    span rest = span_trim(span_of(words));
    while (rest.size)
        text_format(log, line_format, hex_value(span_take_field(&rest)));
}

static void print_words(text *log, const char *words) {
    print_words_as(log, "%016" PRIx64 "\n", words);
}

/* The length line, words, lines as they stand, and more words. */
static text dump_with_lines(const char *words_before, const char *lines, const char *words_after) {
    text log = {0};
    text_put(&log, LENGTH_LINE);
    print_words(&log, words_before);
    text_put(&log, lines);
    print_words(&log, words_after);
    return log;
}

static text dump_of(const char *words) {
    return dump_with_lines(words, "", "");
}

static text dump_after(const char *length_lines, const char *words) {
    text log = {0};
    text_put(&log, length_lines);
    print_words(&log, words);
    return log;
}

static bool print_samples(void *self, sample_batch batch) {
    text *out = self;
    for (size_t i = 0; i < batch.count; i++) {
        const sample *taken = &batch.samples[i];
        if (taken->flags & SAMPLE_SUSPECT)
            text_char(out, '?');
        for (uint32_t frame = 0; frame < taken->depth; frame++)
            text_format(out, "%s%" PRIx64, frame ? " " : "", taken->addresses[frame]);
        text_put(out, "; ");
    }
    return !out->failed;
}

static void read_log(span log, text *samples, doubt_list *doubts) {
    diag messages = {0};
    catalog no_symbols = {0};
    sample_sink sink = {.self = samples, .take = print_samples};
    reader_input input = {.file = "uart.log",
                          .head = log,
                          .log = &messages,
                          .sink = &sink,
                          .doubts = doubts,
                          .symbols = &no_symbols};
    void *reader = log_format.open(&input);
    assert_non_null(reader);
    assert_true(log_format.feed(reader, log));
    assert_true(log_format.finish(reader));
    assert_false(input.may_read_again);
    log_format.close(reader);
}

/* Every printbuf has the doubt of a fixed period, so `expected` leaves that one out. */
static void assert_doubts(const doubt_list *doubts, const expected_doubt *expected) {
    assert_int_equal(doubts_occurrences(doubts, DOUBT_FIXED_PERIOD), 1);
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *found = &doubts->entries.at[i];
        if (found->kind == DOUBT_FIXED_PERIOD)
            continue;
        if (expected->kind == DOUBT_KIND_COUNT) {
            fail_msg("one doubt too many: %s", found->cause);
            return;
        }
        assert_int_equal(found->kind, expected->kind);
        assert_int_equal(found->samples, expected->samples);
        assert_int_equal(found->line, expected->line);
        expected++;
    }
    assert_int_equal(expected->kind, DOUBT_KIND_COUNT);
}

/* Frees the log. */
static void expect(text log, const char *expected_samples, const expected_doubt *expected_doubts) {
    text samples = {0};
    doubt_list doubts = {0};
    assert_false(log.failed);
    read_log(text_span(&log), &samples, &doubts);
    assert_string_equal(text_string(&samples), expected_samples);
    assert_doubts(&doubts, expected_doubts);
    doubts_free(&doubts);
    free(samples.at);
    free(log.at);
}

TEST(whole_dump_has_no_doubts) {
    expect(dump_of(FIRST SECOND THIRD FOURTH), ALL_SAMPLES, NO_DOUBTS);
}

/* Where a damaged place explains the missing words, MISSING_LINES adds no lost sample. */
TEST(lost_count_costs_only_its_sample) {
    expect(dump_of(FIRST "2001 2002 8000 " THIRD FOURTH), ALL_BUT_SECOND,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 5), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(lost_address_costs_only_its_sample) {
    expect(dump_of(FIRST "3 2001 8000 " THIRD FOURTH), ALL_BUT_SECOND,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 5), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(garbled_count_costs_only_its_sample) {
    expect(dump_of(FIRST "7 2001 2002 8000 " THIRD FOURTH), ALL_BUT_SECOND,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 5)));
}

TEST(garbled_count_does_not_swallow_the_next_sample) {
    /* Six words on, the fourth sample starts, so each count still leads to a count. */
    expect(dump_of(FIRST "6 2001 2002 8000 " THIRD FOURTH), ALL_BUT_SECOND,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 5)));
}

TEST(unreadable_count_costs_only_its_sample) {
    expect(dump_with_lines(FIRST, "00000000000000#3\n", "2001 2002 8000 " THIRD FOURTH),
           ALL_BUT_SECOND, DOUBTS(DOUBT(DAMAGED_WORDS, 1, 6), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(lost_run_across_two_samples_costs_both) {
    /* "8000 2" is lost. One missing word shows; the other could be anywhere. */
    expect(dump_of(FIRST "3 2001 2002 3001 8000 " FOURTH), "?1001 8000; ?4001 4002 8000; ",
           DOUBTS(DOUBT(DAMAGED_WORDS, 2, 5), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(lost_run_that_leaves_no_trace_makes_all_samples_suspect) {
    /* "2002 8000 2" is lost: three words, where a sample has 11 / 3. */
    expect(dump_of(FIRST "3 2001 3001 8000 " FOURTH),
           "?1001 8000; ?2001 3001 8000; ?4001 4002 8000; ", DOUBTS(DOUBT(MISSING_LINES, 1, 1)));
}

TEST(sample_before_a_lost_run_stays_if_it_ends_in_a_known_root) {
    /* "2 3001" is lost, and the first sample shows that 8000 is a root. */
    expect(dump_of(FIRST SECOND "9000 " FOURTH), SUSPECT_BUT_THIRD,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 9), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(cut_end_costs_the_last_sample) {
    expect(dump_of(FIRST SECOND THIRD "3 4001"), "1001 8000; 2001 2002 8000; 3001 8000; ",
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 12), DOUBT(MISSING_LINES, 0, 1)));
}

/* Long dumps have samples of three words, and sample N has the leaf FIRST_LEAF + N. */
enum {
    BORDER_SAMPLE = CHUNK_WORDS / 3, /* its count is the first chunk's last word */
    LONG_DUMP_SAMPLES = BORDER_SAMPLE + 10,
    FIRST_LEAF = 0x10000,
    NO_SAMPLE = LONG_DUMP_SAMPLES,
};
_Static_assert(CHUNK_WORDS % 3 == 1, "a sample has to lie across the border");

static void expect_of_long_dump(unsigned without_leaf, unsigned first_trusted,
                                const expected_doubt *doubts) {
    text log = {0};
    text samples = {0};
    text_format(&log, "Perf buf length %d\n", 3 * LONG_DUMP_SAMPLES);
    for (unsigned i = 0; i < LONG_DUMP_SAMPLES; i++) {
        print_words(&log, "2");
        if (i != without_leaf) {
            text_format(&log, "%016x\n", FIRST_LEAF + i);
            text_format(&samples, "%s%x 8000; ", i < first_trusted ? "?" : "", FIRST_LEAF + i);
        }
        print_words(&log, "8000");
    }
    expect(log, text_string(&samples), doubts);
    free(samples.at);
}

TEST(sample_across_the_chunk_border_is_whole) {
    expect_of_long_dump(NO_SAMPLE, 0, NO_DOUBTS);
}

TEST(damage_at_the_chunk_border_is_found_on_its_line) {
    expect_of_long_dump(
        BORDER_SAMPLE, 0,
        DOUBTS(DOUBT(DAMAGED_WORDS, 1, 2 + 3 * BORDER_SAMPLE), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(damage_before_the_chunk_border_makes_only_that_chunk_suspect) {
    /* The first chunk is cut before it is known how many words are missing. */
    expect_of_long_dump(10, BORDER_SAMPLE,
                        DOUBTS(DOUBT(DAMAGED_WORDS, 1, 2 + 3 * 10), DOUBT(MISSING_LINES, 0, 1)));
}

/* The lines stand where the word 2002 belongs. */
static text dump_with_split_word(const char *lines) {
    return dump_with_lines(FIRST "3 2001", lines, "8000 " THIRD FOURTH);
}

TEST(split_word_is_joined) {
    expect(dump_with_split_word("00000000raw 291\n00002002\n"), ALL_SAMPLES, NO_DOUBTS);
}

TEST(word_split_twice_is_joined) {
    expect(dump_with_split_word("000000<inf> one\n0000002<inf> two\n002\n"), ALL_SAMPLES,
           NO_DOUBTS);
}

TEST(foreign_hex_digits_stay_out_of_a_split_word) {
    expect(dump_with_split_word("000000000000adc: raw 291\n2002\n"), ALL_SAMPLES, NO_DOUBTS);
}

TEST(word_split_within_one_line_is_joined) {
    expect(dump_with_split_word("000000000000[irq]2002\n"), ALL_SAMPLES, NO_DOUBTS);
}

TEST(split_word_that_lost_its_tail_costs_its_sample) {
    expect(dump_with_split_word("00000000raw 291\n"), ALL_BUT_SECOND,
           DOUBTS(DOUBT(DAMAGED_WORDS, 1, 5), DOUBT(MISSING_LINES, 0, 1)));
}

TEST(foreign_line_that_starts_like_a_word_is_left_out) {
    expect(
        dump_with_lines(FIRST "3 2001", "0000000000009999ms elapsed\n", "2002 8000 " THIRD FOURTH),
        ALL_SAMPLES, NO_DOUBTS);
}

/* A lost sample shows only if the length, 14, was understood. */
TEST(length_line_split_in_its_phrase_is_joined) {
    const char *lines = "Perf buf le<inf> raw 291\nngth 14\n";
    expect(dump_after(lines, FIRST SECOND THIRD FOURTH), ALL_SAMPLES, NO_DOUBTS);
    expect(dump_after(lines, FIRST SECOND FOURTH), SUSPECT_BUT_THIRD,
           DOUBTS(DOUBT(MISSING_LINES, 1, 2)));
}

TEST(length_line_split_in_its_number_is_joined) {
    const char *lines = "Perf buf length 1<inf> raw 291\n4\n";
    expect(dump_after(lines, FIRST SECOND THIRD FOURTH), ALL_SAMPLES, NO_DOUBTS);
    expect(dump_after(lines, FIRST SECOND FOURTH), SUSPECT_BUT_THIRD,
           DOUBTS(DOUBT(MISSING_LINES, 1, 1)));
}

/* `line_format` takes a word. `interruption` stands amid the second sample. */
static text decorated_dump(const char *length_line, const char *line_format,
                           const char *interruption, const char *words_after) {
    text log = {0};
    text_put(&log, length_line);
    print_words_as(&log, line_format, FIRST "3 2001");
    text_put(&log, interruption);
    print_words_as(&log, line_format, words_after);
    return log;
}

TEST(decorations_are_learned) {
    const char *rest = "2002 8000 " THIRD FOURTH;
    expect(decorated_dump("[Jan 31 23:59:59.9] " LENGTH_LINE,
                          "[Feb 1 0:00:00.1] %016" PRIx64 "\r\n", "", rest),
           ALL_SAMPLES, NO_DOUBTS);
    expect(decorated_dump(LENGTH_LINE, "00> 0x%08" PRIX64 "\n", "", rest), ALL_SAMPLES, NO_DOUBTS);
    expect(decorated_dump(LENGTH_LINE, "{\"text\": \"%016" PRIx64 "\"}\n", "", rest), ALL_SAMPLES,
           NO_DOUBTS);
}

TEST(hex_number_with_another_decoration_is_no_word) {
    expect(decorated_dump("rig: " LENGTH_LINE, "rig: %016" PRIx64 "\n",
                          "rig: fault at 0000000000009999\n", "2002 8000 " THIRD FOURTH),
           ALL_SAMPLES, NO_DOUBTS);
}

TEST(split_word_is_joined_inside_a_decoration) {
    expect(decorated_dump("[1.0] " LENGTH_LINE, "[1.5] %016" PRIx64 "\n",
                          "[1.5] 00000000raw 291\n[1.5] 00002002\n", "8000 " THIRD FOURTH),
           ALL_SAMPLES, NO_DOUBTS);
}

RUN_TESTS(cmocka_unit_test(whole_dump_has_no_doubts),
          cmocka_unit_test(lost_count_costs_only_its_sample),
          cmocka_unit_test(lost_address_costs_only_its_sample),
          cmocka_unit_test(garbled_count_costs_only_its_sample),
          cmocka_unit_test(garbled_count_does_not_swallow_the_next_sample),
          cmocka_unit_test(unreadable_count_costs_only_its_sample),
          cmocka_unit_test(lost_run_across_two_samples_costs_both),
          cmocka_unit_test(lost_run_that_leaves_no_trace_makes_all_samples_suspect),
          cmocka_unit_test(sample_before_a_lost_run_stays_if_it_ends_in_a_known_root),
          cmocka_unit_test(cut_end_costs_the_last_sample),
          cmocka_unit_test(sample_across_the_chunk_border_is_whole),
          cmocka_unit_test(damage_at_the_chunk_border_is_found_on_its_line),
          cmocka_unit_test(damage_before_the_chunk_border_makes_only_that_chunk_suspect),
          cmocka_unit_test(split_word_is_joined), cmocka_unit_test(word_split_twice_is_joined),
          cmocka_unit_test(foreign_hex_digits_stay_out_of_a_split_word),
          cmocka_unit_test(word_split_within_one_line_is_joined),
          cmocka_unit_test(split_word_that_lost_its_tail_costs_its_sample),
          cmocka_unit_test(foreign_line_that_starts_like_a_word_is_left_out),
          cmocka_unit_test(length_line_split_in_its_phrase_is_joined),
          cmocka_unit_test(length_line_split_in_its_number_is_joined),
          cmocka_unit_test(decorations_are_learned),
          cmocka_unit_test(hex_number_with_another_decoration_is_no_word),
          cmocka_unit_test(split_word_is_joined_inside_a_decoration))
