#include "import/saved.h"

#include "base/cbor_reader.h"
#include "import/saved_health.h"
#include "import/task.h"
#include "profile/saved_format.h"

#include <inttypes.h>

enum { MAJOR_MAP = 5, SAVED_DEPTH_LIMIT = 16 * DEPTH_LIMIT };

/* The file's indexes, as ids of the profile. */
typedef struct {
    reader_input *input;
    profile *model;
    cbor_reader in;
    cbor_reader tasks; /* one for each stack, if the file has them */
    cbor_list task_list;
    text scratch;
    id_list strings, functions, frames, chain;
    uint64_t samples;
} saved_reader;

static bool is_saved_profile(const input_head *start) {
    span head = start->bytes;
    return span_starts(head, "\xd9\xd9\xf7") ||
           (head.size && (uint8_t)*head.at >> 5 == MAJOR_MAP && span_find(head, SAVED_FORMAT_NAME));
}

static id read_index(saved_reader *reader, const id_list *known) {
    uint64_t index = cbor_read_uint(&reader->in, UINT32_MAX);
    reader->in.failed |= index >= known->count;
    return reader->in.failed ? NO_ID : known->at[index];
}

static id next_index(saved_reader *reader, cbor_list *fields, const id_list *known) {
    cbor_next(&reader->in, fields);
    return read_index(reader, known);
}

static id next_optional_string(saved_reader *reader, cbor_list *fields) {
    return cbor_take_null(cbor_next(&reader->in, fields)) ? NO_ID
                                                          : read_index(reader, &reader->strings);
}

static uint64_t next_uint(saved_reader *reader, cbor_list *fields, uint64_t largest) {
    return cbor_read_uint(cbor_next(&reader->in, fields), largest);
}

static bool push_id(id_list *list, id added) {
    return added != NO_ID && VEC_PUSH(list, added);
}

static bool read_string(saved_reader *reader) {
    return push_id(&reader->strings, profile_string(reader->model, cbor_read_string(&reader->in)));
}

static bool read_function(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    function found;
    found.name = next_index(reader, &fields, &reader->strings);
    found.symbol = next_index(reader, &fields, &reader->strings);
    found.file = next_optional_string(reader, &fields);
    found.image = next_optional_string(reader, &fields);
    found.flags = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    cbor_close_array(&reader->in, &fields);
    return push_id(&reader->functions, profile_function(reader->model, found));
}

static bool read_frame(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    frame found;
    found.function = next_index(reader, &fields, &reader->functions);
    found.kind = (uint32_t)next_uint(reader, &fields, FRAME_KIND_COUNT - 1);
    found.address = next_uint(reader, &fields, UINT64_MAX);
    found.offset = next_uint(reader, &fields, UINT64_MAX);
    found.source = next_optional_string(reader, &fields);
    found.line = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    cbor_close_array(&reader->in, &fields);
    return push_id(&reader->frames, profile_frame(reader->model, found));
}

static bool read_task(saved_reader *reader, stack_owner *owner) {
    owner->task = NO_ID;
    if (!cbor_has_next(&reader->tasks, &reader->task_list) || cbor_take_null(&reader->tasks))
        return true;
    uint64_t index = cbor_read_uint(&reader->tasks, UINT32_MAX);
    if (reader->tasks.failed || index >= reader->strings.count) {
        reader->in.failed = true;
        return false;
    }
    owner->task = reader->strings.at[index];
    /* Without either option, the thread keeps the name that it was saved with. */
    if (!reader->input->options.shows_pid && !reader->input->options.shows_tid)
        return true;
    return name_task(reader->input, &reader->scratch, owner);
}

