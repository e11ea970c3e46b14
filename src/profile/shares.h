/* Samples by function and by thread. A function counts once in a sample, however often it
 * recurs. */
#ifndef SCFW_PROFILE_SHARES_H
#define SCFW_PROFILE_SHARES_H

#include "profile/view.h"

/* A thread id that is no string's, nor INTERRUPT_THREAD. */
#define EVERY_THREAD (NO_ID - 2)

typedef enum {
    SHARE_SELF,  /* the samples in which a function is the leaf */
    SHARE_TOTAL, /* those in which it is any frame */
} share_kind;

typedef enum { NEIGHBOUR_CALLER, NEIGHBOUR_CALLEE } neighbour_kind;

typedef struct {
    const char *name; /* the view's */
    id label;
    id last_path; /* while counting: the last path that added to `total` */
    sample_sum self, total;
    sample_sum busy_self, busy_total; /* those that are not idle */
    sample_sum doubtful;              /* of `total`, the samples with unknown or missing frames */
} share;

typedef VEC(share) share_list;

typedef struct {
    id thread; /* may be EVERY_THREAD */
    id cpu;    /* as in a call_path */
    sample_sum samples;
} thread_share;

typedef VEC(thread_share) thread_list;

/* One row for each label that occurs. */
bool function_shares(const view *shown, id thread, share_list *rows);
/* The same, for one row of thread_shares or cpu_shares. */
bool function_shares_in(const view *shown, const thread_share *group, share_list *rows);
/* The functions next to those that match: `total` counts the samples with that call.
 * `samples` counts those with a matching frame. */
bool neighbour_shares(const view *shown, const pattern *chosen, neighbour_kind kind,
                      share_list *rows, sample_sum *samples);
/* The largest first. */
void sort_shares(share_list *rows, share_kind first_key);
/* The busiest first. Where the view keeps CPUs apart, a thread has a row for each. */
bool thread_shares(const view *shown, thread_list *threads);
/* By their numbers. */
bool cpu_shares(const view *shown, thread_list *cpus);

/* Whether an unknown or a missing frame could be any function. */
bool is_doubtful_path(const view *shown, const call_path *path);

#endif
