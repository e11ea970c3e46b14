/* From a profile's frame back to the image that holds its code. */
#ifndef SCFW_SOURCE_FRAME_IMAGE_H
#define SCFW_SOURCE_FRAME_IMAGE_H

#include "image/catalog.h"
#include "profile/profile.h"

/* The ELF with the name that the frame's function gives, or else the only one, or NULL. For a saved
 * profile that may be another build than the one that ran. */
image *image_of_frame(const catalog *symbols, const profile *model, const frame *step);

/* The ELF that has the build id and every frame of one of the profile's images, or NULL. `name` is
 * the string in a function's `image`. */
bool find_fitting_image(const catalog *symbols, const profile *model, id name, image **found);

#endif
