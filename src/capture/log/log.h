/* Reads every dump in a UART log. */
#ifndef SCFW_CAPTURE_LOG_LOG_H
#define SCFW_CAPTURE_LOG_LOG_H

#include "base/source.h"
#include "stream/sample.h"

bool read_log(source *in, capture *reading);

#endif
