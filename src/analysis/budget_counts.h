/* Counts the samples that each budget is about, for many budgets in one walk over the paths. */
#ifndef SCFW_ANALYSIS_BUDGET_COUNTS_H
#define SCFW_ANALYSIS_BUDGET_COUNTS_H

#include "analysis/budget.h"
#include "profile/view.h"

typedef struct {
    sample_sum hits;       /* the samples with a matching frame */
    sample_sum doubtful;   /* of the others, those with an unknown or a missing frame */
    bool names_a_function; /* the pattern matches one in the view, or one in the ELF */
} budget_count;

/* Fills one count for each budget. False when memory runs out. */
bool count_budgets(const view *shown, const budget_list *budgets, budget_count *counts);

#endif
