#include "import/perf_line.h"

#include "stream/timing.h"

#include "base/splitter.h"

/* Linux keeps 15 characters of a command, and names some kernel threads with up to 63. A number
 * further along a line than that is no process id. */
enum { COMMAND_SIZE_LIMIT = 64 };

enum { MILLISECONDS_IN_A_SECOND = 1000 };

/* The parenthesis that the line's last one closes, or NULL. A module's path may hold parentheses of
 * its own, as in "(/tmp/a.out (deleted))". */
static const char *find_opening_parenthesis(span line) {
    size_t depth = 0;
    for (size_t at = line.size - 1; at > 0; at--) {
        if (line.at[at] == ')') {
            depth++;
        } else if (line.at[at] == '(') {
            depth--;
            if (!depth)
                return line.at + at;
        }
    }
    return NULL;
}

/* Takes " (MODULE)" off the line's end. */
static bool take_module(span *line, span *module) {
    if (!span_ends(*line, ")"))
        return false;
    const char *opening = find_opening_parenthesis(*line);
    if (!opening || opening[-1] != ' ')
        return false;
    *module = span_after(*line, opening);
    module->size -= strlen(")");
    *line = span_trim(span_before(*line, opening));
    return true;
}

/* Takes "+0x1c" off the name's end. */
static void take_offset(perf_frame *out) {
    const char *plus = span_find_last(out->name, '+');
    if (!plus)
        return;
    span digits = span_after(out->name, plus);
    if (!span_starts(digits, "0x") || !span_take_hex(&digits, &out->offset))
        return;
    if (!digits.size)
        out->name = span_before(out->name, plus);
}

/* Whether a first word of hex digits may as well be a name, as in "add" or "fade out.js:3". */
static bool may_be_name(span word, chain_layout layout) {
    /* No word of a language is that long and all of the letters a to f. */
    enum { SHORTEST_SURE_ADDRESS = 8 };
    if (layout != CHAIN_UNKNOWN)
        return layout == CHAIN_OF_NAMES;
    return word.size < SHORTEST_SURE_ADDRESS && span_run(word, is_letter) == word.size;
}

/* "ffff81c0 NAME", as perf script prints it. */
static bool take_bare_address(span *line, chain_layout layout, uint64_t *address) {
    span rest = *line;
    uint64_t value;
    if (!span_take_hex(&rest, &value) || may_be_name(span_before(*line, rest.at), layout))
        return false;
    /* A lone word that starts with a letter is a name, such as "e1000". */
    bool is_address = rest.size ? is_blank(*rest.at) : is_digit(*line->at);
    if (!is_address)
        return false;
    *line = span_trim(rest);
    *address = value;
    return true;
}

/* "[0x7f3a10]", as perf trace prints a frame that has no name. */
static bool take_bracketed_address(span *line, uint64_t *address) {
    span rest = *line;
    if (!span_take(&rest, "[") || !span_take_hex(&rest, address))
        return false;
    if (!span_is(rest, "]"))
        return false;
    line->size = 0;
    return true;
}

static bool parse_frame(span line, chain_layout layout, perf_frame *out) {
    *out = (perf_frame){.module = span_of("")};
    line = span_trim(line);
    bool has_module = take_module(&line, &out->module);
    out->has_address = take_bare_address(&line, layout, &out->address);
    if (!out->has_address)
        out->has_address = take_bracketed_address(&line, &out->address);
    out->name = span_is(line, "[unknown]") ? span_first(line, 0) : line;
    take_offset(out);
    return has_module || out->has_address;
}

/* perf script indents by a tab, and fills an address up to 16 columns with spaces. */
static bool has_padded_address(span line) {
    enum { ADDRESS_COLUMNS = 16 };
    if (!span_take(&line, "\t"))
        return false;
    size_t padding = span_run(line, is_blank);
    return padding + span_run(span_from(line, padding), is_hex) == ADDRESS_COLUMNS;
}

/* "/bin/app" or "[kernel.kallsyms]", and not a remark in parentheses. */
static bool is_module_path(span module) {
    return span_starts(module, "/") || span_starts(module, "[");
}

bool parse_chain_line(span line, chain_layout layout, perf_frame *out) {
    if (layout == CHAIN_UNKNOWN && has_padded_address(line))
        layout = CHAIN_WITH_ADDRESSES;
    if (is_blank(*line.at))
        return parse_frame(line, layout, out);
    /* Some tools, and pasting, lose the indentation. */
    if (!parse_frame(line, layout, out))
        return false;
    return is_module_path(out->module) || (out->has_address && span_is(out->module, "inlined"));
}

static bool is_number(span field) {
    return field.size && span_run(field, is_digit) == field.size;
}

/* "SECONDS.FRACTION". A time of centuries is read past, and gives NO_TIME. */
static bool take_time(span *rest, uint64_t *time_ns) {
    span whole = span_first(*rest, span_run(*rest, is_digit));
    span after = span_from(*rest, whole.size);
    if (!whole.size || !span_take(&after, "."))
        return false;
    span fraction = span_first(after, span_run(after, is_digit));
    if (!fraction.size)
        return false;
    *rest = span_from(after, fraction.size);

    uint64_t seconds;
    *time_ns = NO_TIME;
    if (!span_take_decimal(&whole, &seconds) || seconds >= NO_TIME / NANOSECONDS_IN_A_SECOND)
        return true;
    uint64_t place = NANOSECONDS_IN_A_SECOND;
    *time_ns = seconds * place;
    for (size_t i = 0; i < fraction.size; i++) {
        place /= 10;
        *time_ns += place * (uint64_t)(fraction.at[i] - '0');
    }
    return true;
}

