/* The consumer that keeps named samples in their order, for an output that lists each one and is
 * asked for after the reading. */
#ifndef SCFW_PROFILE_HISTORY_H
#define SCFW_PROFILE_HISTORY_H

#include "stream/joined_clock.h"

/* All that is kept of a sample besides its stack. */
typedef struct {
    tally amount;
    uint64_t time_ns, period_ns;
} history_entry;

/* Starts zeroed. A sample that is like the one before takes four bytes, and four more for a time.
 * Any other takes a whole entry too. */
typedef struct {
    id_list stacks;              /* with a mark on those that have an entry */
    VEC(history_entry) entries;  /* of the marked ones */
    VEC(uint32_t) time_steps_ns; /* of the others that have a time, since the sample before */
    history_entry last;
    joined_clock clock;
} history;

/* Call it once. */
sample_sink history_sink(history *past);
/* The samples have their stack, their amount, their period and their time on a joined clock. */
bool history_replay(const history *past, const sample_sink *sink);
void history_free(history *past);

#endif
