/* Tells the user what went wrong with a recording, and what to do about it. */
#ifndef SCFW_HOST_RECORD_DIAGNOSIS_H
#define SCFW_HOST_RECORD_DIAGNOSIS_H

#include "record/board.h"

/* Fails with the likeliest reason why `wanted` did not come, unless a failure was reported. */
void explain_silence(board *target, const char *wanted);
/* Warns or fails if the recording did not end as it was planned to. */
void explain_ending(board *target);
/* Warns if the rate is not the one that was asked for. `achieved_hz` is 0 if it is not known. */
void check_rate(const board *target, double achieved_hz);

#endif
