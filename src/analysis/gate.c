#include "analysis/gate.h"

#include <math.h>

static const double most_samples = 1e9;

static bool add_finding(gate_result *result, finding found) {
    if (found.verdict == SCFW_VERDICT_FAIL || result->verdict == SCFW_VERDICT_PASS)
        result->verdict = found.verdict;
    return VEC_PUSH(&result->findings, found);
}

/* What a decision rests on. A larger `scale` asks what that many times the samples would show. */
typedef struct {
    const gate_options *options;
    double critical, lost, scale;
} trial;

typedef void judge_fn(finding *found, const trial *terms);

static proportion scaled(double hits, double samples, const trial *terms) {
    return (proportion){hits * terms->scale, samples * terms->scale};
}

static void judge_budget(finding *found, const trial *terms) {
    double samples = found->seen.samples + terms->lost, limit = found->rule->limit;
    found->range.low =
        share_interval(scaled(found->seen.hits, samples, terms), terms->critical).low;
    found->range.high =
        share_interval(scaled(found->seen.hits + found->doubtful, samples, terms), terms->critical)
            .high;
    bool holds = found->rule->is_minimum ? found->range.low >= limit : found->range.high <= limit;
    bool is_broken = found->rule->is_minimum ? found->range.high < limit : found->range.low > limit;
    found->verdict = is_broken                          ? SCFW_VERDICT_FAIL
                     : holds && found->seen.samples > 0 ? SCFW_VERDICT_PASS
                                                        : SCFW_VERDICT_UNDECIDED;
}

static void judge_growth(finding *found, const trial *terms) {
    proportion before = scaled(found->before.hits, found->before.samples, terms);
    found->range.low = change_interval(before, scaled(found->seen.hits, found->seen.samples, terms),
                                       terms->critical)
                           .low;
    found->range.high = change_interval(before,
                                        scaled(found->seen.hits + found->doubtful,
                                               found->seen.samples + terms->lost, terms),
                                        terms->critical)
                            .high;
    bool is_blind = found->range.high >= terms->options->detect ||
                    !(found->seen.samples > 0 && before.samples > 0);
    found->verdict = found->range.low > terms->options->tolerance ? SCFW_VERDICT_FAIL
                     : is_blind                                   ? SCFW_VERDICT_UNDECIDED
                                                                  : SCFW_VERDICT_PASS;
}

static double samples_needed(finding found, trial terms, judge_fn *judge) {
    while (found.seen.samples > 0 && found.seen.samples * terms.scale < most_samples) {
        terms.scale *= 1.1;
        judge(&found, &terms);
        double needed = found.seen.samples * terms.scale,
               unit = pow(10, fmax(floor(log10(needed)) - 1, 0));
        if (found.verdict != SCFW_VERDICT_UNDECIDED)
            return ceil(needed / unit) * unit;
    }
    return 0;
}

static bool names_a_function(const view *shown, const pattern *expression, const bool *matches) {
    const profile *model = shown->model;
    for (id i = 0; i < table_count(&shown->labels); i++)
        if (matches[i])
            return true;
    for (id i = 0; i < table_count(&model->image_functions); i++)
        if (pattern_matches(expression,
                            string_at(model, *(const id *)table_key(&model->image_functions, i))))
            return true;
    if (!model->total.count && !table_count(&model->image_functions))
        return true;
    return diag_fail(model->log, SCFW_BAD_USAGE,
                     "the budget's pattern \"%s\" matches no function %s", expression->source,
                     table_count(&model->image_functions)
                         ? "in the ELF; if it was renamed, update the budget, and if it was "
                           "inlined, add --inline"
                         : "in the profile, and folded text does not list the unsampled ones; "
                           "correct the pattern, or give the ELF too");
}

