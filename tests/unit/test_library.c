/* The public interface, used as a program outside the project would use it. */
#include "unit.h"

#include "base/source.h"
#include "base/text.h"

#include <scfw/scfw.h>

#define SAMPLE(name) SCFW_SAMPLES "/" name

/* As the logs' own end record and length line say. */
enum { THREADS_SAMPLES = 304, CONTROLLER_SAMPLES = 493 };

static const char perf_text[] = "my app 12/13 [003] 5.000250: 250 cycles:\n"
                                "\t 1110 leaf+0x10 (/opt/app)\n"
                                "\t 2220 main+0x20 (/opt/app)\n\n";

static bool append(void *out, const void *bytes, size_t size) {
    text_append(out, bytes, size);
    return true;
}

static bool refuse(void *context, const void *bytes, size_t size) {
    (void)context;
    (void)bytes;
    (void)size;
    return false;
}

static void count_samples(void *count, const scfw_named_sample *sample) {
    *(uint64_t *)count += sample->count;
}

/* Free `at`. */
static span file_content(const char *path) {
    diag log = {0};
    source in;
    char *bytes;
    size_t size;
    assert_true(source_open(&in, path, &log));
    assert_true(source_read_all(&in, SIZE_MAX, &bytes, &size));
    source_close(&in);
    return (span){bytes, size};
}

/* `first` and `second` may be NULL. */
static scfw_session *session_with(const char *first, const char *second) {
    scfw_session *session = scfw_session_new();
    if (first)
        assert_int_equal(scfw_add_input(session, first), SCFW_OK);
    if (second)
        assert_int_equal(scfw_add_input(session, second), SCFW_OK);
    return session;
}

static scfw_status write_and_discard(scfw_session *session, scfw_format format) {
    text out = {0};
    scfw_status status = scfw_write(session, format, append, &out);
    free(out.at);
    return status;
}

static void assert_writes(scfw_session *session, scfw_format format, span expected) {
    text out = {0};
    assert_int_equal(scfw_write(session, format, append, &out), SCFW_OK);
    assert_int_equal(out.count, expected.size);
    assert_memory_equal(out.at, expected.at, expected.size);
    free(out.at);
}

/* Compares with a session that reads the files for this one format. */
static void assert_writes_as_alone(scfw_session *session, scfw_format format, const char *log,
                                   const char *elf) {
    scfw_session *alone = session_with(log, elf);
    text expected = {0};
    assert_int_equal(scfw_write(alone, format, append, &expected), SCFW_OK);
    assert_writes(session, format, text_span(&expected));
    scfw_session_free(alone);
    free(expected.at);
}

static void feed_in_pieces(scfw_session *session, span bytes, size_t piece_size) {
    while (bytes.size) {
        size_t size = MIN(piece_size, bytes.size);
        assert_int_equal(scfw_feed(session, bytes.at, size), SCFW_OK);
        bytes = span_from(bytes, size);
    }
}

static void assert_feeding_equals_reading(const char *log, const char *elf, uint64_t samples) {
    static const size_t piece_sizes[] = {1, 7, 4096, SIZE_MAX};
    span content = file_content(log);
    for (size_t i = 0; i < COUNT_OF(piece_sizes); i++) {
        uint64_t count = 0;
        scfw_session *session = session_with(elf, NULL);
        scfw_on_sample(session, count_samples, &count);
        feed_in_pieces(session, content, piece_sizes[i]);
        assert_int_equal(count, samples);
        assert_writes_as_alone(session, SCFW_FORMAT_SCRIPT, log, elf);
        assert_writes_as_alone(session, SCFW_FORMAT_CBOR, log, elf);
        assert_int_equal(count, samples);
        scfw_session_free(session);
    }
    free((char *)content.at);
}

TEST(bytes_may_be_cut_anywhere_and_samples_come_before_the_end) {
    assert_feeding_equals_reading(SAMPLE("threads.log"), SAMPLE("threads.elf"), THREADS_SAMPLES);
    assert_feeding_equals_reading(SAMPLE("controller.log"), SAMPLE("controller.elf"),
                                  CONTROLLER_SAMPLES);
}

TEST(a_stream_gives_its_first_group_at_once) {
    /* The header, two names and the first group are the log's first ten lines. */
    enum { FIRST_GROUP_BYTES = 1200 };
    span content = file_content(SAMPLE("threads.log"));
    uint64_t count = 0;
    scfw_session *session = session_with(SAMPLE("threads.elf"), NULL);
    scfw_on_sample(session, count_samples, &count);
    feed_in_pieces(session, span_first(content, FIRST_GROUP_BYTES), 64);
    assert_in_range(count, 1, 32);
    scfw_session_free(session);
    free((char *)content.at);
}

