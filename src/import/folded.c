#include "import/folded.h"

#include "capture/compact/line.h"
#include "import/line_input.h"

#include <inttypes.h>

/* stackcollapse-perf.pl prints sums of periods in place of counts. The counts' common divisor is
 * taken for a period only where neither chance nor a person is likely to have made it. */
enum {
    /* Below perf's usual periods, in cycles or nanoseconds, and far above a chance divisor. */
    SMALLEST_PERIOD = 10000,
    /* One count is its own divisor, and two often share one. */
    CONVINCING_STACKS = 3,
    /* A multiple of this is more likely a person's number than a timer's. */
    ROUND_NUMBER = 1000,
};

/* A log's line may end in a number too, but seldom holds a semicolon, and often holds spaces. So
 * text is folded if it has one nested stack for fewer than this many lines with spaces. */
enum { SPACED_LINES_PER_NESTED = 2 };

static bool split_count(span line, span *names, uint64_t *count) {
    span digits = span_from(line, line.size - span_last_run(line, is_digit));
    *names = span_trim(span_before(line, digits.at));
    bool has_gap = names->size + digits.size < line.size;
    /* Leading zeros belong to a word of a dump, or to a time. */
    bool is_padded = digits.size > 1 && *digits.at == '0';
    if (!names->size || !has_gap || is_padded)
        return false;
    return span_take_decimal(&digits, count);
}

static bool is_comment(span line) {
    return !line.size || span_starts(line, "# ") || span_is(line, "#");
}

typedef struct {
    size_t stacks; /* lines that end in a count */
    size_t others;
    size_t nested; /* stacks with a semicolon */
    size_t spaced; /* stacks with a space that no "f [file.c]" or "f(int, int)" explains */
} line_counts;

static void count_line(span line, line_counts *counts) {
    span names;
    uint64_t count;
    if (!split_count(line, &names, &count)) {
        counts->others++;
        return;
    }
    counts->stacks++;
    if (span_find(line, ";"))
        counts->nested++;
    if (span_find(names, " ") && !span_ends(names, "]") && !span_ends(names, ")"))
        counts->spaced++;
}

static bool is_console_text(span start) {
    return span_find(start, "Perf buf") || span_find(start, COMPACT_MARKER) ||
           span_find(start, "\x1b[");
}

static bool looks_folded(const input_head *head) {
    span rest = head->text;
    if (is_console_text(rest))
        return false;
    line_counts counts = {0};
    span line;
    while (take_line(&rest, head->is_all, &line)) {
        line = span_trim(line);
        if (!is_comment(line))
            count_line(line, &counts);
    }
    /* One line of a very deep stack may be all that fits. */
    if (!counts.stacks && !counts.others)
        return !head->is_all && span_find(rest, ";") && !memchr(rest.at, 0, rest.size);
    /* Some bad lines pass, so that the reader can point at the first. */
    if (counts.nested * SPACED_LINES_PER_NESTED > counts.spaced)
        return counts.others <= counts.stacks;
    /* Stacks of one frame prove little, so every line has to fit. */
    if (counts.others || counts.spaced)
        return false;
    return head->is_all || counts.stacks > 1;
}

/* "process [codec.c]" is the function process of the file codec.c. */
static bool split_file(span spelling, span *name, span *file) {
    if (!span_ends(spelling, "]"))
        return false;
    const char *bracket = span_find_last(spelling, '[');
    if (!bracket)
        return false;
    *name = span_before(spelling, bracket);
    if (!span_ends(*name, " "))
        return false;
    *file = span_after(spelling, bracket);
    name->size -= strlen(" ");
    file->size -= strlen("]");
    return name->size && span_find(*file, ".");
}

static id function_of(profile *model, span spelling) {
    span name;
    span file;
    if (!split_file(spelling, &name, &file)) {
        bool is_unknown =
            !spelling.size || span_is(spelling, "[unknown]") || span_is(spelling, "nullptr");
        return profile_named_function(model, spelling, is_unknown ? FUNCTION_UNKNOWN : 0);
    }
    function named = {
        .file = profile_string(model, file), .image = NO_ID, .flags = FUNCTION_SHOWS_FILE};
    if (named.file == NO_ID)
        return NO_ID;
    named.name = profile_string(model, name);
    named.symbol = profile_string(model, spelling);
    return profile_function(model, named);
}

typedef struct {
    id frame;
    bool is_made;
} cached_frame;

typedef struct {
    reader_input *input;
    line_splitter lines;
    profile *model;
    table frame_of_name; /* of cached_frame */
    VEC(span) names;     /* of the line at hand, root first */
    id_list frames;      /* the same, leaf first */
    table counts;        /* by stack */
} folded_reader;

