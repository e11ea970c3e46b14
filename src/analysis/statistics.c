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

static interval wilson_interval(proportion seen, double critical, double correction) {
    interval range = {.low = 0, .high = 1};
    if (seen.hits > correction)
        range.low = wilson_bound(seen.hits - correction, seen.samples, -critical);
    if (seen.hits + correction < seen.samples)
        range.high = wilson_bound(seen.hits + correction, seen.samples, critical);
    return range;
}

interval share_interval(proportion seen, double critical) {
    return wilson_interval(seen, critical, continuity_correction);
}

/* How far the true share may lie below and above the one seen. */
typedef struct {
    double below, above;
} margins;

static margins margins_of(proportion seen, double critical) {
    interval range = wilson_interval(seen, critical, no_correction);
    return (margins){.below = share_of(seen) - range.low, .above = range.high - share_of(seen)};
}

/* The change is least if the share after is lower than seen and the share before is higher. The
 * two errors are independent, so they add as squares. */
interval change_interval(proportion before, proportion after, double critical) {
    margins old_error = margins_of(before, critical);
    margins new_error = margins_of(after, critical);
    double change = share_of(after) - share_of(before);
    return (interval){.low = change - hypot(new_error.below, old_error.above),
                      .high = change + hypot(new_error.above, old_error.below)};
}

double margin_of_error(proportion seen, double critical) {
    margins error = margins_of(seen, critical);
    return fmax(error.above, error.below);
}
