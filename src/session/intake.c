#include "session/intake.h"

/* For a saved profile or a copy of memory: more than either ever needs, and less than a host has.
 */
enum { WHOLE_INPUT_LIMIT = 1 << 30 };

bool intake_open(intake *entry, pipeline *stages, const input_format *format, const char *name,
                 span head) {
    *entry = (intake){
        .stages = stages, .format = format, .input = pipeline_input(stages, format, name, head)};
    if (format->read_whole)
        return true;
    entry->reader = format->open(&entry->input);
    return entry->reader != NULL;
}

void intake_close(intake *entry) {
    if (entry->reader)
        entry->format->close(entry->reader);
    free(entry->whole.at);
    free(entry->files.at);
    spool_clear(&entry->copy);
    *entry = (intake){0};
}

static bool gather(intake *entry, span bytes) {
    if (bytes.size > WHOLE_INPUT_LIMIT - entry->whole.count)
        return refuse_large_input(entry->input.log, entry->input.file, WHOLE_INPUT_LIMIT);
    text_append(&entry->whole, bytes.at, bytes.size);
    return !entry->whole.failed;
}

static bool feed_without_copy(intake *entry, span bytes) {
    if (entry->format->read_whole)
        return gather(entry, bytes);
    return entry->format->feed(entry->reader, bytes);
}

bool intake_feed(intake *entry, span bytes) {
    if (!feed_without_copy(entry, bytes))
        return false;
    if (entry->input.may_read_again)
        return spool_append(&entry->copy, bytes);
    spool_clear(&entry->copy);
    return true;
}

static bool feed_file(intake *entry, source *in, char *buffer) {
    source_rewind(in);
    for (;;) {
        size_t size;
        if (!source_read(in, buffer, SOURCE_READ_SIZE, &size))
            return false;
        if (!size)
            return true;
        if (!feed_without_copy(entry, (span){buffer, size}))
            return false;
    }
}

static bool feed_again_through(intake *entry, char *buffer) {
    for (size_t i = 0; i < entry->files.count; i++)
        if (!feed_file(entry, entry->files.at[i], buffer))
            return false;
    uint64_t offset = 0;
    for (;;) {
        size_t size;
        if (!spool_read(&entry->copy, offset, buffer, SOURCE_READ_SIZE, &size))
            return diag_fail(entry->input.log, SCFW_BAD_INPUT,
                             "%s: needs a second reading, and no temporary copy could be kept; "
                             "save it to a file first",
                             entry->input.file);
        if (!size)
            return true;
        if (!feed_without_copy(entry, (span){buffer, size}))
            return false;
        offset += size;
    }
}

static bool feed_again(intake *entry) {
    char *buffer = malloc(SOURCE_READ_SIZE);
    if (!buffer)
        return false;
    bool ok = feed_again_through(entry, buffer);
    free(buffer);
    return ok;
}

static bool finish_reader(intake *entry) {
    if (entry->format->read_whole)
        return entry->format->read_whole(&entry->input, text_span(&entry->whole));
    for (;;) {
        if (!entry->format->finish(entry->reader))
            return false;
        if (!entry->input.may_read_again)
            return true;
        if (!feed_again(entry))
            return false;
    }
}

bool intake_finish(intake *entry) {
    if (!finish_reader(entry))
        return false;
    return pipeline_end_input(entry->stages, entry->format, &entry->input);
}

/* What is about to be refused stays in the buffer, so that a short run prints nothing. */
static bool drain(const pipeline *stages, text *live_output) {
    if (!live_output || stages->options.strict || matcher_has_refused(&stages->matching))
        return true;
    return text_flush(live_output);
}

static bool feed_with_copy(intake *entry, source *in, char *buffer, text *live_output) {
    for (;;) {
        size_t size;
        if (!source_read(in, buffer, SOURCE_READ_SIZE, &size))
            return false;
        if (!size)
            return true;
        if (!intake_feed(entry, (span){buffer, size}))
            return false;
        if (!in->seekable && !in->is_all && !drain(entry->stages, live_output))
            return false;
    }
}

bool intake_feed_source(intake *entry, source *in, text *live_output) {
    bool needs_copy = !in->seekable || entry->copy.memory.count;
    if (!needs_copy && !VEC_PUSH(&entry->files, in))
        return false;
    char *buffer = malloc(SOURCE_READ_SIZE);
    if (!buffer)
        return false;
    bool ok =
        needs_copy ? feed_with_copy(entry, in, buffer, live_output) : feed_file(entry, in, buffer);
    free(buffer);
    return ok;
}

bool intake_goes_on_in(intake *entry, const source *next, bool *goes_on) {
    reader_input start = {.file = next->name, .head = next->head, .log = next->log};
    return entry->format->goes_on_in(entry->reader, &start, goes_on);
}
