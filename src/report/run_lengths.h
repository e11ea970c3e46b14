/* What every comparison says about the lengths of its two runs. */
#ifndef SCFW_REPORT_RUN_LENGTHS_H
#define SCFW_REPORT_RUN_LENGTHS_H

#include "report/report.h"

/* Such as "12.5 ms". */
void put_time(text *out, double seconds);
/* For a column of milliseconds. An iteration is often shorter than one. */
int millisecond_places(const profile *model);
/* One sentence and then `after`, for the top of a report. By time, it gives the whole run's change.
 * By share, it is there only if the lengths differ much, and then names --by time. */
void put_run_lengths(const report *job, const char *after);

#endif
