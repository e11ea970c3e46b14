/* Where a target goes wrong that unwinds by .ARM.exidx, as Zephyr's perf does on Cortex-M. A dump
 * does not say how it was unwound, so this holds for all firmware that has the table. */
#ifndef SCFW_UNWIND_TABLE_WALK_H
#define SCFW_UNWIND_TABLE_WALK_H

#include "unwind/chain.h"

/* The chain must not be empty. */
bool is_walked_by_table(const chain *frames, bool *answer);

/* Whether the PC lies in a prologue or an epilogue. The table's rule does not hold there, so the
 * walk reads the wrong word: that of a frame further out, a stale one, or no address at all. */
bool table_walk_slips_at(const place *leaf, bool *slips);

enum { NO_SLIP = 0 };

/* How many frames are right in spite of such a slip: the leaf, and its caller if the link register
 * holds that throughout. NO_SLIP if the PC lies elsewhere. */
bool count_frames_before_slip(const place *leaf, size_t *count);

/* How many frames, from the leaf, the walk has found before any step by the wrong rule. */
bool count_reliable_frames(const chain *frames, size_t *count);

#endif
