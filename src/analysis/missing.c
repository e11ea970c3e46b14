#include "analysis/missing.h"

#include "profile/filter_doubts.h"

#include <math.h>

static scalable_sum samples_weighing(const view *shown, double count, double periods) {
    scalable_sum one = {.count = 1, .periods = periods, .squares = periods * periods};
    return sum_times(one, count * worth_of_a_sample(shown->model));
}

static scalable_sum heaviest_samples(const view *shown, uint64_t count) {
    return samples_weighing(shown, (double)count, (double)shown->model->heaviest);
}

/* The target counts what it drops period by period, so the mean weight errs on the safe side. A
 * sample that was lost on the way may have been one of the heaviest, since lines are damaged most
 * when the target is busy. It may even be heavier than any that came, which the gaps then show. */
static scalable_sum lost_samples(const view *shown) {
    const profile *model = shown->model;
    const doubt_list *doubts = &model->doubts;
    double period = (double)model->longest_period;
    uint64_t lost = doubts_lost_samples(doubts);
    uint64_t dropped =
        doubts_samples(doubts, DOUBT_SLOW_LINK) + doubts_samples(doubts, DOUBT_UNKNOWN_STACK);
    dropped = MIN(dropped, lost);
    double lost_on_the_way = (double)(lost - dropped);
    double missed = (double)(dropped + doubts_samples(doubts, DOUBT_OVERFLOW));
    double other_gaps = fmax((double)doubts_samples(doubts, DOUBT_GAP) - missed, 0);
    if (lost_on_the_way <= 0)
        missed += other_gaps;

    double mean_weight = fraction((double)model->total.periods, (double)model->total.count);
    double weight_in_gaps = fraction(other_gaps * period, lost_on_the_way);
    double weight_on_the_way = fmax((double)model->heaviest, weight_in_gaps);
    return sum_plus(samples_weighing(shown, missed, fmax(mean_weight, period)),
                    samples_weighing(shown, lost_on_the_way, weight_on_the_way));
}

static bool is_unbounded(const profile *model, const doubt *entry) {
    unsigned effects = doubt_kind_of(entry->kind)->effects;
    if (effects & EFFECT_UNCOUNTED)
        return true;
    if (effects & EFFECT_DAMAGE)
        return !(effects & EFFECT_LOSS);
    /* A printbuf, which has no rate, simply ends when it is full. A recording counts what it
     * misses, but the first release did not save that number. */
    return entry->kind == DOUBT_OVERFLOW && !entry->samples && profile_period_rate(model) > 0;
}

static bool is_misleading(const profile *model, const doubt *entry, bool accepts_forced_elf) {
    switch (entry->kind) {
    case DOUBT_KERNEL_TICK:
        return doubts_occurrences(&model->doubts, DOUBT_FIXED_PERIOD) > 0;
    case DOUBT_UNKNOWN_RATE:
        return has_unlike_rates(model);
    case DOUBT_OLD_PROFILE:
        return true;
    case DOUBT_FORCED_ELF:
        return !accepts_forced_elf;
    default:
        return false;
    }
}

missing_samples missing_from(const view *shown, bool accepts_forced_elf) {
    const profile *model = shown->model;
    const doubt_list *doubts = &model->doubts;
    left_out_samples left_out = samples_left_out_earlier(shown);
    missing_samples missing = {
        .lost = sum_plus(lost_samples(shown), heaviest_samples(shown, left_out.maybe_wanted)),
        .cut = heaviest_samples(shown, doubts_samples(doubts, DOUBT_CUT_FRAMES)),
        .filtered = heaviest_samples(shown, left_out.as_a_part)};
    for (size_t i = 0; i < doubts->entries.count; i++) {
        const doubt *entry = &doubts->entries.at[i];
        if (!missing.unbounded && is_unbounded(model, entry))
            missing.unbounded = entry;
        if (!missing.misleading && is_misleading(model, entry, accepts_forced_elf))
            missing.misleading = entry;
        if (entry->kind == DOUBT_HIDDEN_INLINING)
            missing.hidden_inlining = entry;
    }
    return missing;
}

double run_seconds(const view *shown) {
    double periods = scalable_in(shown, shown->total).periods + lost_samples(shown).periods;
    return fraction(periods, rate_of_scaled_periods(shown->model));
}

bool require_time(const view *shown, const char *whose, const char *need) {
    if (profile_period_rate(shown->model) > 0 || !shown->model->total.count)
        return true;
    return diag_fail(shown->model->log, SCFW_BAD_USAGE,
                     "%s needs the sampling rate, and %s has samples without one, as printbuf "
                     "dumps, folded text and perf text are; use compact recordings or profiles "
                     "saved from them, or go by shares",
                     need, whose);
}
