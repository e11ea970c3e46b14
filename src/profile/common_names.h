/* Gives code one name in two profiles that are to be compared, though each build may show another
 * of its aliases, or fold other functions into it. */
#ifndef SCFW_PROFILE_COMMON_NAMES_H
#define SCFW_PROFILE_COMMON_NAMES_H

#include "profile/profile.h"

/* Fills the `stand_ins` of both. The names of `after` are preferred. */
bool choose_common_names(profile *before, profile *after);

#endif
