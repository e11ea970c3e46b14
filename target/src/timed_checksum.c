/* Computes the code's checksums in steps, once for all recordings. */
#include "timed.h"

#if SCFW_REAL_TIME

/* At about 18 instructions each. */
enum { BYTES_PER_STEP = 16 };

static uint32_t *checksums_of(const scfw_console *console) {
    const scfw_compact *recording = console->sampler.storage;
    return recording->checksums;
}

/* Of the finished checksums, and of the one under way. */
static uint32_t sum_so_far(const scfw_console *console) {
    uint32_t count = console->checksum_part;
    if (console->checksum_offset > 0)
        count++;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += checksums_of(console)[i];
    return sum;
}

void scfw_check_kept_checksums(scfw_console *console) {
    if (sum_so_far(console) == console->checksum_sum)
        return;
    console->checksum_part = 0;
    console->checksum_offset = 0;
    console->checksum_sum = 0;
}

bool scfw_has_checksums(const scfw_console *console) {
    const scfw_config *config = console->setup->config;
    uint32_t part_count = (uint32_t)config->code_count * SCFW_CHECKSUM_PARTS;
    return config->skips_checksum || console->checksum_part >= part_count;
}

void scfw_checksum_step(scfw_console *console) {
    uint32_t part = console->checksum_part;
    const scfw_range *range = &console->setup->config->code[part / SCFW_CHECKSUM_PARTS];
    size_t part_size = scfw_part_size(range);
    uintptr_t start = (uintptr_t)range->start + part % SCFW_CHECKSUM_PARTS * part_size;
    uintptr_t end = start + part_size;
    if (end > (uintptr_t)range->end)
        end = (uintptr_t)range->end;

    /* The checksum of no bytes is 0. */
    uint32_t *checksum = &checksums_of(console)[part];
    uint32_t before = console->checksum_offset > 0 ? *checksum : 0;
    uint32_t crc = ~before;
    uintptr_t address = start + console->checksum_offset;
    for (unsigned i = 0; i < BYTES_PER_STEP && address < end; i++) {
        crc = scfw_crc_byte(crc, scfw_code_byte(address));
        address++;
    }
    *checksum = ~crc;
    console->checksum_sum += ~crc - before;

    console->checksum_offset += BYTES_PER_STEP;
    if (address >= end) {
        console->checksum_part++;
        console->checksum_offset = 0;
    }
}

#endif
