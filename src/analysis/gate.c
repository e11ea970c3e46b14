#include "analysis/gate.h"

#include "analysis/budget_counts.h"

#include <math.h>

/* The search for the number of samples that would decide. It ends at a billion, which take eleven
 * days at 1 kHz. Its steps of a tenth make the answer good to about two digits. */
static const double most_samples = 1e9;
static const double search_step = 1.1;
enum { SIGNIFICANT_DIGITS = 2 };

/* What a verdict rests on, besides the counts in its finding. */
typedef struct {
    const gate_options *options;
    double critical; /* from critical_value */
    scalable_sum lost;
    double scale; /* 1, or more to ask what that many times the samples would show */
} test_parameters;

/* Sets a finding's range and verdict from its counts. */
typedef void statistical_test(finding *found, const test_parameters *test);

/* A failure outranks an undecided finding, and that outranks a pass. */
static bool add_finding(gate_result *result, finding found) {
    if (found.verdict == SCFW_VERDICT_FAIL || result->verdict == SCFW_VERDICT_PASS)
        result->verdict = found.verdict;
    return VEC_PUSH(&result->findings, found);
}

static scalable_sum plus(scalable_sum first, scalable_sum second) {
    return (scalable_sum){.count = first.count + second.count,
                          .periods = first.periods + second.periods,
                          .squares = first.squares + second.squares};
}

static scalable_sum times(scalable_sum sum, double factor) {
    return (scalable_sum){.count = sum.count * factor,
                          .periods = sum.periods * factor,
                          .squares = sum.squares * factor};
}

static proportion scaled(proportion seen, const test_parameters *test) {
    seen.hits = times(seen.hits, test->scale);
    seen.all = times(seen.all, test->scale);
    return seen;
}

/* The share if every lost or unknown sample was a hit. */
static proportion largest_share(const finding *found, const test_parameters *test) {
    proportion largest = found->seen;
    largest.hits = plus(largest.hits, found->doubtful);
    largest.all = plus(largest.all, test->lost);
    return scaled(largest, test);
}

/* The share if none of them was. */
static proportion smallest_share(const finding *found, const test_parameters *test) {
    proportion smallest = found->seen;
    smallest.all = plus(smallest.all, test->lost);
    return scaled(smallest, test);
}

/* A budget is decided when the whole range lies on one side of its limit. */
static scfw_verdict budget_verdict(const finding *found) {
    interval range = found->range;
    double limit = found->rule->limit;
    bool is_minimum = found->rule->is_minimum;
    bool is_broken = is_minimum ? range.high < limit : range.low > limit;
    bool is_kept = is_minimum ? range.low >= limit : range.high <= limit;
    if (is_broken)
        return SCFW_VERDICT_FAIL;
    if (is_kept && found->seen.all.count > 0)
        return SCFW_VERDICT_PASS;
    return SCFW_VERDICT_UNDECIDED;
}

static void test_budget(finding *found, const test_parameters *test) {
    found->range.low = share_interval(smallest_share(found, test), test->critical).low;
    found->range.high = share_interval(largest_share(found, test), test->critical).high;
    found->verdict = budget_verdict(found);
}

static scfw_verdict growth_verdict(const finding *found, const gate_options *options) {
    if (found->range.low > options->tolerance)
        return SCFW_VERDICT_FAIL;
    bool has_samples = found->seen.all.count > 0 && found->before.all.count > 0;
    bool could_miss_growth = found->range.high >= options->detect;
    if (!has_samples || could_miss_growth)
        return SCFW_VERDICT_UNDECIDED;
    return SCFW_VERDICT_PASS;
}

static void test_growth(finding *found, const test_parameters *test) {
    proportion before = scaled(found->before, test);
    found->range.low = change_interval(before, scaled(found->seen, test), test->critical).low;
    found->range.high = change_interval(before, largest_share(found, test), test->critical).high;
    found->verdict = growth_verdict(found, test->options);
}

static double round_up_to_significant_digits(double samples) {
    double digits = floor(log10(samples)) + 1;
    double unit = pow(10, fmax(digits - SIGNIFICANT_DIGITS, 0));
    return ceil(samples / unit) * unit;
}

