/* Names the process of a sample from perf text, as --pid and --tid ask. */
#ifndef SCFW_IMPORT_TASK_H
#define SCFW_IMPORT_TASK_H

#include "stream/reader.h"

/* Sets owner->task, and then owner->thread. `pid` may be empty. `scratch` is overwritten. */
bool set_task(const reader_input *input, span command, span pid, span tid, text *scratch,
              stack_owner *owner);
/* Makes owner->thread anew from owner->task. */
bool name_task(const reader_input *input, text *scratch, stack_owner *owner);

#endif
