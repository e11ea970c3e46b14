/* One line of the compact format: a marker, then base64 with a CRC-32. */
#ifndef SCFW_CAPTURE_COMPACT_LINE_H
#define SCFW_CAPTURE_COMPACT_LINE_H

#include "base/span.h"

#define COMPACT_MARKER "@scfw:"

enum { COMPACT_LINE_BYTES = 768 };

typedef struct {
    uint32_t recording_id, crc;
    uint64_t number;
    bool continues_record;
    span payload; /* in `bytes` */
    uint8_t bytes[COMPACT_LINE_BYTES];
} compact_line;

/* `rest` follows the marker. False if the line is damaged. */
bool decode_compact_line(span rest, compact_line *line);

#endif
