/* The consumer that keeps named samples in their order, for an output that lists each one and is
 * asked for after the reading. */
#ifndef SCFW_PROFILE_HISTORY_H
#define SCFW_PROFILE_HISTORY_H

#include "stream/sink.h"

/* Starts zeroed. It takes four bytes a sample, and more for one whose amount is not 1. */
typedef struct {
    id_list stacks;     /* with a mark on those that have an amount of their own */
    VEC(tally) amounts; /* of the marked ones */
} history;

sample_sink history_sink(history *past);
/* The samples have their stack and their amount. */
bool history_replay(const history *past, const sample_sink *sink);
void history_free(history *past);

#endif
