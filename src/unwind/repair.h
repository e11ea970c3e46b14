/* Puts right what a target's unwinder got wrong in a chain. */
#ifndef SCFW_UNWIND_REPAIR_H
#define SCFW_UNWIND_REPAIR_H

#include "unwind/chain.h"

/* Does all that the chain's flags call for, and adds to them. */
bool repair_chain(chain *frames);

/* Two of its steps. */
/* Drops the second address if it is a link register that adds no caller to the chain. */
bool drop_stale_link(chain *frames);
/* An interrupt's stack ends at its handler, though frame pointers lead on into the thread. */
bool cut_at_handler(chain *frames);

/* For a PC in a function. PCs of one function with equal traits are tested and repaired alike. */
bool leaf_traits(const place *leaf, uint64_t *traits);

#endif
