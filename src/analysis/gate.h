/* Decides whether a profile keeps its budgets and its baseline, given its sampling error and its
 * doubts. */
#ifndef SCFW_ANALYSIS_GATE_H
#define SCFW_ANALYSIS_GATE_H

#include "analysis/budget.h"
#include "analysis/comparison.h"

/* By time, the tolerance and `detect` are parts of the baseline's time. */
typedef struct {
    budget_list budgets;
    comparison_basis basis; /* of the comparison with a baseline */
    double confidence;      /* that no verdict on a budget is wrong, and likewise on the baseline */
    double tolerance;       /* a function fails if it clearly grew by more */
    double detect;          /* the baseline passes only if a growth this large is ruled out */
    bool accepts_forced_elf; /* the user has vouched for it with --force */
} gate_options;

typedef enum {
    FINDING_BUDGET,
    FINDING_GROWTH,   /* a function that grew, or that seems to */
    FINDING_BASELINE, /* none grew; it names the one that may have grown most */
} finding_kind;

typedef struct {
    finding_kind kind;
    scfw_verdict verdict;
    const budget *rule;        /* of a budget */
    const char *name;          /* the pattern or the function */
    const char *shown_as;      /* a function of another name whose samples count for the budget */
    const char *confused_with; /* one whose samples may or may not count */
    share_kind measure;        /* of a function */
    estimate before;           /* in the baseline */
    estimate after;
    interval range;        /* of a budget's amount, or of a function's change */
    double needed;         /* samples that would decide; 0 if no number would */
    const doubt *obstacle; /* if set, it leaves the finding undecided whatever the samples say */
    int obstacle_side;     /* BEFORE or AFTER */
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
