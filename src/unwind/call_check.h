/* What the code bytes say about one frame, and about two frames that follow each other. */
#ifndef SCFW_UNWIND_CALL_CHECK_H
#define SCFW_UNWIND_CALL_CHECK_H

#include "image/routine.h"
#include "unwind/chain.h"

typedef enum { FIT_UNTESTED, FIT_GOOD, FIT_BAD } address_fit;

/* A PC has to be at an instruction's start, and a return address has to follow a call. */
bool frame_fit(const place *at, address_fit *result);

/* Whether the place's function ends in a return from a trap. */
bool handles_traps(const place *at, bool *answer);

/* Whether the call before `caller` can lead to `callee`, with at most `missing_frames` between
 * them. Without code the answer is maybe; after no call it is no. */
bool caller_reach(const place *caller, const place *callee, unsigned missing_frames, reach *answer);

#endif
