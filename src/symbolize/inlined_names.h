/* The names of inlined functions that a profile's frames do not give. */
#ifndef SCFW_SYMBOLIZE_INLINED_NAMES_H
#define SCFW_SYMBOLIZE_INLINED_NAMES_H

#include "symbolize/function_finder.h"

/* Adds to the profile's image_functions and other_names, for the finder's image. */
bool note_inlined_names(function_finder *finder);

#endif
