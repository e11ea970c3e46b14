/* Fails each allocation in turn. The linker sends the library's calls here, and counts them. */
#include "unit.h"

#include <scfw/scfw.h>

#include "base/vec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SAMPLE(name) SCFW_SAMPLES "/" name

/* Allocations that succeed before one fails; negative if none is to fail any more. */
static long until_failure = -1;

static bool may_allocate(void) {
    if (until_failure < 0)
        return true;
    until_failure--;
    return until_failure >= 0;
}

/* NOLINTBEGIN: the linker dictates these names. */
#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return may_allocate() ? __real_##name arguments : NULL;                                    \
    }

WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, (void *block, size_t size), (block, size))
WRAP(char *, strdup, (const char *string), (string))
WRAP(char *, strndup, (const char *string, size_t size), (string, size))
/* NOLINTEND */

typedef struct {
    scfw_option option;
    const char *value;
} setting;

typedef struct {
    scfw_format format;
    const char *inputs[2];
    setting settings[4];
    const char *fed; /* a file for scfw_feed; such a job writes a saved profile as well */
} job;

static bool add_to_checksum(void *checksum, const void *bytes, size_t size) {
    *(uLong *)checksum = crc32(*(uLong *)checksum, bytes, (uInt)size);
    return true;
}

static void add_sample_to_checksum(void *checksum, const scfw_named_sample *sample) {
    add_to_checksum(checksum, &sample->count, sizeof sample->count);
    for (size_t i = 0; i < sample->depth; i++) {
        const char *name = sample->frames[i]->function;
        add_to_checksum(checksum, name, strlen(name));
    }
}

static void feed_file(scfw_session *session, const char *path) {
    /* Shorter than most lines, so that they have to be joined. */
    char piece[13];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    while (!feof(file) && !ferror(file)) {
        size_t size = fread(piece, 1, sizeof piece, file);
        scfw_feed(session, piece, size);
    }
    assert_int_equal(fclose(file), 0);
}

/* A session's first failure sticks, so only the last call's status matters. */
static scfw_session *prepare_session(const job *work) {
    scfw_session *session = scfw_session_new();
    if (!session)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(work->settings) && work->settings[i].value; i++)
        scfw_set(session, work->settings[i].option, work->settings[i].value);
    for (size_t i = 0; i < COUNT_OF(work->inputs) && work->inputs[i]; i++)
        scfw_add_input(session, work->inputs[i]);
    return session;
}

static scfw_status run_job(const job *work, uLong *checksum) {
    scfw_session *session = prepare_session(work);
    if (!session)
        return SCFW_NO_MEMORY;
    *checksum = 0;
    if (work->fed) {
        scfw_on_sample(session, add_sample_to_checksum, checksum);
        feed_file(session, work->fed);
        scfw_write(session, SCFW_FORMAT_CBOR, add_to_checksum, checksum);
    }
    scfw_status status = scfw_write(session, work->format, add_to_checksum, checksum);
    if (status != SCFW_OK && !strstr(scfw_error(session), "out of memory"))
        fail_msg("format %d: %s", (int)work->format, scfw_error(session));
    scfw_session_free(session);
    return status;
}

/* Each run ends in "out of memory" or in the right output. The sanitizer build finds the leaks. */
static void fail_each_allocation(const job *work) {
    uLong expected = 0;
    uLong checksum = 0;
    long failures = 0;
    until_failure = -1;
    assert_int_equal(run_job(work, &expected), SCFW_OK);
    for (long allocation = 0; until_failure < 0; allocation++) {
        until_failure = allocation;
        if (run_job(work, &checksum) != SCFW_OK)
            failures++;
        else if (checksum != expected)
            fail_msg("format %d: allocation %ld changes the output", (int)work->format, allocation);
    }
    until_failure = -1;
    /* Any job allocates more often than this, unless the wrappers are not in use. */
    assert_true(failures > 5);
}

