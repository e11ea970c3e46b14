#include "scfw_printbuf.h"

#include "stack.h"

/* A sample with flags ends in this word plus the flags. Zephyr's script reads it as [unknown]. */
#define MARKER 0xfffffc00u

enum { DEPTH_LIMIT = 255, SMALLEST_SAMPLE = 4 };

static uintptr_t big_endian(uintptr_t word) {
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    return word;
#elif defined(__arm__)
    return __builtin_bswap32(word);
#elif defined(__aarch64__)
    return __builtin_bswap64(word);
#else
    /* Without an instruction for it, the builtin would call into a library. */
    uintptr_t bytes = UINTPTR_MAX / 0xffff * 0xff, halves = UINTPTR_MAX / 0xffffffff * 0xffff;
    word = (word & bytes) << 8 | (word >> 8 & bytes);
    word = (word & halves) << 16 | (word >> 16 & halves);
    return SCFW_WORD == 8 ? word << 16 << 16 | word >> 16 >> 16 : word;
#endif
}

static void record(scfw_sampler *sampler, const scfw_context *context) {
    scfw_printbuf_header *header = sampler->storage;
    uintptr_t *sample = (uintptr_t *)(header + 1) + header->used;
    size_t room = header->capacity - header->used;
    unsigned flags = context->in_interrupt ? SCFW_INTERRUPT : 0;
    size_t count = 0;
    if (room >= SMALLEST_SAMPLE && !header->dropped)
        count = scfw_walk_frames(sampler->config, context, sample + 1,
                                 room - 2 > DEPTH_LIMIT ? DEPTH_LIMIT : room - 2, &flags);
    /* Recording ends at the first sample that does not fit: later, shorter ones would skew it. */
    if (!count || count == room - 2) {
        header->dropped++;
        return;
    }
    if (flags)
        sample[++count] = MARKER | flags;
    sample[0] = count;
    for (size_t i = 0; i <= count; i++)
        sample[i] = big_endian(sample[i]);
    ((volatile scfw_printbuf_header *)header)->used += (uint32_t)count + 1;
}

void scfw_printbuf_init(scfw_sampler *sampler, const scfw_config *config, uintptr_t *buffer,
                        size_t size) {
    scfw_printbuf_header *header = sampler->storage = buffer;
    sampler->running = false;
    sampler->config = config;
    sampler->record = record;
    header->magic = SCFW_PRINTBUF_MAGIC;
    header->inverted_magic = ~SCFW_PRINTBUF_MAGIC;
    header->version = SCFW_PRINTBUF_VERSION;
    header->word_size = SCFW_WORD;
    header->capacity = (uint32_t)((size - sizeof *header) / SCFW_WORD);
    header->used = header->dropped = 0;
}

void scfw_printbuf_print(const scfw_sampler *sampler) {
    static const char overflow[] = "Perf buf overflow!\n", phrase[] = "Perf buf length ";
    const scfw_printbuf_header *header = sampler->storage;
    void (*write)(const char *, size_t) = sampler->config->write;
    char line[28], *end = line + sizeof line, *start = end;
    if (header->dropped)
        write(overflow, sizeof overflow - 1);

    *--start = '\n';
    uint32_t rest = header->used;
    do {
        /* Some cores cannot divide without a library. `volatile` keeps this loop a loop. */
        volatile uint32_t tens = 0;
        for (; rest >= 10; rest -= 10)
            tens++;
        *--start = (char)('0' + rest);
        rest = tens;
    } while (rest);
    for (const volatile char *from = phrase + sizeof phrase - 1; from > phrase;)
        *--start = *--from;
    write(start, (size_t)(end - start));

    for (uint32_t i = 0; i < header->used; i++) {
        uintptr_t word = big_endian(((const uintptr_t *)(header + 1))[i]);
        for (start = end - 1; start > end - 17; word >>= 4)
            *--start = (char)((word & 15) + ((word & 15) > 9 ? 'a' - 10 : '0'));
        write(start, 17);
    }
}
