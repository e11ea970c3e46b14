/* Compares what a recording says about itself with what has arrived. */
#ifndef SCFW_CAPTURE_COMPACT_LOSSES_H
#define SCFW_CAPTURE_COMPACT_LOSSES_H

#include "capture/compact/delivery.h"

/* Adds the doubts about a recording that is over, and notes whether it is damaged. */
bool doubt_recording(compact_dump *dump);

#endif
