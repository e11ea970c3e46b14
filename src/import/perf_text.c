#include "import/perf_text.h"

#include "import/line_input.h"
#include "import/perf_line.h"
#include "import/perf_name.h"
#include "import/perf_symbols.h"
#include "import/script_fields.h"
#include "import/task.h"

#include <inttypes.h>

typedef struct {
    reader_input *input;
    line_splitter lines;
    perf_symbols symbols;
    profile *model;
    id event;              /* the first one seen; the others would not add up with it */
    uint64_t other_events; /* samples of those others */
    uint64_t strange_lines, first_strange_line;
    bool has_seen_address; /* before the name in some frame */
    text name;

    script_recordings recordings;
    bool has_started;
    uint64_t start_ns; /* the first sample's time */

    /* The sample at hand. */
    bool in_sample; /* false in one of another event too */
    bool is_java;
    bool is_trace;      /* perf trace prints calls without a chain too, which are no samples */
    bool chain_is_open; /* perf script ends each chain with an empty line */
    stack_owner owner;
    uint64_t period, time_ns;
    script_fields own_fields;
    id_list frames;
} perf_reader;

static bool end_sample(perf_reader *reader) {
    bool counts = reader->in_sample && (reader->frames.count || !reader->is_trace);
    reader->in_sample = false;
    if (!counts || reader->own_fields.is_copy)
        return true;
    sample named = blank_sample();
    named.time_ns = reader->time_ns;
    named.amount.weight = reader->period;
    named.stack =
        profile_stack(reader->model, reader->owner, reader->frames.at, reader->frames.count);
    if (named.stack == NO_ID)
        return false;
    if (reader->own_fields.period_ns) {
        named.cpu = reader->owner.cpu;
        return send_recorded_sample(&reader->recordings, reader->input, named, reader->own_fields);
    }
    if (!reader->has_started && named.time_ns != NO_TIME) {
        reader->has_started = true;
        reader->start_ns = named.time_ns;
    }
    sample_batch batch = {.samples = &named, .count = 1, .start_ns = reader->start_ns};
    return sink_take(reader->input->sink, batch);
}

static void put_module_as_name(text *name, span module) {
    const char *slash = span_find_last(module, '/');
    if (slash)
        module = span_after(module, slash);
    if (!module.size || span_is(module, "[unknown]"))
        text_put(name, "[unknown]");
    else
        text_format(name, "[%.*s]", (int)module.size, module.at);
}

static void compose_name(perf_reader *reader, const perf_frame *found) {
    text *name = &reader->name;
    span spelling = without_arguments(found->name);
    name->count = 0;
    /* The JVM spells a class as "Ljava/lang/Thread". */
    if (reader->is_java && span_find(spelling, "/"))
        span_take(&spelling, "L");
    for (size_t i = 0; i < spelling.size; i++)
        if (spelling.at[i] != '"' && spelling.at[i] != '\'')
            text_char(name, spelling.at[i]);
    if (!name->count)
        put_module_as_name(name, found->module);
}

static bool is_kernel_module(span module) {
    if (span_starts(module, "["))
        return !span_is(module, "[unknown]");
    return span_find(module, "vmlinux") || span_ends(module, ".ko") || span_find(module, ".ko.");
}

static id function_of(perf_reader *reader, const perf_frame *found, bool is_kernel) {
    compose_name(reader, found);
    if (reader->name.failed)
        return NO_ID;
    id name = profile_string(reader->model, text_span(&reader->name));
    id module = profile_string(reader->model, found->module);
    if (module == NO_ID)
        return NO_ID;
    function named = {.name = name, .symbol = name, .file = NO_ID, .image = module};
    if (is_kernel)
        named.flags |= FUNCTION_KERNEL;
    if (!found->name.size)
        named.flags |= FUNCTION_UNKNOWN;
    return profile_function(reader->model, named);
}

static bool add_frame(perf_reader *reader, perf_frame *found) {
    profile *model = reader->model;
    bool is_kernel = is_kernel_module(found->module);
    bool is_return = reader->frames.count > 0;
    if (reader->frames.count == DEPTH_LIMIT)
        return diag_fail(
            model->log, SCFW_BAD_INPUT,
            "%s:%" PRIu64
            ": a call chain deeper than the limit of %d frames; record with a lower --max-stack",
            reader->input->file, reader->lines.number, DEPTH_LIMIT);
    if (found->has_address && !perf_symbols_rename(&reader->symbols, found, is_kernel, is_return))
        return false;
    frame step = {.function = function_of(reader, found, is_kernel), .source = NO_ID};
    if (reader->input->options.detail & DETAIL_ADDRESSES) {
        step.address = found->address;
        step.offset = found->offset;
        step.kind = is_return ? FRAME_RETURN : FRAME_PC;
    }
    id index = profile_frame(model, step);
    if (index == NO_ID)
        return false;
    return VEC_PUSH(&reader->frames, index);
}

static bool name_process(perf_reader *reader, const perf_header *header) {
    if (header->has_cpu)
        reader->input->model->has_input_with_cpus = true;
    else
        reader->input->model->has_input_without_cpus = true;
    reader->owner =
        (stack_owner){.thread = NO_ID, .cpu = header->cpu, .flags = STACK_PROCESS, .task = NO_ID};
    if (!header->command.size)
        return true;
    return set_task(reader->input, header->command, header->pid, header->tid, &reader->name,
                    &reader->owner);
}

