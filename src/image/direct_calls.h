/* Finds the calls that name a function. */
#ifndef SCFW_IMAGE_DIRECT_CALLS_H
#define SCFW_IMAGE_DIRECT_CALLS_H

#include "image/image.h"
#include "stream/sample.h"

/* Appends the return address of each, as the target would have it in its link register. */
bool list_direct_calls(image *program, const symbol *function, word_list *return_addresses);

#endif
