/* What the command line asks `record` to do. */
#ifndef SCFW_HOST_RECORD_PLAN_H
#define SCFW_HOST_RECORD_PLAN_H

#include "arguments.h"
#include "link/link.h"

#include "base/pattern.h"

typedef struct {
    link_settings link;
    int64_t duration_ms; /* of a round; 0 if it is open-ended */
    int64_t limit_ms;    /* for an open-ended recording */
    uint64_t hz, rounds;
    const char *send, *record_arguments;
    pattern *until;
    bool listens, buffers;
} record_plan;

/* Free `until` whether or not this succeeds. */
exit_status read_plan(const arguments *given, record_plan *plan);

#endif
