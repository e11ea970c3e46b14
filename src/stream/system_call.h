/* A sample in a system call has two stacks: the kernel's, and that of the code that made the call.
 * No rule of unwinding leads from one to the other, so each is treated as a sample of its own. */
#ifndef SCFW_STREAM_SYSTEM_CALL_H
#define SCFW_STREAM_SYSTEM_CALL_H

#include "stream/sample.h"

/* Among a sample's addresses, this plus the caller's flags stands between the two stacks. No code
 * lies there. */
#define CALLER_FOLLOWS SNAPSHOT_STACK_TOP

/* Any other sample is all `kernel`, and its `caller` has neither addresses nor a snapshot. */
typedef struct {
    sample kernel, caller;
} sample_parts;

/* The parts point into the sample's own arrays. */
sample_parts split_at_system_call(const sample *whole);

/* Appends the caller's addresses to the kernel's, which are in `buffer`. If they do not fit, the
 * result is truncated. */
sample join_at_system_call(const sample_parts *parts, uint64_t buffer[DEPTH_LIMIT]);

#endif
