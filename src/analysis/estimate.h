/* How much some samples amount to, as a share or as time, and what the missing ones could add. */
#ifndef SCFW_ANALYSIS_ESTIMATE_H
#define SCFW_ANALYSIS_ESTIMATE_H

#include "analysis/missing.h"

typedef struct {
    proportion seen;
    double period_worth;      /* by time, what one period amounts to; 0 for a share */
    bool has_nominal_periods; /* by time: each sample's true interval is near its periods only */
    scalable_sum unclear;     /* of those seen, the misses that could be hits */
    scalable_sum lost;        /* not seen, so they could be either */
} estimate;

/* Which of the samples in doubt count as hits. */
typedef enum {
    ASSUME_SEEN,  /* none, and the lost ones are left out */
    ASSUME_LEAST, /* none */
    ASSUME_MOST,  /* all */
} assumption;

estimate estimate_share(const view *shown, sample_sum hits);
/* In units of `unit_seconds`. The profile's rate has to be known. */
estimate estimate_time(const view *shown, sample_sum hits, double unit_seconds);
/* `unclear` are the misses that have an unknown or a missing frame. */
void estimate_allow_for(estimate *measured, scalable_sum unclear, const missing_samples *missing);

/* `scale` is 1, or more to ask what that many times the samples of the same run would show. */
amount amount_assuming(const estimate *measured, assumption assumed, double scale);

static inline amount amount_seen(const estimate *measured) {
    return amount_assuming(measured, ASSUME_SEEN, 1);
}

static inline double samples_in_doubt(const estimate *measured) {
    return measured->unclear.count + measured->lost.count;
}

#endif
