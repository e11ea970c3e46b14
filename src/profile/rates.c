#include "profile/rates.h"

#include <inttypes.h>
#include <math.h>

/* A dithered timer never gives quite the same rate twice, so rates count as one if they differ by
 * at most this part. Rates that a user chose to be different lie further apart. */
static const double rate_tolerance = 0.05;

/* Periods are whole numbers, so each capture's is rounded. It may be off by this part, which is
 * below the margin of a share of one half in a million samples. Dividing the shortest period into
 * 500 always does it, since rounding then costs at most 0.5 in 500. */
static const double rounding_tolerance = 0.001;
enum { FINEST_DIVISION = 500 };

rate_group rate_group_empty(void) {
    return (rate_group){.stacks = TABLE_OF(sample_sum), .heaviest = 1, .longest_period = 1};
}

bool rate_group_add(rate_group *group, id stack_id, sample_sum added) {
    sample_sum *sum = table_put(&group->stacks, &stack_id, sizeof stack_id);
    if (!sum)
        return false;
    sum_add(sum, added);
    sum_add(&group->total, added);
    return true;
}

bool are_like_rates(double known, double other) {
    return fabs(other - known) <= rate_tolerance * known;
}

static rate_group *group_with_like_rate(profile *model, uint64_t millihertz) {
    for (size_t i = 0; i < model->rates.count; i++)
        if (are_like_rates((double)model->rates.at[i].millihertz, (double)millihertz))
            return &model->rates.at[i];
    return NULL;
}

static double kiloseconds_of(const rate_group *group) {
    return (double)group->total.periods / (double)group->millihertz;
}

static bool merge_group(rate_group *into, const rate_group *added) {
    double kiloseconds = kiloseconds_of(into) + kiloseconds_of(added);
    for (id i = 0; i < table_count(&added->stacks); i++) {
        const id *stack_id = table_key(&added->stacks, i);
        const sample_sum *sum = table_value(&added->stacks, i);
        if (!rate_group_add(into, *stack_id, *sum))
            return false;
    }
    /* The joint rate is all the periods over all the time. */
    into->millihertz = (uint64_t)llround((double)into->total.periods / kiloseconds);
    into->heaviest = MAX(into->heaviest, added->heaviest);
    into->longest_period = MAX(into->longest_period, added->longest_period);
    return true;
}

static bool file_by_rate(profile *model, rate_group *group) {
    rate_group *alike = group_with_like_rate(model, group->millihertz);
    if (alike)
        return merge_group(alike, group);
    if (!VEC_PUSH(&model->rates, *group))
        return false;
    *group = rate_group_empty();
    return true;
}

bool profile_add_rate_group(profile *model, rate_group *group) {
    model->heaviest = MAX(model->heaviest, group->heaviest);
    model->longest_period = MAX(model->longest_period, group->longest_period);
    bool has_time = group->millihertz && group->total.periods;
    bool ok = has_time ? file_by_rate(model, group) : true;
    table_clear(&group->stacks);
    if (model->rates.count) {
        model->rate_millihertz = model->rates.at[0].millihertz;
        model->rated_samples = model->rates.at[0].total.count;
    }
    return ok;
}

/* All groups as one. */
typedef struct {
    sample_sum total;
    double kiloseconds;
    uint64_t slowest, fastest; /* rates, in millihertz */
} rate_summary;

static rate_summary summarise_rates(const profile *model) {
    rate_summary all = {.slowest = UINT64_MAX};
    for (size_t i = 0; i < model->rates.count; i++) {
        const rate_group *group = &model->rates.at[i];
        sum_add(&all.total, group->total);
        all.kiloseconds += kiloseconds_of(group);
        all.slowest = MIN(all.slowest, group->millihertz);
        all.fastest = MAX(all.fastest, group->millihertz);
    }
    return all;
}

static bool is_near_multiple_of_all(const profile *model, double millihertz) {
    for (size_t i = 0; i < model->rates.count; i++) {
        double ratio = millihertz / (double)model->rates.at[i].millihertz;
        if (fabs(round(ratio) - ratio) > rounding_tolerance * ratio)
            return false;
    }
    return true;
}

/* The lowest rate that all are a fraction of: 1000 Hz for 100 and 1000, and 500 for 100 and 250. */
static uint64_t common_rate(const profile *model, uint64_t fastest) {
    uint64_t parts = 1;
    while (parts < FINEST_DIVISION && !is_near_multiple_of_all(model, (double)(fastest * parts)))
        parts++;
    return fastest * parts;
}

