/* Decides whether a profile keeps its budgets and its baseline, given its sampling error. */
#ifndef SCFW_ANALYSIS_GATE_H
#define SCFW_ANALYSIS_GATE_H

#include "analysis/budget.h"
#include "analysis/comparison.h"

typedef struct {
    budget_list budgets;
    double confidence; /* that no verdict on a budget is wrong, and likewise on the baseline */
    double tolerance;  /* a function fails if its share clearly grew by more */
    double detect;     /* the baseline passes only if a growth this large is ruled out */
} gate_options;

typedef enum {
    FINDING_BUDGET,
    FINDING_GROWTH,   /* a function that grew */
    FINDING_BASELINE, /* none grew; it names the one that may have grown most */
} finding_kind;

typedef struct {
    finding_kind kind;
    scfw_verdict verdict;
    const budget *rule; /* of a budget */
    const char *name;   /* the pattern or the function */
    share_kind measure; /* of a function */
    proportion before;  /* in the baseline */
    proportion seen;
    interval range;        /* of a budget's share, or of a function's change */
    scalable_sum doubtful; /* lost and unknown samples, counted against passing */
    double needed;         /* samples that would decide; 0 if no number would */
} finding;

typedef struct {
    scfw_verdict verdict;
    VEC(finding) findings;
    size_t functions_compared;
} gate_result;

/* `baseline` may be NULL. The findings borrow from the views and the options. */
bool run_gate(const view *shown, const view *baseline, const gate_options *options,
              gate_result *result);

#endif