/* How many samples would decide, if the shares stayed as they are. 0 if no number would. */
static double samples_needed(finding found, test_parameters test, statistical_test *run_test) {
    if (found.seen.all.count <= 0)
        return 0;
    while (found.seen.all.count * test.scale < most_samples) {
        test.scale *= search_step;
        run_test(&found, &test);
        if (found.verdict != SCFW_VERDICT_UNDECIDED)
            return round_up_to_significant_digits(found.seen.all.count * test.scale);
    }
    return 0;
}

/* Otherwise a budget for a renamed function would pass for ever. */
static bool require_function(const profile *model, const budget *rule, const budget_count *count) {
    bool has_elf_names = table_count(&model->image_functions) > 0;
    bool has_any_names = has_elf_names || model->total.count > 0;
    if (count->names_a_function || !has_any_names)
        return true;
    const char *remedy = "in the profile, and folded text does not list the unsampled ones; "
                         "correct the pattern, or give the ELF too";
    if (has_elf_names)
        remedy = "in the ELF; if it was renamed, update the budget, and if it was inlined, add "
                 "--inline";
    return diag_fail(model->log, SCFW_BAD_USAGE,
                     "the budget's pattern \"%s\" matches no function %s", rule->frames->source,
                     remedy);
}

static bool check_budget(const view *shown, const budget *rule, const budget_count *count,
                         const test_parameters *test, gate_result *result) {
    if (!require_function(shown->model, rule, count))
        return false;
    finding found = {.kind = FINDING_BUDGET,
                     .rule = rule,
                     .name = rule->frames->source,
                     .seen = proportion_in(shown, count->hits, shown->total),
                     .doubtful = plus(test->lost, scalable(count->doubtful))};
    test_budget(&found, test);
    if (found.verdict == SCFW_VERDICT_UNDECIDED)
        found.needed = samples_needed(found, *test, test_budget);
    return add_finding(result, found);
}

static bool check_budgets(const view *shown, test_parameters test, gate_result *result) {
    const budget_list *budgets = &test.options->budgets;
    if (!budgets->count)
        return true;
    budget_count *counts = calloc(budgets->count, sizeof *counts);
    if (!counts)
        return false;
    test.critical = critical_value(test.options->confidence, TWO_SIDED * budgets->count);
    bool ok = count_budgets(shown, budgets, counts);
    for (size_t i = 0; ok && i < budgets->count; i++)
        ok = check_budget(shown, &budgets->at[i], &counts[i], &test, result);
    free(counts);
    return ok;
}

/* The samples that could belong to any function. */
typedef struct {
    sample_sum any_frame; /* some frame is unknown or missing: they could add to a total share */
    sample_sum leaf;      /* the leaf is unknown: they could add to a self share */
} unknown_samples;

static unknown_samples count_unknown(const view *shown) {
    unknown_samples unknown = {0};
    for (id i = 0; i < table_count(&shown->paths); i++) {
        call_path path = path_at(shown, i);
        if (is_doubtful_path(shown, &path))
            sum_add(&unknown.any_frame, path.total);
        if (label_at(shown, path_leaf(&path))->is_unknown)
            sum_add(&unknown.leaf, path.total);
    }
    return unknown;
}

typedef struct {
    comparison both;
    unknown_samples unknown;
    test_parameters test;
} baseline_check;

static finding test_function(const baseline_check *check, const compared_function *row,
                             share_kind kind) {
    /* A sample that is in the function's total already cannot add to it. */
    sample_sum unknown = kind == SHARE_SELF
                             ? check->unknown.leaf
                             : sum_without(check->unknown.any_frame, row->side[AFTER].doubtful);
    finding found = {.kind = FINDING_GROWTH,
                     .name = row->name,
                     .measure = kind,
                     .before = compared_share(&check->both, row, BEFORE, kind),
                     .seen = compared_share(&check->both, row, AFTER, kind),
                     .doubtful = plus(check->test.lost, scalable(unknown))};
    test_growth(&found, &check->test);
    return found;
}

