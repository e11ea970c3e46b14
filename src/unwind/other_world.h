/* Samples that a Cortex-M with TrustZone took in the other security state. Their registers are out
 * of the sampler's reach, so they have a stand-in for the PC, and the stack of its own state. */
#ifndef SCFW_UNWIND_OTHER_WORLD_H
#define SCFW_UNWIND_OTHER_WORLD_H

#include "unwind/chain.h"

/* No code can lie there. docs/compact-format.md specifies them. */
#define PC_IN_SECURE_WORLD 0xfefffffeU
#define PC_IN_NON_SECURE_WORLD 0xfefffffcU

static inline bool is_in_other_world(uint64_t pc) {
    return pc == PC_IN_SECURE_WORLD || pc == PC_IN_NON_SECURE_WORLD;
}

/* In the frame of a function that has called secure code. Each is tried with a whole unwinding, so
 * this bounds the time, against frames that are larger still. */
enum { MOST_STALE_WORDS = 48 };

/* A call that may lead to the other state. The addresses are as recorded ones would be. */
typedef struct {
    uint64_t address; /* 0 if there is none */
    uint64_t return_address;
    bool is_one_of_several; /* in its function */
} world_call;

/* The return address of the call into secure code is not on the stack. The next one outwards is,
 * and shows which function was running. This finds the call in that function. */
bool find_call_to_secure_world(const image_list *images, uint64_t outer_return_address,
                               world_call *found);

/* Leaves the callers without the stand-in, which may be no frames at all. */
bool keep_callers_of_other_world(const image_list *images, chain *frames);

#endif
