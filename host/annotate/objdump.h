/* Runs objdump or llvm-objdump for the library. */
#ifndef SCFW_HOST_ANNOTATE_OBJDUMP_H
#define SCFW_HOST_ANNOTATE_OBJDUMP_H

#include <scfw/scfw.h>

#include "base/table.h"

typedef struct {
    const char *chosen;   /* by --objdump, or NULL */
    table programs;       /* their paths */
    table program_of_elf; /* by an ELF's path, an id in `programs`; NO_ID if none can read it */
} objdump_runner;

objdump_runner objdump_runner_new(const char *chosen);
/* An scfw_disassemble_fn, with a runner as its context. Warns once of an ELF that it cannot do. */
void run_objdump(void *context, const scfw_code_range *code, scfw_write_fn write,
                 void *write_context);
void objdump_runner_free(objdump_runner *runner);

#endif
