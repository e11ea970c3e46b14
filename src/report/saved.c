/* Our own saved profile, in CBOR. */
#include "report/report.h"

#include "profile/canonical.h"
#include "profile/saved_format.h"

#include <cbor.h>

#define PUT(out, encoder, value)                                                                   \
    do {                                                                                           \
        unsigned char head[9];                                                                     \
        text_append(out, head, encoder(value, head, sizeof head));                                 \
    } while (0)

static void put_uint(text *out, uint64_t value) {
    PUT(out, cbor_encode_uint, value);
}

static void put_array(text *out, size_t count) {
    PUT(out, cbor_encode_array_start, count);
}

/* A text string has to be UTF-8, and a name need not be. */
static void put_string(text *out, const char *string) {
    PUT(out, (is_printable(string) ? cbor_encode_string_start : cbor_encode_bytestring_start),
        strlen(string));
    text_put(out, string);
}

static void put_index(text *out, id index) {
    unsigned char null[1];
    if (index == NO_ID)
        text_append(out, null, cbor_encode_null(null, sizeof null));
    else
        put_uint(out, index);
}

static void put_indexes(text *out, const id *indexes, size_t count) {
    put_array(out, count);
    for (size_t i = 0; i < count; i++)
        put_index(out, indexes[i]);
}

static void put_count(text *out, const char *key, uint64_t count) {
    put_string(out, key);
    put_uint(out, count);
}

static id start_section(text *out, const char *key, const table *rows) {
    put_string(out, key);
    put_array(out, table_count(rows));
    return table_count(rows);
}

static void put_health(text *out, const capture_health *health) {
    put_string(out, "health");
    PUT(out, cbor_encode_map_start, 5);
    put_count(out, "dumps", health->dumps);
    put_count(out, "overflowed_dumps", health->overflowed_dumps);
    put_count(out, "lost_samples", health->lost_samples);
    put_count(out, "rate_millihertz", health->rate_millihertz);
    put_string(out, "may_alias");
    PUT(out, cbor_encode_bool, health->may_alias);
}

static void put_frame(text *out, const frame *step) {
    put_array(out, 6);
    put_uint(out, step->function);
    put_uint(out, step->kind);
    put_uint(out, step->address);
    put_uint(out, step->offset);
    put_index(out, step->source);
    put_uint(out, step->line);
}

static void put_stack(text *out, stack each) {
    put_array(out, 6);
    put_index(out, each.owner.thread);
    put_uint(out, each.owner.cpu);
    put_uint(out, each.owner.flags);
    put_uint(out, each.total.count);
    put_uint(out, each.total.weight);
    put_indexes(out, each.frames, each.depth);
}

static void put_profile(text *out, const profile *model) {
    PUT(out, cbor_encode_tag, SELF_DESCRIBED_CBOR);
    PUT(out, cbor_encode_map_start, 9);
    put_string(out, "format");
    put_string(out, SAVED_FORMAT_NAME);
    put_count(out, "version", SAVED_FORMAT_VERSION);
    put_health(out, &model->health);
    for (id i = 0, count = start_section(out, "strings", &model->strings); i < count; i++)
        put_string(out, string_at(model, i));
    for (id i = 0, count = start_section(out, "firmware", &model->firmwares); i < count; i++)
        put_indexes(out, table_key(&model->firmwares, i), sizeof(firmware) / sizeof(id));
    for (id i = 0, count = start_section(out, "image_functions", &model->image_functions);
         i < count; i++)
        put_index(out, *(const id *)table_key(&model->image_functions, i));
    for (id i = 0, count = start_section(out, "functions", &model->functions); i < count; i++) {
        const function *each = function_at(model, i);
        put_indexes(out, (id[]){each->name, each->symbol, each->file, each->image, each->flags}, 5);
    }
    for (id i = 0, count = start_section(out, "frames", &model->frames); i < count; i++)
        put_frame(out, frame_at(model, i));
    for (id i = 0, count = start_section(out, "stacks", &model->stacks); i < count; i++)
        put_stack(out, stack_at(model, i));
}

bool write_saved(const report *job) {
    profile copy = profile_empty(job->log);
    bool ok = canonical_copy(job->shown, &copy);
    if (ok)
        put_profile(job->out, &copy);
    profile_free(&copy);
    return ok;
}
