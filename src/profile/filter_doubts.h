/* What a view's filters leave out, as doubts. */
#ifndef SCFW_PROFILE_FILTER_DOUBTS_H
#define SCFW_PROFILE_FILTER_DOUBTS_H

#include "profile/view.h"

/* The doubts of one output: the profile's, and those that the view's filters add. */
bool doubts_of_view(const view *shown, doubt_list *doubts);

/* The samples that a saved profile lacks because it was filtered, unless the view has the same
 * filters and so would leave them out too. */
uint64_t samples_left_out_earlier(const view *shown);
/* Whether both lack samples for the same filters, and so hold the same part of their runs. */
bool were_filtered_alike(const profile *first, const profile *second);

#endif
