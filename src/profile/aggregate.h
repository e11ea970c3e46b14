/* The consumer that adds the stream's samples up in a profile. */
#ifndef SCFW_PROFILE_AGGREGATE_H
#define SCFW_PROFILE_AGGREGATE_H

#include "profile/profile.h"
#include "stream/sink.h"

/* A recording's rate is final only at its end, so until then its samples are noted apart. */
typedef struct {
    const dump_info *dump;
    rate_group samples;
} open_recording;

/* Starts zeroed but for `model`. */
typedef struct {
    profile *model;
    VEC(open_recording) recordings;
} aggregator;

sample_sink aggregate_sink(aggregator *adding);
void aggregator_free(aggregator *adding);

#endif
