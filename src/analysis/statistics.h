/* Confidence intervals for shares of samples. Shares run from 0 to 1. */
#ifndef SCFW_ANALYSIS_STATISTICS_H
#define SCFW_ANALYSIS_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double hits, samples;
} proportion;

typedef struct {
    double low, high;
} interval;

static inline double share_of(proportion seen) {
    return seen.samples > 0 ? seen.hits / seen.samples : 0;
}

static inline bool excludes_zero(interval bounds) {
    return bounds.low > 0 || bounds.high < 0;
}

/* The bounds in an interval of which both ends matter. */
enum { TWO_SIDED = 2 };

/* The normal quantile at which `bounds` one-sided bounds all hold with the given confidence
 * (Bonferroni). The functions below take it as `critical`. */
double critical_value(double confidence, size_t bounds);
/* Wilson's score interval, with the continuity correction that keeps it sound for small counts. */
interval share_interval(proportion seen, double critical);
/* For after minus before: Newcombe's combination of the two score intervals. */
interval change_interval(proportion before, proportion after, double critical);
/* The larger distance from the share to an end of its interval. */
double margin_of_error(proportion seen, double critical);

#endif
