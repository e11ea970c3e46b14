/* Finds the programs that may be able to disassemble an ELF. */
#ifndef SCFW_HOST_ANNOTATE_TOOLCHAIN_H
#define SCFW_HOST_ANNOTATE_TOOLCHAIN_H

#include <scfw/scfw.h>

#include "base/table.h"

/* Adds their paths to a table of strings, the likeliest first. False if memory runs out. */
bool list_objdumps(const scfw_code_range *code, table *paths);
/* The usual name of GNU's for that machine, to tell a user what to install. */
const char *usual_objdump(unsigned machine);

#endif
