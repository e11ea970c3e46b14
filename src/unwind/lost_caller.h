/* Finds the caller of a frame of known size whose return address is gone. longjmp, a throw and the
 * helpers for a switch overwrite it, and outlined code moves it to a register that no sample holds.
 */
#ifndef SCFW_UNWIND_LOST_CALLER_H
#define SCFW_UNWIND_LOST_CALLER_H

#include "unwind/rule_step.h"

/* Tries each direct call to the function, and guesses the caller if one function fits the stack
 * better than all others. */
step_result deduce_caller(frame_cursor *walk, const failed_rules *failed);

#endif
