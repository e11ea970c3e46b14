#include "base/cbor_reader.h"

#include <cbor.h>

#if CBOR_MAJOR_VERSION == 0 && CBOR_MINOR_VERSION < 9
typedef size_t cbor_length;
#else
typedef uint64_t cbor_length;
#endif

enum { NESTING_LIMIT = 64, MAJOR_TAG = 6, BREAK_BYTE = 0xff };

typedef enum {
    ITEM_OTHER,
    ITEM_UINT,
    ITEM_BOOL,
    ITEM_NULL,
    ITEM_STRING,
    ITEM_CHUNKS,
    ITEM_ARRAY,
    ITEM_MAP,
    ITEM_BREAK
} item_kind;

typedef struct {
    item_kind kind;
    uint64_t value;
    span string;
    bool is_indefinite;
} item;

static void set_item(void *context, item_kind kind, uint64_t value, bool is_indefinite) {
    *(item *)context = (item){kind, value, {"", 0}, is_indefinite};
}

static void on_uint8(void *context, uint8_t value) {
    set_item(context, ITEM_UINT, value, false);
}

static void on_uint16(void *context, uint16_t value) {
    set_item(context, ITEM_UINT, value, false);
}

static void on_uint32(void *context, uint32_t value) {
    set_item(context, ITEM_UINT, value, false);
}

static void on_uint64(void *context, uint64_t value) {
    set_item(context, ITEM_UINT, value, false);
}

static void on_bool(void *context, bool value) {
    set_item(context, ITEM_BOOL, value, false);
}

static void on_null(void *context) {
    set_item(context, ITEM_NULL, 0, false);
}

static void on_array(void *context, cbor_length size) {
    set_item(context, ITEM_ARRAY, size, false);
}

static void on_map(void *context, cbor_length size) {
    set_item(context, ITEM_MAP, size, false);
}

static void on_open_array(void *context) {
    set_item(context, ITEM_ARRAY, 0, true);
}

static void on_open_map(void *context) {
    set_item(context, ITEM_MAP, 0, true);
}

static void on_chunks(void *context) {
    set_item(context, ITEM_CHUNKS, 0, true);
}

static void on_break(void *context) {
    set_item(context, ITEM_BREAK, 0, false);
}

static void on_string(void *context, cbor_data bytes, cbor_length size) {
    *(item *)context = (item){ITEM_STRING, 0, {(const char *)bytes, (size_t)size}, false};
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

/* Some versions of libcbor reject some tags, and a tag changes nothing here. */
static void skip_tags(cbor_reader *in) {
    while (in->rest.size && (uint8_t)*in->rest.at >> 5 == MAJOR_TAG) {
        unsigned detail = *in->rest.at & 31;
        size_t size = detail < 24 ? 1 : 1 + ((size_t)1 << (detail - 24));
        in->rest = span_from(in->rest, size < in->rest.size ? size : in->rest.size);
    }
}

static item next_item(cbor_reader *in) {
    item found = {ITEM_OTHER, 0, {"", 0}, false};
    skip_tags(in);
    if (!in->failed && in->rest.size) {
        struct cbor_decoder_result result =
            cbor_stream_decode((cbor_data)in->rest.at, in->rest.size, &callbacks, &found);
        if (result.status == CBOR_DECODER_FINISHED && result.read && result.read <= in->rest.size &&
            found.string.size < result.read) {
            in->rest = span_from(in->rest, result.read);
            return found;
        }
    }
    in->failed = true;
    return (item){ITEM_OTHER, 0, {"", 0}, false};
}

static item expect(cbor_reader *in, item_kind kind) {
    item found = next_item(in);
    in->failed |= found.kind != kind;
    return in->failed ? (item){kind, 0, {"", 0}, false} : found;
}

static bool take(cbor_reader *in, item_kind kind, item *found) {
    cbor_reader after = *in;
    *found = expect(&after, kind);
    if (!after.failed)
        *in = after;
    return !after.failed;
}

static cbor_list list_of(item found) {
    return (cbor_list){found.value, found.is_indefinite};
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
    if (in->failed || (!list->is_indefinite && !list->left))
        return false;
    list->left -= !list->is_indefinite;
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
    in->failed |= value > largest;
    return in->failed ? 0 : value;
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
    in->failed |= found.kind == ITEM_BREAK || depth > NESTING_LIMIT;
    if (found.kind != ITEM_ARRAY && found.kind != ITEM_MAP && found.kind != ITEM_CHUNKS)
        return;
    for (cbor_list list = list_of(found); cbor_has_next(in, &list);) {
        skip_nested(in, depth + 1);
        if (found.kind == ITEM_MAP)
            skip_nested(in, depth + 1);
    }
}

void cbor_skip(cbor_reader *in) {
    skip_nested(in, 0);
}
