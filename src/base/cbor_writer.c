#include "base/cbor_writer.h"

#include <cbor.h>

/* An item's head is a byte, and a number of up to 64 bits. */
enum { LARGEST_HEAD = 1 + sizeof(uint64_t) };

/* Appends what one of libcbor's encoders makes of the value. */
#define PUT(out, encoder, value)                                                                   \
    do {                                                                                           \
        unsigned char head[LARGEST_HEAD];                                                          \
        text_append(out, head, encoder(value, head, sizeof head));                                 \
    } while (0)

void put_uint(text *out, uint64_t value) {
    PUT(out, cbor_encode_uint, value);
}

void put_array(text *out, size_t count) {
    PUT(out, cbor_encode_array_start, count);
}

void put_string(text *out, const char *string) {
    if (is_printable(string))
        PUT(out, cbor_encode_string_start, strlen(string));
    else
        PUT(out, cbor_encode_bytestring_start, strlen(string));
    text_put(out, string);
}

void put_null(text *out) {
    unsigned char head[LARGEST_HEAD];
    text_append(out, head, cbor_encode_null(head, sizeof head));
}

void put_index(text *out, id index) {
    if (index == NO_ID)
        put_null(out);
    else
        put_uint(out, index);
}

void put_map(text *out, size_t keys) {
    PUT(out, cbor_encode_map_start, keys);
}

void put_bool(text *out, bool value) {
    PUT(out, cbor_encode_bool, value);
}