/* "COMMAND/TID CALL", or only "CALL". */
static void parse_trace_process(span process, perf_header *out) {
    const char *slash = span_find_last(process, '/');
    if (!slash)
        return;
    span tid = span_after(process, slash);
    tid.size = span_run(tid, is_digit);
    if (!tid.size)
        return;
    out->command = span_before(process, slash);
    out->tid = tid;
}

/* "0.120 ( 0.004 ms): sleep/4321 brk(...) = 0", where duration and process are optional. */
static bool parse_trace_header(span line, perf_header *out) {
    uint64_t time = NO_TIME;
    if (!span_take(&line, "?") && !take_time(&line, &time))
        return false;
    if (!span_starts(line, " "))
        return false;
    if (span_starts(line, " ("))
        span_take_through(&line, "): ");
    const char *arguments = span_find(line, "(");
    if (!arguments)
        return false;
    *out = (perf_header){.period = 1, .time_ns = NO_TIME, .is_trace = true};
    parse_trace_process(span_trim(span_before(line, arguments)), out);
    /* perf trace counts in milliseconds. */
    if (time != NO_TIME)
        out->time_ns = time / MILLISECONDS_IN_A_SECOND;
    return true;
}

/* perf prints -1 for a task that it does not know. */
static bool is_task_id(span field) {
    return is_number(field) || span_is(field, "-1");
}

/* "PID/TID" or "TID". */
static bool parse_ids(span field, perf_header *out) {
    const char *slash = span_find(field, "/");
    if (!slash) {
        out->pid = span_first(field, 0);
        out->tid = field;
        return is_task_id(field);
    }
    out->pid = span_before(field, slash);
    out->tid = span_after(field, slash);
    return is_task_id(out->pid) && is_task_id(out->tid);
}

/* "[003]" */
static bool parse_cpu(span field, uint32_t *cpu) {
    uint64_t number;
    if (!span_take(&field, "[") || !span_take_decimal(&field, &number))
        return false;
    *cpu = (uint32_t)number;
    return span_is(field, "]");
}

/* "12.345678:" */
static bool parse_time(span field, uint64_t *time_ns) {
    uint64_t time;
    if (!take_time(&field, &time) || !span_is(field, ":"))
        return false;
    *time_ns = time;
    return true;
}

static bool parse_period(span field, uint64_t *period) {
    if (!is_number(field))
        return false;
    return span_take_decimal(&field, period);
}

/* "[CPU] TIME: PERIOD EVENT:", each part optional. */
static bool parse_script_fields(span rest, perf_header *out) {
    span field = span_take_field(&rest);
    out->has_cpu = parse_cpu(field, &out->cpu);
    if (out->has_cpu)
        field = span_take_field(&rest);
    bool has_time = parse_time(field, &out->time_ns);
    if (has_time)
        field = span_take_field(&rest);
    if (parse_period(field, &out->period))
        field = span_take_field(&rest);
    out->event = span_first(field, span_ends(field, ":") ? field.size - 1 : 0);
    out->rest = rest;
    return out->event.size || has_time || out->has_cpu || !field.size;
}

/* A command may hold spaces and numbers, so the ids are the first number that the rest fits. */
static bool parse_script_header(span line, perf_header *out) {
    span rest = line;
    span_take_field(&rest);
    while (true) {
        span field = span_take_field(&rest);
        span command = span_before(line, field.at);
        if (!field.size || command.size >= COMMAND_SIZE_LIMIT)
            return false;
        *out = (perf_header){.period = 1, .time_ns = NO_TIME};
        if (!parse_ids(field, out) || !parse_script_fields(rest, out))
            continue;
        out->command = span_trim(command);
        return true;
    }
}

bool parse_perf_header(span line, perf_header *out) {
    line = span_trim(line);
    if (parse_trace_header(line, out))
        return true;
    return parse_script_header(line, out);
}

bool parse_sampled_frame(const perf_header *header, perf_frame *out) {
    if (!parse_frame(header->rest, CHAIN_WITH_ADDRESSES, out))
        return false;
    return out->has_address && out->module.size;
}

static bool is_first_frame(span line, const perf_header *header) {
    perf_frame frame;
    if (!parse_chain_line(line, CHAIN_UNKNOWN, &frame) || !frame.module.size)
        return false;
    if (is_blank(*line.at))
        return true;
    /* Without its indentation a frame is more like a log's line, so the rest has to be clearer. */
    return header->event.size && frame.has_address;
}

/* Many a log's line passes for a header, so it takes a frame with its module as well. */
bool looks_like_perf(span start, bool is_all) {
    if (span_find(start, "Perf buf length"))
        return false;
    bool follows_header = false;
    perf_header header;
    span line;
    while (take_line(&start, is_all, &line)) {
        if (!span_trim(line).size)
            continue;
        if (follows_header && is_first_frame(line, &header))
            return true;
        perf_frame frame;
        follows_header = parse_perf_header(line, &header);
        if (follows_header && header.event.size && parse_sampled_frame(&header, &frame))
            return true;
    }
    return false;
}
