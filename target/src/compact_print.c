/* Prints a compact recording: CBOR records, in base64 lines with a CRC each. */
#include "compact.h"

#if defined(__arm__)
#define MACHINE 40
#elif defined(__aarch64__)
#define MACHINE 183
#elif defined(__riscv)
#define MACHINE 243
#else
#define MACHINE 0
#endif

enum {
    FORMAT_VERSION = 1,
    DEFAULT_LINE_LENGTH = 126,
    SHORTEST_LINE = 40,
    GROUPS_PER_HEADER = 16,
    CRC_CHARACTERS = 7
};
enum { RECORD_HEADER, RECORD_THREAD, RECORD_SAMPLES, RECORD_END };
enum { CBOR_UINT = 0x00, CBOR_BYTES = 0x40, CBOR_TEXT = 0x60, CBOR_ARRAY = 0x80, CBOR_MAP = 0xa0 };
enum {
    KEY_VERSION,
    KEY_MACHINE,
    KEY_WORD_SIZE,
    KEY_CPU,
    KEY_CLOCK_HZ,
    KEY_PERIOD,
    KEY_DITHERED,
    KEY_STREAMED,
    KEY_SAMPLES,
    KEY_DROPPED,
    KEY_WITHOUT_ROOM,
    KEY_TICKS,
    KEY_CLOCK,
    KEY_CODE,
    KEY_BUILD_ID,
    KEY_COUNT
};

typedef struct {
    const scfw_sampler *sampler;
    scfw_compact *state;
    unsigned length, limit, bits, bit_count;
    uint32_t crc;
    bool continues_record;
    char text[256];
} printer;

uint32_t scfw_crc_byte(uint32_t crc, unsigned byte) {
    static const uint32_t nibbles[] = {0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac,
                                       0x76dc4190, 0x6b6b51f4, 0x4db26158, 0x5005713c,
                                       0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
                                       0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c};
    crc ^= byte & 0xff;
    crc = crc >> 4 ^ nibbles[crc & 15];
    return crc >> 4 ^ nibbles[crc & 15];
}

static void encode_bits(printer *out, unsigned bits, unsigned count) {
    out->bits = out->bits << count | bits;
    for (out->bit_count += count; out->bit_count >= 6;) {
        unsigned digit = out->bits >> (out->bit_count -= 6) & 63;
        out->text[out->length++] = (char)(digit < 26   ? 'A' + digit
                                          : digit < 52 ? 'a' - 26 + digit
                                          : digit < 62 ? digit - 4
                                                       : 4 * digit - 205);
    }
}

static void encode(printer *out, uint32_t bytes, unsigned count) {
    for (; count; count--, bytes >>= 8) {
        out->crc = scfw_crc_byte(out->crc, bytes);
        encode_bits(out, bytes & 0xff, 8);
    }
}

static void end_line(printer *out) {
    if (!out->length)
        return;
    encode(out, ~out->crc, 4);
    if (out->bit_count)
        encode_bits(out, 0, 6 - out->bit_count);
    out->text[out->length] = '\n';
    out->sampler->config->write(out->text, out->length + 1);
    out->length = 0;
}

static void put_byte(printer *out, unsigned byte) {
    if (!out->length) {
        for (const volatile char *marker = "@scfw:"; *marker;)
            out->text[out->length++] = *marker++;
        out->crc = UINT32_MAX;
        encode(out, out->state->recording_id, 4);
        uint32_t number = out->state->lines++ * 2 + out->continues_record;
        for (; number >= 0x80; number >>= 7)
            encode(out, number | 0x80, 1);
        encode(out, number, 1);
    }
    encode(out, byte, 1);
    out->continues_record = true;
    if (out->length >= out->limit)
        end_line(out);
}

static void put_big_endian(printer *out, uint32_t value, unsigned size) {
    while (size--)
        put_byte(out, value >> 8 * size);
}

static void put_item(printer *out, unsigned major, uint32_t value) {
    unsigned size = value < 24 ? 0 : value <= 0xff ? 1 : value <= 0xffff ? 2 : 4;
    put_byte(out, major | (size ? 24 + size / 2 : value));
    put_big_endian(out, value, size);
}

static void put_wide(printer *out, uint64_t value) {
    if (value >> 32) {
        put_byte(out, CBOR_UINT | 27);
        put_big_endian(out, (uint32_t)(value >> 32), 4);
        put_big_endian(out, (uint32_t)value, 4);
    } else {
        put_item(out, CBOR_UINT, (uint32_t)value);
    }
}

static void put_bytes(printer *out, unsigned major, const void *start, size_t size) {
    put_item(out, major, (uint32_t)size);
    for (const uint8_t *byte = start; size; size--)
        put_byte(out, *byte++);
}

static void put_string(printer *out, unsigned major, const volatile char *string) {
    size_t size = 0;
    while (string && string[size])
        size++;
    put_bytes(out, major, (const char *)string, size);
}

/* A record starts a line, so that a reader can pick up there after damage. */
static void start_record(printer *out, unsigned type, unsigned fields) {
    end_line(out);
    out->continues_record = false;
    put_byte(out, CBOR_ARRAY | (1 + fields));
    put_byte(out, type);
}

