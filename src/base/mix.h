/* A step of a hash whose values are stored, and which therefore cannot change. */
#ifndef SCFW_BASE_MIX_H
#define SCFW_BASE_MIX_H

#include <stdint.h>

/* The product carries each bit upwards, and the shift brings the high half down again. */
static inline uint64_t mix(uint64_t hash, uint64_t word) {
    /* 2^64 divided by the golden ratio. It is odd, so the product loses nothing. */
    const uint64_t multiplier = 0x9e3779b97f4a7c15U;
    enum { HALF_WORD_BITS = 32 };
    uint64_t product = (hash + word + 1) * multiplier;
    return product ^ product >> HALF_WORD_BITS;
}

#endif