static bool check_budget(const view *shown, const budget *rule, const trial *terms, bool *matches,
                         gate_result *result) {
    finding found = {.kind = FINDING_BUDGET,
                     .rule = rule,
                     .name = rule->frames->source,
                     .seen.samples = (double)shown->total.count,
                     .doubtful = terms->lost};
    for (id i = 0; i < table_count(&shown->labels); i++)
        matches[i] = label_matches(shown, i, rule->frames);
    if (!names_a_function(shown, rule->frames, matches))
        return false;
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        bool is_hit = false;
        for (size_t i = 0; i < each.depth; i++)
            is_hit |= matches[each.labels[i]];
        if (is_hit || is_doubtful_path(shown, &each))
            *(is_hit ? &found.seen.hits : &found.doubtful) += (double)each.total.count;
    }
    judge_budget(&found, terms);
    if (found.verdict == SCFW_VERDICT_UNDECIDED)
        found.needed = samples_needed(found, *terms, judge_budget);
    return add_finding(result, found);
}

static bool check_budgets(const view *shown, trial terms, gate_result *result) {
    const budget_list *budgets = &terms.options->budgets;
    bool *matches = calloc((size_t)table_count(&shown->labels) + 1, sizeof *matches),
         ok = matches != NULL;
    terms.critical = critical_value(terms.options->confidence, 2 * budgets->count);
    for (size_t i = 0; ok && i < budgets->count; i++)
        ok = check_budget(shown, &budgets->at[i], &terms, matches, result);
    free(matches);
    return ok;
}

typedef struct {
    double any_frame, leaf;
} doubtful_samples;

static doubtful_samples count_doubtful(const view *shown) {
    doubtful_samples count = {0};
    for (id index = 0; index < table_count(&shown->paths); index++) {
        call_path each = path_at(shown, index);
        count.any_frame += is_doubtful_path(shown, &each) ? (double)each.total.count : 0;
        count.leaf +=
            label_at(shown, each.labels[each.depth - 1])->is_unknown ? (double)each.total.count : 0;
    }
    return count;
}

static finding judge_function(const comparison *both, const compared_function *row, bool self,
                              doubtful_samples doubts, const trial *terms) {
    finding found = {.kind = FINDING_GROWTH,
                     .name = row->name,
                     .is_self = self,
                     .before = compared_share(both, row, BEFORE, self),
                     .seen = compared_share(both, row, AFTER, self)};
    found.doubtful =
        terms->lost + (self ? doubts.leaf : doubts.any_frame - (double)row->side[AFTER].doubtful);
    judge_growth(&found, terms);
    return found;
}

/* Each function that grew is a finding. Without one, the finding is the widest doubt. */
static bool check_growth(const comparison *both, doubtful_samples doubts, const trial *terms,
                         gate_result *result) {
    finding widest =
        judge_function(both, &(compared_function){.name = "a function that was never sampled"},
                       false, doubts, terms);
    bool has_grown = false;
    for (size_t i = 0; i < both->rows.count; i++) {
        const compared_function *row = &both->rows.at[i];
        for (int self = 0; self < 2 && !row->is_idle && !row->is_unknown; self++) {
            finding found = judge_function(both, row, self, doubts, terms);
            if (found.range.high > widest.range.high)
                widest = found;
            if (found.verdict != SCFW_VERDICT_FAIL)
                continue;
            has_grown = true;
            if (!add_finding(result, found))
                return false;
            break;
        }
    }
    widest.kind = FINDING_BASELINE;
    if (widest.verdict == SCFW_VERDICT_UNDECIDED)
        widest.needed = samples_needed(widest, *terms, judge_growth);
    return has_grown || add_finding(result, widest);
}

static bool check_baseline(const view *shown, const view *baseline, trial terms,
                           gate_result *result) {
    comparison both = {0};
    bool ok = compare_views(baseline, shown, &both);
    /* Only growth fails, so each comparison is one bound. */
    terms.critical = critical_value(terms.options->confidence, MAX(both.comparisons, 2));
    result->functions_compared = both.rows.count;
    ok = ok && check_growth(&both, count_doubtful(shown), &terms, result);
    free(both.rows.at);
    return ok;
}

bool run_gate(const view *shown, const view *baseline, const gate_options *options,
              gate_result *result) {
    trial terms = {options, 0, (double)doubts_lost_samples(&shown->model->doubts), 1};
    result->verdict = SCFW_VERDICT_PASS;
    if (!options->budgets.count && !baseline)
        return diag_fail(shown->model->log, SCFW_BAD_USAGE,
                         "nothing to check; give --max, --min, --budgets or --baseline");
    return check_budgets(shown, terms, result) &&
           (!baseline || check_baseline(shown, baseline, terms, result));
}
