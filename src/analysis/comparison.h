/* Two profiles side by side, function by function. */
#ifndef SCFW_ANALYSIS_COMPARISON_H
#define SCFW_ANALYSIS_COMPARISON_H

#include "analysis/statistics.h"
#include "profile/shares.h"

enum { BEFORE, AFTER, SIDES };

/* Decides for each name what its label shows, so that one function has one label on both sides
 * even if a namesake exists on one side only. Give the result to both views. */
bool agree_on_labels(const profile *before, const profile *after, table *qualifiers);

typedef struct {
    const char *name;
    share side[SIDES];     /* zeroed where the function was not sampled */
    bool is_idle;          /* it was only ever sampled in idle time */
    bool is_unknown;       /* [unknown] or [truncated] */
    double largest_change; /* of the self and the total share, up or down */
} compared_function;

typedef struct {
    VEC(compared_function) rows; /* the largest change first */
    const view *views[SIDES];
    size_t comparisons; /* self and total are one where they are the same */
} comparison;

/* `out` starts zeroed and borrows from the views. Free its rows, also after a failure. */
bool compare_views(const view *before, const view *after, comparison *out);
proportion compared_share(const comparison *both, const compared_function *row, int side,
                          share_kind kind);
/* The share after, less the share before. */
double change_in_share(const comparison *both, const compared_function *row, share_kind kind);

#endif
