/* Sample counts by function and by thread. A function counts once in a sample, however often it
 * recurs. */
#ifndef SCFW_PROFILE_SHARES_H
#define SCFW_PROFILE_SHARES_H

#include "profile/view.h"

#define EVERY_THREAD (NO_ID - 2)

typedef struct {
    const char *name; /* the view's */
    id label;
    uint64_t self, total;
    uint64_t busy_self, busy_total; /* in the samples that are not idle */
    uint64_t doubtful;              /* of `total`, the samples with unknown or missing frames */
} share;

typedef VEC(share) share_list;

typedef struct {
    id thread;
    uint64_t samples;
} thread_share;
typedef VEC(thread_share) thread_list;

/* One row for each label that occurs. */
bool function_shares(const view *shown, id thread, share_list *rows);
/* The functions next to those that match: `total` counts the samples with that call. */
bool neighbour_shares(const view *shown, const pattern *chosen, bool callers, share_list *rows,
                      uint64_t *samples);
void sort_shares(share_list *rows, bool by_total);
/* The busiest first. */
bool thread_shares(const view *shown, thread_list *threads);

/* Whether an unknown or a missing frame could be any function. */
bool is_doubtful_path(const view *shown, const call_path *each);
/* Matches the label, or its function's bare name. */
bool label_matches(const view *shown, id index, const pattern *expression);

#endif
