/* Writes the records that docs/compact-format.md specifies, or their parts, for both printers. */
#ifndef SCFW_TARGET_SRC_COMPACT_RECORDS_H
#define SCFW_TARGET_SRC_COMPACT_RECORDS_H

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

/* How long a reader that joins a stream waits for a header, against the bytes it costs. */
enum { GROUPS_PER_HEADER = 16 };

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
    VERSION_1_KEY_COUNT,
    KEY_TIME_UNIT = VERSION_1_KEY_COUNT,
    KEY_LONGEST_DELAY,
    KEY_SAMPLING_TICKS,
    KEY_MISSES_SLEEP,
    KEY_CPU_COUNT,
};

/* A description's keys up to KEY_CLOCK. */
static void put_counts_and_clock(printer *out, const scfw_sampler *sampler, uint32_t version) {
    const scfw_config *config = sampler->config;
    const scfw_compact *recording = sampler->storage;

    /* Assigned one by one, since an initializer may call memset. */
    uint32_t values[KEY_TICKS];
    values[KEY_VERSION] = version;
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

    for (unsigned key = 0; key < KEY_TICKS; key++) {
        put_byte(out, key);
        put_item(out, CBOR_UINT, values[key]);
    }
    put_byte(out, KEY_TICKS);
    put_uint64(out, ticks);
    put_byte(out, KEY_CLOCK);
    put_string(out, CBOR_TEXT, sampler->clock_name);
}

static void put_code_range(printer *out, const scfw_range *range, const uint32_t *checksums) {
    enum { RANGE_FIELDS = 2 + SCFW_CHECKSUM_PARTS }; /* the start, the size, the checksums */
    put_byte(out, CBOR_ARRAY | RANGE_FIELDS);
    put_uint64(out, (uintptr_t)range->start);
    put_uint64(out, scfw_range_size(range));
    for (unsigned part = 0; part < SCFW_CHECKSUM_PARTS; part++)
        put_item(out, CBOR_UINT, checksums[part]);
}

static void put_build_id(printer *out, const scfw_config *config) {
    put_byte(out, KEY_BUILD_ID);
    put_bytes(out, CBOR_BYTES, config->build_id.start, scfw_range_size(&config->build_id));
}

/* The first thread whose name has not been printed since the last header. */
static void put_next_thread(printer *out, scfw_compact *recording) {
    const scfw_thread *thread = &recording->threads[recording->threads_printed];
    recording->threads_printed++;
    start_record(out, RECORD_THREAD, 2);
    put_item(out, CBOR_UINT, recording->threads_printed); /* its number, from 1 */
    put_string(out, CBOR_BYTES, thread->name);
}

/* Returns the group's end, and advances *sample_index past its samples. */
static uint8_t *put_samples(printer *out, uint8_t *group, uint32_t *sample_index) {
    const scfw_group_header *header = (const scfw_group_header *)group;
    uint8_t *samples = group + sizeof *header;
    size_t size = scfw_group_size(header);
    start_record(out, RECORD_SAMPLES, 2);
    put_item(out, CBOR_UINT, *sample_index);
    put_bytes(out, CBOR_BYTES, samples, size);
    *sample_index += header->samples;
    return samples + size;
}

#endif
