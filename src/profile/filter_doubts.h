/* What a view's filters leave out, as doubts. */
#ifndef SCFW_PROFILE_FILTER_DOUBTS_H
#define SCFW_PROFILE_FILTER_DOUBTS_H

#include "profile/view.h"

/* The doubts of one output: the profile's, and those that the view's filters add. */
bool doubts_of_view(const view *shown, doubt_list *doubts);

/* `found` has the samples that `options` have left out. It is not added if there are none. */
bool doubt_left_out(doubt_list *doubts, doubt found, const text *options, uint64_t all_samples);

/* The samples that a saved profile lacks because it was filtered, unless the same filters are given
 * now and so would leave them out too. */
typedef struct {
    uint64_t as_a_part;    /* whoever uses the profile may mean just the part that it has */
    uint64_t maybe_wanted; /* another span or phase is asked for now, in which they may lie */
} left_out_samples;

left_out_samples samples_left_out_earlier(const view *shown);
/* Whether both lack samples for the same filters, and so hold the same part of their runs. */
bool were_filtered_alike(const profile *first, const profile *second);

#endif
