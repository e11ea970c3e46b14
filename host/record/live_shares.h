/* The shares of functions and threads for --live: of late, and in all. */
#ifndef SCFW_HOST_RECORD_LIVE_SHARES_H
#define SCFW_HOST_RECORD_LIVE_SHARES_H

#include <scfw/scfw.h>

#include "base/table.h"

/* The row of the samples that name no thread, such as the profiler's own. */
#define LIVE_NO_THREAD "[no thread]"

/* The samples are cut into stretches, and the recent ones are those of the last two. */
typedef struct {
    double all;
    double this_stretch, last_stretch;
} live_weights;

typedef struct {
    bool names_inlined; /* functions, and not those that they were inlined into */
    /* By name, the live_weights of the samples that were taken in each. */
    table functions, threads;
    live_weights total;
    uint64_t samples, samples_in_stretch;
} live_shares;

typedef struct {
    const char *name; /* the live_shares' */
    double recent_percent, percent;
} live_row;

typedef VEC(live_row) live_rows;

live_shares live_shares_empty(void);
void live_shares_add(live_shares *shares, const scfw_named_sample *sample);
/* Of its functions or its threads, with the hottest of late first. The caller frees `at`. */
live_rows live_shares_rows(const live_shares *shares, const table *names);
void live_shares_free(live_shares *shares);

#endif