static bool read_stack(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    stack_owner owner;
    tally total;
    owner.thread = next_optional_string(reader, &fields);
    owner.cpu = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    owner.flags = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    total.count = next_uint(reader, &fields, UINT64_MAX);
    total.weight = next_uint(reader, &fields, UINT64_MAX);
    reader->chain.count = 0;
    for (cbor_list chain = cbor_open_array(cbor_next(&reader->in, &fields));
         cbor_has_next(&reader->in, &chain);) {
        reader->in.failed |= reader->chain.count == SAVED_DEPTH_LIMIT;
        if (!push_id(&reader->chain, read_index(reader, &reader->frames)))
            return false;
    }
    cbor_close_array(&reader->in, &fields);
    reader->samples += total.count;
    reader->in.failed |= !total.count;
    if (reader->in.failed || !read_task(reader, &owner))
        return false;
    sample named = blank_sample();
    named.amount = total;
    named.stack = profile_stack(reader->model, owner, reader->chain.at, reader->chain.count);
    if (named.stack == NO_ID)
        return false;
    return sink_take_one(reader->input->sink, named);
}

static bool read_firmware(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    id name = next_index(reader, &fields, &reader->strings),
       identity = next_optional_string(reader, &fields),
       checksum = next_optional_string(reader, &fields);
    cbor_close_array(&reader->in, &fields);
    const profile *model = reader->model;
    return !reader->in.failed &&
           profile_add_firmware(reader->model, string_at(model, name), string_at(model, identity),
                                string_at(model, checksum));
}

static bool read_image_function(saved_reader *reader) {
    id name = read_index(reader, &reader->strings);
    return name != NO_ID &&
           profile_add_image_function(reader->model, span_of(string_at(reader->model, name)));
}

static bool read_sections(saved_reader *reader, cbor_reader file) {
    static const struct {
        const char *key;
        bool (*read_item)(saved_reader *reader);
    } sections[] = {
        {"strings", read_string},    {"functions", read_function},
        {"frames", read_frame},      {"stacks", read_stack},
        {"firmware", read_firmware}, {"image_functions", read_image_function},
    };
    reader->tasks = saved_value(file, "tasks");
    reader->task_list = cbor_open_array(&reader->tasks);
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        reader->in = saved_value(file, sections[i].key);
        for (cbor_list items = cbor_open_array(&reader->in); cbor_has_next(&reader->in, &items);)
            if (!sections[i].read_item(reader))
                return false;
        if (reader->in.failed)
            return false;
    }
    return read_saved_health(reader->input, file, reader->samples, &reader->in.failed);
}

static bool read_content(saved_reader *reader, span content, const char *file_name) {
    cbor_reader file = {content, false}, name = saved_value(file, "format"),
                version_value = saved_value(file, "version");
    uint64_t version = cbor_read_uint(&version_value, UINT64_MAX);
    diag *log = reader->model->log;
    bool is_ours = span_is(cbor_read_string(&name), SAVED_FORMAT_NAME);
    if (is_ours && version > SAVED_FORMAT_VERSION)
        return diag_fail(log, SCFW_BAD_INPUT,
                         "%s: this saved profile has format version %" PRIu64
                         ", and this program reads up to version %d; update stackcollapse-fw",
                         file_name, version, SAVED_FORMAT_VERSION);
    reader->in = file;
    cbor_skip(&reader->in);
    reader->in.failed |= !is_ours || !version || reader->in.rest.size;
    if (!reader->in.failed && read_sections(reader, file))
        return true;
    return reader->in.failed &&
           diag_fail(log, SCFW_BAD_INPUT,
                     "%s: not a whole saved profile: it is cut off, damaged or of another program; "
                     "copy it again in binary mode, or save it again from the capture",
                     file_name);
}

static bool read_saved_profile(reader_input *input, span bytes) {
    saved_reader reader = {.input = input, .model = input->model};
    bool ok = read_content(&reader, bytes, input->file);
    free(reader.scratch.at);
    free(reader.strings.at);
    free(reader.functions.at);
    free(reader.frames.at);
    free(reader.chain.at);
    return ok;
}

const input_format saved_format = {
    .recognises = is_saved_profile,
    .read_whole = read_saved_profile,
};
