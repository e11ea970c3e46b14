/* Makes a walked chain one that the code allows. A repeated frame is dropped, and a skipped one put
 * back. Where the truth is not known the chain gets an unknown frame, or is cut. */
#ifndef SCFW_UNWIND_IMPOSSIBLE_FRAMES_H
#define SCFW_UNWIND_IMPOSSIBLE_FRAMES_H

#include "unwind/chain.h"

/* If it changes anything, it adds SAMPLE_SLIPPED or SAMPLE_GARBLED to the chain's flags. */
bool remove_impossible_frames(chain *frames);

#endif
