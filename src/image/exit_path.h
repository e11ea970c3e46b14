/* Finds where a function keeps its return address by following its instructions to a return.
 * Compilers leave epilogues out of CFI, and assembly routines often have none. */
#ifndef SCFW_IMAGE_EXIT_PATH_H
#define SCFW_IMAGE_EXIT_PATH_H

#include "image/debug_info.h"

/* With `straight_only`, succeeds only in an epilogue: no branch and no call before the return,
 * or before a tail call. */
bool rule_from_exit_path(const image *program, uint64_t address, bool straight_only,
                         frame_rule *rule);

#endif
