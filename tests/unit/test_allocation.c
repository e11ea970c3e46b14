/* Fails each allocation in turn. The linker sends the library's calls here, and counts them. */
#include "unit.h"

#include <scfw/scfw.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define SAMPLE(name) SCFW_SAMPLES "/" name

static long until_failure = -1;

static bool may_allocate(void) {
    return until_failure < 0 || until_failure-- != 0;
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
    scfw_format format;
    const char *inputs[2];
    struct {
        scfw_option option;
        const char *value;
    } settings[2];
} job;

static bool add_to_checksum(void *checksum, const void *bytes, size_t size) {
    *(uLong *)checksum = crc32(*(uLong *)checksum, bytes, (uInt)size);
    return true;
}

static scfw_status run_job(const job *work, uLong *checksum) {
    scfw_session *session = scfw_session_new();
    if (!session)
        return SCFW_NO_MEMORY;
    for (size_t i = 0; i < 2 && work->settings[i].value; i++)
        scfw_set(session, work->settings[i].option, work->settings[i].value);
    for (size_t i = 0; i < 2 && work->inputs[i]; i++)
        scfw_add_input(session, work->inputs[i]);
    *checksum = 0;
    scfw_status status = scfw_write(session, work->format, add_to_checksum, checksum);
    if (status != SCFW_OK && !strstr(scfw_error(session), "out of memory"))
        fail_msg("format %d: %s", (int)work->format, scfw_error(session));
    scfw_session_free(session);
    return status;
}

/* Each run ends in "out of memory" or in the right output. The sanitizer build finds the leaks. */
static void fail_each_allocation(const job *work) {
    uLong expected = 0, checksum = 0;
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
    assert_true(failures > 5);
}

static const char *write_file(const char *name, const char *content) {
    FILE *file = fopen(name, "w");
    assert_true(file && fputs(content, file) >= 0 && fclose(file) == 0);
    return name;
}

TEST(reading_captures) {
    const char *damaged = write_file(
        "damaged.log", "Perf buf length 9\n0000000000000001\n00000000raw\n80000100\n"
                       "0000000000000003\n0000000080000100\n0000000000000001\n0000000080000104\n");
    const job jobs[] = {
        {SCFW_FORMAT_FOLDED,
         {SAMPLE("controller.log"), SAMPLE("controller.elf")},
         {{SCFW_OPTION_COMPAT, ""}}},
        {SCFW_FORMAT_SCRIPT, {damaged, SAMPLE("controller.elf")}, {{0}}},
        {SCFW_FORMAT_CBOR, {SAMPLE("threads.log"), SAMPLE("threads.elf")}, {{0}}},
        {SCFW_FORMAT_TOP, {SAMPLE("controller.log")}, {{SCFW_OPTION_DEBUG_PATH, SCFW_SAMPLES}}},
        {SCFW_FORMAT_FOLDED,
         {damaged},
         {{SCFW_OPTION_KALLSYMS, write_file("symbols.txt", "80000000 T a\n80001000 T b\n")}}},
        {SCFW_FORMAT_JSON,
         {write_file("perf.txt", "ls 7 1.5: 9 cycles:\n\t  ff f+0x1 (/bin/ls)\n\n")},
         {{0}}},
        {SCFW_FORMAT_DOCTOR, {SAMPLE("threads.elf")}, {{0}}},
    };
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++)
        fail_each_allocation(&jobs[i]);
}

TEST(writing_reports) {
    const char *before = write_file("before.folded", "main;a [x.c];b 3\nmain;c 4\n");
    for (scfw_format format = SCFW_FORMAT_SVG; format <= SCFW_FORMAT_CHECK_MARKDOWN; format++) {
        job work = {format,
                    {SCFW_SAMPLES "/../tests/report/version-1.cbor"},
                    {{SCFW_OPTION_BASELINE, before}, {SCFW_OPTION_MAX, "main=50%"}}};
        fail_each_allocation(&work);
    }
}

RUN_TESTS(cmocka_unit_test(reading_captures), cmocka_unit_test(writing_reports))
