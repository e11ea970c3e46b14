/* A UART log, with any number of dumps in either format. */
#ifndef SCFW_CAPTURE_LOG_LOG_H
#define SCFW_CAPTURE_LOG_LOG_H

#include "stream/reader.h"

/* Any text may be a log, so this format recognises everything. */
extern const input_format log_format;

#endif
