#include "base/cbor_reader.h"

#include "base/vec.h"

#include <cbor.h>

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

/* Skipping recurses, so this bounds the stack. Our formats nest a few levels. */
enum { NESTING_LIMIT = 64 };

/* An item's first byte has its major type above five bits of "additional information" (RFC 8949,
 * section 3). Below 24 those are its argument; from 24 they say that 1, 2, 4 or 8 bytes hold it. */
enum {
    MAJOR_TYPE_SHIFT = 5,
    MAJOR_TYPE_TAG = 6,
    INFORMATION_MASK = 0x1f,
    INFORMATION_ONE_BYTE = 24,
    BREAK_BYTE = 0xff, /* ends an item of indefinite length */
};

typedef enum {
    ITEM_OTHER,
    ITEM_UINT,
    ITEM_BOOL,
    ITEM_NULL,
    ITEM_STRING,
    ITEM_CHUNKS, /* a string of indefinite length */
    ITEM_ARRAY,
    ITEM_MAP,
    ITEM_BREAK
} item_kind;

typedef struct {
    item_kind kind;
    uint64_t value; /* of a number or a bool, or the length of an array or a map */
    span string;
    bool is_indefinite;
} item;

/* What a failed read gives. Its string is empty, and not null. */
static const item no_item = {.kind = ITEM_OTHER, .string = {.at = ""}};

/* The context of libcbor's callbacks is an item that starts as no_item. */
static void set_item(void *context, item_kind kind, uint64_t value) {
    item *found = context;
    found->kind = kind;
    found->value = value;
}

static void set_indefinite_item(void *context, item_kind kind) {
    item *found = context;
    found->kind = kind;
    found->is_indefinite = true;
}

static void on_uint8(void *context, uint8_t value) {
    set_item(context, ITEM_UINT, value);
}

static void on_uint16(void *context, uint16_t value) {
    set_item(context, ITEM_UINT, value);
}

static void on_uint32(void *context, uint32_t value) {
    set_item(context, ITEM_UINT, value);
}

static void on_uint64(void *context, uint64_t value) {
    set_item(context, ITEM_UINT, value);
}

static void on_bool(void *context, bool value) {
    set_item(context, ITEM_BOOL, value);
}

static void on_null(void *context) {
    set_item(context, ITEM_NULL, 0);
}

static void on_array(void *context, cbor_length size) {
    set_item(context, ITEM_ARRAY, size);
}

static void on_map(void *context, cbor_length size) {
    set_item(context, ITEM_MAP, size);
}

static void on_open_array(void *context) {
    set_indefinite_item(context, ITEM_ARRAY);
}

static void on_open_map(void *context) {
    set_indefinite_item(context, ITEM_MAP);
}

static void on_chunks(void *context) {
    set_indefinite_item(context, ITEM_CHUNKS);
}

static void on_break(void *context) {
    set_item(context, ITEM_BREAK, 0);
}

static void on_string(void *context, cbor_data bytes, cbor_length size) {
    item *found = context;
    found->kind = ITEM_STRING;
    found->string = (span){.at = (const char *)bytes, .size = (size_t)size};
}

static const struct cbor_callbacks callbacks = {
    .uint8 = on_uint8,
    .uint16 = on_uint16,
    .uint32 = on_uint32,
    .uint64 = on_uint64,
    .negint8 = cbor_null_negint8_callback,
    .negint16 = cbor_null_negint16_callback,
    .negint32 = cbor_null_negint32_callback,
    .negint64 = cbor_null_negint64_callback,
    .byte_string = on_string,
    .string = on_string,
    .byte_string_start = on_chunks,
    .string_start = on_chunks,
    .array_start = on_array,
    .indef_array_start = on_open_array,
    .map_start = on_map,
    .indef_map_start = on_open_map,
    .tag = cbor_null_tag_callback,
    .float2 = cbor_null_float2_callback,
    .float4 = cbor_null_float4_callback,
    .float8 = cbor_null_float8_callback,
    .undefined = cbor_null_undefined_callback,
    .null = on_null,
    .boolean = on_bool,
    .indef_break = on_break,
};

/* The first byte of an item, with the bytes of its argument. */
static size_t head_size(uint8_t first_byte) {
    unsigned information = first_byte & INFORMATION_MASK;
    if (information < INFORMATION_ONE_BYTE)
        return 1;
    return 1 + ((size_t)1 << (information - INFORMATION_ONE_BYTE));
}

