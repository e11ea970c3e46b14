#include "report/run_lengths.h"

#include <math.h>

/* A run that is a tenth shorter lifts an untouched function from 18% to 20%, which is the default
 * tolerance. */
static const double much_change = 0.1;

void put_time(text *out, double seconds) {
    duration length = readable_duration(seconds);
    text_format(out, "%.4g %s", length.number, length.unit->name);
}

int millisecond_places(const profile *model) {
    enum { TO_A_TENTH = 1, TO_A_MICROSECOND = 3 };
    return model->iterations ? TO_A_MICROSECOND : TO_A_TENTH;
}

static bool sums_cpus(const view *shown) {
    return count_timed_cpus(shown->model, &shown->options->cpus) > 1;
}

void put_run_lengths(const report *job, const char *after) {
    if (!job->baseline)
        return;
    double old_seconds = run_seconds(job->baseline);
    double new_seconds = run_seconds(job->shown);
    if (old_seconds <= 0 || new_seconds <= 0)
        return;
    double change = new_seconds / old_seconds - 1;
    bool is_by_share = job->gating->basis == BY_SHARE;
    if (is_by_share && fabs(change) < much_change)
        return;

    text *out = job->out;
    text_put(out, job->model->iterations ? "An iteration took " : "The whole run took ");
    put_time(out, old_seconds);
    if (sums_cpus(job->baseline) || sums_cpus(job->shown))
        text_put(out, " of CPU time");
    text_put(out, " before and ");
    put_time(out, new_seconds);
    text_format(out, " now (%+.1f%%).", 100 * change);
    if (is_by_share)
        text_put(out, " Shares do not show that; if both runs did the same work, use --by time.");
    text_put(out, after);
}