TEST(a_short_dump_comes_with_its_last_word) {
    uint64_t count = 0;
    scfw_session *session = session_with(SAMPLE("controller.elf"), NULL);
    scfw_set(session, SCFW_OPTION_FORCE, NULL);
    scfw_on_sample(session, count_samples, &count);
    feed_in_pieces(session, span_of("Perf buf length 2\r\n0000000000000001\r\n"), 5);
    assert_int_equal(count, 0);
    feed_in_pieces(session, span_of("0000000080000100\r\n"), 5);
    assert_int_equal(count, 1);
    scfw_session_free(session);
}

TEST(the_last_dump_can_be_chosen_from_fed_bytes) {
    span content = file_content(SAMPLE("controller.log"));
    uint64_t count = 0;
    scfw_session *session = session_with(SAMPLE("controller.elf"), NULL);
    scfw_set(session, SCFW_OPTION_DUMP, "last");
    scfw_on_sample(session, count_samples, &count);
    /* Enough to pass from memory into the scratch file. */
    for (int dump = 0; dump < 8; dump++)
        feed_in_pieces(session, content, 1000);
    assert_int_equal(scfw_finish(session), SCFW_OK);
    assert_int_equal(count, CONTROLLER_SAMPLES);
    scfw_session_free(session);
    free((char *)content.at);
}

TEST(a_wrong_elf_stops_a_stream_and_lets_no_sample_out) {
    span content = file_content(SAMPLE("threads.log"));
    uint64_t count = 0;
    scfw_session *session = session_with(SAMPLE("controller.elf"), NULL);
    scfw_on_sample(session, count_samples, &count);
    assert_int_equal(scfw_feed(session, content.at, content.size / 2), SCFW_WRONG_IMAGE);
    assert_int_equal(count, 0);
    scfw_session_free(session);

    session = scfw_session_new();
    assert_int_equal(scfw_feed(session, content.at, content.size / 2), SCFW_BAD_USAGE);
    assert_non_null(strstr(scfw_error(session), "ELF"));
    scfw_session_free(session);
    free((char *)content.at);
}

static void check_perf_sample(void *count, const scfw_named_sample *sample) {
    count_samples(count, sample);
    assert_int_equal(sample->depth, 2);
    assert_string_equal(sample->frames[0]->function, "leaf");
    assert_int_equal(sample->frames[0]->address, 0x1110);
    assert_string_equal(sample->frames[1]->function, "main");
    assert_string_equal(sample->frames[1]->image, "/opt/app");
    assert_string_equal(sample->thread, "my_app");
    assert_int_equal(sample->cpu, 3);
    assert_int_equal(sample->weight, 250);
    assert_int_equal(sample->time_ns, 5000250000);
}

static void check_threads_sample(void *interrupts, const scfw_named_sample *sample) {
    /* The header has 12,500 ticks of a 25 MHz clock. */
    assert_int_equal(sample->period_ns, 500000);
    /* Version 1 has no times, so they are spread over its 304 periods. */
    assert_in_range(sample->time_ns, 1, 304 * sample->period_ns);
    if (sample->in_interrupt)
        count_samples(interrupts, sample);
    else
        assert_true(!strcmp(sample->thread, "first") || !strcmp(sample->thread, "second"));
}

TEST(a_handler_gets_what_the_capture_says) {
    uint64_t count = 0;
    scfw_session *session = scfw_session_new();
    scfw_on_sample(session, check_perf_sample, &count);
    feed_in_pieces(session, span_of(perf_text), 3);
    assert_int_equal(scfw_finish(session), SCFW_OK);
    assert_int_equal(count, 1);
    assert_string_equal(scfw_summary(session), "1 sample, 1 distinct stack, 0.0% unknown frames");
    scfw_session_free(session);

    uint64_t interrupts = 0;
    session = session_with(SAMPLE("threads.log"), SAMPLE("threads.elf"));
    scfw_on_sample(session, check_threads_sample, &interrupts);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_FOLDED), SCFW_OK);
    assert_in_range(interrupts, 1, THREADS_SAMPLES / 2);
    scfw_session_free(session);
}

