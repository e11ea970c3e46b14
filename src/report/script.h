/* What `--format script` remembers from one sample to the next. */
#ifndef SCFW_REPORT_SCRIPT_H
#define SCFW_REPORT_SCRIPT_H

#include "base/table.h"

/* Starts zeroed. */
typedef struct {
    table threads;            /* their names' ids, in the order of their thread ids */
    uint64_t samples, copies; /* written so far */
    bool has_left_out_copies;
} script_progress;

#endif
