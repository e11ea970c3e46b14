#include "analysis/statistics.h"

#include <math.h>

double critical_value(double confidence, size_t bounds) {
    double tail = (1 - confidence) / (double)(bounds ? bounds : 1), low = 0, high = 40;
    for (int step = 0; step < 60; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / sqrt(2)) / 2 > tail ? &low : &high) = middle;
    }
    return high;
}

static double score_bound(double hits, double samples, double signed_critical) {
    double square = signed_critical * signed_critical;
    return (hits + square / 2 +
            signed_critical * sqrt(hits * (samples - hits) / samples + square / 4)) /
           (samples + square);
}

static interval score_interval(proportion seen, double critical, double correction) {
    return (interval){
        seen.hits > correction ? score_bound(seen.hits - correction, seen.samples, -critical) : 0,
        seen.hits + correction < seen.samples
            ? score_bound(seen.hits + correction, seen.samples, critical)
            : 1};
}

interval share_interval(proportion seen, double critical) {
    return score_interval(seen, critical, 0.5);
}

interval change_interval(proportion before, proportion after, double critical) {
    interval was = score_interval(before, critical, 0), is = score_interval(after, critical, 0);
    double old_share = share_of(before), new_share = share_of(after),
           change = new_share - old_share;
    return (interval){change - hypot(new_share - is.low, was.high - old_share),
                      change + hypot(is.high - new_share, old_share - was.low)};
}

double margin_of_error(proportion seen, double critical) {
    interval range = score_interval(seen, critical, 0);
    return fmax(range.high - share_of(seen), share_of(seen) - range.low);
}
