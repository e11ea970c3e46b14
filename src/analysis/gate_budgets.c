/* The gate's verdict on each budget. */
#include "analysis/gate_parts.h"

#include "analysis/budget_counts.h"

/* A budget is decided when the whole range lies on one side of its limit. */
static scfw_verdict budget_verdict(const finding *found) {
    interval range = found->range;
    double limit = found->rule->limit;
    bool is_minimum = found->rule->is_minimum;
    bool is_broken = is_minimum ? range.high < limit : range.low > limit;
    bool is_kept = is_minimum ? range.low >= limit : range.high <= limit;
    if (is_broken)
        return SCFW_VERDICT_FAIL;
    if (is_kept && found->after.seen.all.count > 0)
        return SCFW_VERDICT_PASS;
    return SCFW_VERDICT_UNDECIDED;
}

static void test_budget(finding *found, const test_parameters *test) {
    amount least = amount_assuming(&found->after, ASSUME_LEAST, test->scale);
    amount most = amount_assuming(&found->after, ASSUME_MOST, test->scale);
    found->range.low = amount_interval(least, test->critical).low;
    found->range.high = amount_interval(most, test->critical).high;
    found->verdict = budget_verdict(found);
    /* Without samples there is no rate, and no time to hold against the limit. */
    if (found->rule->unit && found->after.period_worth <= 0)
        found->verdict = SCFW_VERDICT_UNDECIDED;
}

/* Otherwise a budget for a renamed function would pass for ever. */
static bool require_function(const profile *model, const budget *rule, const budget_count *count) {
    bool has_elf_names = table_count(&model->image_functions) > 0;
    bool has_any_names = has_elf_names || model->total.count > 0;
    if (count->names_a_function || !has_any_names)
        return true;
    const char *remedy = "in the profile, and folded text does not list the unsampled ones; "
                         "correct the pattern, or give the ELF too";
    if (rule->frames->source[0] == '[' && span_ends(span_of(rule->frames->source), "]"))
        remedy = "and no frame that this capture can have; top lists the names";
    else if (has_elf_names)
        remedy = "in the ELF; if it was renamed, update the budget, and if it was inlined, compile "
                 "with -g";
    return diag_fail(model->log, SCFW_BAD_USAGE,
                     "the budget's pattern \"%s\" matches no function %s", rule->frames->source,
                     remedy);
}

static void warn_of_hidden_alias(const profile *model, const budget *rule,
                                 const budget_count *count) {
    if (model->lacks_other_names && !count->hits.count)
        diag_warn(model->log,
                  "\"%s\" has no samples, but the saved profile is from a release that kept no "
                  "aliases, so they may be under another name; give the ELF too",
                  rule->frames->source);
}

static estimate estimate_for_budget(const view *shown, const budget *rule,
                                    const budget_count *count, const missing_samples *missing) {
    estimate measured = rule->unit ? estimate_time(shown, count->hits, rule->unit->seconds)
                                   : estimate_share(shown, count->hits);
    estimate_allow_for(&measured, scalable_in(shown, count->doubtful), missing);
    /* Whoever saves a part of a run means that part. But it may be why a function is absent. */
    if (!count->hits.count)
        measured.lost = sum_plus(measured.lost, missing->filtered);
    return measured;
}

/* The verdict that stands however much more the function has. */
static scfw_verdict verdict_safe_from_more(const budget *rule) {
    return rule->is_minimum ? SCFW_VERDICT_PASS : SCFW_VERDICT_FAIL;
}

static void yield_to_doubts(finding *found, const missing_samples *missing) {
    scfw_verdict safe = verdict_safe_from_more(found->rule);
    /* Further samples can move a share either way, but can only add to a time. */
    yield_to_doubt(found, missing->unbounded, AFTER,
                   found->rule->unit ? safe : SCFW_VERDICT_UNDECIDED);
    yield_to_doubt(found, missing->misleading, AFTER, SCFW_VERDICT_FAIL);
    yield_to_doubt(found, missing->hidden_inlining, AFTER, safe);
}

typedef struct {
    const view *shown;
    missing_samples missing;
    test_parameters test;
} budget_check;

static bool check_budget(const budget_check *check, const budget *rule, const budget_count *count,
                         gate_result *result) {
    const view *shown = check->shown;
    if (!require_function(shown->model, rule, count))
        return false;
    if (rule->unit && !require_time(shown, "the profile", "a budget in time"))
        return false;
    warn_of_hidden_alias(shown->model, rule, count);
    finding found = {.kind = FINDING_BUDGET,
                     .rule = rule,
                     .name = rule->frames->source,
                     .shown_as = count->shown_as,
                     .confused_with = count->confused_with,
                     .after = estimate_for_budget(shown, rule, count, &check->missing)};
    test_budget(&found, &check->test);
    yield_to_doubts(&found, &check->missing);
    if (found.verdict == SCFW_VERDICT_UNDECIDED && !found.obstacle)
        found.needed = samples_needed(found, check->test, test_budget);
    return add_finding(result, found);
}

bool check_budgets(const view *shown, const gate_options *options, gate_result *result) {
    const budget_list *budgets = &options->budgets;
    if (!budgets->count)
        return true;
    budget_count *counts = calloc(budgets->count, sizeof *counts);
    if (!counts)
        return false;
    double critical = critical_value(options->confidence, TWO_SIDED * budgets->count);
    budget_check check = {.shown = shown,
                          .missing = missing_from(shown, options->accepts_forced_elf),
                          .test = {.options = options, .critical = critical, .scale = 1}};
    bool ok = count_budgets(shown, budgets, counts);
    for (size_t i = 0; ok && i < budgets->count; i++)
        ok = check_budget(&check, &budgets->at[i], &counts[i], result);
    free(counts);
    return ok;
}
