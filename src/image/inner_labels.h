/* Tells the labels inside an assembly routine without a size from those that start a routine. */
#ifndef SCFW_IMAGE_INNER_LABELS_H
#define SCFW_IMAGE_INNER_LABELS_H

#include "image/image.h"

/* Removes them from the symbols, so that the routine reaches over them. The symbols and the
 * mappings have to be sorted. */
bool drop_inner_labels(image *program);

#endif
