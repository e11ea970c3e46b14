/* A debugger's binary copy of our sampler's printbuf buffer, or of memory that holds any number
 * of them. Each is a dump, in the order of their addresses.
 *
 * The buffer starts with scfw_printbuf_header (target/include/scfw_printbuf.h), in the target's
 * byte order. The words follow, always big-endian, and form samples as chunk.h shows. */
#ifndef SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H
#define SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H

#include "stream/reader.h"

extern const input_format buffer_image_format;

#endif
