/* Folded stacks as input: "root;...;leaf COUNT". */
#ifndef SCFW_IMPORT_FOLDED_H
#define SCFW_IMPORT_FOLDED_H

#include "base/lines.h"
#include "profile/profile.h"

/* `start` is the beginning of the text, and `is_all` says whether it is all of it. */
bool looks_folded(span start, bool is_all);
bool read_folded(line_reader *lines, profile *model);

#endif
