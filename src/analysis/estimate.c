#include "analysis/estimate.h"

#include <math.h>

/* Dither spreads an interval evenly over half its length either way. Such a spread has a standard
 * deviation of 1 / sqrt(12). */
static const double dither_deviation = 0.289;

estimate estimate_share(const view *shown, sample_sum hits) {
    return (estimate){.seen = proportion_in(shown, hits, shown->total)};
}

/* It is a share of all the samples, whose time is known. How many pass a filter is itself chance.
 */
estimate estimate_time(const view *shown, sample_sum hits, double unit_seconds) {
    const profile *model = shown->model;
    return (estimate){.seen = proportion_in(shown, hits, model->total),
                      /* In version 1 the rate is the one achieved, so the whole is exact. */
                      .has_nominal_periods = model->timing.recorded_ns > 0,
                      .period_worth = fraction(1, rate_of_scaled_periods(model) * unit_seconds)};
}

void estimate_allow_for(estimate *measured, scalable_sum unclear, const missing_samples *missing) {
    measured->lost = missing->lost;
    measured->unclear = unclear;
    if (missing->cut.count <= 0)
        return;
    scalable_sum misses = misses_of(measured->seen);
    measured->unclear = sum_plus(unclear, missing->cut);
    if (measured->unclear.periods > misses.periods)
        measured->unclear = misses;
}

/* A run lasts up to one sample longer than its samples say. No share depends on that. */
static scalable_sum unfinished_sample(const estimate *measured) {
    double periods = measured->seen.heaviest;
    if (measured->period_worth <= 0)
        return (scalable_sum){0};
    return (scalable_sum){.count = 1, .periods = periods, .squares = periods * periods};
}

amount amount_assuming(const estimate *measured, assumption assumed, double scale) {
    proportion part = measured->seen;
    if (assumed == ASSUME_LEAST)
        part.all = sum_plus(part.all, measured->lost);
    if (assumed == ASSUME_MOST) {
        scalable_sum unfinished = sum_times(unfinished_sample(measured), 1 / scale);
        scalable_sum unseen = sum_plus(measured->lost, unfinished);
        part.all = sum_plus(part.all, unseen);
        part.hits = sum_plus(part.hits, sum_plus(unseen, measured->unclear));
    }
    double whole = measured->period_worth > 0 ? part.all.periods * measured->period_worth : 1;
    part.hits = sum_times(part.hits, scale);
    part.all = sum_times(part.all, scale);
    amount result = {.part = part, .whole = whole};
    if (measured->has_nominal_periods)
        result.whole_error = dither_deviation * fraction(sqrt(part.all.squares), part.all.periods);
    return result;
}
