/* The doubts about stacks that are truncated or guessed. */
#ifndef SCFW_PROFILE_STACK_DOUBTS_H
#define SCFW_PROFILE_STACK_DOUBTS_H

#include "profile/profile.h"

/* Adds one for each cause. `all_samples` are those of the profile. */
bool doubt_truncated_stacks(doubt_list *doubts, const stack_quality *quality, uint64_t all_samples);
bool doubt_approximate_stacks(doubt_list *doubts, const stack_quality *quality);

#endif
