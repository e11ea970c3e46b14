/* The times and weights in a group of version 2. docs/compact-format.md specifies them, under
 * "Time". */
#ifndef SCFW_CAPTURE_COMPACT_TIMING_H
#define SCFW_CAPTURE_COMPACT_TIMING_H

#include "base/cursor.h"
#include "capture/compact/recording.h"
#include "capture/compact/sample_store.h"

/* A head from here on starts an item, and no sample with a stack. */
enum { FIRST_ITEM_HEAD = 240 };

/* What the items so far have said. Times are in the recording's units. */
typedef struct {
    const recording *described;
    uint64_t start; /* of the group */
    uint64_t now;
    uint64_t weight;
    uint64_t late_count;  /* of the next sample; 0 if it is on time */
    bool lacks_mark_name; /* a mark's record has not come */
} group_timing;

group_timing timing_at_group_start(const recording *described);

/* Reads the interval that ends a sample, and gives the sample its time and its weight. */
void read_interval(group_timing *timing, cursor *in, sample *decoded);

/* `decoded` comes with what all of the group's samples share. Sets *is_sample if the item counts as
 * one. A malformed item sets in->overrun. */
bool read_item(group_timing *timing, unsigned head, cursor *in, sample decoded, sample_store *store,
               bool *is_sample);

double ticks_of_units(const recording *described, uint64_t units);
uint64_t nanoseconds_of_units(const recording *described, uint64_t units);
uint64_t whole_periods_in(const recording *described, uint64_t units);

#endif
