#include "import/perf_text.h"

#include "base/text.h"
#include "stream/sample.h"

#include <inttypes.h>

typedef struct {
    line_reader *lines;
    const perf_options *options;
    profile *model;
    bool in_sample, is_java, needs_frames;
    bool chain_is_open; /* perf script ends each chain with an empty line */
    stack_owner owner;
    uint64_t period;
    id event; /* the first one seen; the others would not add up with it */
    uint64_t other_events, strange_lines, first_strange_line;
    id_list frames;
    text name;
} perf_reader;

static bool end_sample(perf_reader *reader) {
    bool counts = reader->in_sample && (reader->frames.count || !reader->needs_frames);
    reader->in_sample = false;
    return !counts || profile_count(reader->model,
                                    profile_stack(reader->model, reader->owner, reader->frames.at,
                                                  reader->frames.count),
                                    (tally){1, reader->period});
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
    span symbol = without_arguments(found->name);
    name->count = 0;
    if (reader->is_java && span_find(symbol, "/"))
        span_take(&symbol, "L");
    for (size_t i = 0; i < symbol.size; i++)
        if (symbol.at[i] != '"' && symbol.at[i] != '\'')
            text_char(name, symbol.at[i]);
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
            reader->lines->in->name, reader->lines->number, DEPTH_LIMIT);
    if (found->has_address &&
        !reader->options->rename(reader->options->context, found, is_kernel, is_return))
        return false;
    compose_name(reader, found);
    id name = reader->name.failed ? NO_ID : profile_string(model, text_span(&reader->name)),
       module = profile_string(model, found->module);
    function owner = {name, name, NO_ID, module,
                      (is_kernel ? FUNCTION_KERNEL : 0U) |
                          (found->name.size ? 0U : FUNCTION_UNKNOWN)};
    frame step = {.function = module == NO_ID ? NO_ID : profile_function(model, owner),
                  .source = NO_ID};
    if (reader->options->keeps_addresses)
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
    const perf_options *options = reader->options;
    text *name = &reader->name;
    span pid = header->pid.size ? header->pid : span_of("?");
    name->count = 0;
    for (size_t i = 0; i < header->command.size; i++)
        text_char(name, (char)(header->command.at[i] == ' ' ? '_' : header->command.at[i]));
    if (name->count && (options->shows_pid || options->shows_tid))
        text_format(name, "-%.*s", (int)pid.size, pid.at);
    if (name->count && options->shows_tid)
        text_format(name, "/%.*s", (int)header->tid.size, header->tid.at);
    reader->owner = (stack_owner){NO_ID, header->cpu, STACK_PROCESS};
    return !name->failed && profile_optional_string(reader->model, name->count ? name->at : NULL,
                                                    &reader->owner.thread);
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
        reader->first_strange_line = reader->lines->number;
    /* Frames after an unreadable header must not join the sample before it. */
    return is_blank(*line.at) || end_sample(reader);
}

bool read_perf_text(line_reader *lines, const perf_options *options, profile *model) {
    perf_reader reader = {.lines = lines, .options = options, .model = model, .event = NO_ID};
    bool ok = true;
    for (span line; ok && lines_next(lines, &line);)
        ok = read_line(&reader, line);
    if (ok && reader.in_sample && reader.chain_is_open) {
        diag_warn(model->log,
                  "%s:%" PRIu64 ": the last sample lacks the empty line that ends a call chain, so "
                  "it may be cut off and is left out; add that line if it is whole",
                  lines->in->name, lines->number);
        model->health.lost_samples++;
        reader.in_sample = false;
    }
    ok = ok && !lines->failed && end_sample(&reader);
    if (ok && reader.other_events)
        diag_warn(model->log,
                  "%s: only the event %s is counted, and %" PRIu64
                  " samples of other events are not; record or print one event at a time",
                  lines->in->name, string_at(model, reader.event), reader.other_events);
    if (ok && reader.strange_lines)
        diag_warn(model->log,
                  "%s:%" PRIu64 ": skipped %" PRIu64
                  " line%s that perf does not print for samples, from here on",
                  lines->in->name, reader.first_strange_line, reader.strange_lines,
                  plural(reader.strange_lines));
    free(reader.frames.at);
    free(reader.name.at);
    return ok;
}
