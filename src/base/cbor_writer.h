/* Appends CBOR items to a text, with libcbor's encoders. */
#ifndef SCFW_BASE_CBOR_WRITER_H
#define SCFW_BASE_CBOR_WRITER_H

#include "base/table.h"
#include "base/text.h"

void put_uint(text *out, uint64_t value);
void put_bool(text *out, bool value);
void put_null(text *out);
/* null for NO_ID. */
void put_index(text *out, id index);
/* As bytes unless it is printable, since a text string has to be UTF-8 and a name need not be. */
void put_string(text *out, const char *string);
/* The items, or the keys with their values, come next. */
void put_array(text *out, size_t count);
void put_map(text *out, size_t keys);

#endif
