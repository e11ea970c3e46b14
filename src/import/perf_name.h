/* The name of a function, as perf prints it. */
#ifndef SCFW_IMPORT_PERF_NAME_H
#define SCFW_IMPORT_PERF_NAME_H

#include "base/span.h"

/* The name up to its list of arguments. Other parentheses stay: those of a template's arguments, of
 * operator(), of "(anonymous namespace)", of the function around a lambda, and of a Go receiver. */
span without_arguments(span name);

#endif
