/* One clock for an output of single samples. Each recording's own starts at 0, so on this one the
 * recordings of a CPU follow each other. */
#ifndef SCFW_STREAM_JOINED_CLOCK_H
#define SCFW_STREAM_JOINED_CLOCK_H

#include "stream/dump_notes.h"

typedef struct {
    dump_notes starts; /* a uint64_t for each */
    table latest;      /* by CPU, the latest time so far */
} joined_clock;

joined_clock joined_clock_new(void);
void joined_clock_free(joined_clock *clock);

/* Changes the time of a copy of one of the batch's samples. It also takes away a period that is
 * only nominal, so that one that is left gives the rate. */
bool joined_clock_apply(joined_clock *clock, sample_batch batch, sample *copy);
void joined_clock_end_dump(joined_clock *clock, const dump_info *dump);

#endif
