#include "import/saved.h"

#include "base/cbor_reader.h"
#include "import/older_names.h"
#include "import/saved_health.h"
#include "import/saved_timeline.h"
#include "import/task.h"
#include "profile/rates.h"
#include "profile/recordings.h"
#include "profile/saved_checksum.h"
#include "profile/saved_format.h"

#include <inttypes.h>

/* The top three bits of a CBOR item's first byte give its major type. */
enum { MAJOR_TYPE_SHIFT = 5, MAJOR_TYPE_MAP = 5 };

/* A saved stack holds inlined frames too, so it may be deeper than any that a capture gave. */
enum { SAVED_FRAMES_PER_ADDRESS = 16, SAVED_DEPTH_LIMIT = SAVED_FRAMES_PER_ADDRESS * DEPTH_LIMIT };

typedef struct {
    reader_input *input;
    profile *model;
    cbor_reader in;    /* once it has failed, the file is malformed */
    cbor_reader tasks; /* one for each stack, if the file has them */
    cbor_list task_list;
    cbor_reader periods; /* likewise */
    cbor_list period_list;
    bool has_periods;
    bool replays_timeline;
    text scratch;
    id_list strings, functions, frames, stacks; /* the profile's ids, by the file's indexes */
    id_list chain;                              /* the frames of the stack at hand */
    rate_group samples;
} saved_reader;

static bool is_saved_profile(const input_head *head) {
    span bytes = head->bytes;
    if (span_starts(bytes, SELF_DESCRIBED_CBOR_BYTES))
        return true;
    /* The tag may be what is damaged. Our writer starts with the format: the key, and then a byte
     * for a string of 12 characters, which no text has there. */
    enum { FIRST_ENTRY_END = 32 };
    if (span_find(span_first(bytes, MIN(bytes.size, FIRST_ENTRY_END)),
                  "format\x6c" SAVED_FORMAT_NAME))
        return true;
    /* Another program may have dropped the tag in writing the file anew. */
    bool is_map = bytes.size && (uint8_t)*bytes.at >> MAJOR_TYPE_SHIFT == MAJOR_TYPE_MAP;
    return is_map && span_find(bytes, SAVED_FORMAT_NAME);
}

static bool malformed(saved_reader *reader) {
    reader->in.failed = true;
    return false;
}

static id next_index(saved_reader *reader, cbor_list *fields, const id_list *known) {
    cbor_next(&reader->in, fields);
    return read_saved_index(&reader->in, known);
}

static id next_optional_string(saved_reader *reader, cbor_list *fields) {
    if (cbor_take_null(cbor_next(&reader->in, fields)))
        return NO_ID;
    return read_saved_index(&reader->in, &reader->strings);
}

static uint64_t next_uint(saved_reader *reader, cbor_list *fields, uint64_t largest) {
    return cbor_read_uint(cbor_next(&reader->in, fields), largest);
}

static bool push_id(id_list *list, id added) {
    if (added == NO_ID)
        return false;
    return VEC_PUSH(list, added);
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
    if (!update_older_name(reader->model, &found))
        return false;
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
    if (reader->tasks.failed || index >= reader->strings.count)
        return malformed(reader);
    owner->task = reader->strings.at[index];
    /* Without either option, the thread keeps the name that it was saved with. */
    if (!reader->input->options.shows_pid && !reader->input->options.shows_tid)
        return true;
    return name_task(reader->input, &reader->scratch, owner);
}

static bool read_chain(saved_reader *reader) {
    reader->chain.count = 0;
    cbor_list chain = cbor_open_array(&reader->in);
    while (cbor_has_next(&reader->in, &chain)) {
        if (reader->chain.count == SAVED_DEPTH_LIMIT)
            return malformed(reader);
        if (!push_id(&reader->chain, read_saved_index(&reader->in, &reader->frames)))
            return false;
    }
    return true;
}

