/* The gate's verdict on whether any function has grown since a baseline. */
#include "analysis/gate_parts.h"

#include "profile/filter_doubts.h"

static interval growth_assuming(const finding *found, assumption before, assumption after,
                                const test_parameters *test) {
    return change_interval(amount_assuming(&found->before, before, test->scale),
                           amount_assuming(&found->after, after, test->scale), test->critical);
}

/* Whether it would fail if no sample were in doubt. */
static bool seems_to_have_grown(const finding *found, const test_parameters *test) {
    return growth_assuming(found, ASSUME_SEEN, ASSUME_SEEN, test).low > test->options->tolerance;
}

static scfw_verdict growth_verdict(const finding *found, const test_parameters *test) {
    if (found->after.seen.all.count <= 0 || found->before.seen.all.count <= 0)
        return SCFW_VERDICT_UNDECIDED;
    if (found->range.low > test->options->tolerance)
        return SCFW_VERDICT_FAIL;
    bool could_miss_growth = found->range.high >= test->options->detect;
    if (could_miss_growth || seems_to_have_grown(found, test))
        return SCFW_VERDICT_UNDECIDED;
    return SCFW_VERDICT_PASS;
}

static void test_growth(finding *found, const test_parameters *test) {
    found->range.low = growth_assuming(found, ASSUME_MOST, ASSUME_LEAST, test).low;
    found->range.high = growth_assuming(found, ASSUME_LEAST, ASSUME_MOST, test).high;
    found->verdict = growth_verdict(found, test);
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
    unknown_samples unknown[SIDES];
    missing_samples missing[SIDES];
    test_parameters test;
} baseline_check;

/* By time, a longer wait adds to the callers of the idle function. That is no growth of theirs. */
static sample_sum hits_of(const baseline_check *check, const share *counted, share_kind kind) {
    if (check->both.basis == BY_TIME)
        return kind == SHARE_SELF ? counted->busy_self : counted->busy_total;
    return kind == SHARE_SELF ? counted->self : counted->total;
}

static estimate estimate_side(const baseline_check *check, const compared_function *row, int side,
                              share_kind kind) {
    const share *counted = &row->side[side];
    missing_samples missing = check->missing[side];
    /* A sample that is in the function's total already cannot add to it. */
    sample_sum unknown = sum_without(check->unknown[side].any_frame, counted->doubtful);
    if (kind == SHARE_SELF) {
        unknown = check->unknown[side].leaf;
        missing.cut = (scalable_sum){0};
    }
    estimate measured = compared_estimate(&check->both, side, hits_of(check, counted, kind));
    estimate_allow_for(&measured, scalable_in(check->both.views[side], unknown), &missing);
    return measured;
}

static finding test_function(const baseline_check *check, const compared_function *row,
                             share_kind kind) {
    finding found = {.kind = FINDING_GROWTH,
                     .name = row->name,
                     .measure = kind,
                     .before = estimate_side(check, row, BEFORE, kind),
                     .after = estimate_side(check, row, AFTER, kind)};
    test_growth(&found, &check->test);
    return found;
}

/* The function's total if that grew, and otherwise its self part if that did. Then the same for
 * seeming to have grown. Failing all, the one that may have grown more. */
static finding worst_of_function(const baseline_check *check, const compared_function *row) {
    finding total = test_function(check, row, SHARE_TOTAL);
    if (total.verdict == SCFW_VERDICT_FAIL)
        return total;
    finding self = test_function(check, row, SHARE_SELF);
    if (self.verdict == SCFW_VERDICT_FAIL)
        return self;
    if (seems_to_have_grown(&total, &check->test))
        return total;
    if (seems_to_have_grown(&self, &check->test) || self.range.high > total.range.high)
        return self;
    return total;
}

