/* Tells the user what went wrong with a recording, and what to do about it. */
#ifndef SCFW_HOST_RECORD_DIAGNOSIS_H
#define SCFW_HOST_RECORD_DIAGNOSIS_H

#include "record/board.h"

/* Fails with the likeliest reason why `wanted` did not come, unless a failure was reported. */
void explain_silence(board *target, const char *wanted);
/* Says so if the recording did not end as it was planned to, and notes any failure in the log. */
void explain_ending(board *target);
/* Notes in the log if the rate is not the one that was asked for. `achieved_hz` is 0 if it is not
 * known. Only the first known rate of a run is checked. */
void check_rate(board *target, double achieved_hz);
/* The same with a warning, for a rate that shows only once the log has been read. */
void check_rate_afterwards(const board *target, double achieved_hz);

#endif
