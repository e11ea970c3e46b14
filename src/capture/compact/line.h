/* One line of the compact format: a marker, then these bytes in unpadded base64.
 *
 *     recording id   4 bytes, little-endian
 *     number         a varint: twice the line's number, plus 1 if it continues a record
 *     payload        part of one record
 *     CRC-32         4 bytes, little-endian, of all the above */
#ifndef SCFW_CAPTURE_COMPACT_LINE_H
#define SCFW_CAPTURE_COMPACT_LINE_H

#include "capture/compact/recording.h"

#define COMPACT_MARKER "@scfw:"

/* What 1,024 base64 digits hold. The sampler closes a group of samples at 480 bytes. */
enum { COMPACT_LINE_BYTES = 768 };

typedef struct {
    uint32_t recording_id, crc;
    uint64_t number;
    bool continues_record;
    size_t digit_count; /* of base64, where the CRC is right */
    span payload;       /* in `bytes` */
    uint8_t bytes[COMPACT_LINE_BYTES];
} compact_line;

/* `rest` follows the marker. False if the line is damaged. */
bool decode_compact_line(span rest, compact_line *line);
/* The same where no foreign text may touch the end. It tests one CRC, and not one for each byte. */
bool decode_exact_compact_line(span rest, compact_line *line);
/* Finds the first one in the text whose CRC is right. */
bool find_whole_compact_line(span chars, compact_line *found);
/* Reads the id and the number of a damaged line, unchecked. False if it is too short for them. */
bool decode_start_of_compact_line(span rest, compact_line *line);
void copy_compact_line(compact_line *copy, const compact_line *line);
/* By the first two bytes of its payload. RECORD_UNKNOWN also if it continues a record. */
record_type record_started_by(const compact_line *line);
/* Whether the character can be in a line, its marker included. */
bool is_compact_line_char(char c);

#endif