static bool begin_sample(perf_reader *reader, const perf_header *header) {
    if (!end_sample(reader))
        return false;
    id event = profile_string(reader->model, header->event);
    if (event == NO_ID)
        return false;
    if (reader->event == NO_ID)
        reader->event = event;
    reader->in_sample = event == reader->event;
    if (!reader->in_sample)
        reader->other_events++;
    reader->frames.count = 0;
    reader->chain_is_open = false;
    reader->period = header->period;
    reader->time_ns = header->time_ns;
    reader->own_fields = script_fields_of(header);
    reader->is_trace = header->is_trace;
    reader->is_java = span_starts(header->command, "java");
    if (!name_process(reader, header))
        return false;
    perf_frame only;
    if (!reader->in_sample || !parse_sampled_frame(header, &only))
        return true;
    return add_frame(reader, &only);
}

static bool read_frame(perf_reader *reader, perf_frame *found) {
    if (!reader->is_trace)
        reader->chain_is_open = true;
    if (found->has_address)
        reader->has_seen_address = true;
    if (!reader->in_sample)
        return true;
    /* A name in parentheses is the process's, and no function's. */
    if (span_starts(found->name, "(") && !span_starts(found->name, "(anonymous"))
        return true;
    return add_frame(reader, found);
}

static bool skip_strange_line(perf_reader *reader, span line) {
    if (!reader->strange_lines)
        reader->first_strange_line = reader->lines.number;
    reader->strange_lines++;
    if (is_blank(*line.at))
        return true;
    /* Frames after an unreadable header must not join the sample before it. */
    return end_sample(reader);
}

/* A header may be indented too, and may end in a frame. But perf pads it with spaces. */
static bool is_header_and_no_frame(span line, const perf_header *header) {
    if (header->is_trace || !is_blank(*line.at))
        return true;
    return header->event.size && *line.at != '\t';
}

static chain_layout chain_layout_of(const perf_reader *reader) {
    if (reader->is_trace)
        return CHAIN_OF_NAMES;
    return reader->has_seen_address ? CHAIN_WITH_ADDRESSES : CHAIN_UNKNOWN;
}

static bool read_line(void *self, span line) {
    perf_reader *reader = self;
    if (!span_trim(line).size) {
        reader->chain_is_open = false;
        return true;
    }
    if (*line.at == '#')
        return true;
    perf_frame found;
    bool fits_frame = parse_chain_line(line, chain_layout_of(reader), &found);
    perf_header header;
    bool fits_header = parse_perf_header(line, &header);
    if (fits_header && (!fits_frame || is_header_and_no_frame(line, &header)))
        return begin_sample(reader, &header);
    if (fits_frame)
        return read_frame(reader, &found);
    return skip_strange_line(reader, line);
}

static void close_perf(void *self) {
    perf_reader *reader = self;
    splitter_close(&reader->lines);
    perf_symbols_free(&reader->symbols);
    script_recordings_free(&reader->recordings);
    free(reader->frames.at);
    free(reader->name.at);
    free(reader);
}

static void *open_perf(reader_input *input) {
    perf_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    *reader = (perf_reader){.input = input,
                            .symbols = perf_symbols_new(input->symbols),
                            .model = input->model,
                            .event = NO_ID};
    if (splitter_open(&reader->lines, input->head, input->file, input->log))
        return reader;
    close_perf(reader);
    return NULL;
}

static bool feed_perf(void *self, span bytes) {
    perf_reader *reader = self;
    return feed_lines(&reader->lines, bytes, read_line, reader);
}

static bool end_last_sample(perf_reader *reader) {
    if (!reader->in_sample || !reader->chain_is_open)
        return end_sample(reader);
    doubt found = {.kind = DOUBT_CUT_SAMPLE,
                   .samples = 1,
                   .file = reader->input->file,
                   .line = reader->lines.number,
                   .remedy = "add that line if it is whole"};
    return doubts_add(reader->input->doubts, found,
                      "the last sample lacks the empty line that ends a call chain, so it may be "
                      "cut off and is left out");
}

static bool doubt_other_events(const perf_reader *reader) {
    if (!reader->other_events)
        return true;
    doubt found = {
        .kind = DOUBT_OTHER_EVENTS, .samples = reader->other_events, .file = reader->input->file};
    found.remedy = doubt_remedy(&found);
    return doubts_add(reader->input->doubts, found,
                      "only the event %s is counted, and %" PRIu64
                      " samples of other events are not",
                      string_at(reader->model, reader->event), reader->other_events);
}

static bool doubt_strange_lines(const perf_reader *reader) {
    if (!reader->strange_lines)
        return true;
    doubt found = {.kind = DOUBT_SKIPPED_LINES,
                   .file = reader->input->file,
                   .line = reader->first_strange_line};
    return doubts_add(reader->input->doubts, found,
                      "skipped %" PRIu64
                      " line%s that perf does not print for samples, from here on",
                      reader->strange_lines, plural(reader->strange_lines));
}

static bool finish_perf(void *self) {
    perf_reader *reader = self;
    if (!finish_lines(&reader->lines, read_line, reader))
        return false;
    if (!end_last_sample(reader))
        return false;
    if (!end_script_recordings(&reader->recordings, reader->input))
        return false;
    if (!doubt_other_events(reader))
        return false;
    if (!doubt_strange_lines(reader))
        return false;
    return perf_symbols_check_list(&reader->symbols, reader->input);
}

static bool has_perf_sample(const input_head *head) {
    return looks_like_perf(head->text, head->is_all);
}

const input_format perf_text_format = {
    .recognises = has_perf_sample,
    .recognises_early = has_perf_sample,
    .open = open_perf,
    .feed = feed_perf,
    .finish = finish_perf,
    .close = close_perf,
};
