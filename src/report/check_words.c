#include "report/check_words.h"

#include "report/run_lengths.h"

#include <inttypes.h>

static void put_budget(text *out, const budget *rule) {
    text_format(out, "%s %s=", rule->is_minimum ? "min" : "max", rule->frames->source);
    if (rule->unit)
        text_format(out, "%g%s", rule->limit, rule->unit->name);
    else
        text_format(out, "%g%%", 100 * rule->limit);
}

void put_subject(text *out, const finding *found) {
    switch (found->kind) {
    case FINDING_BUDGET:
        put_budget(out, found->rule);
        break;
    case FINDING_GROWTH:
        text_format(out, "baseline: %s", found->name);
        break;
    case FINDING_BASELINE:
        text_put(out, "baseline");
        break;
    }
}

static void put_obstacle(text *out, const finding *found) {
    const doubt *obstacle = found->obstacle;
    text_format(out, "; %s doubt \"%s\" could change the verdict",
                found->obstacle_side == BEFORE ? "the baseline's" : "the",
                doubt_kind_of(obstacle->kind)->name);
    if (obstacle->kind == DOUBT_FORCED_ELF)
        text_put(out, ", unless --force vouches for the ELF");
}

/* What would decide an undecided finding. */
static void put_remedy(text *out, const finding *found) {
    bool has_baseline = found->kind != FINDING_BUDGET;
    bool is_of_time = found->after.period_worth > 0;
    if (found->after.seen.all.count <= 0)
        text_put(out, "; there are no samples");
    else if (has_baseline && found->before.seen.all.count <= 0)
        text_put(out, "; the baseline has no samples");
    else if (found->obstacle)
        put_obstacle(out, found);
    else if (found->needed > 0)
        text_format(out, "; about %.0f samples%s would decide%s", found->needed,
                    is_of_time ? ", at a higher rate," : "",
                    has_baseline ? ", with a baseline larger by the same factor" : "");
    else if (samples_in_doubt(&found->after) + samples_in_doubt(&found->before) > 0)
        text_put(out, "; more samples will not decide while so many are lost or unknown");
    else
        text_format(out, "; the %s is too close to the limit for any number of samples to decide",
                    is_of_time ? "time" : "share");
}

/* `unit_seconds` is what the value counts, or 0 for a share. */
static void put_amount(text *out, double value, double unit_seconds) {
    if (unit_seconds > 0)
        put_time(out, value * unit_seconds);
    else
        text_format(out, "%.1f%%", 100 * value);
}

static void put_budget_measurement(text *out, const finding *found) {
    double unit_seconds = found->rule->unit ? found->rule->unit->seconds : 0;
    proportion seen = found->after.seen;
    put_amount(out, value_of(amount_seen(&found->after)), unit_seconds);
    if (!found->rule->unit && seen.all.periods != seen.all.count)
        text_put(out, " of the time");
    text_format(out, " (%.0f of %.0f samples), between ", seen.hits.count, seen.all.count);
    put_amount(out, found->range.low, unit_seconds);
    text_put(out, " and ");
    put_amount(out, found->range.high, unit_seconds);
}

/* How a comparison is worded. */
typedef struct {
    const char *quantity;
    const char *change_unit; /* after a number */
    const char *short_unit;  /* after a further number in the same sentence */
} comparison_words;

static const comparison_words words_by_basis[] = {
    [BY_SHARE] = {.quantity = "share", .change_unit = " points", .short_unit = ""},
    [BY_TIME] = {.quantity = "time", .change_unit = "% of the baseline's run", .short_unit = "%"},
};

static const char *measure_of(const finding *found) {
    return found->measure == SHARE_SELF ? "self" : "total";
}

static void put_growth(text *out, const finding *found, const report *job) {
    const gate_options *options = job->gating;
    const comparison_words *words = &words_by_basis[options->basis];
    double unit_seconds = options->basis == BY_TIME ? run_seconds(job->baseline) : 0;
    bool is_certain = found->verdict == SCFW_VERDICT_FAIL;
    text_format(out, "%s %s %s from ", measure_of(found), words->quantity,
                is_certain ? "grew" : "seems to have grown");
    put_amount(out, value_of(amount_seen(&found->before)), unit_seconds);
    text_put(out, " to ");
    put_amount(out, value_of(amount_seen(&found->after)), unit_seconds);
    if (is_certain)
        text_format(out, ", by at least %.1f%s; the tolerance is %g%s", 100 * found->range.low,
                    words->change_unit, 100 * options->tolerance, words->short_unit);
}