static id frame_named(folded_reader *reader, span name) {
    cached_frame *cached = table_put(&reader->frame_of_name, name.at, name.size);
    if (!cached)
        return NO_ID;
    if (!cached->is_made) {
        frame step = {.function = function_of(reader->model, name), .source = NO_ID};
        *cached = (cached_frame){.frame = profile_frame(reader->model, step), .is_made = true};
    }
    return cached->frame;
}

/* Stops one name past DEPTH_LIMIT. */
static bool split_names(folded_reader *reader, span names) {
    reader->names.count = 0;
    while (reader->names.count < DEPTH_LIMIT) {
        const char *separator = memchr(names.at, ';', names.size);
        if (!separator)
            break;
        if (!VEC_PUSH(&reader->names, span_before(names, separator)))
            return false;
        names = span_after(names, separator);
    }
    return VEC_PUSH(&reader->names, names);
}

static id stack_of_names(folded_reader *reader, stack_owner owner) {
    size_t depth = reader->names.count;
    if (!VEC_RESERVE(&reader->frames, depth))
        return NO_ID;
    id *frames = reader->frames.at;
    const span *names = reader->names.at;
    for (size_t i = 0; i < depth; i++) {
        frames[i] = frame_named(reader, names[depth - 1 - i]);
        if (frames[i] == NO_ID)
            return NO_ID;
    }
    return profile_stack(reader->model, owner, frames, depth);
}

static bool refuse_line(const folded_reader *reader, const char *cause) {
    return diag_fail(reader->model->log, SCFW_BAD_INPUT,
                     "%s:%" PRIu64 ": %s; correct or remove the line", reader->input->file,
                     reader->lines.number, cause);
}

static bool add_count(folded_reader *reader, id stack_id, uint64_t count) {
    uint64_t *sum = table_put(&reader->counts, &stack_id, sizeof stack_id);
    if (!sum)
        return false;
    if (count > UINT64_MAX - *sum)
        return refuse_line(reader, "the count is too large");
    *sum += count;
    return true;
}

static bool read_line(void *self, span line) {
    folded_reader *reader = self;
    line = span_trim(line);
    if (is_comment(line))
        return true;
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
    if (!split_names(reader, names))
        return false;
    if (reader->names.count > DEPTH_LIMIT)
        return refuse_line(reader, "deeper than the limit of 4096 frames");
    id stack_id = stack_of_names(reader, owner);
    if (stack_id == NO_ID)
        return false;
    return add_count(reader, stack_id, count);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* 1 if the counts are plain counts. */
static uint64_t common_period(const table *counts) {
    if (table_count(counts) < CONVINCING_STACKS)
        return 1;
    uint64_t divisor = 0;
    uint64_t largest = 0;
    for (id i = 0; i < table_count(counts); i++) {
        uint64_t count = *(uint64_t *)table_value(counts, i);
        largest = MAX(largest, count);
        divisor = greatest_common_divisor(count, divisor);
    }
    bool are_all_equal = largest == divisor;
    if (divisor < SMALLEST_PERIOD || divisor % ROUND_NUMBER == 0 || are_all_equal)
        return 1;
    return divisor;
}

static void close_folded(void *self) {
    folded_reader *reader = self;
    splitter_close(&reader->lines);
    table_clear(&reader->frame_of_name);
    table_clear(&reader->counts);
    free(reader->names.at);
    free(reader->frames.at);
    free(reader);
}

static void *open_folded(reader_input *input) {
    folded_reader *reader = malloc(sizeof *reader);
    if (!reader)
        return NULL;
    *reader = (folded_reader){.input = input,
                              .model = input->model,
                              .frame_of_name = TABLE_OF(cached_frame),
                              .counts = TABLE_OF(uint64_t)};
    if (splitter_open(&reader->lines, input->head, input->file, input->log))
        return reader;
    close_folded(reader);
    return NULL;
}

static bool feed_folded(void *self, span bytes) {
    folded_reader *reader = self;
    return feed_lines(&reader->lines, bytes, read_line, reader);
}

/* The samples come only now, since only all the counts together show whether they are periods. */
static bool finish_folded(void *self) {
    folded_reader *reader = self;
    if (!finish_lines(&reader->lines, read_line, reader))
        return false;
    uint64_t period = common_period(&reader->counts);
    for (id i = 0; i < table_count(&reader->counts); i++) {
        uint64_t weight = *(uint64_t *)table_value(&reader->counts, i);
        if (!weight)
            continue;
        sample named = blank_sample();
        named.stack = *(const id *)table_key(&reader->counts, i);
        named.amount = (tally){.count = weight / period, .weight = weight};
        if (!sink_take_one(reader->input->sink, named))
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
