/* One libFuzzer program for all readers. SCFW_FUZZ_TARGET chooses which of them gets the input. */
#include <scfw/scfw.h>

#include "base/vec.h"
#include "capture/compact/line.h"

#include <limits.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

#define SAMPLE(name) SCFW_SAMPLES "/" name

typedef struct {
    const char *name;
    const char *companions[2]; /* sound inputs that go with the fuzzed one */
    int option;                /* that names the input file, or 0 if it is an operand */
    bool is_elf;               /* any other operand can go through scfw_feed too */
    void (*store)(FILE *file, const uint8_t *data, size_t size);
} fuzz_target;

static void store_plainly(FILE *file, const uint8_t *data, size_t size) {
    fwrite(data, 1, size, file);
}

/* Without padding. It reads one byte past `size`, which has to be 0. */
static void store_base64(FILE *file, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    enum { DIGIT_BITS = 6, DIGIT_MASK = (1 << DIGIT_BITS) - 1, PAIR_BITS = 2 * CHAR_BIT };
    for (size_t bit = 0; bit < CHAR_BIT * size; bit += DIGIT_BITS) {
        const uint8_t *first = &bytes[bit / CHAR_BIT];
        unsigned pair = (unsigned)first[0] << CHAR_BIT | first[1];
        size_t bits_after_digit = PAIR_BITS - DIGIT_BITS - bit % CHAR_BIT;
        putc(digits[pair >> bits_after_digit & DIGIT_MASK], file);
    }
}

static void store_compact_line(FILE *file, const uint8_t *content, size_t size) {
    enum { CRC_BYTES = sizeof(uint32_t) };
    uint8_t line[UINT8_MAX + CRC_BYTES + 1] = {0};
    memcpy(line, content, size);
    uLong crc = crc32(0, line, (uInt)size);
    for (size_t i = 0; i < CRC_BYTES; i++)
        line[size + i] = (uint8_t)(crc >> CHAR_BIT * i);
    fputs(COMPACT_MARKER, file);
    store_base64(file, line, size + CRC_BYTES);
    putc('\n', file);
}

/* Random bytes never pass a CRC, so the input is lines without one, each after a length byte. */
static void store_as_compact_lines(FILE *file, const uint8_t *data, size_t size) {
    size_t at = 0;
    while (at < size) {
        size_t length = MIN(data[at], size - at - 1);
        store_compact_line(file, data + at + 1, length);
        at += 1 + length;
    }
}

static const fuzz_target targets[] = {
    {.name = "log", .companions = {SAMPLE("controller.elf")}, .store = store_plainly},
    {.name = "compact", .companions = {SAMPLE("threads.elf")}, .store = store_as_compact_lines},
    {.name = "saved", .store = store_plainly},
    {.name = "folded", .store = store_plainly},
    {.name = "perf", .store = store_plainly},
    {.name = "symbols",
     .companions = {SAMPLE("threads.log")},
     .option = SCFW_OPTION_KALLSYMS,
     .store = store_plainly},
    {.name = "budgets",
     .companions = {SCFW_SAMPLES "/../tests/report/version-1.cbor"},
     .option = SCFW_OPTION_BUDGETS,
     .store = store_plainly},
    {.name = "elf",
     .companions = {SAMPLE("threads.log"), SAMPLE("controller.log")},
     .is_elf = true,
     .store = store_plainly},
};

static const fuzz_target *chosen;
static FILE *scratch;
static char scratch_path[32];

/* `context` counts the bytes. A long sleep makes much output of few bytes, and nothing new. */
static bool discard(void *context, const void *bytes, size_t size) {
    enum { OUTPUT_LIMIT = 4 << 20 };
    size_t *written = context;
    (void)bytes;
    *written += size;
    return *written < OUTPUT_LIMIT;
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
    scratch = tmpfile();
    if (!chosen || !scratch) {
        fprintf(stderr, "%s: run this through tests/fuzz/campaign.py\n", *count ? **words : "");
        exit(2);
    }
    snprintf(scratch_path, sizeof scratch_path, "/dev/fd/%d", fileno(scratch));
    return 0;
}

/* Reads all of the string, so that the sanitizer sees one that has been freed. */
static void read_string(size_t *total_size, const char *string) {
    if (string)
        *total_size += strlen(string);
}

static void check_sample(void *total_size, const scfw_named_sample *sample) {
    if (!sample->count)
        abort();
    read_string(total_size, sample->thread);
    for (size_t i = 0; i < sample->depth; i++) {
        const scfw_frame *frame = sample->frames[i];
        if (!frame->function)
            abort();
        read_string(total_size, frame->function);
        read_string(total_size, frame->image);
        read_string(total_size, frame->source);
    }
}

/* A number from the input that picks the options and the output, so that every writer meets odd
 * profiles. It is the size, but an ELF's rarely changes, so there a padding byte decides. */
static size_t variant_of(const uint8_t *data, size_t size) {
    enum { ELF_PADDING_OFFSET = 9 };
    if (chosen->is_elf && size > ELF_PADDING_OFFSET)
        return data[ELF_PADDING_OFFSET];
    return size;
}

