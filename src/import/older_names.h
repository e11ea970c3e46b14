/* Brings a function of an older saved profile to today's naming rules, so that a baseline still
 * compares with a new capture of the same firmware. */
#ifndef SCFW_IMPORT_OLDER_NAMES_H
#define SCFW_IMPORT_OLDER_NAMES_H

#include "profile/profile.h"

/* Leaves a function alone that lacks its name or its symbol, as in a damaged file. */
bool update_older_name(profile *model, function *saved);

#endif
