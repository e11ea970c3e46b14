/* Reads every dump in a UART log. */
#ifndef SCFW_CAPTURE_LOG_H
#define SCFW_CAPTURE_LOG_H

#include "base/source.h"
#include "capture/sample.h"

bool read_log(source *in, capture *reading);

#endif
