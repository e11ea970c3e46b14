/* A UART log, with any number of dumps in either format. */
#ifndef SCFW_CAPTURE_LOG_LOG_H
#define SCFW_CAPTURE_LOG_LOG_H

#include "stream/reader.h"

/* Any text may be a log, so this format recognises everything. */
extern const input_format log_format;

/* False only if nothing in this piece of a log can belong to a dump. */
bool may_hold_part_of_dump(const input_head *head);

#endif
