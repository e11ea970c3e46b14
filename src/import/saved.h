/* Reads a profile that `-o profile.cbor` saved. */
#ifndef SCFW_IMPORT_SAVED_H
#define SCFW_IMPORT_SAVED_H

#include "base/source.h"
#include "profile/profile.h"

bool is_saved_profile(span head);
bool read_saved_profile(source *in, profile *model);

#endif