/* The function's total share if that grew, and otherwise its self share if that did. Failing
 * both, the one that may have grown more. */
static finding worst_of_function(const baseline_check *check, const compared_function *row) {
    finding total = test_function(check, row, SHARE_TOTAL);
    if (total.verdict == SCFW_VERDICT_FAIL)
        return total;
    finding self = test_function(check, row, SHARE_SELF);
    if (self.verdict == SCFW_VERDICT_FAIL || self.range.high > total.range.high)
        return self;
    return total;
}

/* Each function that grew is a finding. Without one, the finding is the largest growth that the
 * samples leave possible. */
static bool check_growth(const baseline_check *check, gate_result *result) {
    static const compared_function unsampled = {.name = "a function that was never sampled"};
    finding largest = test_function(check, &unsampled, SHARE_TOTAL);
    bool has_grown = false;
    for (size_t i = 0; i < check->both.rows.count; i++) {
        const compared_function *row = &check->both.rows.at[i];
        if (row->is_idle || row->is_unknown)
            continue;
        finding found = worst_of_function(check, row);
        if (found.verdict == SCFW_VERDICT_FAIL) {
            has_grown = true;
            if (!add_finding(result, found))
                return false;
        } else if (found.range.high > largest.range.high) {
            largest = found;
        }
    }
    if (has_grown)
        return true;
    largest.kind = FINDING_BASELINE;
    if (largest.verdict == SCFW_VERDICT_UNDECIDED)
        largest.needed = samples_needed(largest, check->test, test_growth);
    return add_finding(result, largest);
}

static bool check_baseline(const view *shown, const view *baseline, test_parameters test,
                           gate_result *result) {
    baseline_check check = {.unknown = count_unknown(shown), .test = test};
    bool ok = compare_views(baseline, shown, &check.both);
    if (ok) {
        /* Only growth fails, so each comparison is one bound. A single one still has both ends. */
        size_t bounds = MAX(check.both.comparisons, TWO_SIDED);
        check.test.critical = critical_value(test.options->confidence, bounds);
        result->functions_compared = check.both.rows.count;
        ok = check_growth(&check, result);
    }
    free(check.both.rows.at);
    return ok;
}

static scalable_sum samples_weighing(uint64_t count, double periods) {
    scalable_sum one = {.count = 1, .periods = periods, .squares = periods * periods};
    return times(one, (double)count);
}

/* The target counts what it drops period by period, so the mean weight errs on the safe side. A
 * sample that was lost on the way may have been one of the heaviest, since lines are damaged most
 * when the target is busy. It may even be heavier than any that came, which the gaps then show. */
static scalable_sum lost_samples(const profile *model) {
    const doubt_list *doubts = &model->doubts;
    uint64_t lost = doubts_lost_samples(doubts);
    uint64_t dropped =
        doubts_samples(doubts, DOUBT_SLOW_LINK) + doubts_samples(doubts, DOUBT_UNKNOWN_STACK);
    dropped = MIN(dropped, lost);
    uint64_t lost_on_the_way = lost - dropped;

    double mean_weight = fraction((double)model->total.periods, (double)model->total.count);
    double other_gap_periods = (double)doubts_samples(doubts, DOUBT_GAP) - (double)dropped;
    double weight_in_gaps = fraction(other_gap_periods, (double)lost_on_the_way);
    return plus(samples_weighing(dropped, fmax(mean_weight, 1)),
                samples_weighing(lost_on_the_way, fmax((double)model->heaviest, weight_in_gaps)));
}

bool run_gate(const view *shown, const view *baseline, const gate_options *options,
              gate_result *result) {
    test_parameters test = {.options = options, .lost = lost_samples(shown->model), .scale = 1};
    result->verdict = SCFW_VERDICT_PASS;
    if (!options->budgets.count && !baseline)
        return diag_fail(shown->model->log, SCFW_BAD_USAGE,
                         "nothing to check; give --max, --min, --budgets or --baseline");
    if (!check_budgets(shown, test, result))
        return false;
    if (!baseline)
        return true;
    return check_baseline(shown, baseline, test, result);
}
