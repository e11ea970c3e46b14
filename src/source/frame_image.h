/* From a profile's frame back to the image that holds its code. */
#ifndef SCFW_SOURCE_FRAME_IMAGE_H
#define SCFW_SOURCE_FRAME_IMAGE_H

#include "image/catalog.h"
#include "profile/profile.h"

/* The ELF with the name that the frame's function gives, or NULL. For a saved profile that may be
 * another build than the one that ran. */
image *image_of_frame(const catalog *symbols, const profile *model, const frame *step);

#endif