TEST(in_full_detail_any_format_may_follow_any_other) {
    static const scfw_format formats[] = {
        SCFW_FORMAT_FOLDED, SCFW_FORMAT_SCRIPT,     SCFW_FORMAT_SVG,  SCFW_FORMAT_HTML,
        SCFW_FORMAT_PPROF,  SCFW_FORMAT_SPEEDSCOPE, SCFW_FORMAT_JSON, SCFW_FORMAT_CBOR,
        SCFW_FORMAT_TOP,    SCFW_FORMAT_TRACE};
    const char *log = SAMPLE("threads.log");
    const char *elf = SAMPLE("threads.elf");
    for (size_t first = 0; first < COUNT_OF(formats); first++) {
        scfw_session *session = session_with(log, elf);
        scfw_set(session, SCFW_OPTION_FULL_DETAIL, NULL);
        for (size_t i = 0; i <= COUNT_OF(formats); i++)
            assert_writes_as_alone(session, formats[(first + i) % COUNT_OF(formats)], log, elf);
        scfw_session_free(session);
    }

    scfw_session *session = session_with(log, elf);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_FOLDED), SCFW_OK);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_PPROF), SCFW_BAD_USAGE);
    assert_non_null(strstr(scfw_error(session), "SCFW_OPTION_FULL_DETAIL"));
    scfw_session_free(session);
}

static scfw_session *session_that_has_passed(void) {
    scfw_session *session = scfw_session_new();
    scfw_set(session, SCFW_OPTION_MAX, "rare=50%");
    feed_in_pieces(session, span_of("main;rare 10\nmain;usual 990\n"), SIZE_MAX);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_CHECK), SCFW_OK);
    assert_int_equal(scfw_last_verdict(session), SCFW_VERDICT_PASS);
    return session;
}

static void assert_has_no_verdict(scfw_session *session, scfw_status status, scfw_status expected) {
    assert_int_equal(status, expected);
    assert_int_equal(scfw_last_verdict(session), SCFW_VERDICT_UNDECIDED);
    scfw_session_free(session);
}

TEST(no_pass_outlives_an_error) {
    scfw_session *session = session_that_has_passed();
    scfw_set(session, SCFW_OPTION_MAX, "absent=1%");
    assert_has_no_verdict(session, write_and_discard(session, SCFW_FORMAT_CHECK), SCFW_BAD_USAGE);

    session = session_that_has_passed();
    scfw_set(session, SCFW_OPTION_MAX, "no budget");
    assert_has_no_verdict(session, write_and_discard(session, SCFW_FORMAT_CHECK), SCFW_BAD_USAGE);

    session = session_that_has_passed();
    assert_has_no_verdict(session, scfw_write(session, SCFW_FORMAT_CHECK, refuse, NULL),
                          SCFW_WRITE_FAILED);

    session = session_that_has_passed();
    assert_has_no_verdict(session, scfw_write(session, SCFW_FORMAT_CHECK, NULL, NULL),
                          SCFW_BAD_USAGE);
}

TEST(a_late_option_takes_effect_or_fails) {
    static const struct {
        scfw_option option;
        const char *value;
    } for_reading[] = {
        {SCFW_OPTION_COMPAT, NULL},
        {SCFW_OPTION_FORCE, NULL},
        {SCFW_OPTION_PID, NULL},
        {SCFW_OPTION_TID, NULL},
        {SCFW_OPTION_DUMP, "1"},
        {SCFW_OPTION_DEBUG_PATH, "."},
        {SCFW_OPTION_SYSROOT, "."},
        {SCFW_OPTION_KALLSYMS, "list"},
        {SCFW_OPTION_BASELINE, SAMPLE("threads.log")},
    };
    for (size_t i = 0; i < COUNT_OF(for_reading); i++) {
        scfw_session *session = session_that_has_passed();
        assert_int_equal(scfw_set(session, for_reading[i].option, for_reading[i].value),
                         SCFW_BAD_USAGE);
        assert_non_null(strstr(scfw_error(session), "too late"));
        scfw_session_free(session);
    }

    scfw_session *session = session_that_has_passed();
    assert_int_equal(scfw_set(session, SCFW_OPTION_FOCUS, "rare"), SCFW_OK);
    assert_writes(session, SCFW_FORMAT_FOLDED, span_of("main;rare 10\n"));
    assert_int_equal(scfw_feed(session, "a 1\n", 4), SCFW_BAD_USAGE);
    scfw_session_free(session);

    session = session_with(SAMPLE("controller.elf"), NULL);
    feed_in_pieces(session, span_of("Perf buf length 9\n0000000000000003\n"), SIZE_MAX);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_FOLDED), SCFW_OK);
    assert_int_equal(scfw_set(session, SCFW_OPTION_STRICT, NULL), SCFW_OK);
    assert_int_equal(write_and_discard(session, SCFW_FORMAT_FOLDED), SCFW_BAD_INPUT);
    scfw_session_free(session);
}

