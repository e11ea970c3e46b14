/* One libFuzzer program for all readers. SCFW_FUZZ_TARGET chooses which of them gets the input. */
#include <scfw/scfw.h>

#include "base/vec.h"
#include "capture/compact/line.h"

#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define SAMPLE(name) SCFW_SAMPLES "/" name

typedef struct {
    const char *name;
    const char *companions[2];
    int option; /* that names the input file, or 0 if it is an operand */
    void (*store)(FILE *file, const uint8_t *data, size_t size);
} fuzz_target;

static void store_plainly(FILE *file, const uint8_t *data, size_t size) {
    fwrite(data, 1, size, file);
}

/* Random bytes never pass a CRC, so the input is lines without one, each after a length byte. */
static void store_as_compact_lines(FILE *file, const uint8_t *data, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0, length; at < size; at += 1 + length) {
        uint8_t line[264] = {0};
        length = MIN(data[at], size - at - 1);
        memcpy(line, data + at + 1, length);
        uLong crc = crc32(0, line, (uInt)length);
        for (size_t i = 0; i < 4; i++)
            line[length + i] = (uint8_t)(crc >> 8 * i);
        fputs(COMPACT_MARKER, file);
        for (size_t bit = 0; bit < 8 * (length + 4); bit += 6)
            putc(digits[(line[bit / 8] << 8 | line[bit / 8 + 1]) >> (10 - bit % 8) & 63], file);
        putc('\n', file);
    }
}

static const fuzz_target targets[] = {
    {"log", {SAMPLE("controller.elf")}, 0, store_plainly},
    {"compact", {SAMPLE("threads.elf")}, 0, store_as_compact_lines},
    {"saved", {NULL}, 0, store_plainly},
    {"folded", {NULL}, 0, store_plainly},
    {"perf", {NULL}, 0, store_plainly},
    {"symbols", {SAMPLE("threads.log")}, SCFW_OPTION_KALLSYMS, store_plainly},
    {"budgets",
     {SCFW_SAMPLES "/../tests/report/version-1.cbor"},
     SCFW_OPTION_BUDGETS,
     store_plainly},
    {"elf", {SAMPLE("threads.log"), SAMPLE("controller.log")}, 0, store_plainly},
};

static const fuzz_target *chosen;
static FILE *scratch;
static char scratch_path[32];

static bool discard(void *context, const void *bytes, size_t size) {
    (void)context, (void)bytes, (void)size;
    return true;
}

static void check_message(void *context, const char *message) {
    (void)context;
    if (strpbrk(message, "\n\r\x1b"))
        abort();
}

int LLVMFuzzerInitialize(const int *count, char ***words) {
    const char *name = getenv("SCFW_FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (!strcmp(name, targets[i].name))
            chosen = &targets[i];
    if (!chosen || !(scratch = tmpfile())) {
        fprintf(stderr, "%s: run this through tests/fuzz/campaign.py\n", *count ? **words : "");
        exit(2);
    }
    snprintf(scratch_path, sizeof scratch_path, "/dev/fd/%d", fileno(scratch));
    return 0;
}

/* The input's size picks the options and the output, so that every writer meets odd profiles. */
static scfw_format set_options(scfw_session *session, size_t size) {
    static const scfw_option switches[] = {
        SCFW_OPTION_INLINE, SCFW_OPTION_LINES, SCFW_OPTION_BY_THREAD, SCFW_OPTION_RAW_NAMES,
        SCFW_OPTION_KERNEL, SCFW_OPTION_TID,   SCFW_OPTION_COMPAT};
    scfw_format format = chosen->option == SCFW_OPTION_BUDGETS
                             ? (scfw_format)(SCFW_FORMAT_CHECK + size % 3)
                             : (scfw_format)(size % (SCFW_FORMAT_TOP + 1));
    scfw_set(session, SCFW_OPTION_FORCE, NULL);
    scfw_set(session, switches[size % (COUNT_OF(switches) - (format != SCFW_FORMAT_FOLDED))], NULL);
    return format == SCFW_FORMAT_DOCTOR && !chosen->companions[1] ? SCFW_FORMAT_FOLDED : format;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rewind(scratch);
    chosen->store(scratch, data, size);
    scfw_session *session = scfw_session_new();
    if (!session || fflush(scratch) != 0 || ftruncate(fileno(scratch), ftell(scratch)) != 0)
        abort();
    scfw_on_warning(session, check_message, NULL);
    /* An ELF's size rarely changes, so there its padding byte in the header decides. */
    scfw_format format = set_options(session, chosen->companions[1] && size > 9 ? data[9] : size);
    if (chosen->option)
        scfw_set(session, (scfw_option)chosen->option, scratch_path);
    else
        scfw_add_input(session, scratch_path);
    for (size_t i = 0; format != SCFW_FORMAT_DOCTOR && i < 2 && chosen->companions[i]; i++)
        scfw_add_input(session, chosen->companions[i]);
    scfw_write(session, format, discard, NULL);
    check_message(NULL, scfw_error(session));
    check_message(NULL, scfw_summary(session));
    scfw_session_free(session);
    return 0;
}
