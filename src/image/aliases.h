/* Which of the names at one address a reader would expect to see. */
#ifndef SCFW_IMAGE_ALIASES_H
#define SCFW_IMAGE_ALIASES_H

#include "image/image.h"

/* The symbols start at one address, and are sorted by size, kind, binding and spelling. Where that
 * has put a mere alias first, this moves the better name before it, and gives it the same reach. */
void put_best_alias_first(symbol *aliases, size_t count);

#endif
