/* The random numbers of the dither. */
#ifndef SCFW_TARGET_SRC_RANDOM_H
#define SCFW_TARGET_SRC_RANDOM_H

#include "scfw_sampler.h"

/* A linear congruential generator, with the constants of Numerical Recipes. */
#define SCFW_RANDOM_MULTIPLIER 1664525U
#define SCFW_RANDOM_INCREMENT 1013904223U

static inline uint32_t scfw_next_random(scfw_sampler *sampler) {
    sampler->random = sampler->random * SCFW_RANDOM_MULTIPLIER + SCFW_RANDOM_INCREMENT;
    return sampler->random;
}

#endif
