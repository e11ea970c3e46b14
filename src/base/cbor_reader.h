/* Pulls items from libcbor's stream decoder, and checks the structure that it does not.
 * No declared size is trusted: nothing is allocated, and every item consumes input. */
#ifndef SCFW_BASE_CBOR_READER_H
#define SCFW_BASE_CBOR_READER_H

#include "base/span.h"

typedef struct {
    span rest;
    bool failed; /* sticks; every read after it gives nothing */
} cbor_reader;

/* An open array or map. */
typedef struct {
    uint64_t left;      /* items, or pairs of a map */
    bool is_indefinite; /* a break ends it, and `left` is 0 */
} cbor_list;

cbor_list cbor_open_array(cbor_reader *in);
/* Each cbor_has_next then stands for a key and its value. */
cbor_list cbor_open_map(cbor_reader *in);
bool cbor_has_next(cbor_reader *in, cbor_list *list);
/* Fails the reader if the list has ended. Returns `in`, to read the item from. */
cbor_reader *cbor_next(cbor_reader *in, cbor_list *list);
/* Skips the items that a later version may have added to an array. */
void cbor_close_array(cbor_reader *in, cbor_list *list);

/* These fail the reader on an item of another kind, or a number above `largest`. */
uint64_t cbor_read_uint(cbor_reader *in, uint64_t largest);
bool cbor_read_bool(cbor_reader *in);
/* A text or byte string. */
span cbor_read_string(cbor_reader *in);
/* These consume the item only if it is of that kind. */
bool cbor_take_null(cbor_reader *in);
bool cbor_take_string(cbor_reader *in, span *string);
bool cbor_take_uint(cbor_reader *in, uint64_t *value);
void cbor_skip(cbor_reader *in);

#endif
