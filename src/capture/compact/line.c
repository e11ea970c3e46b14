#include "capture/compact/line.h"

#include "base/cursor.h"

#include <limits.h>
#include <scfw/scfw.h>
#include <zlib.h>

enum {
    RECORDING_ID_SIZE = 4,
    SHORTEST_VARINT = 1,
    CRC_SIZE = 4,
    SHORTEST_LINE = RECORDING_ID_SIZE + SHORTEST_VARINT + CRC_SIZE,
    BITS_IN_DIGIT = 6,
};

/* The alphabet of RFC 4648, by character. Any other character's entry is zero. */
#define DIGIT(character, number) [character] = {.is_digit = true, .value = (number)}
static const struct {
    bool is_digit;
    uint8_t value;
} base64_digits[UINT8_MAX + 1] = {
    /* clang-format off */
    DIGIT('A', 0),  DIGIT('B', 1),  DIGIT('C', 2),  DIGIT('D', 3),
    DIGIT('E', 4),  DIGIT('F', 5),  DIGIT('G', 6),  DIGIT('H', 7),
    DIGIT('I', 8),  DIGIT('J', 9),  DIGIT('K', 10), DIGIT('L', 11),
    DIGIT('M', 12), DIGIT('N', 13), DIGIT('O', 14), DIGIT('P', 15),
    DIGIT('Q', 16), DIGIT('R', 17), DIGIT('S', 18), DIGIT('T', 19),
    DIGIT('U', 20), DIGIT('V', 21), DIGIT('W', 22), DIGIT('X', 23),
    DIGIT('Y', 24), DIGIT('Z', 25), DIGIT('a', 26), DIGIT('b', 27),
    DIGIT('c', 28), DIGIT('d', 29), DIGIT('e', 30), DIGIT('f', 31),
    DIGIT('g', 32), DIGIT('h', 33), DIGIT('i', 34), DIGIT('j', 35),
    DIGIT('k', 36), DIGIT('l', 37), DIGIT('m', 38), DIGIT('n', 39),
    DIGIT('o', 40), DIGIT('p', 41), DIGIT('q', 42), DIGIT('r', 43),
    DIGIT('s', 44), DIGIT('t', 45), DIGIT('u', 46), DIGIT('v', 47),
    DIGIT('w', 48), DIGIT('x', 49), DIGIT('y', 50), DIGIT('z', 51),
    DIGIT('0', 52), DIGIT('1', 53), DIGIT('2', 54), DIGIT('3', 55),
    DIGIT('4', 56), DIGIT('5', 57), DIGIT('6', 58), DIGIT('7', 59),
    DIGIT('8', 60), DIGIT('9', 61), DIGIT('+', 62), DIGIT('/', 63),
    /* clang-format on */
};

/* Stops at the first character that is no digit. Returns the number of bytes. */
static size_t decode_base64(span chars, uint8_t bytes[COMPACT_LINE_BYTES]) {
    size_t size = 0;
    unsigned bits = 0;
    unsigned waiting_bits = 0; /* the lowest of `bits`, which are in no byte yet */
    for (size_t i = 0; i < chars.size; i++) {
        uint8_t character = (uint8_t)chars.at[i];
        if (!base64_digits[character].is_digit)
            break;
        bits = bits << BITS_IN_DIGIT | base64_digits[character].value;
        waiting_bits += BITS_IN_DIGIT;
        if (waiting_bits < CHAR_BIT)
            continue;
        waiting_bits -= CHAR_BIT;
        bytes[size] = (uint8_t)(bits >> waiting_bits);
        size++;
        if (size == COMPACT_LINE_BYTES)
            break;
    }
    return size;
}

/* The CRC of any bytes followed by their own CRC. */
static const uLong residue = 0x2144df1c;

/* Returns the size up to the end of the CRC, or 0 if no CRC is right. */
static size_t checked_size(const uint8_t *bytes, size_t size) {
    if (crc32(0, bytes, (uInt)size) == residue)
        return size;
    /* Foreign text that touches the line's end has been decoded with it, so try each end. */
    uLong crc = 0;
    for (size_t end = 1; end < size; end++) {
        crc = crc32(crc, &bytes[end - 1], 1);
        if (crc == residue && end >= SHORTEST_LINE)
            return end;
    }
    return 0;
}

