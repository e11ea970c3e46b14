/* Two profiles side by side, function by function. */
#ifndef SCFW_ANALYSIS_COMPARISON_H
#define SCFW_ANALYSIS_COMPARISON_H

#include "analysis/estimate.h"
#include "profile/shares.h"

enum { BEFORE, AFTER, SIDES };

typedef enum { BY_SHARE, BY_TIME } comparison_basis;

/* Decides for each name what its label shows, so that one function has one label on both sides
 * even if a namesake exists on one side only. Give the result to both views. */
bool agree_on_labels(const profile *before, const profile *after, table *qualifiers);

typedef struct {
    const char *name;
    share side[SIDES];     /* zeroed where the function was not sampled */
    bool is_idle;          /* it was only ever sampled in idle time */
    bool is_unknown;       /* [unknown] or [truncated] */
    double largest_change; /* of its self part and its total, up or down */
} compared_function;

typedef struct {
    VEC(compared_function) rows; /* the largest change first */
    const view *views[SIDES];
    comparison_basis basis;
    double seconds[SIDES]; /* how long each run was; 0 if its rate is not known */
    size_t comparisons;    /* self and total are one where they are the same */
    double critical;       /* from critical_value, for changes either way */
} comparison;

/* Fails unless both know their rates, as --by time needs. */
bool require_both_times(const view *before, const view *after);
/* `out` starts zeroed and borrows from the views. Free its rows, also after a failure. */
bool compare_views(const view *before, const view *after, comparison_basis basis, double confidence,
                   comparison *out);
/* Some samples of one side: as its share, or by time as a part of the baseline's time. */
estimate compared_estimate(const comparison *both, int side, sample_sum hits);
amount compared_amount(const comparison *both, const compared_function *row, int side,
                       share_kind kind);
/* The amount after, less the amount before. */
double change_in(const comparison *both, const compared_function *row, share_kind kind);
/* Whether sampling error cannot explain that change. */
bool is_clear_change(const comparison *both, const compared_function *row, share_kind kind);
/* The total if its change is clear, and otherwise the self part. */
share_kind deciding_measure(const comparison *both, const compared_function *row);

#endif