static bool read_periods(saved_reader *reader, sample_sum *counted) {
    cbor_reader *in = &reader->periods;
    cbor_list fields = cbor_open_array(cbor_next(in, &reader->period_list));
    counted->periods = cbor_read_uint(cbor_next(in, &fields), UINT64_MAX);
    counted->squares = cbor_read_uint(cbor_next(in, &fields), UINT64_MAX);
    cbor_close_array(in, &fields);
    if (in->failed || counted->squares < counted->periods)
        return malformed(reader);
    return true;
}

/* For the stack that has just been counted. */
static bool add_periods(saved_reader *reader, const sample *named) {
    sample_sum counted = sum_of_single_periods(named->amount);
    if (reader->has_periods && !read_periods(reader, &counted))
        return false;
    if (!profile_set_periods(reader->model, named->stack, counted))
        return false;
    return rate_group_add(&reader->samples, named->stack, counted);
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
    cbor_next(&reader->in, &fields);
    if (!read_chain(reader))
        return false;
    cbor_close_array(&reader->in, &fields);
    if (reader->in.failed || !total.count)
        return malformed(reader);
    if (!read_task(reader, &owner))
        return false;
    sample named = blank_sample();
    named.amount = total;
    named.stack = profile_stack(reader->model, owner, reader->chain.at, reader->chain.count);
    if (!push_id(&reader->stacks, named.stack))
        return false;
    if (reader->replays_timeline)
        return true;
    sample_batch batch = {.samples = &named, .count = 1, .is_on_timeline = true};
    if (!sink_take(reader->input->sink, batch))
        return false;
    return add_periods(reader, &named);
}

static bool read_firmware(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    id name = next_index(reader, &fields, &reader->strings);
    id build_id = next_optional_string(reader, &fields);
    id checksum = next_optional_string(reader, &fields);
    cbor_close_array(&reader->in, &fields);
    if (reader->in.failed)
        return false;
    profile *model = reader->model;
    return profile_add_firmware(model, string_at(model, name), string_at(model, build_id),
                                string_at(model, checksum));
}

static bool read_image_function(saved_reader *reader) {
    id name = read_saved_index(&reader->in, &reader->strings);
    if (name == NO_ID)
        return false;
    return profile_add_image_function(reader->model, span_of(string_at(reader->model, name)));
}

static bool read_other_name(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    other_name found;
    found.shown = next_index(reader, &fields, &reader->functions);
    found.name = next_index(reader, &fields, &reader->strings);
    found.symbol = next_index(reader, &fields, &reader->strings);
    found.relation = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    found.start = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    found.end = (uint32_t)next_uint(reader, &fields, UINT32_MAX);
    cbor_close_array(&reader->in, &fields);
    /* A later release may know more relations. */
    if (found.relation >= RELATION_COUNT)
        found.relation = RELATION_POSSIBLE;
    return profile_add_other_name(reader->model, found);
}

static bool read_recording(saved_reader *reader) {
    cbor_list fields = cbor_open_array(&reader->in);
    recording_count found;
    uint64_t fingerprint = next_uint(reader, &fields, UINT64_MAX);
    found.samples = next_uint(reader, &fields, UINT64_MAX);
    found.counted = next_uint(reader, &fields, UINT64_MAX);
    cbor_close_array(&reader->in, &fields);
    if (reader->in.failed || !found.samples)
        return malformed(reader);
    return profile_add_recording(reader->model, fingerprint, found);
}

typedef struct {
    const char *key;
    bool (*read_item)(saved_reader *reader);
    bool is_optional;
} saved_section;

/* Each refers only to those before it. */
static const saved_section sections[] = {
    {.key = "strings", .read_item = read_string},
    {.key = "functions", .read_item = read_function},
    {.key = "frames", .read_item = read_frame},
    {.key = "stacks", .read_item = read_stack},
    {.key = "firmware", .read_item = read_firmware},
    {.key = "image_functions", .read_item = read_image_function},
    {.key = "other_names", .read_item = read_other_name, .is_optional = true},
    {.key = "recordings", .read_item = read_recording, .is_optional = true},
};