static bool add_with_doubts(const baseline_check *check, finding found, gate_result *result) {
    /* Further samples can move a share either way, but can only add to their side's time. */
    bool is_by_time = check->both.basis == BY_TIME;
    yield_to_doubt(&found, check->missing[AFTER].unbounded, AFTER,
                   is_by_time ? SCFW_VERDICT_FAIL : SCFW_VERDICT_UNDECIDED);
    yield_to_doubt(&found, check->missing[BEFORE].unbounded, BEFORE,
                   is_by_time ? SCFW_VERDICT_PASS : SCFW_VERDICT_UNDECIDED);
    yield_to_doubt(&found, check->missing[AFTER].misleading, AFTER, SCFW_VERDICT_FAIL);
    yield_to_doubt(&found, check->missing[BEFORE].misleading, BEFORE, SCFW_VERDICT_UNDECIDED);
    if (found.verdict == SCFW_VERDICT_UNDECIDED && !found.obstacle)
        found.needed = samples_needed(found, check->test, test_growth);
    return add_finding(result, found);
}

/* Reports a growth. Otherwise it keeps the largest one that the samples leave possible. */
static bool sort_out(const baseline_check *check, finding found, finding *largest,
                     gate_result *result) {
    if (found.verdict == SCFW_VERDICT_FAIL || seems_to_have_grown(&found, &check->test))
        return add_with_doubts(check, found, result);
    if (found.range.high > largest->range.high)
        *largest = found;
    return true;
}

/* Threads have no root in common, so each could grow a little and no function much. */
static compared_function all_work(const baseline_check *check) {
    compared_function row = {.name = "all work"};
    for (int side = BEFORE; side < SIDES; side++) {
        const view *shown = check->both.views[side];
        row.side[side].busy_total = shown->total;
        if (!shown->options->no_idle)
            row.side[side].busy_total = sum_without(shown->total, shown->idle);
        row.side[side].doubtful = check->unknown[side].any_frame;
    }
    return row;
}

/* Each function that grew is a finding. Without one, the finding is the largest growth that the
 * samples leave possible. */
static bool check_growth(const baseline_check *check, gate_result *result) {
    static const compared_function unsampled = {.name = "a function that was never sampled"};
    finding largest = test_function(check, &unsampled, SHARE_TOTAL);
    size_t earlier_findings = result->findings.count;
    if (check->both.basis == BY_TIME) {
        compared_function work = all_work(check);
        if (!sort_out(check, test_function(check, &work, SHARE_TOTAL), &largest, result))
            return false;
    }
    for (size_t i = 0; i < check->both.rows.count; i++) {
        const compared_function *row = &check->both.rows.at[i];
        if (row->is_idle || row->is_unknown)
            continue;
        if (!sort_out(check, worst_of_function(check, row), &largest, result))
            return false;
    }
    if (result->findings.count > earlier_findings)
        return true;
    largest.kind = FINDING_BASELINE;
    return add_with_doubts(check, largest, result);
}

static void find_what_is_missing(baseline_check *check) {
    const view *const *views = check->both.views;
    bool hold_the_same_part = were_filtered_alike(views[BEFORE]->model, views[AFTER]->model);
    for (int side = BEFORE; side < SIDES; side++) {
        missing_samples missing =
            missing_from(views[side], check->test.options->accepts_forced_elf);
        if (!hold_the_same_part)
            missing.lost = sum_plus(missing.lost, missing.filtered);
        check->missing[side] = missing;
        check->unknown[side] = count_unknown(views[side]);
    }
}

bool check_baseline(const view *shown, const view *baseline, const gate_options *options,
                    gate_result *result) {
    baseline_check check = {.test = {.options = options, .scale = 1}};
    bool ok = compare_views(baseline, shown, options->basis, options->confidence, &check.both);
    if (ok) {
        /* Only growth fails, so each comparison is one bound. A single one still has both ends. */
        size_t bounds = check.both.comparisons;
        if (options->basis == BY_TIME)
            bounds++; /* for all work */
        check.test.critical = critical_value(options->confidence, MAX(bounds, TWO_SIDED));
        result->functions_compared = check.both.rows.count;
        find_what_is_missing(&check);
        ok = check_growth(&check, result);
    }
    free(check.both.rows.at);
    return ok;
}
