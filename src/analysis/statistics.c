#include "analysis/statistics.h"

#include <math.h>

/* The normal tail beyond 40 is smaller than any double, so every quantile lies below it. Sixty
 * halvings narrow that to 3e-17, which is finer than a double near 1. */
static const double largest_quantile = 40;
enum { BISECTION_STEPS = 60 };

/* A count is whole and the normal curve is not, so a count of k covers k - 0.5 to k + 0.5. */
static const double continuity_correction = 0.5;
static const double no_correction = 0;

/* The chance that a standard normal variable exceeds z. */
static double normal_tail(double z) {
    return erfc(z / sqrt(2)) / 2;
}

double critical_value(double confidence, size_t bounds) {
    double error_per_bound = (1 - confidence) / (double)(bounds ? bounds : 1);
    double low = 0;
    double high = largest_quantile;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double middle = (low + high) / 2;
        if (normal_tail(middle) > error_per_bound)
            low = middle;
        else
            high = middle;
    }
    return high;
}

/* One end of Wilson's interval for k hits in n samples, the lower one for a negative z:
 *
 *     (k + z^2/2 + z sqrt(k (n - k) / n + z^2/4)) / (n + z^2)
 */
static double wilson_bound(double hits, double samples, double z) {
    double z_squared = z * z;
    double centre = hits + z_squared / 2;
    double variance = hits * (samples - hits) / samples;
    double spread = z * sqrt(variance + z_squared / 4);
    return (centre + spread) / (samples + z_squared);
}

static interval wilson_interval(double hits, double samples, double critical, double correction) {
    interval range = {.low = 0, .high = 1};
    if (hits > correction)
        range.low = wilson_bound(hits - correction, samples, -critical);
    if (hits + correction < samples)
        range.high = wilson_bound(hits + correction, samples, critical);
    return range;
}

double effective_samples(sample_sum all) {
    double periods = (double)all.periods;
    return fraction(periods * periods, (double)all.squares);
}

const char *cause_of_weights(const profile *model) {
    return has_unlike_rates(model) ? "unlike rates are weighed by time" : "the sampler slowed down";
}

/* The sum of w (w - 1) over samples of w periods, to which only the slowed ones add. */
static double excess_squares(scalable_sum sum) {
    return fmax(sum.squares - sum.periods, 0);
}

/* Suppose that the hits truly have `added` more periods than were seen, which gives them the share
 * p. With samples of w periods, the variance of the periods that are seen is then
 *
 *     (1 - p)^2 * (sum of w^2 over the hits) + p^2 * (sum of w^2 over the misses)
 *
 * which is n p (1 - p) where every w is 1. The added periods count as lying in the heaviest of the
 * misses: a function is most easily overlooked if it runs just when the sampler is slow. */
static double variance_with_more_hits(proportion seen, double added) {
    scalable_sum misses = misses_of(seen);
    double added_squares = fmin(added * seen.heaviest, added + excess_squares(misses));
    double hit_squares = seen.hits.squares + added_squares;
    double miss_squares = misses.squares * (1 - added / misses.periods);
    double p = (seen.hits.periods + added) / seen.all.periods;
    return (1 - p) * (1 - p) * hit_squares + p * p * miss_squares;
}

/* As for Wilson's interval: the largest share from which the one seen lies at most `critical`
 * standard deviations away. */
static double weighted_upper_bound(proportion seen, double critical, double correction) {
    scalable_sum misses = misses_of(seen);
    if (misses.periods <= 0)
        return 1;
    /* No w is larger than this, since (w - 1)^2 is at most w (w - 1). */
    double heaviest_miss = fmin(seen.heaviest, 1 + sqrt(excess_squares(misses)));
    double low = 0;
    double high = misses.periods;
    for (int step = 0; step < BISECTION_STEPS; step++) {
        double added = (low + high) / 2;
        double deviation = sqrt(variance_with_more_hits(seen, added));
        if (added < critical * deviation + correction * heaviest_miss)
            low = added;
        else
            high = added;
    }
    return (seen.hits.periods + high) / seen.all.periods;
}

static interval score_interval(proportion seen, double critical, double correction) {
    if (excess_squares(seen.all) <= 0)
        return wilson_interval(seen.hits.periods, seen.all.periods, critical, correction);
    proportion opposite = seen;
    opposite.hits = misses_of(seen);
    return (interval){.low = 1 - weighted_upper_bound(opposite, critical, correction),
                      .high = weighted_upper_bound(seen, critical, correction)};
}

/* How far the true amount may lie below and above the one seen. */
typedef struct {
    double below, above;
} margins;

/* The errors of the share and of the whole are independent, so they add as squares. */
static margins margins_of(amount measured, double critical, double correction) {
    interval shares = score_interval(measured.part, critical, correction);
    double seen = share_of(measured.part);
    double of_whole = critical * measured.whole_error * seen;
    return (margins){.below = hypot(seen - shares.low, of_whole) * measured.whole,
                     .above = hypot(shares.high - seen, of_whole) * measured.whole};
}

interval amount_interval(amount measured, double critical) {
    if (measured.whole_error <= 0) {
        interval shares = score_interval(measured.part, critical, continuity_correction);
        return (interval){.low = shares.low * measured.whole, .high = shares.high * measured.whole};
    }
    margins error = margins_of(measured, critical, continuity_correction);
    double seen = value_of(measured);
    return (interval){.low = fmax(seen - error.below, 0), .high = seen + error.above};
}

/* The change is least if the amount after is lower than seen and the amount before is higher. The
 * two errors are independent, so they add as squares. */
interval change_interval(amount before, amount after, double critical) {
    margins old_error = margins_of(before, critical, no_correction);
    margins new_error = margins_of(after, critical, no_correction);
    double change = value_of(after) - value_of(before);
    return (interval){.low = change - hypot(new_error.below, old_error.above),
                      .high = change + hypot(new_error.above, old_error.below)};
}

double margin_of_error(proportion seen, double critical) {
    margins error = margins_of((amount){.part = seen, .whole = 1}, critical, no_correction);
    return fmax(error.above, error.below);
}