/* What does not fit becomes a number that profile_replace_periods refuses. */
static uint64_t saturated_product(uint64_t first, uint64_t second) {
    uint64_t product;
    return __builtin_mul_overflow(first, second, &product) ? UINT64_MAX : product;
}

static bool multiply_periods(profile *model, id stack_id, sample_sum old, uint64_t factor) {
    sample_sum multiplied = old;
    multiplied.periods = saturated_product(old.periods, factor);
    multiplied.squares = saturated_product(old.squares, saturated_product(factor, factor));
    return profile_replace_periods(model, stack_id, old, multiplied);
}

static bool weigh_group(profile *model, const rate_group *group, uint64_t factor) {
    for (id i = 0; i < table_count(&group->stacks); i++) {
        const id *stack_id = table_key(&group->stacks, i);
        const sample_sum *sum = table_value(&group->stacks, i);
        if (!multiply_periods(model, *stack_id, *sum, factor))
            return false;
    }
    model->heaviest = MAX(model->heaviest, saturated_product(group->heaviest, factor));
    model->longest_period =
        MAX(model->longest_period, saturated_product(group->longest_period, factor));
    return true;
}

/* The samples of a stack that are in no group. */
static sample_sum samples_without_rate(const profile *model, id stack_id) {
    sample_sum rest = stack_at(model, stack_id).total;
    for (size_t i = 0; i < model->rates.count; i++) {
        const table *stacks = &model->rates.at[i].stacks;
        id entry = table_find(stacks, &stack_id, sizeof stack_id);
        if (entry != NO_ID)
            rest = sum_without(rest, *(const sample_sum *)table_value(stacks, entry));
    }
    return rest;
}

/* It comes before the groups are weighed, while they still add up to the stacks' sums. */
static bool weigh_samples_without_rate(profile *model, uint64_t factor) {
    for (id i = 0; i < table_count(&model->stacks); i++)
        if (!multiply_periods(model, i, samples_without_rate(model, i), factor))
            return false;
    model->heaviest = saturated_product(model->heaviest, factor);
    return true;
}

static uint64_t periods_in_one_of(double millihertz, uint64_t common_millihertz) {
    return (uint64_t)llround((double)common_millihertz / millihertz);
}

static bool weigh_groups(profile *model, rate_summary all) {
    uint64_t common = common_rate(model, all.fastest);
    if (all.total.count < model->total.count) {
        double mean_rate = (double)all.total.periods / all.kiloseconds;
        if (!weigh_samples_without_rate(model, periods_in_one_of(mean_rate, common)))
            return false;
    }
    for (size_t i = 0; i < model->rates.count; i++) {
        const rate_group *group = &model->rates.at[i];
        if (!weigh_group(model, group, periods_in_one_of((double)group->millihertz, common)))
            return false;
    }
    model->rate_millihertz = common;
    model->rated_samples = all.total.count;
    return true;
}

static bool doubt_unlike_rates(profile *model, rate_summary all) {
    return doubts_add(&model->doubts, (doubt){.kind = DOUBT_UNLIKE_RATES},
                      "the captures were taken at unlike rates, from %.1f to %.1f Hz; tables, "
                      "graphs and check weigh them by time, but folded counts are samples",
                      (double)all.slowest / MILLIHERTZ_IN_A_HERTZ,
                      (double)all.fastest / MILLIHERTZ_IN_A_HERTZ);
}

static bool doubt_unknown_rate(profile *model, rate_summary all) {
    doubt found = {.kind = DOUBT_UNKNOWN_RATE, .samples = model->total.count - all.total.count};
    if (!found.samples || !all.total.count)
        return true;
    return doubts_add(&model->doubts, found,
                      "%" PRIu64 " of %" PRIu64 " samples come without a rate, so they count as "
                      "if taken at the mean rate of the others",
                      found.samples, model->total.count);
}

bool profile_weigh_by_time(profile *model) {
    rate_summary all = summarise_rates(model);
    if (model->rates.count > 1) {
        if (!weigh_groups(model, all))
            return false;
        if (!doubt_unlike_rates(model, all))
            return false;
    }
    profile_forget_rate_groups(model);
    return doubt_unknown_rate(model, all);
}
