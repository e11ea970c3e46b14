/* Takes out of a chain what a target's unwinder wrongly put in. */
#ifndef SCFW_UNWIND_REPAIR_H
#define SCFW_UNWIND_REPAIR_H

#include "unwind/chain.h"
#include "unwind/link_worth.h"
#include "unwind/prune.h"

/* Drops the second address if it is a link register that adds no caller to the chain. */
bool drop_stale_link(chain *frames);
/* An interrupt's stack ends at its handler, though frame pointers lead on into the thread. */
bool cut_at_handler(chain *frames);

#endif
