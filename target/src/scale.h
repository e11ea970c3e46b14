/* Converts between units without the library routine for 64-bit division, which takes more flash
 * than any function here. */
#ifndef SCFW_TARGET_SRC_SCALE_H
#define SCFW_TARGET_SRC_SCALE_H

#include <stdint.h>

enum { SCFW_MS_PER_SECOND = 1000, SCFW_US_PER_MS = 1000 };

/* value * multiplier / divisor, rounded down. The divisor is not 0. */
uint64_t scfw_scale(uint32_t value, uint32_t multiplier, uint32_t divisor);

static inline uint32_t scfw_at_most(uint64_t value, uint32_t limit) {
    return value < limit ? (uint32_t)value : limit;
}

static inline uint32_t scfw_at_least(uint32_t value, uint32_t limit) {
    return value > limit ? value : limit;
}

#endif
