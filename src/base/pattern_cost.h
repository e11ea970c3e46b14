/* Keeps a mistaken pattern from taking all memory or time. regcomp has no limits of its own: it
 * copies what a bound repeats, recurses into groups, and can take exponential time over nested
 * repetitions. */
#ifndef SCFW_BASE_PATTERN_COST_H
#define SCFW_BASE_PATTERN_COST_H

#include "base/span.h"

/* In bytes: a list of some hundred names. */
enum { LONGEST_PATTERN = 4096 };

/* `expression` need not be valid. */
bool is_too_costly(span expression);

#endif
