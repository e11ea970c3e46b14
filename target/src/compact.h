/* A compact recording, which the interrupt fills and the printer empties.
 *
 * The caller's buffer holds an scfw_compact, hashes, the threads, the code's checksums, and then a
 * ring of groups. A group is a header and some samples, each encoded as its difference from the one
 * before. docs/compact-format.md specifies the samples. */
#ifndef SCFW_TARGET_SRC_COMPACT_H
#define SCFW_TARGET_SRC_COMPACT_H

#include "scfw_compact.h"
#include "scfw_real_time.h"
#include "stack.h"

enum {
    SCFW_CHECKSUM_PARTS = 8, /* of each code range, so that the host can say where code differs */
    SCFW_NAME_SIZE = 24,     /* with its NUL; a longer name is cut */
    /* More would cost RAM, and fewer would make deep stacks repeat their entries on the wire. */
    SCFW_SCRATCH_WORDS = 96,
    /* A group closes at either limit. A longer one would save bytes, since its first sample is
     * whole, but a damaged line loses all of it. */
    SCFW_GROUP_SAMPLES = 32,
    SCFW_GROUP_BYTES = 480,
};

/* Enough for 1 KiB of a 32-bit stack. Thumb-1 cores have the least flash, and do without, as does
 * a build that has asked for the smaller sampler. */
#if !SCFW_REAL_TIME || (defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1)
#define SCFW_HASHED_BLOCKS 0
#else
#define SCFW_HASHED_BLOCKS 16
#endif

/* A sample's kind is its flags (stack.h), this bit, and above them the number of its thread. */
enum { SCFW_KIND_SPARSE = 1 << 4, SCFW_KIND_THREAD_SHIFT = 5 };

/* A varint has 7 bits in each byte, lowest first. The top bit says that more follow. */
enum { SCFW_VARINT_BITS = 7, SCFW_VARINT_MORE = 1 << SCFW_VARINT_BITS };

/* Made of bytes, since a group may start anywhere in the ring. */
typedef struct {
    uint8_t samples;             /* 0 is no group: the next one is at the ring's start */
    uint8_t size_low, size_high; /* of the samples that follow, in bytes */
} __attribute__((packed)) scfw_group_header;

typedef struct {
    const void *identity;
    char name[SCFW_NAME_SIZE];
} scfw_thread;

struct scfw_stack_method {
    /* Writes one sample at `out` and returns its end, or NULL if there is no room. It may pass
     * `limit` by one entry and the registers. */
    uint8_t *(*encode)(const scfw_sampler *sampler, const scfw_context *context, unsigned kind,
                       uint8_t *out, const uint8_t *limit);
};

/* Neither side needs a lock: only the interrupt moves `ready`, and only the printer `oldest`. */
typedef struct {
#if SCFW_HASHED_BLOCKS
    /* The blocks of the stack of the sample before, from its top (stack_hash.h). */
    uint16_t hashed_blocks; /* a bit for each that has a hash */
    uint8_t hash_limit;     /* 0 in a small buffer, which has no hashes */
#endif

    /* The printer's. */
    bool has_streamed; /* early, since Thumb-1 reaches only 32 bytes with a load of a byte */
    uint32_t recording_id;
    uint32_t lines_printed, samples_streamed, groups_streamed;
    unsigned threads_printed; /* since the last header */

    uint8_t *ring, *ring_end;
    uint8_t *volatile oldest; /* the first group that has not been streamed */
    uint8_t *volatile ready;  /* the end of the closed groups, and the start of the open one */
    uint8_t *next;            /* the end of the open group */
    unsigned group_samples;   /* in the open group */

    /* The sample before, if it is in the open group. */
    unsigned remembered; /* how many of its entries `scratch` holds */
    unsigned last_kind;
    const uintptr_t *last_top;

    volatile uint32_t samples;      /* stored so far */
    volatile uint32_t without_room; /* samples lost to a full ring */
    volatile unsigned thread_count;
    scfw_thread *threads;
    uint32_t *checksums;
    uintptr_t code_start, code_end; /* one span around all return addresses, both included */
    const scfw_stack_method *method;

    uintptr_t scratch[SCFW_SCRATCH_WORDS]; /* the method's; starts with the sample before */
} scfw_compact;

static inline uint32_t *scfw_hashes_of(scfw_compact *recording) {
    return (uint32_t *)(recording + 1);
}

/* Keeps the compiler from moving the ring's bytes past the pointer that publishes them. Where
 * another CPU prints, it keeps the hardware from that too. */
#if SCFW_SMP
#define SCFW_BARRIER() __atomic_thread_fence(__ATOMIC_SEQ_CST)
#else
#define SCFW_BARRIER() __asm__ volatile("" : : : "memory")
#endif

/* Of the samples that follow, in bytes. */
static inline size_t scfw_group_size(const scfw_group_header *header) {
    return header->size_low | ((size_t)header->size_high << 8);
}

/* Whether this is no group, but says that the next one is at the ring's start. */
static inline bool scfw_is_end_of_ring(const uint8_t *group) {
    SCFW_BARRIER();
    return ((const scfw_group_header *)group)->samples == 0;
}

/* scfw_compact_init, but for the code's checksums. */
bool scfw_lay_out_recording(scfw_sampler *sampler, const scfw_config *config,
                            const scfw_stack_method *method, uintptr_t *buffer, size_t size);

/* Hands the open group to the printer. The next sample is encoded whole. */
void scfw_close_group(scfw_compact *recording);

/* CRC-32 as in zlib: start with SCFW_CRC_START, add each byte, and invert the result. */
#define SCFW_CRC_START UINT32_MAX
uint32_t scfw_crc_byte(uint32_t crc, unsigned byte);

/* `volatile` keeps the compiler from turning the loop into a call to memset. */
static inline void scfw_clear(volatile uint8_t *bytes, size_t size) {
    for (size_t i = 0; i < size; i++)
        bytes[i] = 0;
}

static inline size_t scfw_range_size(const scfw_range *range) {
    return (uintptr_t)range->end - (uintptr_t)range->start;
}

/* Of each part of a code range that has a checksum; the last ones may be shorter. */
static inline size_t scfw_part_size(const scfw_range *range) {
    return (scfw_range_size(range) + SCFW_CHECKSUM_PARTS - 1) / SCFW_CHECKSUM_PARTS;
}

#endif
