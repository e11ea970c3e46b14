/* Adding up captures that were taken at unlike rates, so that each weighs as much as it lasted. */
#ifndef SCFW_PROFILE_RATES_H
#define SCFW_PROFILE_RATES_H

#include "profile/profile.h"

/* Whether they count as one rate. */
bool are_like_rates(double known, double other);

/* Without samples or a rate. */
rate_group rate_group_empty(void);
/* Notes samples that the profile has counted. */
bool rate_group_add(rate_group *group, id stack_id, sample_sum added);

/* For a dump or a saved profile that has been read. Leaves `group` without samples. */
bool profile_add_rate_group(profile *model, rate_group *group);

/* Once all is read. Where the rates differ, it shortens the profile's period until each capture's
 * is a multiple of it, and counts all periods anew. Counts and weights stay. */
bool profile_weigh_by_time(profile *model);

#endif
