/* A debugger's binary copy of our sampler's printbuf buffer, or of memory that holds it. */
#ifndef SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H
#define SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H

#include "stream/reader.h"

extern const input_format buffer_image_format;

#endif
