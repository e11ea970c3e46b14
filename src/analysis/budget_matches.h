/* Which budgets a frame counts for, under any name that its code goes by. */
#ifndef SCFW_ANALYSIS_BUDGET_MATCHES_H
#define SCFW_ANALYSIS_BUDGET_MATCHES_H

#include "analysis/budget.h"
#include "base/pattern_index.h"
#include "profile/view.h"

typedef struct {
    pattern_set hits;
    pattern_set possible; /* of the others, those whose function it may or may not be */
} budget_match;

/* For as many budgets as one pattern_index holds. Each name is matched once. */
typedef struct {
    view *shown;
    pattern_index *index;
    pattern_set minimums;     /* the --min budgets */
    pattern_set of_symbols;   /* those that are about mangled names */
    pattern_set of_interrupt; /* those that name the thread [interrupt] */
    pattern_set named;        /* those that have matched any name so far */
    table sets;               /* by name, a pattern_set */
    id *first_other_name;     /* by function: the head of a chain of rows, which ends in NO_ID */
    id *next_other_name;      /* by row */
} budget_matcher;

/* Free the matcher whether or not this succeeds. */
bool budget_matcher_init(budget_matcher *matcher, view *shown, const budget *budgets, size_t count);
void budget_matcher_free(budget_matcher *matcher);

/* These add to `matches`. */
bool match_name(budget_matcher *matcher, const char *name, pattern_set *matches);
/* By the names under which the frame is shown. */
bool match_as_shown(budget_matcher *matcher, id frame_id, pattern_set *matches);

/* By all names. `own` is what match_as_shown gave. */
bool match_frame(budget_matcher *matcher, id frame_id, const pattern_set *own, budget_match *match);
/* The name of a function that was folded with the frame's, or NULL. */
const char *folded_twin_of(const budget_matcher *matcher, id frame_id);

#endif
