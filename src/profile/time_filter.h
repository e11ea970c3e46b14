/* The stage that keeps a span of time or a phase, and counts the marks for --per. It comes before
 * any consumer, so its result is exact however long the recording is. */
#ifndef SCFW_PROFILE_TIME_FILTER_H
#define SCFW_PROFILE_TIME_FILTER_H

#include "base/pattern.h"
#include "profile/profile.h"
#include "stream/dump_notes.h"

/* A zeroed one keeps everything. Times count from each recording's start. */
typedef struct {
    bool has_from, has_to;
    uint64_t from_ns; /* included */
    uint64_t to_ns;   /* not included */
    pattern_list phases, per;
} time_selection;

static inline bool selects_by_marks(const time_selection *wanted) {
    return wanted->phases.count || wanted->per.count;
}

static inline bool selects_time(const time_selection *wanted) {
    return wanted->has_from || wanted->has_to || selects_by_marks(wanted);
}

/* Starts zeroed but for the first three. */
typedef struct {
    const time_selection *wanted;
    profile *model;
    sample_sink next;

    char file[DIAG_MESSAGE_SIZE]; /* the input at hand, for messages */
    dump_notes recordings;
    table marks; /* by name, which patterns it matches */
    VEC(stream_event) kept_events;
    uint64_t samples_seen, samples_kept, samples_of_unknown_phase;
    uint64_t iterations, lost_marks;
    uint64_t cpus_with_iterations, cpus_without_iterations; /* in some recording */
    uint64_t latest_ns;
    bool has_met_phase, has_estimates;
} time_filter;

sample_sink time_filter_sink(time_filter *filter);
/* Once all inputs are read: fails if no mark matches, and adds the doubts. */
bool time_filter_finish(time_filter *filter);
void time_filter_free(time_filter *filter);

/* Fails, because the input has no times. `reason` goes on from the file's name. */
bool refuse_time_selection(const time_selection *wanted, diag *log, const char *file,
                           const char *reason);

#endif