static const char *write_file(const char *name, const char *content) {
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    assert_true(fputs(content, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return name;
}

static bool write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

static const char *save_output(const char *name, const job *work) {
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    scfw_session *session = prepare_session(work);
    assert_int_equal(scfw_write(session, work->format, write_bytes, file), SCFW_OK);
    scfw_session_free(session);
    assert_int_equal(fclose(file), 0);
    return name;
}

static const char *damaged_log(void) {
    return write_file("damaged.log",
                      "Perf buf length 9\n0000000000000001\n00000000raw\n80000100\n"
                      "0000000000000003\n0000000080000100\n0000000000000001\n0000000080000104\n");
}

/* Two tasks, and two doubts: a sample of another event, and a line that is not perf's. */
static const char *doubtful_perf_text(void) {
    return write_file("doubtful.txt", "ls 7/8 1.5: 9 cycles:\n\t  ff f+0x1 (/bin/ls)\n\n"
                                      "ls 7/9 1.6: 9 cycles:\n\t  fe g+0x2 (/bin/ls)\n\n"
                                      "ls 7/9 1.7: 9 faults:\n\t  fe g+0x2 (/bin/ls)\n\n"
                                      "noise\n");
}

TEST(reading_captures) {
    const char *damaged = damaged_log();
    const char *symbols = write_file("symbols.txt", "80000000 T a\n80001000 T b\n");
    const char *perf = write_file("perf.txt", "ls 7 1.5: 9 cycles:\n\t  ff f+0x1 (/bin/ls)\n\n");
    const char *script = write_file(
        "script.txt", "a 1/1 [000] 1.5: 1 samples: ns=9 periods=3 count=1\n\tff f (a.elf)\n\n");
    const job jobs[] = {
        {.format = SCFW_FORMAT_FOLDED,
         .inputs = {SAMPLE("controller.log"), SAMPLE("controller.elf")},
         .settings = {{SCFW_OPTION_COMPAT, ""}}},
        {.format = SCFW_FORMAT_SCRIPT, .inputs = {damaged, SAMPLE("controller.elf")}},
        {.format = SCFW_FORMAT_CBOR, .inputs = {SAMPLE("threads.log"), SAMPLE("threads.elf")}},
        {.format = SCFW_FORMAT_TOP,
         .inputs = {SAMPLE("controller.log")},
         .settings = {{SCFW_OPTION_DEBUG_PATH, SCFW_SAMPLES}}},
        {.format = SCFW_FORMAT_FOLDED,
         .inputs = {damaged},
         .settings = {{SCFW_OPTION_KALLSYMS, symbols}}},
        {.format = SCFW_FORMAT_JSON, .inputs = {perf}},
        {.format = SCFW_FORMAT_ANNOTATE,
         .inputs = {SAMPLE("threads.log"), SAMPLE("threads.elf")},
         .settings = {{SCFW_OPTION_SOURCE_PATH, SCFW_SAMPLES "/.."}, {SCFW_OPTION_LIMIT, "1"}}},
        {.format = SCFW_FORMAT_TRACE, .inputs = {SAMPLE("threads.log"), SAMPLE("threads.elf")}},
        {.format = SCFW_FORMAT_SPEEDSCOPE, .inputs = {perf}},
        {.format = SCFW_FORMAT_SCRIPT, .inputs = {script}},
        {.format = SCFW_FORMAT_HTML,
         .inputs = {SAMPLE("threads.log"), SAMPLE("threads.elf")},
         .settings = {{SCFW_OPTION_SOURCE_PATH, SCFW_SAMPLES "/.."}, {SCFW_OPTION_SOURCE, ""}}},
        {.format = SCFW_FORMAT_DOCTOR, .inputs = {SAMPLE("threads.elf")}},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        fail_each_allocation(&jobs[i]);
}

TEST(feeding_and_writing_two_formats) {
    const job jobs[] = {
        {.format = SCFW_FORMAT_SCRIPT, .inputs = {SAMPLE("controller.elf")}, .fed = damaged_log()},
        {.format = SCFW_FORMAT_FOLDED,
         .inputs = {SAMPLE("threads.elf")},
         .fed = SAMPLE("threads.log")},
        {.format = SCFW_FORMAT_JSON, .fed = doubtful_perf_text()},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        fail_each_allocation(&jobs[i]);
}

TEST(reading_saved_doubts_and_tasks) {
    job saving = {.format = SCFW_FORMAT_CBOR, .inputs = {doubtful_perf_text()}};
    const char *saved = save_output("doubtful.cbor", &saving);
    const job jobs[] = {
        {.format = SCFW_FORMAT_JSON, .inputs = {saved}, .settings = {{SCFW_OPTION_TID, ""}}},
        {.format = SCFW_FORMAT_CBOR, .inputs = {saved, saved}},
    };
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        fail_each_allocation(&jobs[i]);
}

TEST(filtering) {
    const scfw_format formats[] = {SCFW_FORMAT_SCRIPT, SCFW_FORMAT_JSON, SCFW_FORMAT_CBOR};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        job work = {.format = formats[i],
                    .inputs = {doubtful_perf_text()},
                    .settings = {{SCFW_OPTION_FOCUS, "f|g"},
                                 {SCFW_OPTION_IGNORE, "g"},
                                 {SCFW_OPTION_THREAD, "ls"},
                                 {SCFW_OPTION_MAX_STACK, "1"}}};
        fail_each_allocation(&work);
    }
}

TEST(writing_reports) {
    const char *before = write_file("before.folded", "main;a [x.c];b 3\nmain;c 4\n");
    for (scfw_format format = SCFW_FORMAT_SVG; format <= SCFW_FORMAT_CHECK_MARKDOWN; format++) {
        job work = {.format = format,
                    .inputs = {SCFW_SAMPLES "/../tests/report/version-1.cbor"},
                    .settings = {{SCFW_OPTION_BASELINE, before}, {SCFW_OPTION_MAX, "main=50%"}}};
        fail_each_allocation(&work);
    }
}

RUN_TESTS(cmocka_unit_test(reading_captures), cmocka_unit_test(feeding_and_writing_two_formats),
          cmocka_unit_test(reading_saved_doubts_and_tasks), cmocka_unit_test(filtering),
          cmocka_unit_test(writing_reports))
