/* Sets up a compact recording, and keeps its samples in the ring of groups. */
#include "compact.h"

enum {
    LARGEST_SAMPLE = 30000, /* keeps a group's size well within its 16 bits */
    SMALLEST_RING = 128,    /* RESERVE, and a shallow sample */

    /* A method checks its room once for each entry. What it may write after a check is an entry, a
     * 0 and five registers, which is eight varints at most. */
    LONGEST_VARINT = SCFW_WORD + 2,
    RESERVE = 8 * LONGEST_VARINT,

    LONGEST_NAME = SCFW_NAME_SIZE - 1,
    UNKNOWN_THREAD = 0, /* the others count from 1 */
};

/* Marsaglia's, so that recording ids do not follow the dither's sequence. */
#define ID_MULTIPLIER 69069U

static bool has_name(const scfw_thread *thread, const char *name) {
    for (unsigned i = 0; i < LONGEST_NAME; i++) {
        if (thread->name[i] != name[i])
            return false;
        if (name[i] == '\0')
            break;
    }
    return true;
}

static void set_name(scfw_thread *thread, const char *name) {
    unsigned length = 0;
    while (length < LONGEST_NAME && name[length] != '\0') {
        thread->name[length] = name[length];
        length++;
    }
    thread->name[length] = '\0';
}

/* Adds the thread if it is new. It may reuse a finished one's identity, so the name counts too. */
static unsigned thread_number(scfw_compact *recording, const scfw_context *context,
                              unsigned limit) {
    const char *name = context->thread_name ? context->thread_name : "";
    scfw_thread *thread = recording->threads;
    unsigned count = recording->thread_count;
    for (unsigned number = 1; number <= count; number++) {
        if (thread->identity == context->thread && has_name(thread, name))
            return number;
        thread++;
    }
    if (count == limit)
        return UNKNOWN_THREAD;

    thread->identity = context->thread;
    set_name(thread, name);
    SCFW_BARRIER();
    recording->thread_count = count + 1;
    return count + 1;
}

static unsigned sample_kind(const scfw_sampler *sampler, const scfw_context *context) {
    if (context->in_interrupt)
        return SCFW_INTERRUPT;
    unsigned thread = UNKNOWN_THREAD;
    if (context->thread)
        thread = thread_number(sampler->storage, context, sampler->config->thread_limit);
    return thread << SCFW_KIND_THREAD_SHIFT;
}

void scfw_close_group(scfw_compact *recording) {
    uint8_t *group = recording->ready;
    if (recording->group_samples > 0) {
        scfw_group_header *header = (scfw_group_header *)group;
        size_t size = (size_t)(recording->next - group) - sizeof *header;
        header->samples = (uint8_t)recording->group_samples;
        header->size_low = (uint8_t)size;
        header->size_high = (uint8_t)(size >> 8);
        SCFW_BARRIER();
        recording->ready = recording->next;
    }
    recording->group_samples = 0;
    recording->remembered = 0;
    recording->last_kind = 0;
}

/* Adds the sample to the open group. False if it does not fit there; the group must then be closed,
 * since the method may have forgotten the sample before. */
static bool append(const scfw_sampler *sampler, const scfw_context *context, unsigned kind) {
    scfw_compact *recording = sampler->storage;
    uint8_t *oldest = recording->oldest;
    uint8_t *free_end = oldest > recording->next ? oldest : recording->ring_end;
    uint8_t *out = recording->next;
    if (recording->group_samples == 0)
        out += sizeof(scfw_group_header);

    ptrdiff_t room = free_end - out - RESERVE;
    if (room <= 0)
        return false;
    if (room > LARGEST_SAMPLE)
        room = LARGEST_SAMPLE;
    out = recording->method->encode(sampler, context, kind, out, out + room);
    if (!out)
        return false;

    recording->next = out;
    recording->samples++;
    recording->group_samples++;
    if (recording->group_samples >= SCFW_GROUP_SAMPLES ||
        out - recording->ready >= SCFW_GROUP_BYTES)
        scfw_close_group(recording);
    return true;
}

/* Goes on at the ring's start, if the printer has freed that. No group may be open. */
static bool wrap_around(scfw_compact *recording) {
    const uint8_t *oldest = recording->oldest;
    if (oldest <= recording->ring || oldest > recording->next)
        return false;
    scfw_group_header *end_mark = (scfw_group_header *)recording->next;
    end_mark->samples = 0;
    SCFW_BARRIER();
    recording->next = recording->ring;
    recording->ready = recording->ring;
    return true;
}

