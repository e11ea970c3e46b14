/* Counts the samples that each budget is about, for many budgets in one walk over the stacks. */
#ifndef SCFW_ANALYSIS_BUDGET_COUNTS_H
#define SCFW_ANALYSIS_BUDGET_COUNTS_H

#include "analysis/budget.h"
#include "profile/view.h"

typedef struct {
    sample_sum hits;       /* the samples with a matching frame */
    sample_sum doubtful;   /* of the others, those that may have one, or an unknown one */
    bool names_a_function; /* the pattern matches one in the view, or one in the ELF */
    /* The profile's names of a function, or NULL. */
    const char *shown_as;      /* under which some of the hits are shown */
    const char *confused_with; /* from which some samples cannot be told apart */
} budget_count;

/* Fills one zeroed count for each budget. False when memory runs out. */
bool count_budgets(const view *shown, const budget_list *budgets, budget_count *counts);

#endif
