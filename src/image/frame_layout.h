/* Where a function has its return address and its caller's frame pointer at one instruction, and
 * how an instruction changes that. Offsets count from the frame's top, which is SP at the entry. */
#ifndef SCFW_IMAGE_FRAME_LAYOUT_H
#define SCFW_IMAGE_FRAME_LAYOUT_H

#include "image/debug_info.h"

/* Where the value is that a register had at the entry. */
typedef struct {
    int32_t slot;       /* the offset of its stack word; 0 if it has none */
    uint32_t registers; /* the set of those that hold it; empty while it has a slot */
} entry_value;

#define UNKNOWN_DEPTH INT32_MIN

typedef struct {
    int32_t depth; /* of SP below the top, or UNKNOWN_DEPTH */
    entry_value return_address, frame_pointer;
} frame_layout;

frame_layout layout_at_entry(const arch *rules);
/* The depth is unknown unless the rule starts from SP. */
frame_layout layout_of_rule(const arch *rules, const frame_rule *rule);
/* The depth has to be known. A value that no sample would hold is given as in NO_REGISTER. */
frame_rule rule_of_layout(const arch *rules, const frame_layout *layout);

/* A call is taken to come back with SP as it was. */
void layout_apply(frame_layout *layout, const image *program, const instruction *step);

/* A helper is straight code that a function calls through the second link register, and that works
 * on that function's frame: __riscv_save_N, or what a compiler has outlined.
 *
 * Applies the helper at `entry` up to the instruction at `stop`. False if it does not get there. */
bool layout_apply_helper(frame_layout *layout, const image *program, uint64_t entry, uint64_t stop);
#define HELPER_RETURN UINT64_MAX /* as `stop`: all of it */

#endif
