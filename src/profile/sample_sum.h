/* What a profile and its views know of a set of samples. */
#ifndef SCFW_PROFILE_SAMPLE_SUM_H
#define SCFW_PROFILE_SAMPLE_SUM_H

#include "stream/sample.h"

/* A sample stands for one of the sampler's nominal periods, or for several if the sampler had
 * slowed down or the profile also has captures at a higher rate. So without such samples, `periods`
 * and `squares` equal `count`. */
typedef struct {
    uint64_t count;
    uint64_t weight;  /* what folded text prints; perf's is in events, not in periods */
    uint64_t periods; /* shares and times come from this */
    uint64_t squares; /* the sum of each sample's periods squared, for margins of error */
} sample_sum;

static inline void sum_add(sample_sum *sum, sample_sum added) {
    sum->count += added.count;
    sum->weight += added.weight;
    sum->periods += added.periods;
    sum->squares += added.squares;
}

static inline sample_sum sum_of_single_periods(tally amount) {
    return (sample_sum){.count = amount.count,
                        .weight = amount.weight,
                        .periods = amount.count,
                        .squares = amount.count};
}

/* `part` is among the samples of `whole`. */
static inline sample_sum sum_without(sample_sum whole, sample_sum part) {
    return (sample_sum){.count = whole.count - part.count,
                        .weight = whole.weight - part.weight,
                        .periods = whole.periods - part.periods,
                        .squares = whole.squares - part.squares};
}

static inline tally tally_of(sample_sum sum) {
    return (tally){.count = sum.count, .weight = sum.weight};
}

/* Whether some sample stands for another time than one period. */
static inline bool is_slowed(sample_sum sum) {
    return sum.periods != sum.count || sum.squares != sum.count;
}

#endif
