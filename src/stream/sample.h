/* The sample, which every stage takes and hands on. */
#ifndef SCFW_STREAM_SAMPLE_H
#define SCFW_STREAM_SAMPLE_H

#include "base/table.h"
#include "stream/truncation.h"

/* Frames in a stack. Far beyond any firmware, and small enough for buffers of this size. */
enum { DEPTH_LIMIT = 4096 };

#define NO_TIME UINT64_MAX

typedef VEC(uint64_t) word_list;

/* A count of samples. The weight differs from it where an input has periods of its own. */
typedef struct {
    uint64_t count, weight;
} tally;

/* The target sends no stack address, so in a snapshot all stacks end at SNAPSHOT_STACK_TOP, where
 * no code lies. A word within SNAPSHOT_STACK_REACH of that points into the stack. */
#define SNAPSHOT_STACK_TOP ((uint64_t)1 << 62)
#define SNAPSHOT_STACK_REACH ((uint64_t)1 << 32)
/* A word that the target did not keep, being neither a code address nor a stack address. */
#define SNAPSHOT_NOTHING UINT64_MAX
/* Any of Cortex-M's EXC_RETURN values. */
#define SNAPSHOT_EXCEPTION_RETURN (UINT64_MAX - 2)

typedef struct {
    uint64_t address, value;
} stack_word;

typedef struct {
    uint64_t pc, sp, frame_pointer, link_register, second_link_register;
} snapshot_registers;

/* What the sparse sampler keeps for the host to unwind. */
typedef struct stack_snapshot {
    snapshot_registers registers;
    const stack_word *words; /* by address, from SP up */
    size_t word_count;
    /* With SAMPLE_IN_SYSTEM_CALL: the code that made the call, and the flags of its stack. */
    const struct stack_snapshot *caller;
    uint32_t caller_flags;
} stack_snapshot;

enum {
    /* The target says these four, with these very bits in both of its formats. */
    SAMPLE_SCANNED = 1 << 0,   /* the addresses are candidates from a stack scan, some stale */
    SAMPLE_TRUNCATED = 1 << 1, /* the stack ends before its root */
    SAMPLE_INTERRUPT = 1 << 2,
    SAMPLE_LINKED = 1 << 3, /* a scan's first candidate is the link register */
    SAMPLE_TARGET_FLAGS = SAMPLE_SCANNED | SAMPLE_TRUNCATED | SAMPLE_INTERRUPT | SAMPLE_LINKED,

    /* A reader adds these. */
    SAMPLE_MARKED = 1 << 4,  /* the last address is no frame, but the word that held those flags */
    SAMPLE_SUSPECT = 1 << 5, /* lost lines may have joined two samples into this one */
    SAMPLE_TIMED = 1 << 6,   /* the weight is the number of nominal periods that it stands for */
    SAMPLE_MASKED = 1 << 7,  /* it fell due while interrupts were masked, and was taken late */

    /* A sample with one of the first two has no stack. The third may come with them. */
    SAMPLE_PROFILER = 1 << 8, /* in the sampler's own code */
    SAMPLE_ASLEEP = 1 << 9,   /* in sleep, while the timer stood */
    SAMPLE_IDLE = 1 << 10,    /* the application had nothing to do */
    SAMPLE_WITHOUT_STACK = SAMPLE_PROFILER | SAMPLE_ASLEEP,

    /* Later stages add these. */
    SAMPLE_UNWOUND = 1 << 11, /* on the host, so it needs no repair */
    SAMPLE_GUESSED = 1 << 12, /* unwound, with a step that no rule gave */
    SAMPLE_FLAWED = 1 << 13,  /* an address does not fit the code, which speaks against the ELF */
    /* The code has shown frames to be impossible, so the stack was repaired or cut. */
    SAMPLE_SLIPPED = 1 << 14, /* at a place where unwinders are known to go wrong */
    SAMPLE_GARBLED = 1 << 15, /* elsewhere, as line noise would do it */
    SAMPLE_FINDINGS = SAMPLE_FLAWED | SAMPLE_SLIPPED | SAMPLE_GARBLED,

    SAMPLE_IN_SYSTEM_CALL = 1 << 16, /* from a reader: it has two stacks (system_call.h) */
};

/* Three bits of the flags, from this one up, say why a stack that the host has unwound is
 * SAMPLE_TRUNCATED. */
enum { SAMPLE_TRUNCATION_SHIFT = 24 };

/* A capture's reader gives addresses, a snapshot or a flag that says why it has neither, and the
 * symbolizer then sets `stack`. An importer's samples have names already, so it gives only `stack`.
 */
typedef struct {
    uint64_t time_ns;   /* on the capture's own clock, or NO_TIME */
    uint64_t period_ns; /* the time that the sample stands for; 0 if not known */
    tally amount;       /* 1, unless the input has added samples up or weighed them */
    const char *thread; /* NULL if the capture names none */
    const stack_snapshot *snapshot;
    const uint64_t *addresses; /* leaf first */
    uint32_t depth;            /* of `addresses` */
    uint32_t cpu;
    uint32_t flags;
    id stack; /* in the profile; it includes the thread and the CPU */
} sample;

/* One sample at no known time, for a reader to fill in. */
static inline sample blank_sample(void) {
    return (sample){.time_ns = NO_TIME, .amount = {.count = 1, .weight = 1}, .stack = NO_ID};
}

/* For making keys. `size` is in bytes, and a multiple of a word's. */
bool append_words(word_list *key, const void *bytes, size_t size);
/* Appends the sample's flags and its addresses or snapshot: all that decides its frames. */
bool sample_append_key(const sample *raw, word_list *key);

#endif
