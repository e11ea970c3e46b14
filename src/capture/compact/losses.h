/* Compares what a recording says about itself with what has arrived. */
#ifndef SCFW_CAPTURE_COMPACT_LOSSES_H
#define SCFW_CAPTURE_COMPACT_LOSSES_H

#include "capture/compact/delivery.h"

/* For a time in which nothing was recorded. */
bool doubt_gap(const compact_dump *dump, time_span gap);
/* Adds the doubts about a recording that is over, and notes whether it is damaged. */
bool doubt_recording(compact_dump *dump);

#define SHARED_ID_CAUSE                                                                            \
    "its start is missing, and its lines may be another board's or an earlier run's"

#endif
