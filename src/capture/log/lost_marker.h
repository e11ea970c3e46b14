/* Finds a compact line whose marker is damaged or gone, as where a UART that wakes from sleep drops
 * the first byte of each line. */
#ifndef SCFW_CAPTURE_LOG_LOST_MARKER_H
#define SCFW_CAPTURE_LOG_LOST_MARKER_H

#include "capture/compact/compact.h"

/* `line` has no marker. If it is a compact line all the same, writes it to `restored` with one, and
 * returns true. Check `restored->failed`. */
bool restore_marker(span line, const compact_reader *reader, text *restored);

#endif
