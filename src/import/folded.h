/* Folded stacks as input: "root;...;leaf COUNT". */
#ifndef SCFW_IMPORT_FOLDED_H
#define SCFW_IMPORT_FOLDED_H

#include "stream/reader.h"

extern const input_format folded_format;

#endif
