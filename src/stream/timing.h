/* What a recording with time says about the sampler's own work. */
#ifndef SCFW_STREAM_TIMING_H
#define SCFW_STREAM_TIMING_H

#include "base/vec.h"

#include <stdint.h>

/* All 0 where no such recording is behind it. */
typedef struct {
    uint64_t recorded_ns;
    uint64_t overhead_ns;      /* of those, taken from the application */
    uint64_t longest_delay_ns; /* by which a sample was late */
} sampler_timing;

enum { NANOSECONDS_IN_A_SECOND = 1000000000 };

/* No sum goes past this, which is 146 years, so that none can overflow. */
#define LONGEST_TIME_NS ((uint64_t)1 << 62)

static inline void timing_add(sampler_timing *sum, sampler_timing added) {
    sum->recorded_ns = MIN(sum->recorded_ns + added.recorded_ns, LONGEST_TIME_NS);
    sum->overhead_ns = MIN(sum->overhead_ns + added.overhead_ns, LONGEST_TIME_NS);
    sum->longest_delay_ns = MAX(sum->longest_delay_ns, added.longest_delay_ns);
}

static inline double overhead_percent(sampler_timing timing) {
    return timing.recorded_ns ? 100 * (double)timing.overhead_ns / (double)timing.recorded_ns : 0;
}

#endif
