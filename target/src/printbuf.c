/* Records address stacks, and prints them as Zephyr's `perf printbuf` does. */
#include "scfw_printbuf.h"

#include "stack.h"

/* A sample with flags ends in this word plus the flags. Zephyr's script reads it as [unknown]. */
#define FLAGS_MARKER 0xfffffc00u

#define OVERFLOW_LINE "Perf buf overflow!\n"
#define LENGTH_PREFIX "Perf buf length "

enum {
    DEPTH_LIMIT = 255,                 /* bounds the time of one walk */
    EXTRA_WORDS = 2,                   /* a sample's count and its flags */
    SMALLEST_SAMPLE = EXTRA_WORDS + 2, /* with the PC and the link register */

    HEX_DIGITS = 16,     /* of a word, on 32-bit targets too */
    DECIMAL_DIGITS = 10, /* of a uint32_t */
    LINE_SIZE = sizeof LENGTH_PREFIX + DECIMAL_DIGITS + 1,
};

/* Converts to or from big-endian. */
static uintptr_t big_endian(uintptr_t word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return word;
#elif defined(__arm__)
    return __builtin_bswap32(word);
#elif defined(__aarch64__)
    return __builtin_bswap64(word);
#else
    /* Without an instruction for it, the builtin would call into a library. */
    const uintptr_t even_bytes = (uintptr_t)0x00ff00ff00ff00ffU;
    const uintptr_t even_halves = (uintptr_t)0x0000ffff0000ffffU;
    word = ((word & even_bytes) << 8) | ((word >> 8) & even_bytes);
    word = ((word & even_halves) << 16) | ((word >> 16) & even_halves);
#if UINTPTR_MAX > UINT32_MAX
    word = (word << 32) | (word >> 32);
#endif
    return word;
#endif
}

static void store_sample(scfw_sampler *sampler, const scfw_context *context) {
    scfw_printbuf_header *header = sampler->storage;
    uintptr_t *sample = (uintptr_t *)(header + 1) + header->used;
    size_t room = header->capacity - header->used;
    size_t address_room = room - EXTRA_WORDS;
    unsigned flags = context->in_interrupt ? SCFW_INTERRUPT : 0;

    /* Recording ends at the first sample that does not fit: later, shorter ones would skew it. */
    size_t count = 0;
    if (room >= SMALLEST_SAMPLE && !header->dropped) {
        size_t depth = address_room > DEPTH_LIMIT ? DEPTH_LIMIT : address_room;
        count = scfw_walk_frames(sampler->config, context, sample + 1, depth, &flags);
    }
    if (count == 0 || count == address_room) {
        header->dropped++;
        return;
    }

    if (flags) {
        count++;
        sample[count] = FLAGS_MARKER | flags;
    }
    sample[0] = count;
    for (size_t i = 0; i <= count; i++)
        sample[i] = big_endian(sample[i]);

    /* Last, since a debugger may copy the buffer at any moment. */
    volatile uint32_t *used = &header->used;
    *used += (uint32_t)count + 1;
}

void scfw_printbuf_init(scfw_sampler *sampler, const scfw_config *config, uintptr_t *buffer,
                        size_t size) {
    scfw_printbuf_header *header = (scfw_printbuf_header *)buffer;
    sampler->storage = header;
    sampler->running = false;
    sampler->config = config;
    sampler->record = store_sample;

    header->magic = SCFW_PRINTBUF_MAGIC;
    header->inverted_magic = ~SCFW_PRINTBUF_MAGIC;
    header->version = SCFW_PRINTBUF_VERSION;
    header->word_size = SCFW_WORD;
    header->capacity = (uint32_t)((size - sizeof *header) / SCFW_WORD);
    header->used = 0;
    header->dropped = 0;
}

/* A line is built from its end. Each of these writes just before `start`, and returns the new
 * start. */

static char *prepend_char(char *start, char character) {
    start[-1] = character;
    return start - 1;
}

/* `volatile` keeps the compiler from turning the loop into a call to memcpy. */
static char *prepend_text(char *start, const volatile char *text, size_t size) {
    for (const volatile char *end = text + size; end > text; end--)
        start = prepend_char(start, end[-1]);
    return start;
}

/* Divides by subtracting, since a Cortex-M0 would need a library to divide. `volatile` keeps the
 * compiler from turning the loop back into a division. */
static char *prepend_decimal(char *start, uint32_t number) {
    do {
        volatile uint32_t tens = 0;
        while (number >= 10) {
            number -= 10;
            tens++;
        }
        start = prepend_char(start, (char)('0' + number));
        number = tens;
    } while (number > 0);
    return start;
}

static char *prepend_hex(char *start, uintptr_t word) {
    const char *first = start - HEX_DIGITS;
    while (start > first) {
        uintptr_t digit = word % 16;
        start = prepend_char(start, (char)(digit + (digit > 9 ? 'a' - 10 : '0')));
        word /= 16;
    }
    return start;
}

void scfw_printbuf_print(const scfw_sampler *sampler) {
    static const char overflow_line[] = OVERFLOW_LINE;
    static const char length_prefix[] = LENGTH_PREFIX;
    const scfw_printbuf_header *header = sampler->storage;
    const uintptr_t *words = (const uintptr_t *)(header + 1);
    void (*write)(const char *, size_t) = sampler->config->write;
    if (header->dropped)
        write(overflow_line, sizeof overflow_line - 1);

    char line[LINE_SIZE];
    char *end = line + sizeof line;
    char *newline = prepend_char(end, '\n');
    char *start = prepend_decimal(newline, header->used);
    start = prepend_text(start, length_prefix, sizeof length_prefix - 1);
    write(start, (size_t)(end - start));

    for (uint32_t i = 0; i < header->used; i++) {
        start = prepend_hex(newline, big_endian(words[i]));
        write(start, HEX_DIGITS + 1);
    }
}
