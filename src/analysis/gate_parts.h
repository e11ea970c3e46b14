/* What the gate's two halves share: budgets in gate_budgets.c, a baseline in gate_baseline.c. */
#ifndef SCFW_ANALYSIS_GATE_PARTS_H
#define SCFW_ANALYSIS_GATE_PARTS_H

#include "analysis/gate.h"

/* What a verdict rests on, besides the counts in its finding. */
typedef struct {
    const gate_options *options;
    double critical; /* from critical_value */
    double scale;    /* as for amount_assuming */
} test_parameters;

/* Sets a finding's range and verdict from its counts. */
typedef void statistical_test(finding *found, const test_parameters *test);

/* How many samples would decide, if the amounts stayed as they are. 0 if no number would. */
double samples_needed(finding found, test_parameters test, statistical_test *run_test);
/* Leaves the finding undecided for that doubt, which may be NULL, unless its verdict is `safe`:
 * the one that would stand whatever the doubt hides, or SCFW_VERDICT_UNDECIDED if neither would. */
void yield_to_doubt(finding *found, const doubt *obstacle, int side, scfw_verdict safe);
bool add_finding(gate_result *result, finding found);

bool check_budgets(const view *shown, const gate_options *options, gate_result *result);
bool check_baseline(const view *shown, const view *baseline, const gate_options *options,
                    gate_result *result);

#endif