/* `size` is that of line->bytes, without the CRC. */
static bool read_body(compact_line *line, size_t size) {
    cursor body = {.at = line->bytes, .left = size};
    line->recording_id = (uint32_t)cursor_uint(&body, RECORDING_ID_SIZE);
    uint64_t number_field = cursor_varint(&body);
    line->number = number_field / 2;
    line->continues_record = number_field % 2 == 1;
    line->payload = (span){.at = (const char *)body.at, .size = body.left};
    return !body.overrun;
}

/* `size` is that of line->bytes, up to the end of the CRC. */
static bool read_fields(compact_line *line, size_t size) {
    if (size < SHORTEST_LINE)
        return false;
    line->digit_count = (size * CHAR_BIT + BITS_IN_DIGIT - 1) / BITS_IN_DIGIT;
    cursor trailer = {.at = line->bytes + size - CRC_SIZE, .left = CRC_SIZE};
    line->crc = (uint32_t)cursor_uint(&trailer, CRC_SIZE);
    return read_body(line, size - CRC_SIZE);
}

bool decode_start_of_compact_line(span rest, compact_line *line) {
    return read_body(line, decode_base64(rest, line->bytes));
}

void copy_compact_line(compact_line *copy, const compact_line *line) {
    *copy = *line;
    copy->payload.at =
        (const char *)copy->bytes + ((const uint8_t *)line->payload.at - line->bytes);
}

bool decode_compact_line(span rest, compact_line *line) {
    size_t size = decode_base64(rest, line->bytes);
    return read_fields(line, checked_size(line->bytes, size));
}

bool decode_exact_compact_line(span rest, compact_line *line) {
    size_t size = decode_base64(rest, line->bytes);
    if (crc32(0, line->bytes, (uInt)size) != residue)
        return false;
    return read_fields(line, size);
}

bool find_whole_compact_line(span chars, compact_line *found) {
    while (span_take_through(&chars, COMPACT_MARKER))
        if (decode_compact_line(chars, found))
            return true;
    return false;
}

bool is_compact_line_char(char c) {
    return base64_digits[(uint8_t)c].is_digit || c == '@' || c == ':';
}

record_type record_started_by(const compact_line *line) {
    /* A record is a CBOR array of two or three items, and the first is its type. */
    enum { ARRAY_OF_TWO = 0x82, ARRAY_OF_THREE = 0x83 };
    if (line->continues_record || line->payload.size < 2)
        return RECORD_UNKNOWN;
    uint8_t head = (uint8_t)line->payload.at[0];
    uint8_t type = (uint8_t)line->payload.at[1];
    if (head != ARRAY_OF_TWO && head != ARRAY_OF_THREE)
        return RECORD_UNKNOWN;
    return type < RECORD_UNKNOWN ? (record_type)type : RECORD_UNKNOWN;
}

/* Where several CPUs record, no single line shows that all have ended. */
static bool starts_only_end_record(const compact_line *line) {
    /* CBOR for an array of two items, the first of which is the record's type, 3. The head of a map
     * of fewer than 24 keys follows, and then its first key. */
    static const char end_record_start[] = "\x82\x03";
    enum { FIRST_KEY = 3 };
    span payload = line->payload;
    if (line->continues_record || !span_starts(payload, end_record_start))
        return false;
    return payload.size <= FIRST_KEY || payload.at[FIRST_KEY] != FIELD_CPU_COUNT;
}

scfw_line_kind scfw_kind_of_line(const char *line, size_t size) {
    span rest = {.at = line, .size = line ? size : 0};
    if (!span_take_through(&rest, COMPACT_MARKER))
        return SCFW_LINE_OTHER;
    compact_line decoded;
    if (!decode_compact_line(rest, &decoded))
        return SCFW_LINE_RECORDING_PART;
    if (starts_only_end_record(&decoded))
        return SCFW_LINE_RECORDING_END;
    return SCFW_LINE_RECORDING;
}
