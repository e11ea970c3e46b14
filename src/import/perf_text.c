#include "import/perf_text.h"

#include "base/splitter.h"
#include "import/perf_line.h"
#include "import/perf_symbols.h"
#include "import/task.h"

#include <inttypes.h>

typedef struct {
    reader_input *input;
    line_splitter lines;
    perf_symbols symbols;
    profile *model;
    bool in_sample, is_java, needs_frames;
    bool chain_is_open; /* perf script ends each chain with an empty line */
    stack_owner owner;
    uint64_t period, time_ns;
    id event; /* the first one seen; the others would not add up with it */
    uint64_t other_events, strange_lines, first_strange_line;
    id_list frames;
    text name;
} perf_reader;

static bool end_sample(perf_reader *reader) {
    bool counts = reader->in_sample && (reader->frames.count || !reader->needs_frames);
    reader->in_sample = false;
    if (!counts)
        return true;
    sample named = blank_sample();
    named.time_ns = reader->time_ns;
    named.amount.weight = reader->period;
    named.stack =
        profile_stack(reader->model, reader->owner, reader->frames.at, reader->frames.count);
    if (named.stack == NO_ID)
        return false;
    return sink_take_one(reader->input->sink, named);
}

/* Arguments go, but not "(anonymous namespace)" or a Go method's receiver. */
static span without_arguments(span name) {
    if (span_find(name, ".(") && span_find(name, ")."))
        return name;
    for (size_t at = 0; at < name.size; at++)
        if (name.at[at] == '(' && !span_starts(span_from(name, at), "(anonymous namespace)"))
            return span_first(name, at);
    return name;
}

static void compose_name(perf_reader *reader, const perf_frame *found) {
    text *name = &reader->name;
    span spelling = without_arguments(found->name);
    name->count = 0;
    if (reader->is_java && span_find(spelling, "/"))
        span_take(&spelling, "L");
    for (size_t i = 0; i < spelling.size; i++)
        if (spelling.at[i] != '"' && spelling.at[i] != '\'')
            text_char(name, spelling.at[i]);
    if (name->count)
        return;
    const char *slash = span_find_last(found->module, '/');
    span module = span_from(found->module, slash ? (size_t)(slash - found->module.at) + 1 : 0);
    if (!module.size || span_is(module, "[unknown]"))
        text_put(name, "[unknown]");
    else
        text_format(name, "[%.*s]", (int)module.size, module.at);
}

static bool is_kernel_module(span module) {
    if (span_starts(module, "["))
        return !span_is(module, "[unknown]");
    return span_find(module, "vmlinux") || span_ends(module, ".ko") || span_find(module, ".ko.");
}

static bool add_frame(perf_reader *reader, perf_frame *found) {
    profile *model = reader->model;
    bool is_kernel = is_kernel_module(found->module), is_return = reader->frames.count > 0;
    if (reader->frames.count == DEPTH_LIMIT)
        return diag_fail(
            model->log, SCFW_BAD_INPUT,
            "%s:%" PRIu64
            ": a call chain deeper than the limit of %d frames; record with a lower --max-stack",
            reader->input->file, reader->lines.number, DEPTH_LIMIT);
    if (found->has_address && !perf_symbols_rename(&reader->symbols, found, is_kernel, is_return))
        return false;
    compose_name(reader, found);
    id name = reader->name.failed ? NO_ID : profile_string(model, text_span(&reader->name)),
       module = profile_string(model, found->module);
    function owner = {name, name, NO_ID, module,
                      (is_kernel ? FUNCTION_KERNEL : 0U) |
                          (found->name.size ? 0U : FUNCTION_UNKNOWN)};
    frame step = {.function = module == NO_ID ? NO_ID : profile_function(model, owner),
                  .source = NO_ID};
    if (reader->input->options.detail & DETAIL_ADDRESSES)
        step = (frame){found->address,
                       found->offset,
                       step.function,
                       NO_ID,
                       0,
                       is_return ? FRAME_RETURN : FRAME_PC};
    id index = profile_frame(model, step);
    return index != NO_ID && VEC_PUSH(&reader->frames, index);
}

static bool name_process(perf_reader *reader, const perf_header *header) {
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
    reader->other_events += !reader->in_sample;
    reader->frames.count = 0;
    reader->chain_is_open = false;
    reader->period = header->period;
    reader->time_ns = header->time_ns;
    reader->needs_frames = header->is_trace;
    reader->is_java = span_starts(header->command, "java");
    perf_frame only;
    bool has_frame = reader->in_sample && parse_perf_frame(header->rest, &only) &&
                     only.has_address && only.module.size;
    return name_process(reader, header) && (!has_frame || add_frame(reader, &only));
}

static bool read_line(perf_reader *reader, span line) {
    perf_header header;
    perf_frame found;
    reader->chain_is_open &= span_trim(line).size > 0;
    if (!span_trim(line).size || *line.at == '#')
        return true;
    bool is_frame = is_blank(*line.at) && parse_perf_frame(line, &found);
    /* A header may be indented too, and may end in a frame. */
    bool is_header = parse_perf_header(line, &header) &&
                     (!is_frame || header.is_trace || (header.event.size && *line.at != '\t'));
    if (is_header)
        return begin_sample(reader, &header);
    reader->chain_is_open |= is_frame && !reader->needs_frames;
    if (is_frame)
        return !reader->in_sample ||
               span_starts(found.name, "(") > span_starts(found.name, "(anonymous") ||
               add_frame(reader, &found);
    if (!reader->strange_lines++)
        reader->first_strange_line = reader->lines.number;
    /* Frames after an unreadable header must not join the sample before it. */
    return is_blank(*line.at) || end_sample(reader);
}

static void close_perf(void *self) {
    perf_reader *reader = self;
    splitter_close(&reader->lines);
    perf_symbols_free(&reader->symbols);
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

static bool read_lines(perf_reader *reader) {
    span line;
    while (splitter_next(&reader->lines, &line))
        if (!read_line(reader, line))
            return false;
    return !reader->lines.failed;
}

static bool feed_perf(void *self, span bytes) {
    perf_reader *reader = self;
    if (!splitter_feed(&reader->lines, bytes))
        return false;
    return read_lines(reader);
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
    splitter_end(&reader->lines);
    if (!read_lines(reader) || !end_last_sample(reader))
        return false;
    if (!doubt_other_events(reader) || !doubt_strange_lines(reader))
        return false;
    return perf_symbols_judge(&reader->symbols, reader->input);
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
