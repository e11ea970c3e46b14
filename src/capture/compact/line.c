#include "capture/compact/line.h"

#include "base/cursor.h"
#include "base/vec.h"

#include <scfw/scfw.h>
#include <zlib.h>

enum { CRC_SIZE = 4, SHORTEST_LINE = 4 + 1 + CRC_SIZE };

/* A digit's value plus one, from '+' to 'z'. */
static const uint8_t digit_values[256] = {
    ['+'] = 63, ['/'] = 64, ['0'] = 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, ['A'] = 1,
    2,          3,          4,          5,  6,  7,  8,  9,  10, 11, 12, 13, 14,
    15,         16,         17,         18, 19, 20, 21, 22, 23, 24, 25, 26, ['a'] = 27,
    28,         29,         30,         31, 32, 33, 34, 35, 36, 37, 38, 39, 40,
    41,         42,         43,         44, 45, 46, 47, 48, 49, 50, 51, 52,
};

static size_t decode_base64(span digits, uint8_t bytes[COMPACT_LINE_BYTES]) {
    size_t size = 0;
    unsigned bits = 0, count = 0;
    for (size_t i = 0;
         i < digits.size && digit_values[(uint8_t)digits.at[i]] && size < COMPACT_LINE_BYTES; i++) {
        bits = bits << 6 | (digit_values[(uint8_t)digits.at[i]] - 1U);
        if ((count += 6) >= 8)
            bytes[size++] = (uint8_t)(bits >> (count -= 8));
    }
    return size;
}

/* Foreign text may touch the line's end. Returns the size up to the end of the CRC, or 0. */
static size_t checked_size(const uint8_t *bytes, size_t size) {
    static const uLong residue = 0x2144df1c; /* of any bytes followed by their own CRC */
    if (crc32(0, bytes, (uInt)size) == residue)
        return size;
    uLong crc = 0;
    for (size_t end = 1; end < size; end++)
        if ((crc = crc32(crc, bytes + end - 1, 1)) == residue && end >= SHORTEST_LINE)
            return end;
    return 0;
}

bool decode_compact_line(span rest, compact_line *line) {
    size_t size = checked_size(line->bytes, decode_base64(rest, line->bytes));
    if (size < SHORTEST_LINE)
        return false;
    cursor trailer = {line->bytes + size - CRC_SIZE, CRC_SIZE, false, false},
           body = {line->bytes, size - CRC_SIZE, false, false};
    line->crc = (uint32_t)cursor_uint(&trailer, CRC_SIZE);

    line->recording_id = (uint32_t)cursor_uint(&body, 4);
    uint64_t number = cursor_varint(&body);
    line->number = number >> 1;
    line->continues_record = number & 1;
    line->payload = (span){(const char *)body.at, body.left};
    return !body.overrun;
}

scfw_line_kind scfw_kind_of_line(const char *line, size_t size) {
    /* CBOR for an array of two items, the first of which is the record's type, 3. */
    static const char end_record_start[] = "\x82\x03";
    span rest = {line, line ? size : 0};
    if (!span_take_through(&rest, COMPACT_MARKER))
        return SCFW_LINE_OTHER;
    compact_line decoded;
    bool starts_record = decode_compact_line(rest, &decoded) && !decoded.continues_record;
    if (starts_record && span_starts(decoded.payload, end_record_start))
        return SCFW_LINE_RECORDING_END;
    return SCFW_LINE_RECORDING;
}