static bool read_section(saved_reader *reader, cbor_reader file, const saved_section *wanted) {
    cbor_reader value = saved_value(file, wanted->key);
    if (value.failed && wanted->is_optional)
        return true;
    reader->in = value;
    cbor_list items = cbor_open_array(&reader->in);
    while (cbor_has_next(&reader->in, &items))
        if (!wanted->read_item(reader))
            return false;
    return !reader->in.failed;
}

/* A file has these keys only if some sample stands for several periods. */
static bool open_periods(saved_reader *reader, cbor_reader file) {
    reader->periods = saved_value(file, "periods");
    reader->has_periods = !reader->periods.failed;
    if (!reader->has_periods)
        return true;
    reader->period_list = cbor_open_array(&reader->periods);
    cbor_reader value = saved_value(file, "heaviest");
    uint64_t heaviest = cbor_read_uint(&value, UINT64_MAX);
    if (value.failed)
        return malformed(reader);
    reader->samples.heaviest = heaviest;
    return true;
}

static bool read_sections(saved_reader *reader, cbor_reader file) {
    reader->replays_timeline = replays_saved_timeline(reader->input, file);
    if (!open_periods(reader, file))
        return false;
    reader->tasks = saved_value(file, "tasks");
    reader->task_list = cbor_open_array(&reader->tasks);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (!read_section(reader, file, &sections[i]))
            return false;
    if (saved_value(file, "other_names").failed && table_count(&reader->model->image_functions))
        reader->model->lacks_other_names = true;
    saved_ids ids = {.strings = &reader->strings, .stacks = &reader->stacks};
    if (!read_saved_timeline(reader->input, file, ids, &reader->in.failed))
        return false;
    return read_saved_health(reader->input, file, &reader->samples, &reader->in.failed);
}

/* 0 if the file is no saved profile. */
static uint64_t version_of(cbor_reader file) {
    cbor_reader name = saved_value(file, "format");
    if (!span_is(cbor_read_string(&name), SAVED_FORMAT_NAME))
        return 0;
    cbor_reader version = saved_value(file, "version");
    return cbor_read_uint(&version, UINT64_MAX);
}

static bool is_one_whole_item(cbor_reader file) {
    cbor_skip(&file);
    return !file.failed && !file.rest.size;
}

static bool refuse_file(const reader_input *input) {
    return diag_fail(input->model->log, SCFW_BAD_INPUT,
                     "%s: not a whole saved profile: it is cut off, damaged or of another program; "
                     "copy it again in binary mode, or save it again from the capture",
                     input->file);
}

static bool refuse_checksum(const reader_input *input) {
    return diag_fail(input->model->log, SCFW_BAD_INPUT,
                     "%s: this saved profile does not match its checksum, so it is cut off or "
                     "damaged; copy it again in binary mode, or save it again from the capture",
                     input->file);
}

static bool read_content(saved_reader *reader, span content) {
    if (has_wrong_checksum(content))
        return refuse_checksum(reader->input);
    cbor_reader file = {.rest = content};
    uint64_t version = version_of(file);
    if (version > SAVED_FORMAT_VERSION)
        return diag_fail(reader->model->log, SCFW_BAD_INPUT,
                         "%s: this saved profile has format version %" PRIu64
                         ", and this program reads up to version %d; update stackcollapse-fw",
                         reader->input->file, version, SAVED_FORMAT_VERSION);
    if (!version || !is_one_whole_item(file))
        return refuse_file(reader->input);
    if (read_sections(reader, file))
        return true;
    if (reader->in.failed)
        return refuse_file(reader->input);
    return false;
}

static bool read_saved_profile(reader_input *input, span bytes) {
    saved_reader reader = {.input = input, .model = input->model, .samples = rate_group_empty()};
    bool ok = read_content(&reader, bytes);
    table_clear(&reader.samples.stacks);
    free(reader.scratch.at);
    free(reader.strings.at);
    free(reader.functions.at);
    free(reader.frames.at);
    free(reader.stacks.at);
    free(reader.chain.at);
    return ok;
}

const input_format saved_format = {
    .recognises = is_saved_profile,
    .read_whole = read_saved_profile,
};
