#include "import/folded.h"

#include "base/splitter.h"
#include "capture/compact/line.h"

#include <inttypes.h>

/* Counts that are all multiples of this much are periods, as stackcollapse-perf.pl prints them. */
enum { SMALLEST_PERIOD = 10000, CONVINCING_STACKS = 3 };

static bool split_count(span line, span *names, uint64_t *count) {
    span digits = span_from(line, line.size - span_last_run(line, is_digit));
    *names = span_trim(span_first(line, line.size - digits.size));
    bool is_padded = digits.size > 1 && *digits.at == '0';
    return names->size && names->size + digits.size < line.size && !is_padded &&
           span_take_decimal(&digits, count);
}

static bool is_comment(span line) {
    return !line.size || span_starts(line, "# ") || span_is(line, "#");
}

static bool looks_folded(const input_head *head) {
    span start = head->text;
    bool is_all = head->is_all;
    size_t good = 0, bad = 0, nested = 0, spaced = 0;
    uint64_t count;
    if (span_find(start, "Perf buf") || span_find(start, COMPACT_MARKER) ||
        span_find(start, "\x1b["))
        return false;
    for (span line, names; take_line(&start, is_all, &line);) {
        line = span_trim(line);
        if (is_comment(line))
            continue;
        bool is_good = split_count(line, &names, &count);
        good += is_good;
        bad += !is_good;
        nested += is_good && span_find(line, ";");
        spaced +=
            is_good && span_find(names, " ") && !span_ends(names, "]") && !span_ends(names, ")");
    }
    /* One line of a very deep stack may be all that fits. */
    if (!good && !bad)
        return !is_all && span_find(start, ";") && !memchr(start.at, 0, start.size);
    return nested * 2 > spaced ? bad <= good : good && !bad && !spaced && (is_all || good > 1);
}

/* "process [codec.c]" is the function process of the file codec.c. */
static id function_of(profile *model, span name) {
    const char *bracket = span_ends(name, "]") ? span_find_last(name, '[') : NULL;
    size_t size = bracket ? (size_t)(bracket - name.at) : 0;
    if (size < 2 || bracket[-1] != ' ' || !span_find(span_from(name, size), "."))
        return profile_named_function(
            model, name,
            !name.size || span_is(name, "[unknown]") || span_is(name, "nullptr") ? FUNCTION_UNKNOWN
                                                                                 : 0);
    id file = profile_string(model, (span){bracket + 1, name.size - size - 2});
    return file == NO_ID ? NO_ID
                         : profile_function(
                               model, (function){profile_string(model, span_first(name, size - 1)),
                                                 profile_string(model, name), file, NO_ID,
                                                 FUNCTION_SHOWS_FILE});
}

typedef struct {
    reader_input *input;
    line_splitter lines;
    profile *model;
    table frame_of_name;
    id_list frames;
    table counts; /* by stack */
} folded_reader;

static bool push_frame(folded_reader *reader, span name) {
    id *known = table_put(&reader->frame_of_name, name.at, name.size);
    if (known && !*known)
        *known = profile_frame(reader->model, (frame){.function = function_of(reader->model, name),
                                                      .source = NO_ID}) +
                 1;
    return known && *known && VEC_PUSH(&reader->frames, *known - 1);
}

static bool refuse_line(const folded_reader *reader, const char *cause) {
    return diag_fail(reader->model->log, SCFW_BAD_INPUT,
                     "%s:%" PRIu64 ": %s; correct or remove the line", reader->input->file,
                     reader->lines.number, cause);
}

static bool read_line(folded_reader *reader, span line) {
    span names;
    uint64_t count;
    if (reader->lines.was_cut)
        return refuse_line(reader, "longer than the limit of 1 MiB");
    if (!split_count(line, &names, &count))
        return refuse_line(
            reader, "a folded stack is \"root;...;leaf COUNT\", with a whole number as its count");
    stack_owner owner = {.thread = NO_ID, .task = NO_ID};
    if (span_take(&names, "[truncated];"))
        owner.flags = STACK_TRUNCATED;
    reader->frames.count = 0;
    for (const char *separator; (separator = span_find_last(names, ';'));
         names.size = (size_t)(separator - names.at))
        if (!push_frame(reader, span_from(names, (size_t)(separator - names.at) + 1)))
            return false;
    if (!push_frame(reader, names))
        return false;
    if (reader->frames.count > DEPTH_LIMIT)
        return refuse_line(reader, "deeper than the limit of 4096 frames");
    id stack_id = profile_stack(reader->model, owner, reader->frames.at, reader->frames.count);
    uint64_t *sum =
        stack_id == NO_ID ? NULL : table_put(&reader->counts, &stack_id, sizeof stack_id);
    return sum && (!__builtin_add_overflow(*sum, count, sum) ||
                   refuse_line(reader, "the count is too large"));
}

static uint64_t common_period(const table *counts) {
    uint64_t divisor = 0, largest = 0;
    for (id i = 0; i < table_count(counts); i++) {
        uint64_t count = *(uint64_t *)table_value(counts, i);
        largest = MAX(largest, count);
        while (count) {
            uint64_t rest = divisor % count;
            divisor = count;
            count = rest;
        }
    }
    /* Round numbers are more likely a person's than a timer's. */
    return divisor >= SMALLEST_PERIOD && table_count(counts) >= CONVINCING_STACKS &&
                   divisor % 1000 && largest > divisor
               ? divisor
               : 1;
}

static void close_folded(void *self) {
    folded_reader *reader = self;
    splitter_close(&reader->lines);
    table_clear(&reader->frame_of_name);
    table_clear(&reader->counts);
    free(reader->frames.at);
    free(reader);
}

static void *open_folded(reader_input *input) {
    folded_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    *reader = (folded_reader){.input = input,
                              .model = input->model,
                              .frame_of_name = TABLE_OF(id),
                              .counts = TABLE_OF(uint64_t)};
    if (splitter_open(&reader->lines, input->head, input->file, input->log))
        return reader;
    close_folded(reader);
    return NULL;
}

static bool read_lines(folded_reader *reader) {
    span line;
    while (splitter_next(&reader->lines, &line)) {
        line = span_trim(line);
        if (!is_comment(line) && !read_line(reader, line))
            return false;
    }
    return !reader->lines.failed;
}

static bool feed_folded(void *self, span bytes) {
    folded_reader *reader = self;
    if (!splitter_feed(&reader->lines, bytes))
        return false;
    return read_lines(reader);
}

/* The samples come only now, since only all the counts together show whether they are periods. */
static bool finish_folded(void *self) {
    folded_reader *reader = self;
    splitter_end(&reader->lines);
    if (!read_lines(reader))
        return false;
    uint64_t period = common_period(&reader->counts);
    for (id i = 0; i < table_count(&reader->counts); i++) {
        uint64_t weight = *(uint64_t *)table_value(&reader->counts, i);
        sample named = blank_sample();
        named.stack = *(const id *)table_key(&reader->counts, i);
        named.amount = (tally){.count = weight / period, .weight = weight};
        if (weight && !sink_take_one(reader->input->sink, named))
            return false;
    }
    /* Folded text does not say which sampler made it. */
    return doubts_add_fixed_period(reader->input->doubts);
}

const input_format folded_format = {
    .recognises = looks_folded,
    .open = open_folded,
    .feed = feed_folded,
    .finish = finish_folded,
    .close = close_folded,
};