/* Some versions of libcbor reject some tags, and a tag changes nothing here. */
static void skip_tags(cbor_reader *in) {
    while (in->rest.size) {
        uint8_t first_byte = (uint8_t)*in->rest.at;
        if (first_byte >> MAJOR_TYPE_SHIFT != MAJOR_TYPE_TAG)
            return;
        in->rest = span_from(in->rest, MIN(head_size(first_byte), in->rest.size));
    }
}

static item fail(cbor_reader *in) {
    in->failed = true;
    return no_item;
}

static item next_item(cbor_reader *in) {
    skip_tags(in);
    if (in->failed || !in->rest.size)
        return fail(in);
    item found = no_item;
    struct cbor_decoder_result result =
        cbor_stream_decode((cbor_data)in->rest.at, in->rest.size, &callbacks, &found);
    if (result.status != CBOR_DECODER_FINISHED)
        return fail(in);
    /* Whatever length it declares, an item lies within the input, and its string within it. */
    if (result.read > in->rest.size || found.string.size >= result.read)
        return fail(in);
    in->rest = span_from(in->rest, result.read);
    return found;
}

static item expect(cbor_reader *in, item_kind kind) {
    item found = next_item(in);
    return found.kind == kind ? found : fail(in);
}

/* Leaves the reader alone unless the next item is of that kind. */
static bool take(cbor_reader *in, item_kind kind, item *found) {
    cbor_reader after = *in;
    *found = expect(&after, kind);
    if (after.failed)
        return false;
    *in = after;
    return true;
}

static cbor_list list_of(item found) {
    return (cbor_list){.left = found.value, .is_indefinite = found.is_indefinite};
}

cbor_list cbor_open_array(cbor_reader *in) {
    return list_of(expect(in, ITEM_ARRAY));
}

cbor_list cbor_open_map(cbor_reader *in) {
    return list_of(expect(in, ITEM_MAP));
}

bool cbor_has_next(cbor_reader *in, cbor_list *list) {
    if (list->is_indefinite && in->rest.size && (uint8_t)*in->rest.at == BREAK_BYTE) {
        in->rest = span_from(in->rest, 1);
        list->is_indefinite = false;
    }
    if (in->failed)
        return false;
    if (list->is_indefinite)
        return true;
    if (!list->left)
        return false;
    list->left--;
    return true;
}

cbor_reader *cbor_next(cbor_reader *in, cbor_list *list) {
    if (!cbor_has_next(in, list))
        in->failed = true;
    return in;
}

void cbor_close_array(cbor_reader *in, cbor_list *list) {
    while (cbor_has_next(in, list))
        cbor_skip(in);
}

uint64_t cbor_read_uint(cbor_reader *in, uint64_t largest) {
    uint64_t value = expect(in, ITEM_UINT).value;
    if (value > largest) {
        in->failed = true;
        return 0;
    }
    return value;
}

bool cbor_read_bool(cbor_reader *in) {
    return expect(in, ITEM_BOOL).value;
}

span cbor_read_string(cbor_reader *in) {
    return expect(in, ITEM_STRING).string;
}

bool cbor_take_null(cbor_reader *in) {
    item found;
    return take(in, ITEM_NULL, &found);
}

bool cbor_take_string(cbor_reader *in, span *string) {
    item found;
    bool is_taken = take(in, ITEM_STRING, &found);
    *string = found.string;
    return is_taken;
}

bool cbor_take_uint(cbor_reader *in, uint64_t *value) {
    item found;
    bool is_taken = take(in, ITEM_UINT, &found);
    *value = found.value;
    return is_taken;
}

static void skip_nested(cbor_reader *in, unsigned depth) {
    item found = next_item(in);
    if (found.kind == ITEM_BREAK || depth > NESTING_LIMIT)
        in->failed = true;
    if (found.kind != ITEM_ARRAY && found.kind != ITEM_MAP && found.kind != ITEM_CHUNKS)
        return;
    cbor_list list = list_of(found);
    while (cbor_has_next(in, &list)) {
        skip_nested(in, depth + 1);
        if (found.kind == ITEM_MAP)
            skip_nested(in, depth + 1);
    }
}

void cbor_skip(cbor_reader *in) {
    skip_nested(in, 0);
}
