/* Finds the samples that lost lines have joined from two. */
#ifndef SCFW_MATCH_SPLICE_H
#define SCFW_MATCH_SPLICE_H

#include "stream/sink.h"
#include "unwind/chain.h"

/* Takes them out of the batch, and adds their number to *dropped. */
bool drop_splices(sample_batch *batch, chain *scratch, uint64_t *dropped);

#endif
