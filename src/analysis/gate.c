#include "analysis/gate_parts.h"

#include <math.h>

/* The search for the number of samples that would decide. It ends at a billion, which take eleven
 * days at 1 kHz. Its steps of a tenth make the answer good to about two digits. */
static const double most_samples = 1e9;
static const double search_step = 1.1;
enum { SIGNIFICANT_DIGITS = 2 };

static double round_up_to_significant_digits(double samples) {
    double digits = floor(log10(samples)) + 1;
    double unit = pow(10, fmax(digits - SIGNIFICANT_DIGITS, 0));
    return ceil(samples / unit) * unit;
}

double samples_needed(finding found, test_parameters test, statistical_test *run_test) {
    double samples = found.after.seen.all.count;
    if (samples <= 0)
        return 0;
    while (samples * test.scale < most_samples) {
        test.scale *= search_step;
        run_test(&found, &test);
        if (found.verdict != SCFW_VERDICT_UNDECIDED)
            return round_up_to_significant_digits(samples * test.scale);
    }
    return 0;
}

void yield_to_doubt(finding *found, const doubt *obstacle, int side, scfw_verdict safe) {
    bool stands = found->verdict != SCFW_VERDICT_UNDECIDED && found->verdict == safe;
    if (!obstacle || stands || found->obstacle)
        return;
    found->verdict = SCFW_VERDICT_UNDECIDED;
    found->obstacle = obstacle;
    found->obstacle_side = side;
}

/* A failure outranks an undecided finding, and that outranks a pass. */
bool add_finding(gate_result *result, finding found) {
    if (found.verdict == SCFW_VERDICT_FAIL || result->verdict == SCFW_VERDICT_PASS)
        result->verdict = found.verdict;
    return VEC_PUSH(&result->findings, found);
}

bool run_gate(const view *shown, const view *baseline, const gate_options *options,
              gate_result *result) {
    result->verdict = SCFW_VERDICT_PASS;
    if (!options->budgets.count && !baseline)
        return diag_fail(shown->model->log, SCFW_BAD_USAGE,
                         "nothing to check; give --max, --min, --budgets or --baseline");
    if (!check_budgets(shown, options, result))
        return false;
    if (!baseline)
        return true;
    return check_baseline(shown, baseline, options, result);
}
