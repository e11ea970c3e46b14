#include "import/folded.h"

#include "image/names.h"
#include "import/folded_head.h"
#include "import/folded_line.h"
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
    return name->size > 0;
}

/* Whether it stands for code without a name, or for frames that are missing. */
static bool is_unknown_frame(span spelling) {
    /* stackcollapse-perf.pl marks the kernel's frames so. */
    if (span_ends(spelling, "_[k]"))
        spelling.size -= strlen("_[k]");
    static const char *const names[] = {"", "[unknown]", "nullptr", TRUNCATED_FRAME_NAME, "??"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(spelling, names[i]))
            return true;
    /* Other tools print the address that they could not name. */
    return span_take(&spelling, "0x") && span_run(spelling, is_hex) == spelling.size;
}

static id function_without_file(profile *model, span name) {
    return profile_named_function(model, name, is_unknown_frame(name) ? FUNCTION_UNKNOWN : 0);
}

static id function_of(profile *model, span spelling) {
    span name;
    span file;
    if (!split_file(spelling, &name, &file))
        return function_without_file(model, spelling);
    if (span_find(name, "::") && is_rust_codegen_unit(file))
        return function_without_file(model, name);
    if (!span_find(file, "."))
        return function_without_file(model, spelling);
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
    bool has_one_column; /* some line has no second number before its count */
} folded_reader;

/* "crc (codec.c:12)", as --lines writes it. Takes the place off `spelling`. */
static bool split_line(span *spelling, span *file, uint64_t *line) {
    const char *parenthesis = span_find_last(*spelling, '(');
    const char *colon = span_find_last(*spelling, ':');
    if (!parenthesis || !colon || colon < parenthesis)
        return false;
    span name = span_before(*spelling, parenthesis);
    span number = span_after(*spelling, colon);
    if (!span_ends(name, " ") || !span_take_decimal(&number, line) || !span_is(number, ")"))
        return false;
    *file = span_before(span_after(*spelling, parenthesis), colon);
    spelling->size = name.size - strlen(" ");
    return true;
}

/* A verdict is about functions. Any other output keeps the text's names as they are. */
static id make_frame(const folded_reader *reader, span spelling) {
    frame step = {.source = NO_ID};
    span file;
    uint64_t line;
    if (reader->input->options.is_for_a_verdict && split_line(&spelling, &file, &line)) {
        step.line = (uint32_t)MIN(line, UINT32_MAX);
        step.source = profile_string(reader->model, file);
        if (step.source == NO_ID)
            return NO_ID;
    }
    step.function = function_of(reader->model, spelling);
    return profile_frame(reader->model, step);
}

static id frame_named(folded_reader *reader, span name) {
    cached_frame *cached = table_put(&reader->frame_of_name, name.at, name.size);
    if (!cached)
        return NO_ID;
    if (!cached->is_made)
        *cached = (cached_frame){.frame = make_frame(reader, name), .is_made = true};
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

static bool refuse_number(const folded_reader *reader) {
    return diag_fail(reader->model->log, SCFW_BAD_INPUT,
                     "%s:%" PRIu64
                     ": a count with a fraction, a comma, a sign or an exponent is not "
                     "supported in folded text; export each stack's samples as a whole number, "
                     "or for a graph alone its time in a smaller unit",
                     reader->input->file, reader->lines.number);
}

static bool refuse_two_columns(const folded_reader *reader) {
    return diag_fail(
        reader->model->log, SCFW_BAD_INPUT,
        "%s: every line has two counts, as diff and difffolded.pl write them, which is "
        "not supported as an input; give the two profiles themselves, or if the first "
        "number is part of a name, join it to the name with _",
        reader->input->file);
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
    if (is_folded_comment(line))
        return true;
    if (reader->lines.was_cut)
        return refuse_line(reader, "longer than the limit of 1 MiB");
    folded_line parsed = parse_folded_line(line);
    if (parsed.form == COUNT_ABSENT)
        return refuse_line(
            reader, "a folded stack is \"root;...;leaf COUNT\", with a whole number as its count");
    if (parsed.form == COUNT_OTHER_NUMBER)
        return refuse_number(reader);
    span names = parsed.names;
    if (!reader->has_one_column)
        reader->has_one_column = parse_folded_line(names).form == COUNT_ABSENT;
    stack_owner owner = {.thread = NO_ID, .task = NO_ID};
    if (span_take(&names, TRUNCATED_FRAME_NAME ";"))
        owner.flags = STACK_TRUNCATED;
    if (!split_names(reader, names))
        return false;
    if (reader->names.count > DEPTH_LIMIT)
        return refuse_line(reader, "deeper than the limit of 4096 frames");
    id stack_id = stack_of_names(reader, owner);
    if (stack_id == NO_ID)
        return false;
    return add_count(reader, stack_id, parsed.count);
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Of the stacks whose count is not 0. */
typedef struct {
    size_t stacks;
    uint64_t smallest, largest;
    uint64_t divisor; /* the greatest that all have */
} count_summary;

static count_summary summarise(const table *counts) {
    count_summary summary = {.smallest = UINT64_MAX};
    for (id i = 0; i < table_count(counts); i++) {
        uint64_t count = *(uint64_t *)table_value(counts, i);
        if (!count)
            continue;
        summary.stacks++;
        summary.smallest = MIN(summary.smallest, count);
        summary.largest = MAX(summary.largest, count);
        summary.divisor = greatest_common_divisor(count, summary.divisor);
    }
    return summary;
}

/* Among real samples some stack is rare. */
static bool may_be_periods(count_summary counts) {
    if (counts.stacks < CONVINCING_STACKS || counts.smallest == counts.largest)
        return false;
    return counts.smallest >= SMALLEST_PERIOD && counts.divisor % ROUND_NUMBER != 0;
}

/* 1 if the counts are taken as they are. */
static uint64_t common_period(count_summary counts) {
    return may_be_periods(counts) && counts.divisor >= SMALLEST_PERIOD ? counts.divisor : 1;
}

/* Margins of error rest on the number of samples, which folded text does not give for certain. */
static bool doubt_counts(const reader_input *input, count_summary counts) {
    doubt found = {.kind = DOUBT_FOLDED_PERIODS, .file = input->file};
    found.remedy = doubt_remedy(&found);
    if (common_period(counts) > 1)
        return doubts_add(input->doubts, found,
                          "every count is a multiple of %" PRIu64 ", so that is taken for the "
                          "period of one sample, and tables and checks divide the counts by it",
                          counts.divisor);
    if (may_be_periods(counts))
        return doubts_add(input->doubts, found,
                          "no count is under %" PRIu64 ", so they may be periods or times; they "
                          "are taken for samples, which would make margins far too narrow",
                          counts.smallest);
    /* Without a file, the entries of all folded inputs are one. */
    doubt usual = {.kind = DOUBT_FOLDED_COUNTS};
    return doubts_add(input->doubts, usual,
                      "folded counts are taken for samples; if they are weights, as from a sampler "
                      "that slowed down, margins are too narrow, and the text does not say what a "
                      "loss, a filter or --max-stack has left out");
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
    input->model->has_input_without_cpus = true;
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
    if (table_count(&reader->counts) && !reader->has_one_column)
        return refuse_two_columns(reader);
    count_summary counts = summarise(&reader->counts);
    if (!doubt_counts(reader->input, counts))
        return false;
    uint64_t period = common_period(counts);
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