static void put_code_ranges(printer *out) {
    const scfw_config *config = out->sampler->config;
    const uint32_t *checksum = out->state->checksums;
    unsigned count = config->skips_checksum ? 0 : config->code_count;
    put_item(out, CBOR_ARRAY, count);
    for (const scfw_range *range = config->code; count; count--, range++) {
        put_byte(out, CBOR_ARRAY | (2 + SCFW_CHECKSUM_PARTS));
        put_wide(out, (uintptr_t)range->start);
        put_wide(out, (uintptr_t)range->end - (uintptr_t)range->start);
        for (unsigned part = 0; part < SCFW_CHECKSUM_PARTS; part++)
            put_item(out, CBOR_UINT, *checksum++);
    }
}

/* The end record repeats the header, so that either is enough to read the samples by. */
static void put_description(printer *out, unsigned type) {
    const scfw_sampler *sampler = out->sampler;
    const scfw_config *config = sampler->config;
    uint32_t numbers[KEY_TICKS];
    uint64_t ticks;
    numbers[KEY_VERSION] = FORMAT_VERSION;
    numbers[KEY_MACHINE] = MACHINE;
    numbers[KEY_WORD_SIZE] = SCFW_WORD;
    numbers[KEY_CPU] = config->cpu;
    numbers[KEY_CLOCK_HZ] = config->clock_hz;
    numbers[KEY_PERIOD] = sampler->period;
    numbers[KEY_DITHERED] = sampler->dither != 0;
    numbers[KEY_STREAMED] = out->state->has_streamed;
    do {
        ticks = sampler->ticks;
        numbers[KEY_SAMPLES] = out->state->samples;
        numbers[KEY_DROPPED] = sampler->dropped;
        numbers[KEY_WITHOUT_ROOM] = out->state->without_room;
    } while (ticks != sampler->ticks);
    start_record(out, type, 1);
    put_byte(out, CBOR_MAP | KEY_COUNT);
    for (unsigned key = 0; key <= KEY_TICKS; key++) {
        put_byte(out, key);
        put_wide(out, key == KEY_TICKS ? ticks : numbers[key]);
    }
    put_byte(out, KEY_CLOCK);
    put_string(out, CBOR_TEXT, sampler->clock_name);
    put_byte(out, KEY_CODE);
    put_code_ranges(out);
    put_byte(out, KEY_BUILD_ID);
    put_bytes(out, CBOR_BYTES, config->build_id.start,
              (uintptr_t)config->build_id.end - (uintptr_t)config->build_id.start);
    out->state->threads_printed = 0;
}

static void put_new_threads(printer *out) {
    for (scfw_compact *state = out->state; state->threads_printed < state->thread_count;) {
        const scfw_thread *thread = &state->threads[state->threads_printed++];
        start_record(out, RECORD_THREAD, 2);
        put_item(out, CBOR_UINT, state->threads_printed);
        put_string(out, CBOR_BYTES, thread->name);
    }
}

/* Returns where the next group starts, and advances *index past this one's samples. */
static uint8_t *put_group(printer *out, uint8_t *group, uint32_t *index) {
    SCFW_BARRIER();
    if (!group[0])
        return out->state->ring;
    size_t size = group[1] | (size_t)group[2] << 8;
    put_new_threads(out);
    start_record(out, RECORD_SAMPLES, 2);
    put_item(out, CBOR_UINT, *index);
    put_bytes(out, CBOR_BYTES, group + SCFW_GROUP_HEADER, size);
    end_line(out);
    *index += group[0];
    SCFW_BARRIER();
    return group + SCFW_GROUP_HEADER + size;
}

static void start_printing(printer *out, const scfw_sampler *sampler) {
    unsigned length = sampler->config->line_length;
    out->sampler = sampler;
    out->state = sampler->storage;
    out->length = out->bits = out->bit_count = 0;
    out->limit = (!length                  ? DEFAULT_LINE_LENGTH
                  : length < SHORTEST_LINE ? SHORTEST_LINE
                                           : length) -
                 CRC_CHARACTERS;
}

bool scfw_compact_stream(scfw_sampler *sampler) {
    scfw_compact *state = sampler->storage;
    printer out;
    state->has_streamed = true;
    if (state->oldest == state->ready)
        return false;
    start_printing(&out, sampler);
    if (state->groups_streamed++ % GROUPS_PER_HEADER == 0)
        put_description(&out, RECORD_HEADER);
    state->oldest = put_group(&out, state->oldest, &state->samples_streamed);
    end_line(&out);
    return true;
}

void scfw_compact_print(scfw_sampler *sampler) {
    scfw_compact *state = sampler->storage;
    uint32_t index = state->samples_streamed;
    printer out;
    if (!sampler->running)
        scfw_close_group(state);
    start_printing(&out, sampler);
    put_description(&out, RECORD_HEADER);
    for (uint8_t *group = state->oldest, *end = state->ready; group != end;)
        group = put_group(&out, group, &index);
    state->threads_printed = 0;
    put_new_threads(&out);
    put_description(&out, RECORD_END);
    end_line(&out);
}
