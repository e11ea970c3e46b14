/* What a profile's doubts mean for a verdict. */
#ifndef SCFW_ANALYSIS_MISSING_H
#define SCFW_ANALYSIS_MISSING_H

#include "analysis/statistics.h"

/* The doubts are borrowed from the profile, and NULL where it has none of the sort. */
typedef struct {
    scalable_sum lost;       /* taken or due, and not in the profile */
    scalable_sum cut;        /* in the profile, but saved without their outer frames */
    scalable_sum filtered;   /* left out when it was saved, by a filter that is not given again */
    const doubt *unbounded;  /* any number of further samples may be missing */
    const doubt *misleading; /* the samples that are there can be far from the truth */
    const doubt *hidden_inlining; /* any function may have more samples, under other names */
} missing_samples;

missing_samples missing_from(const view *shown, bool accepts_forced_elf);

/* The time of the view's samples and of those that were lost. 0 if the rate is not known. */
double run_seconds(const view *shown);
/* Fails if the rate is not known. `whose` is the profile and `need` the option, for the message. */
bool require_time(const view *shown, const char *whose, const char *need);

#endif
