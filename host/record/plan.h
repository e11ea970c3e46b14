/* What the command line asks `record` to do. */
#ifndef SCFW_HOST_RECORD_PLAN_H
#define SCFW_HOST_RECORD_PLAN_H

#include "arguments.h"
#include "connection/connection.h"

#include "base/pattern.h"

typedef struct {
    connection_settings connection;
    int64_t duration_ms; /* of a round; 0 if it is open-ended */
    int64_t limit_ms;    /* the longest that an open-ended recording may take */
    uint64_t hz;
    uint64_t rounds;
    const char *workload;         /* --send, or NULL */
    const char *record_arguments; /* --record-args, or empty */
    pattern *until;               /* --until, or NULL */
    bool only_listens;
    bool is_buffered;    /* also with --trigger */
    bool awaits_trigger; /* it ends the round, which the flight recorder makes */
} record_plan;

/* Free the plan whether or not this succeeds. */
exit_status read_plan(const arguments *given, record_plan *plan);
void plan_free(record_plan *plan);

static inline bool plan_is_open_ended(const record_plan *plan) {
    return plan->duration_ms == 0;
}

#endif
