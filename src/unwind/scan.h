/* Lists the words of a snapshot that may be return addresses. It needs no image. */
#ifndef SCFW_UNWIND_SCAN_H
#define SCFW_UNWIND_SCAN_H

#include "stream/sample.h"

/* Gives the sample with the PC and those words in place of its snapshot, and any other sample as
 * it is. The addresses are in `buffer`. */
sample scan_sample(const sample *raw, uint64_t buffer[DEPTH_LIMIT]);

#endif
