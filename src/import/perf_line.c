#include "import/perf_line.h"

#include "base/splitter.h"

/* A module's path may hold parentheses of its own, as in "(/tmp/a.out (deleted))". */
static bool take_module(span *line, span *module) {
    size_t depth = 0;
    for (size_t at = span_ends(*line, ")") ? line->size : 0; at-- > 1;) {
        depth = depth + (line->at[at] == ')') - (line->at[at] == '(');
        if (depth)
            continue;
        if (line->at[at - 1] != ' ')
            return false;
        *module = (span){line->at + at + 1, line->size - at - 2};
        *line = span_trim(span_first(*line, at));
        return true;
    }
    return false;
}

static void take_offset(perf_frame *out) {
    const char *plus = span_find_last(out->name, '+');
    span digits = plus ? span_from(out->name, (size_t)(plus - out->name.at) + 1) : span_of("");
    if (span_starts(digits, "0x") && span_take_hex(&digits, &out->offset) && !digits.size)
        out->name.size = (size_t)(plus - out->name.at);
}

bool parse_perf_frame(span line, perf_frame *out) {
    *out = (perf_frame){.module = span_of("")};
    line = span_trim(line);
    bool has_module = take_module(&line, &out->module);
    span rest = line;
    if (span_take_hex(&rest, &out->address) &&
        (span_starts(rest, " ") || (!rest.size && is_digit(*line.at)))) {
        out->has_address = true;
        line = span_trim(rest);
    } else if (rest = line,
               span_take(&rest, "[") && span_take_hex(&rest, &out->address) && span_is(rest, "]")) {
        out->has_address = true;
        line.size = 0;
    }
    out->name = span_is(line, "[unknown]") ? span_first(line, 0) : line;
    take_offset(out);
    return has_module || out->has_address;
}

static bool is_number(span field) {
    return field.size && span_run(field, is_digit) == field.size;
}

/* "SECONDS.FRACTION". A time of centuries is read past, and gives NO_TIME. */
static bool take_time(span *rest, uint64_t *time_ns) {
    enum { NANOSECONDS = 1000000000 };
    span whole = span_first(*rest, span_run(*rest, is_digit));
    span after = span_from(*rest, whole.size);
    if (!whole.size || !span_take(&after, ".") || !span_run(after, is_digit))
        return false;
    span fraction = span_first(after, span_run(after, is_digit));
    *rest = span_from(after, fraction.size);

    uint64_t seconds;
    *time_ns = NO_TIME;
    if (!span_take_decimal(&whole, &seconds) || seconds >= NO_TIME / NANOSECONDS)
        return true;
    uint64_t place = NANOSECONDS;
    *time_ns = seconds * place;
    for (size_t i = 0; i < fraction.size; i++) {
        place /= 10;
        *time_ns += place * (uint64_t)(fraction.at[i] - '0');
    }
    return true;
}

/* "0.120 ( 0.004 ms): sleep/4321 brk(...) = 0", where duration and process are optional. */
static bool parse_trace_header(span line, perf_header *out) {
    uint64_t time = NO_TIME;
    if ((!take_time(&line, &time) && !span_take(&line, "?")) || !span_starts(line, " "))
        return false;
    const char *duration_end = span_starts(line, " (") ? span_find(line, "): ") : NULL;
    if (duration_end)
        line = span_from(line, (size_t)(duration_end - line.at) + 2);
    const char *arguments = span_find(line, "(");
    span before = span_trim(span_first(line, arguments ? (size_t)(arguments - line.at) : 0));
    const char *slash = span_find_last(before, '/');
    span tid = slash ? span_from(before, (size_t)(slash - before.at) + 1) : span_of("");
    tid.size = span_run(tid, is_digit);
    if (tid.size) {
        out->command = span_first(before, (size_t)(slash - before.at));
        out->tid = tid;
    }
    /* perf trace counts in milliseconds. */
    out->time_ns = time == NO_TIME ? NO_TIME : time / 1000;
    out->is_trace = true;
    return arguments != NULL;
}

static bool parse_ids(span field, perf_header *out) {
    const char *slash = span_find(field, "/");
    out->pid = span_first(field, slash ? (size_t)(slash - field.at) : 0);
    out->tid = span_from(field, slash ? out->pid.size + 1 : 0);
    return (is_number(out->tid) || span_is(out->tid, "-1")) &&
           (!slash || is_number(out->pid) || span_is(out->pid, "-1"));
}

/* "[CPU] TIME: PERIOD EVENT:", each part optional. */
static bool parse_script_fields(span rest, perf_header *out) {
    span field = span_take_field(&rest), time;
    uint64_t cpu = 0;
    bool has_cpu = span_take(&field, "[") && span_take_decimal(&field, &cpu) && span_is(field, "]");
    if (has_cpu)
        field = span_take_field(&rest);
    time = field;
    bool has_time = take_time(&time, &out->time_ns) && span_is(time, ":");
    if (!has_time)
        out->time_ns = NO_TIME;
    if (has_time)
        field = span_take_field(&rest);
    out->cpu = (uint32_t)cpu;
    out->period = 1;
    if (is_number(field) && span_take_decimal(&field, &out->period))
        field = span_take_field(&rest);
    out->event = span_first(field, span_ends(field, ":") ? field.size - 1 : 0);
    out->rest = rest;
    return out->event.size || has_time || has_cpu || !field.size;
}

bool parse_perf_header(span line, perf_header *out) {
    *out = (perf_header){.period = 1};
    line = span_trim(line);
    if (parse_trace_header(line, out))
        return true;
    *out = (perf_header){0};
    /* A command may hold spaces and numbers, so the ids are the first number that the rest fits. */
    span rest = line;
    span_take_field(&rest);
    for (span field; (field = span_take_field(&rest)).size && field.at - line.at < 64;) {
        perf_header found = {.command = span_trim(span_first(line, (size_t)(field.at - line.at)))};
        if (!parse_ids(field, &found) || !parse_script_fields(rest, &found))
            continue;
        *out = found;
        return true;
    }
    return false;
}

bool looks_like_perf(span start, bool is_all) {
    bool follows_header = false;
    if (span_find(start, "Perf buf length"))
        return false;
    for (span line; take_line(&start, is_all, &line);) {
        perf_header header;
        perf_frame frame;
        if (follows_header && line.size && is_blank(*line.at) && parse_perf_frame(line, &frame) &&
            frame.module.size)
            return true;
        if (!span_trim(line).size)
            continue;
        follows_header = parse_perf_header(line, &header);
        if (follows_header && header.event.size && parse_perf_frame(header.rest, &frame) &&
            frame.has_address && frame.module.size)
            return true;
    }
    return false;
}
