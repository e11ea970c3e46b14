/* Confidence intervals for shares of the sampled time. Shares run from 0 to 1. */
#ifndef SCFW_ANALYSIS_STATISTICS_H
#define SCFW_ANALYSIS_STATISTICS_H

#include "profile/recordings.h"
#include "profile/view.h"

/* A sample_sum that can be scaled, to ask what more samples would show. */
typedef struct {
    double count, periods, squares;
} scalable_sum;

typedef struct {
    scalable_sum hits, all;
    double heaviest; /* the most periods that one sample stands for */
} proportion;

/* A share or a time. */
typedef struct {
    proportion part;
    double whole;       /* what all the samples amount to: 1 for a share */
    double whole_error; /* the standard deviation of `whole`, as a part of it */
} amount;

typedef struct {
    double low, high;
} interval;

static inline scalable_sum sum_plus(scalable_sum first, scalable_sum second) {
    return (scalable_sum){.count = first.count + second.count,
                          .periods = first.periods + second.periods,
                          .squares = first.squares + second.squares};
}

static inline scalable_sum sum_times(scalable_sum sum, double factor) {
    return (scalable_sum){.count = sum.count * factor,
                          .periods = sum.periods * factor,
                          .squares = sum.squares * factor};
}

/* For some of the view's samples. */
static inline scalable_sum scalable_in(const view *shown, sample_sum sum) {
    scalable_sum all_copies = {
        .count = (double)sum.count, .periods = (double)sum.periods, .squares = (double)sum.squares};
    return sum_times(all_copies, worth_of_a_sample(shown->model));
}

/* `hits` are among `all`, and those among the samples of the view's profile. */
static inline proportion proportion_in(const view *shown, sample_sum hits, sample_sum all) {
    return (proportion){.hits = scalable_in(shown, hits),
                        .all = scalable_in(shown, all),
                        .heaviest = (double)shown->model->heaviest};
}

static inline scalable_sum misses_of(proportion seen) {
    return sum_plus(seen.all, sum_times(seen.hits, -1));
}

static inline double fraction(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static inline double share_of(proportion seen) {
    return fraction(seen.hits.periods, seen.all.periods);
}

static inline double value_of(amount measured) {
    return share_of(measured.part) * measured.whole;
}

static inline bool excludes_zero(interval bounds) {
    return bounds.low > 0 || bounds.high < 0;
}

/* The bounds in an interval of which both ends matter. */
enum { TWO_SIDED = 2 };

/* The normal quantile at which `bounds` one-sided bounds all hold with the given confidence
 * (Bonferroni). The functions below take it as `critical`. */
double critical_value(double confidence, size_t bounds);
/* How many samples of equal weight would be as precise, for a function that runs alike whatever the
 * weight (Kish). The intervals do not rely on that. */
double effective_samples(sample_sum all);
/* Why samples have unlike weights, in words that ", to N effective samples" can follow. */
const char *cause_of_weights(const profile *model);
/* Wilson's score interval, with the continuity correction that keeps it sound for small counts. */
interval amount_interval(amount measured, double critical);
/* For after minus before: Newcombe's combination of the two score intervals. */
interval change_interval(amount before, amount after, double critical);
/* The larger distance from the share to an end of its interval. */
double margin_of_error(proportion seen, double critical);

#endif
