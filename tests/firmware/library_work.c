/* Signal processing that spends much of its time in the C library and in soft float. Its numbers
 * mean nothing. Where there is no library, plain loops stand in for the calls. */
#include "work.h"

#include <stddef.h>
#include <stdint.h>

#if __STDC_HOSTED__
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#endif

enum { READINGS = 12 };

typedef struct {
    int values[READINGS];
    uint64_t total;
} block;

static inline unsigned scramble(unsigned seed) {
    return (seed * 2654435761U) ^ seed >> 7;
}

static inline int clamp(int value, int limit) {
    return value > limit ? limit : value;
}

static inline int reading(unsigned seed) {
    return clamp((int)(scramble(seed) >> 12), 900000);
}

SEPARATE static void acquire(block *out, unsigned seed) {
    for (unsigned i = 0; i < READINGS; i++)
        out->values[i] = reading(seed * 31 + i);
    out->total = (uint64_t)scramble(seed) << 20;
}

SEPARATE static int by_value(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

SEPARATE static int median(const block *in) {
    int sorted[READINGS];
#if __STDC_HOSTED__
    /* A size that varies makes this a real call. */
    memcpy(sorted, in->values, sizeof sorted - (result & 1));
    qsort(sorted, READINGS, sizeof *sorted, by_value);
#else
    for (int i = 0; i < READINGS; i++) {
        int at = i;
        for (; at && by_value(&sorted[at - 1], &in->values[i]) > 0; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = in->values[i];
    }
#endif
    return sorted[READINGS / 2];
}

SEPARATE static unsigned energy(const block *in) {
#if __STDC_HOSTED__
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += in->values[i] / 3.7;
    float gain = sinf((float)sum * 1e-6F);
    return (unsigned)(sqrt(sum) + gain * 8 + 9);
#else
    return scramble((unsigned)in->values[0]);
#endif
}

SEPARATE static unsigned average(const block *in, unsigned count) {
    return (unsigned)(in->total / (count | 1)) + (unsigned)(in->total % 1000003);
}

SEPARATE static unsigned format_report(unsigned value) {
#if __STDC_HOSTED__
    char line[48];
    memset(line, ' ', sizeof line - (value & 3));
    snprintf(line, sizeof line, "%u:%x %s", value, value, "ok");
    return (unsigned)(strlen(line) + strtoul(line, NULL, 10));
#else
    return scramble(value);
#endif
}

SEPARATE static void analyse(const block *in, unsigned round) {
    result += (unsigned)median(in);
    result += energy(in);
    result += average(in, round);
}

SEPARATE static void process_channel(unsigned channel, unsigned round) {
    block data;
    acquire(&data, channel + round);
    analyse(&data, round);
}

SEPARATE static void process_bank(unsigned channels, unsigned round) {
    if (channels > 1)
        process_bank(channels - 1, round);
    process_channel(channels, round);
    result++; /* prevents a tail call */
}

SEPARATE static void publish(unsigned round) {
    block data;
    acquire(&data, round);
    result += format_report(average(&data, round));
}

SEPARATE static void publish_all(unsigned topics, unsigned round) {
    if (topics > 1)
        publish_all(topics - 1, round + 1);
    publish(round);
    result++; /* prevents a tail call */
}

void first_thread_work(unsigned round) {
    process_bank(1 + round % 5, round);
}

void second_thread_work(unsigned round) {
    publish_all(1 + round % 6, round);
}

void interrupt_work(unsigned round) {
    block data;
    for (unsigned i = 0; i < 3; i++) {
        acquire(&data, round + i);
        result += (unsigned)median(&data);
    }
}
