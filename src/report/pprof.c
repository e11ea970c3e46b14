/* pprof's profile.proto, gzipped. */
#include "report/report.h"

#include "profile/canonical.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD
};
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum {
    MAPPING_ID = 1,
    MAPPING_LIMIT = 3,
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_INLINE_FRAMES = 10
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_SYSTEM_NAME, FUNCTION_FILE };
enum { GZIP_WINDOW_BITS = 15 + 16, ZLIB_MEMORY_LEVEL = 8 };

/* Fields may repeat in any order, so each entity is written when it is first met. */
typedef struct {
    const profile *model;
    view *shown;
    text out, sample, location, entity;
    table strings, functions, locations, mappings;
    uint64_t period_ns;
} encoder;

static void put_varint(text *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        text_char(out, (char)(value | 0x80));
    text_char(out, (char)value);
}

static void put_number(text *out, unsigned field, uint64_t value) {
    put_varint(out, field << 3);
    put_varint(out, value);
}

/* Empties `message`. */
static void put_message(text *out, unsigned field, text *message) {
    put_varint(out, field << 3 | 2);
    put_varint(out, message->count);
    text_append(out, message->at, message->count);
    out->failed |= message->failed;
    message->count = 0;
}

/* Ids count from 1. *is_new is false on failure, which the output remembers. */
static uint64_t number_of(encoder *state, table *known, const void *key, size_t size,
                          bool *is_new) {
    id before = table_count(known), entry = table_add(known, key, size);
    *is_new = entry == before;
    state->out.failed |= entry == NO_ID;
    return (uint64_t)entry + 1;
}

static uint64_t string_number(encoder *state, const char *string) {
    bool is_new;
    string = string ? string : "";
    uint64_t number = number_of(state, &state->strings, string, strlen(string), &is_new) - 1;
    text printable = {0};
    if (is_new) {
        text_put_printable(&printable, string);
        put_message(&state->out, PROFILE_STRING, &printable);
    }
    free(printable.at);
    return number;
}

static void put_pair(encoder *state, text *out, unsigned field, uint64_t first, uint64_t second) {
    put_number(&state->entity, 1, first);
    put_number(&state->entity, 2, second);
    put_message(out, field, &state->entity);
}

static void put_named_pair(encoder *state, text *out, unsigned field, const char *first,
                           const char *second) {
    uint64_t first_number = string_number(state, first);
    put_pair(state, out, field, first_number, string_number(state, second));
}

static uint64_t mapping_number(encoder *state, id image_name) {
    const profile *model = state->model;
    bool is_new;
    uint64_t number = number_of(state, &state->mappings, &image_name, sizeof image_name, &is_new);
    if (!is_new)
        return number;
    id build_id = NO_ID;
    for (id i = 0; i < table_count(&model->firmwares); i++) {
        const firmware *each = table_key(&model->firmwares, i);
        if (each->name == image_name && each->build_id != NO_ID)
            build_id = each->build_id;
    }
    put_number(&state->entity, MAPPING_ID, number);
    put_number(&state->entity, MAPPING_LIMIT, UINT64_MAX);
    put_number(&state->entity, MAPPING_FILE, string_number(state, string_at(model, image_name)));
    put_number(&state->entity, MAPPING_BUILD_ID, string_number(state, string_at(model, build_id)));
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINE_FRAMES; field++)
        put_number(&state->entity, field, 1);
    put_message(&state->out, PROFILE_MAPPING, &state->entity);
    return number;
}

static void put_line(encoder *state, const char *name, const char *symbol_name, const char *file,
                     uint32_t line) {
    uint64_t strings[3];
    bool is_new;
    strings[0] = string_number(state, name);
    strings[1] = string_number(state, symbol_name);
    strings[2] = string_number(state, file);
    uint64_t number = number_of(state, &state->functions, strings, sizeof strings, &is_new);
    if (is_new) {
        put_number(&state->entity, FUNCTION_ID, number);
        for (unsigned field = FUNCTION_NAME; field <= FUNCTION_FILE; field++)
            put_number(&state->entity, field, strings[field - FUNCTION_NAME]);
        put_message(&state->out, PROFILE_FUNCTION, &state->entity);
    }
    put_pair(state, &state->location, LOCATION_LINE, number, line);
}

