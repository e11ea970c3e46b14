/* Finds the stacks that end before their root. Zephyr's unwinders do not say when they give up. */
#ifndef SCFW_UNWIND_EARLY_END_H
#define SCFW_UNWIND_EARLY_END_H

#include "unwind/chain.h"

/* Whether the last frame has a caller, and the code shows why the walk may not have got to it. The
 * chain must not be empty. */
bool walk_ended_early(const chain *frames, bool *ended_early);

#endif
