/* A debugger's binary copy of our sampler's printbuf buffer, or of memory that holds it. */
#ifndef SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H
#define SCFW_CAPTURE_PRINTBUF_BUFFER_IMAGE_H

#include "base/source.h"
#include "stream/sample.h"

bool is_buffer_image(span head);
bool read_buffer_image(source *in, capture *reading);

#endif
