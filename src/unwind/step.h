/* One step of unwinding: from a function's registers to those of its caller. */
#ifndef SCFW_UNWIND_STEP_H
#define SCFW_UNWIND_STEP_H

#include "unwind/rule_step.h"

/* If the step is taken or guessed, `frame` is now the caller's. */
step_result step_to_caller(frame_cursor *walk);

#endif
