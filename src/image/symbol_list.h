/* Symbols from /proc/kallsyms, System.map, or the output of `nm` and `nm -S`. */
#ifndef SCFW_IMAGE_SYMBOL_LIST_H
#define SCFW_IMAGE_SYMBOL_LIST_H

#include "image/image.h"

bool image_read_list(image *program, source *in);

#endif