TEST(null_arguments_are_wrong_usage) {
    scfw_format format;
    scfw_on_warning(NULL, NULL, NULL);
    scfw_on_progress(NULL, NULL, NULL);
    assert_int_equal(scfw_on_sample(NULL, count_samples, NULL), SCFW_BAD_USAGE);
    assert_int_equal(scfw_set(NULL, SCFW_OPTION_STRICT, NULL), SCFW_BAD_USAGE);
    assert_int_equal(scfw_add_input(NULL, "log"), SCFW_BAD_USAGE);
    assert_int_equal(scfw_feed(NULL, "a", 1), SCFW_BAD_USAGE);
    assert_int_equal(scfw_finish(NULL), SCFW_BAD_USAGE);
    assert_int_equal(scfw_write(NULL, SCFW_FORMAT_FOLDED, append, NULL), SCFW_BAD_USAGE);
    assert_int_equal(scfw_last_verdict(NULL), SCFW_VERDICT_UNDECIDED);
    assert_non_null(strstr(scfw_error(NULL), "no session"));
    assert_string_equal(scfw_summary(NULL), "");
    assert_true(scfw_sample_rate(NULL) == 0);
    assert_int_equal(scfw_doubt_count(NULL, "no-end"), 0);
    assert_false(scfw_format_by_name(NULL, &format));
    assert_false(scfw_format_by_path(NULL, &format));
    assert_int_equal(scfw_kind_of_line(NULL, 1), SCFW_LINE_OTHER);

    scfw_session *session = scfw_session_new();
    assert_int_equal(scfw_add_input(session, NULL), SCFW_BAD_USAGE);
    scfw_session_free(session);
    session = scfw_session_new();
    assert_int_equal(scfw_feed(session, NULL, 1), SCFW_BAD_USAGE);
    scfw_session_free(session);
}

static void feed_from_handler(void *session, const scfw_named_sample *sample) {
    (void)sample;
    assert_int_equal(scfw_feed(session, "a", 1), SCFW_BAD_USAGE);
}

TEST(a_handler_cannot_reenter_the_session) {
    scfw_session *session = session_with(SAMPLE("threads.log"), SAMPLE("threads.elf"));
    scfw_on_sample(session, feed_from_handler, session);
    assert_int_equal(scfw_finish(session), SCFW_BAD_USAGE);
    scfw_session_free(session);
}

TEST(doubts_are_counted_by_kind) {
    span log = file_content(SAMPLE("threads.log"));
    scfw_session *session = session_with(SAMPLE("threads.elf"), NULL);
    assert_int_equal(scfw_feed(session, log.at, log.size / 2), SCFW_OK);
    assert_int_equal(scfw_finish(session), SCFW_OK);
    assert_int_equal(scfw_doubt_count(session, "no-end"), 1);
    assert_int_equal(scfw_doubt_count(session, "slow-link"), 0);
    assert_int_equal(scfw_doubt_count(session, "no such kind"), 0);
    scfw_session_free(session);
    free((char *)log.at);
}

RUN_TESTS(cmocka_unit_test(bytes_may_be_cut_anywhere_and_samples_come_before_the_end),
          cmocka_unit_test(a_stream_gives_its_first_group_at_once),
          cmocka_unit_test(a_short_dump_comes_with_its_last_word),
          cmocka_unit_test(the_last_dump_can_be_chosen_from_fed_bytes),
          cmocka_unit_test(a_wrong_elf_stops_a_stream_and_lets_no_sample_out),
          cmocka_unit_test(a_handler_gets_what_the_capture_says),
          cmocka_unit_test(in_full_detail_any_format_may_follow_any_other),
          cmocka_unit_test(no_pass_outlives_an_error),
          cmocka_unit_test(a_late_option_takes_effect_or_fails),
          cmocka_unit_test(doubts_are_counted_by_kind),
          cmocka_unit_test(null_arguments_are_wrong_usage),
          cmocka_unit_test(a_handler_cannot_reenter_the_session))
