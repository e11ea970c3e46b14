/* Finds where a function keeps its return address by following its instructions to a return.
 * Compilers leave epilogues out of CFI, and assembly routines often have none. */
#ifndef SCFW_IMAGE_EXIT_PATH_H
#define SCFW_IMAGE_EXIT_PATH_H

#include "image/debug_info.h"

/* With `straight_only`, succeeds only in an epilogue: no branch and no call before the return. */
bool rule_from_exit_path(const image *program, uint64_t address, bool straight_only,
                         frame_rule *rule);

/* How far SP has moved down on the straight way from `entry` to `address`; false if not known. */
bool stack_used_before(const image *program, uint64_t entry, uint64_t address, int32_t *bytes);

#endif
