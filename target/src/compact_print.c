/* Prints a compact recording as the records that docs/compact-format.md specifies. */
#include "compact_cbor.h"

/* ELF's e_machine. */
#if defined(__arm__)
enum { ELF_MACHINE = 40 };
#elif defined(__aarch64__)
enum { ELF_MACHINE = 183 };
#elif defined(__riscv)
enum { ELF_MACHINE = 243 };
#else
enum { ELF_MACHINE = 0 };
#endif

enum {
    FORMAT_VERSION = 1,
    /* How long a reader that joins a stream waits for a header, against the bytes it costs. */
    GROUPS_PER_HEADER = 16,
};

enum { RECORD_HEADER, RECORD_THREAD, RECORD_SAMPLES, RECORD_END };

/* The keys of a description. Those before KEY_TICKS have 32-bit values. */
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

uint32_t scfw_crc_byte(uint32_t crc, unsigned byte) {
    /* The remainders of four bits by the polynomial 0xedb88320: 64 bytes, where a table for eight
     * bits takes 1 KiB. */
    static const uint32_t remainders[16] = {
        0x00000000, 0x1db71064, 0x3b6e20c8, 0x26d930ac, 0x76dc4190, 0x6b6b51f4,
        0x4db26158, 0x5005713c, 0xedb88320, 0xf00f9344, 0xd6d6a3e8, 0xcb61b38c,
        0x9b64c2b0, 0x86d3d2d4, 0xa00ae278, 0xbdbdf21c,
    };
    crc ^= byte & 0xff;
    crc = (crc >> 4) ^ remainders[crc & 0xf];
    return (crc >> 4) ^ remainders[crc & 0xf];
}

/* A record is an array of its type and its fields. It starts a line, so that a reader can pick up
 * there after damage. */
static void start_record(printer *out, unsigned type, unsigned field_count) {
    end_line(out);
    out->continues_record = false;
    put_byte(out, CBOR_ARRAY | (1 + field_count));
    put_byte(out, type);
}

static void put_code_ranges(printer *out, const scfw_config *config) {
    enum { RANGE_FIELDS = 2 + SCFW_CHECKSUM_PARTS }; /* the start, the size, the checksums */
    const uint32_t *checksum = out->recording->checksums;
    unsigned count = config->skips_checksum ? 0 : config->code_count;
    put_item(out, CBOR_ARRAY, count);
    for (unsigned i = 0; i < count; i++) {
        const scfw_range *range = &config->code[i];
        put_byte(out, CBOR_ARRAY | RANGE_FIELDS);
        put_uint64(out, (uintptr_t)range->start);
        put_uint64(out, scfw_range_size(range));
        for (unsigned part = 0; part < SCFW_CHECKSUM_PARTS; part++) {
            put_item(out, CBOR_UINT, *checksum);
            checksum++;
        }
    }
}

/* The end record repeats the header, so that either is enough to read the samples by. */
static void put_description(printer *out, unsigned record_type) {
    const scfw_sampler *sampler = out->sampler;
    const scfw_config *config = sampler->config;
    scfw_compact *recording = out->recording;

    /* Assigned one by one, since an initializer may call memset. */
    uint32_t values[KEY_TICKS];
    values[KEY_VERSION] = FORMAT_VERSION;
    values[KEY_MACHINE] = ELF_MACHINE;
    values[KEY_WORD_SIZE] = SCFW_WORD;
    values[KEY_CPU] = config->cpu;
    values[KEY_CLOCK_HZ] = config->clock_hz;
    values[KEY_PERIOD] = sampler->period;
    values[KEY_DITHERED] = sampler->dither != 0;
    values[KEY_STREAMED] = recording->has_streamed;

    /* The counts must be of one moment: read them again if a sample came in between. */
    uint64_t ticks;
    do {
        ticks = sampler->ticks;
        values[KEY_SAMPLES] = recording->samples;
        values[KEY_DROPPED] = sampler->dropped;
        values[KEY_WITHOUT_ROOM] = recording->without_room;
    } while (ticks != sampler->ticks);

    /* A reader that starts here needs the threads' names again. */
    recording->threads_printed = 0;

    start_record(out, record_type, 1);
    put_byte(out, CBOR_MAP | KEY_COUNT);
    for (unsigned key = 0; key < KEY_TICKS; key++) {
        put_byte(out, key);
        put_item(out, CBOR_UINT, values[key]);
    }
    put_byte(out, KEY_TICKS);
    put_uint64(out, ticks);
    put_byte(out, KEY_CLOCK);
    put_string(out, CBOR_TEXT, sampler->clock_name);
    put_byte(out, KEY_CODE);
    put_code_ranges(out, config);
    put_byte(out, KEY_BUILD_ID);
    put_bytes(out, CBOR_BYTES, config->build_id.start, scfw_range_size(&config->build_id));
}

static void put_new_threads(printer *out) {
    scfw_compact *recording = out->recording;
    while (recording->threads_printed < recording->thread_count) {
        const scfw_thread *thread = &recording->threads[recording->threads_printed];
        recording->threads_printed++;
        start_record(out, RECORD_THREAD, 2);
        put_item(out, CBOR_UINT, recording->threads_printed); /* its number, from 1 */
        put_string(out, CBOR_BYTES, thread->name);
    }
}

/* Returns where the next group starts, and advances *sample_index past this one's samples. */
static uint8_t *put_group(printer *out, uint8_t *group, uint32_t *sample_index) {
    SCFW_BARRIER();
    const scfw_group_header *header = (const scfw_group_header *)group;
    if (header->samples == 0)
        return out->recording->ring;
    uint8_t *samples = group + sizeof *header;
    size_t size = header->size_low | ((size_t)header->size_high << 8);

    put_new_threads(out);
    start_record(out, RECORD_SAMPLES, 2);
    put_item(out, CBOR_UINT, *sample_index);
    put_bytes(out, CBOR_BYTES, samples, size);
    end_line(out);
    *sample_index += header->samples;
    SCFW_BARRIER();
    return samples + size;
}

bool scfw_compact_stream(scfw_sampler *sampler) {
    scfw_compact *recording = sampler->storage;
    recording->has_streamed = true;
    if (recording->oldest == recording->ready)
        return false;

    printer out;
    start_printing(&out, sampler);
    if (recording->groups_streamed % GROUPS_PER_HEADER == 0)
        put_description(&out, RECORD_HEADER);
    recording->groups_streamed++;
    recording->oldest = put_group(&out, recording->oldest, &recording->samples_streamed);
    end_line(&out);
    return true;
}

void scfw_compact_print(scfw_sampler *sampler) {
    scfw_compact *recording = sampler->storage;
    uint32_t sample_index = recording->samples_streamed;
    if (!sampler->running)
        scfw_close_group(recording);

    printer out;
    start_printing(&out, sampler);
    put_description(&out, RECORD_HEADER);
    uint8_t *group = recording->oldest;
    const uint8_t *end = recording->ready;
    while (group != end)
        group = put_group(&out, group, &sample_index);

    /* All names once more, in case their lines were damaged. */
    recording->threads_printed = 0;
    put_new_threads(&out);
    put_description(&out, RECORD_END);
    end_line(&out);
}