static void store_sample(scfw_sampler *sampler, const scfw_context *context) {
    scfw_compact *recording = sampler->storage;
    unsigned kind = sample_kind(sampler, context);
    /* At most two tries: after a wrap, the oldest group lies ahead. */
    while (!append(sampler, context, kind)) {
        scfw_close_group(recording);
        if (!wrap_around(recording)) {
            recording->without_room++;
            return;
        }
    }
}

static void find_code_span(scfw_compact *recording, const scfw_config *config) {
    uintptr_t lowest = UINTPTR_MAX;
    uintptr_t highest = 0;
    for (unsigned i = 0; i < config->code_count; i++) {
        uintptr_t start = (uintptr_t)config->code[i].start;
        uintptr_t end = (uintptr_t)config->code[i].end;
        if (start < lowest)
            lowest = start;
        if (end > highest)
            highest = end;
    }
    recording->code_start = lowest + SCFW_LONGEST_CALL;
    /* A call at the very end returns to `highest`, and in Thumb code to one more. */
    recording->code_end = highest + 1;
}

/* The hashes follow the recording, unless the ring needs their room more. Returns their end. */
static void *place_hashes(scfw_compact *recording, size_t spare_bytes) {
    uint8_t count = spare_bytes >= SCFW_GROUP_BYTES ? SCFW_HASHED_BLOCKS : 0;
#if SCFW_HASHED_BLOCKS
    recording->hash_limit = count;
#endif
    return scfw_hashes_of(recording) + count;
}

bool scfw_lay_out_recording(scfw_sampler *sampler, const scfw_config *config,
                            const scfw_stack_method *method, uintptr_t *buffer, size_t size) {
    size_t checksum_count = (size_t)config->code_count * SCFW_CHECKSUM_PARTS;
    size_t tables_size =
        config->thread_limit * sizeof(scfw_thread) + checksum_count * sizeof(uint32_t);
    size_t smallest_size = sizeof(scfw_compact) + tables_size + SMALLEST_RING;
    sampler->running = false;
    if (size < smallest_size)
        return false;

    scfw_compact *recording = (scfw_compact *)buffer;
    scfw_clear((uint8_t *)recording, offsetof(scfw_compact, scratch));
    recording->threads = place_hashes(recording, size - smallest_size);
    recording->checksums = (uint32_t *)(recording->threads + config->thread_limit);
    recording->ring = (uint8_t *)(recording->checksums + checksum_count);
    recording->ring_end = (uint8_t *)buffer + size;
    recording->next = recording->ring;
    recording->ready = recording->ring;
    recording->oldest = recording->ring;
    recording->method = method;

    /* There is no source of randomness, but the length of the recording before varies. */
    sampler->random = sampler->random * ID_MULTIPLIER + (uint32_t)sampler->ticks + 1;
    recording->recording_id = sampler->random + config->cpu;
    find_code_span(recording, config);

    sampler->config = config;
    sampler->record = store_sample;
    sampler->storage = recording;
    sampler->dropped = 0;
    sampler->ticks = 0;
    return true;
}

/* The CRC of up to `size` bytes from *address, which it advances, though not past `end`. */
static uint32_t crc_of_part(uintptr_t *address, uintptr_t end, size_t size) {
    uint32_t crc = SCFW_CRC_START;
    for (size_t left = size; left > 0 && *address < end; left--) {
        crc = scfw_crc_byte(crc, scfw_code_byte(*address));
        *address += 1;
    }
    return crc;
}

/* The checksums also go into the recording's id, so that the first recordings of two firmwares
 * differ. */
static void checksum_code(scfw_compact *recording, const scfw_config *config) {
    uint32_t *checksum = recording->checksums;
    for (unsigned i = 0; i < config->code_count; i++) {
        const scfw_range *range = &config->code[i];
        uintptr_t address = (uintptr_t)range->start;
        for (unsigned part = 0; part < SCFW_CHECKSUM_PARTS; part++) {
            uint32_t crc = crc_of_part(&address, (uintptr_t)range->end, scfw_part_size(range));
            recording->recording_id ^= crc;
            *checksum = ~crc;
            checksum++;
        }
    }
}

bool scfw_compact_init(scfw_sampler *sampler, const scfw_config *config,
                       const scfw_stack_method *method, uintptr_t *buffer, size_t size) {
    if (!scfw_lay_out_recording(sampler, config, method, buffer, size))
        return false;
    if (!config->skips_checksum)
        checksum_code(sampler->storage, config);
    return true;
}
