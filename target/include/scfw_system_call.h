/* For kernels that run system calls on a stack of their own: leads a sample's stack on to the code
 * that made the call. Define SCFW_SYSTEM_CALLS as 1 for the whole build, and write the function
 * below. Only the compact format has this. */
#ifndef SCFW_SCFW_SYSTEM_CALL_H
#define SCFW_SCFW_SYSTEM_CALL_H

#include "scfw_sampler.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifndef SCFW_SYSTEM_CALLS
#define SCFW_SYSTEM_CALLS 0
#endif

/* In the timer's interrupt, for each sample of a thread: whether that is in a system call.
 *
 * If so, it sets what it knows of the caller's registers, with the trapping instruction as the PC,
 * and the caller's stack. They start as 0, and a PC of 0 marks the sample as truncated. The
 * registers need not be trusted: nothing outside that stack is read.
 *
 * It also lowers the end of the kernel's stack, though not past SP, to leave out the registers that
 * the entry code has saved there. */
bool scfw_find_system_call(scfw_context *kernel, scfw_context *caller);

#ifdef __cplusplus
}
#endif

#endif