static void put_largest_growth(text *out, const finding *found, const gate_options *options) {
    const comparison_words *words = &words_by_basis[options->basis];
    double high = 100 * found->range.high;
    if (found->range.high < options->detect)
        text_format(out, "no function clearly grew by more than %g%s, and none by more than %.1f%s",
                    100 * options->tolerance, words->change_unit, high, words->short_unit);
    else
        text_format(out,
                    "a growth of %g%s could have been missed: the %s %s of %s may have grown by "
                    "%.1f%s",
                    100 * options->detect, words->change_unit, measure_of(found), words->quantity,
                    found->name, high, words->short_unit);
}

static void put_samples_in_doubt(text *out, const finding *found) {
    double new_samples = samples_in_doubt(&found->after);
    double old_samples = samples_in_doubt(&found->before);
    if (new_samples > 0)
        text_format(out, ", with %.0f lost or unknown samples counted against it", new_samples);
    if (old_samples > 0)
        text_format(out, ", with %.0f samples of the baseline lost or unknown", old_samples);
}

void put_detail(text *out, const finding *found, const report *job) {
    if (found->kind == FINDING_BUDGET)
        put_budget_measurement(out, found);
    else if (found->kind == FINDING_GROWTH)
        put_growth(out, found, job);
    else
        put_largest_growth(out, found, job->gating);
    if (found->verdict != SCFW_VERDICT_FAIL)
        put_samples_in_doubt(out, found);
    if (found->shown_as)
        text_format(out, "; this includes code that is shown as %s", found->shown_as);
    if (found->confused_with && found->verdict != SCFW_VERDICT_FAIL)
        text_format(out, "; the samples cannot tell it from %s", found->confused_with);
    if (found->verdict == SCFW_VERDICT_UNDECIDED)
        put_remedy(out, found);
}

/* What the intervals cannot show. */
static void put_caveats(const report *job) {
    text *out = job->out;
    bool has_overflowed = doubts_occurrences(job->doubts, DOUBT_OVERFLOW) > 0;
    bool may_alias = doubts_have_effect(job->doubts, EFFECT_MAY_ALIAS) ||
                     doubts_have_effect(job->baseline_doubts, EFFECT_MAY_ALIAS);
    /* Perf text says nothing of its timer. */
    if (!job->model->dumps)
        may_alias = true;
    if (has_overflowed)
        text_put(
            out,
            " The target's buffer overflowed, so the samples cover only the start of the run.");
    text_put(out, " A sampler on the kernel's tick, as stock Zephyr's is, can alias with periodic "
                  "work, and no interval shows that");
    text_put(out, may_alias ? "." : "; this capture's timer was dithered.");
}

static void put_weighing(text *out, const char *whose, const view *shown) {
    if (is_slowed(shown->total))
        text_format(out, " In %s, %s, to %.0f effective samples.", whose,
                    cause_of_weights(shown->model), effective_samples(shown->total));
}

void put_conclusion(const report *job) {
    text *out = job->out;
    size_t budgets = job->gating->budgets.count;
    text_format(out, "%" PRIu64 " samples, %g%% confidence, corrected for ",
                job->shown->total.count, 100 * job->gating->confidence);
    if (budgets)
        text_format(out, "%zu budget%s%s", budgets, plural(budgets),
                    job->baseline ? " and for " : ".");
    if (job->baseline)
        text_format(out, "%zu functions compared with a baseline of %" PRIu64 " samples.",
                    job->checked->functions_compared, job->baseline->total.count);
    if (job->model->iterations)
        text_format(out, " Times are the mean of %" PRIu64 " iteration%s.", job->model->iterations,
                    plural(job->model->iterations));
    put_weighing(out, "this run", job->shown);
    if (job->baseline)
        put_weighing(out, "the baseline", job->baseline);
    put_caveats(job);
}
