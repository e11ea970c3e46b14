/* Tells the live return addresses of a stack scan from the stale ones. */
#ifndef SCFW_UNWIND_PRUNE_H
#define SCFW_UNWIND_PRUNE_H

#include "unwind/chain.h"

/* Keeps the candidates that form the best chain of calls. */
bool prune_scan(chain *frames);

#endif
