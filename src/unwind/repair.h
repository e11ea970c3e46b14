/* Takes out of a chain what a target's unwinder wrongly put in. */
#ifndef SCFW_UNWIND_REPAIR_H
#define SCFW_UNWIND_REPAIR_H

#include "unwind/chain.h"

/* What the link register is worth at a PC, to an unwinder that then follows frame pointers. */
typedef enum {
    LINK_IRRELEVANT, /* no such unwinder, or no means to tell */
    LINK_NEEDED,     /* the frame chain skips the caller, which the register holds */
    LINK_REDUNDANT,  /* the chain starts with the caller */
    LINK_UNDECIDED,
} link_worth;

bool link_worth_at(const place *leaf, link_worth *worth);
bool drop_stale_link(chain *frames);
/* An interrupt's stack ends at its handler, though frame pointers lead on into the thread. */
bool cut_at_handler(chain *frames);
/* Keeps the candidates of a stack scan that form the best chain of calls. */
bool prune_scan(chain *frames);

#endif
