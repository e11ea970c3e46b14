/* The compact way to record: a fraction of printbuf's bytes, with checksums, thread names and
 * the firmware's identity. docs/compact-format.md specifies what it prints. */
#ifndef SCFW_SCFW_COMPACT_H
#define SCFW_SCFW_COMPACT_H

#include "scfw_sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Only a method that the firmware names takes flash. */
typedef struct scfw_stack_method scfw_stack_method;
extern const scfw_stack_method scfw_sparse_stacks, scfw_walked_stacks;

/* Frame pointers; on Cortex-M, a scan. */
#define SCFW_STACKS_WALKED (&scfw_walked_stacks)
#ifdef __aarch64__
#define SCFW_STACKS_DEFAULT SCFW_STACKS_WALKED
#else
/* Stack words that the host unwinds; needs only -g. */
#define SCFW_STACKS_SPARSE (&scfw_sparse_stacks)
#define SCFW_STACKS_DEFAULT SCFW_STACKS_SPARSE
#endif

/* Begins an empty recording, and computes the code's checksum. `buffer` holds `size` bytes, of
 * which about 120 words are bookkeeping. False if it is too small. */
bool scfw_compact_init(scfw_sampler *sampler, const scfw_config *config,
                       const scfw_stack_method *method, uintptr_t *buffer, size_t size);

/* While recording, from a thread or the main loop: prints one group of samples, if one is ready,
 * and frees its room. Returns whether it did. */
bool scfw_compact_stream(scfw_sampler *sampler);

/* After stopping: prints what the buffer holds, and the totals. It erases nothing, and a log with
 * the dump in it twice counts each sample once. */
void scfw_compact_print(scfw_sampler *sampler);

#ifdef __cplusplus
}
#endif

#endif
