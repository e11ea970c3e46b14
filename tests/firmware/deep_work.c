/* A workload that spends its time about STACK_BYTES deep, where only the inner frames change. */
#include "work.h"

#include <stdint.h>

#ifndef STACK_BYTES
#define STACK_BYTES 900
#endif

enum {
    /* With the saved registers, a frame then takes about 64 bytes. */
    VALUE_COUNT = 10,
    /* Most of the time goes to the leaf, yet it returns between any two samples. */
    LEAF_TURNS = 800,
    /* As in real programs, the outer frames stay as they are from one sample to the next. */
    CHANGING_BYTES = 200,
};

/* Like real frames, these hold small numbers, large ones, and a pointer up the stack. */
typedef struct frame {
    const struct frame *caller;
    volatile unsigned values[VALUE_COUNT];
} frame;

SEPARATE static void leaf(unsigned seed) {
    for (unsigned turn = 0; turn < LEAF_TURNS; turn++)
        result += seed ^ turn;
}

static unsigned next_random(unsigned seed) {
    return seed * 1664525U + 1013904223U;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is the point. */
SEPARATE static void descend(const frame *caller, uintptr_t top, unsigned seed) {
    frame own;
    uintptr_t depth = top - (uintptr_t)&own;
    unsigned value = depth + CHANGING_BYTES >= STACK_BYTES ? seed : UINT32_MAX;
    own.caller = caller;
    for (unsigned i = 0; i < VALUE_COUNT; i++)
        own.values[i] = i % 2 ? value : i;
    if (depth >= STACK_BYTES) {
        leaf(seed);
    } else if (value > UINT32_MAX / 2) {
        /* Two places of call, so that the return addresses differ from sample to sample. */
        descend(&own, top, next_random(seed));
        result++;
    } else {
        descend(&own, top, next_random(~seed));
        result--;
    }
}

void first_thread_work(unsigned round) {
    descend(0, (uintptr_t)__builtin_frame_address(0), next_random(round));
}

void second_thread_work(unsigned round) {
    first_thread_work(~round);
}

void interrupt_work(unsigned round) {
    leaf(round);
}
