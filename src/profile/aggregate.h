/* The consumer that adds the stream's samples up in a profile. */
#ifndef SCFW_PROFILE_AGGREGATE_H
#define SCFW_PROFILE_AGGREGATE_H

#include "profile/profile.h"
#include "stream/dump_notes.h"

/* Starts zeroed but for `model`. */
typedef struct {
    profile *model;
    dump_notes recordings; /* a rate_group for each, since a rate is final only at the end */
} aggregator;

sample_sink aggregate_sink(aggregator *adding);
void aggregator_free(aggregator *adding);

#endif
