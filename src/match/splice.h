/* Finds the samples that lost lines have joined from two. */
#ifndef SCFW_MATCH_SPLICE_H
#define SCFW_MATCH_SPLICE_H

#include "unwind/chain.h"

/* Copies the batch into `kept` without them, and counts them. */
bool drop_splices(const image_list *images, sample_batch batch, chain *scratch, word_list *kept,
                  uint64_t *dropped);

#endif