/* A location is one address: its inlined frames, then their function. None is "[truncated]". */
static uint64_t location_number(encoder *state, const id *frames, size_t count) {
    const profile *model = state->model;
    bool is_new;
    uint64_t number = number_of(state, &state->locations, frames, count * sizeof *frames, &is_new);
    if (!is_new)
        return number;
    put_number(&state->location, LOCATION_ID, number);
    if (!count)
        put_line(state, "[truncated]", NULL, NULL, 0);
    for (size_t i = 0; i < count; i++) {
        const frame *step = frame_at(model, frames[i]);
        const function *owner = function_at(model, step->function);
        id name = view_label_of_frame(state->shown, frames[i]);
        state->out.failed |= name == NO_ID;
        if (name != NO_ID)
            put_line(state, label_text(state->shown, name), string_at(model, owner->symbol),
                     string_at(model, step->source), step->line);
        if (i + 1 < count)
            continue;
        if (owner->image != NO_ID)
            put_number(&state->location, LOCATION_MAPPING, mapping_number(state, owner->image));
        put_number(&state->location, LOCATION_ADDRESS, step->address);
    }
    put_message(&state->out, PROFILE_LOCATION, &state->location);
    return number;
}

static bool has_weights(const profile *model) {
    return model->total.weight != model->total.count;
}

static void put_sample(encoder *state, stack each) {
    const profile *model = state->model;
    for (size_t first = 0, i = 0; i < each.depth; i++) {
        if (frame_at(model, each.frames[i])->kind == FRAME_INLINED && i + 1 < each.depth)
            continue;
        put_number(&state->sample, SAMPLE_LOCATION,
                   location_number(state, each.frames + first, i + 1 - first));
        first = i + 1;
    }
    if (each.owner.flags & STACK_TRUNCATED)
        put_number(&state->sample, SAMPLE_LOCATION, location_number(state, each.frames, 0));
    put_number(&state->sample, SAMPLE_VALUE, each.total.count);
    if (state->period_ns || has_weights(model))
        put_number(&state->sample, SAMPLE_VALUE,
                   state->period_ns ? each.total.count * state->period_ns : each.total.weight);
    if (thread_name(model, each.owner))
        put_named_pair(state, &state->sample, SAMPLE_LABEL, "thread",
                       thread_name(model, each.owner));
    put_message(&state->out, PROFILE_SAMPLE, &state->sample);
}

static void put_profile(encoder *state) {
    const profile *model = state->model;
    string_number(state, "");
    put_named_pair(state, &state->out, PROFILE_SAMPLE_TYPE, "samples", "count");
    if (state->period_ns)
        put_named_pair(state, &state->out, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
    else if (has_weights(model))
        put_named_pair(state, &state->out, PROFILE_SAMPLE_TYPE, "events", "count");
    put_named_pair(state, &state->out, PROFILE_PERIOD_TYPE, state->period_ns ? "cpu" : "samples",
                   state->period_ns ? "nanoseconds" : "count");
    put_number(&state->out, PROFILE_PERIOD, MAX(state->period_ns, 1));
    for (id i = 0; i < table_count(&model->stacks); i++)
        put_sample(state, stack_at(model, i));
}

static bool put_gzipped(text *out, const text *plain) {
    z_stream stream = {.next_in = (const Bytef *)plain->at, .avail_in = (uInt)plain->count};
    if (plain->failed || plain->count > UINT32_MAX ||
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                     ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    int result = Z_OK;
    for (Bytef block[1 << 14]; result == Z_OK;) {
        stream.next_out = block;
        stream.avail_out = sizeof block;
        result = deflate(&stream, Z_FINISH);
        text_append(out, block, sizeof block - stream.avail_out);
    }
    deflateEnd(&stream);
    return result == Z_STREAM_END;
}

bool write_pprof(const report *job) {
    profile copy = profile_empty(job->log);
    view_options without_lines = *job->shown->options;
    without_lines.lines = false;
    view labels = view_empty(&copy, &without_lines, 0);
    double rate = profile_rate(job->model);
    encoder state = {
        .model = &copy, .shown = &labels, .period_ns = rate > 0 ? (uint64_t)(1e9 / rate + 0.5) : 0};
    bool ok = canonical_copy(job->shown, &copy);
    if (ok)
        put_profile(&state);
    ok = ok && put_gzipped(job->out, &state.out);
    text *buffers[] = {&state.out, &state.sample, &state.location, &state.entity};
    table *tables[] = {&state.strings, &state.functions, &state.locations, &state.mappings};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        free(buffers[i]->at);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        table_clear(tables[i]);
    view_free(&labels);
    profile_free(&copy);
    return ok;
}