static scfw_format format_of(size_t variant) {
    enum {
        CHECK_FORMATS = SCFW_FORMAT_CHECK_MARKDOWN - SCFW_FORMAT_CHECK + 1,
        PROFILE_FORMATS = SCFW_FORMAT_TOP + 1,
    };
    if (chosen->option == SCFW_OPTION_BUDGETS)
        return (scfw_format)(SCFW_FORMAT_CHECK + variant % CHECK_FORMATS);
    /* One comes twice: thirteen choices share no factor with the number of switches. */
    static const scfw_format later_formats[] = {SCFW_FORMAT_ANNOTATE, SCFW_FORMAT_TRACE,
                                                SCFW_FORMAT_TRACE};
    size_t index = variant % (PROFILE_FORMATS + COUNT_OF(later_formats));
    if (index >= PROFILE_FORMATS)
        return later_formats[index - PROFILE_FORMATS];
    scfw_format format = (scfw_format)index;
    if (format == SCFW_FORMAT_DOCTOR && !chosen->is_elf)
        return SCFW_FORMAT_FOLDED;
    return format;
}

static void set_options(scfw_session *session, scfw_format format, size_t variant) {
    static const scfw_option switches[] = {
        SCFW_OPTION_INLINE, SCFW_OPTION_LINES, SCFW_OPTION_BY_THREAD, SCFW_OPTION_RAW_NAMES,
        SCFW_OPTION_KERNEL, SCFW_OPTION_TID,   SCFW_OPTION_COMPAT};
    size_t count = COUNT_OF(switches);
    if (format != SCFW_FORMAT_FOLDED)
        count--; /* no other format takes the last one */
    scfw_set(session, SCFW_OPTION_FORCE, NULL);
    scfw_set(session, switches[variant % count], NULL);
    /* Seldom, since it refuses inputs without times. A prime meets every format and switch. */
    enum { SPAN_INTERVAL = 11 };
    if (variant % SPAN_INTERVAL == SPAN_INTERVAL - 1)
        scfw_set(session, SCFW_OPTION_FROM, "20ms");
}

static void store_input(const uint8_t *data, size_t size) {
    rewind(scratch);
    chosen->store(scratch, data, size);
    if (fflush(scratch) != 0)
        abort();
    if (ftruncate(fileno(scratch), ftell(scratch)) != 0)
        abort();
}

static void add_companions(scfw_session *session) {
    for (size_t i = 0; i < COUNT_OF(chosen->companions); i++)
        if (chosen->companions[i])
            scfw_add_input(session, chosen->companions[i]);
}

static void read_as_file(scfw_session *session, scfw_format format) {
    if (chosen->option)
        scfw_set(session, (scfw_option)chosen->option, scratch_path);
    else
        scfw_add_input(session, scratch_path);
    if (format != SCFW_FORMAT_DOCTOR)
        add_companions(session);
}

/* Each piece has a block of its own, so that the sanitizer sees a reader that looks past a piece
 * or keeps a pointer into it. */
static void feed_piece(scfw_session *session, size_t offset, size_t size) {
    void *piece = malloc(size);
    if (!piece)
        abort();
    if (pread(fileno(scratch), piece, size, (off_t)offset) != (ssize_t)size)
        abort();
    scfw_feed(session, piece, size);
    free(piece);
}

/* The input's bytes, in turn, give the sizes: from 1, as a UART's, to several lines. */
static void feed_in_pieces(scfw_session *session, const uint8_t *data, size_t size) {
    enum { SIZE_CLASSES = 10 };
    static size_t size_of_names;
    add_companions(session);
    scfw_on_sample(session, check_sample, &size_of_names);
    size_t stored_size = (size_t)ftell(scratch);
    size_t offset = 0;
    for (size_t turn = 0; offset < stored_size; turn++) {
        size_t wanted = (size_t)1 << data[turn % size] % SIZE_CLASSES;
        size_t piece_size = MIN(wanted, stored_size - offset);
        feed_piece(session, offset, piece_size);
        offset += piece_size;
    }
}

/* Half of the captures are fed. The CRC decides, so that each format and option meets both ways. */
static bool is_fed(const uint8_t *data, size_t size) {
    if (chosen->option || chosen->is_elf || !size)
        return false;
    return crc32(0, data, (uInt)size) % 2 == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    store_input(data, size);
    scfw_session *session = scfw_session_new();
    if (!session)
        abort();
    scfw_on_warning(session, check_message, NULL);
    size_t variant = variant_of(data, size);
    scfw_format format = format_of(variant);
    set_options(session, format, variant);
    if (is_fed(data, size))
        feed_in_pieces(session, data, size);
    else
        read_as_file(session, format);
    size_t written = 0;
    scfw_write(session, format, discard, &written);
    check_message(NULL, scfw_error(session));
    check_message(NULL, scfw_summary(session));
    scfw_session_free(session);
    return 0;
}
