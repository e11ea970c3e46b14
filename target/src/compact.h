/* The state that the compact recorder and its printer share. It lies at the buffer's start. */
#ifndef SCFW_TARGET_SRC_COMPACT_H
#define SCFW_TARGET_SRC_COMPACT_H

#include "scfw_compact.h"
#include "stack.h"

enum {
    SCFW_CHECKSUM_PARTS = 8,
    SCFW_NAME_SIZE = 24,
    SCFW_GROUP_HEADER = 3,
    SCFW_SCRATCH_WORDS = 96
};

typedef struct {
    const void *identity;
    char name[SCFW_NAME_SIZE];
} scfw_thread;

struct scfw_stack_method {
    /* Returns the sample's end, or NULL if it would reach far beyond `limit`. */
    uint8_t *(*encode)(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                       uint8_t *out, const uint8_t *limit);
};

/* The ring holds groups: a sample count, a 16-bit size, and that many bytes. A count of 0 sends
 * the reader back to the ring's start. The interrupt moves `ready`, the printer `oldest`. */
typedef struct {
    uint8_t *ring, *ring_end;
    uint8_t *volatile oldest, *volatile ready;
    uint8_t *next; /* in the open group, which starts at `ready` */
    unsigned group_samples, remembered, last_kind;
    const uintptr_t *last_top;
    volatile uint32_t samples, without_room;
    volatile unsigned thread_count;
    scfw_thread *threads;
    uint32_t *checksums;
    uintptr_t code_start, code_size; /* around all code ranges */
    const scfw_stack_method *method;

    bool has_streamed;
    uint32_t recording_id, lines, samples_streamed, groups_streamed;
    unsigned threads_printed;

    uintptr_t scratch[SCFW_SCRATCH_WORDS]; /* the previous sample, from its root */
} scfw_compact;

/* Keeps the compiler from moving the ring's bytes past the pointer that publishes them. */
#define SCFW_BARRIER() __asm__ volatile("" : : : "memory")

void scfw_close_group(scfw_compact *state);
/* CRC-32 as in zlib, without its two inversions. */
uint32_t scfw_crc_byte(uint32_t crc, unsigned byte);

static inline size_t scfw_checksum_part_size(const scfw_range *range) {
    return ((uintptr_t)range->end - (uintptr_t)range->start + SCFW_CHECKSUM_PARTS - 1) /
           SCFW_CHECKSUM_PARTS;
}

#endif
