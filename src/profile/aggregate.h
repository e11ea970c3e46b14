/* The consumer that adds named samples up in a profile. */
#ifndef SCFW_PROFILE_AGGREGATE_H
#define SCFW_PROFILE_AGGREGATE_H

#include "profile/profile.h"
#include "stream/sink.h"

sample_sink aggregate_sink(profile *model);

#endif
