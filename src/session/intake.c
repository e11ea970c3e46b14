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
    spool_clear(&entry->copy);
    *entry = (intake){0};
}

static bool gather(intake *entry, span bytes) {
    if (bytes.size > WHOLE_INPUT_LIMIT - entry->whole.count)
        return refuse_large_input(entry->input.log, entry->input.file, WHOLE_INPUT_LIMIT);
    text_append(&entry->whole, bytes.at, bytes.size);
    return !entry->whole.failed;
}

bool intake_feed(intake *entry, span bytes) {
    if (entry->format->read_whole)
        return gather(entry, bytes);
    if (!entry->format->feed(entry->reader, bytes))
        return false;
    if (entry->input.may_read_again && !entry->file)
        return spool_append(&entry->copy, bytes);
    spool_clear(&entry->copy);
    return true;
}

static bool read_again(intake *entry, uint64_t offset, char *buffer, size_t *size) {
    if (entry->file)
        return source_read(entry->file, buffer, SOURCE_READ_SIZE, size);
    if (spool_read(&entry->copy, offset, buffer, SOURCE_READ_SIZE, size))
        return true;
    return diag_fail(
        entry->input.log, SCFW_BAD_INPUT,
        "%s: needs a second reading, and no temporary copy could be kept; save it to a file first",
        entry->input.file);
}

static bool feed_again_through(intake *entry, char *buffer) {
    uint64_t offset = 0;
    for (;;) {
        size_t size;
        if (!read_again(entry, offset, buffer, &size))
            return false;
        if (!size)
            return true;
        if (!entry->format->feed(entry->reader, (span){buffer, size}))
            return false;
        offset += size;
    }
}

static bool feed_again(intake *entry) {
    char *buffer = malloc(SOURCE_READ_SIZE);
    if (!buffer)
        return false;
    if (entry->file)
        source_rewind(entry->file);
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

static bool feed_source(intake *entry, source *in, char *buffer, text *live_output) {
    for (;;) {
        size_t size;
        if (!source_read(in, buffer, SOURCE_READ_SIZE, &size))
            return false;
        if (!size)
            return intake_finish(entry);
        if (!intake_feed(entry, (span){buffer, size}))
            return false;
        if (!in->seekable && !in->is_all && !drain(entry->stages, live_output))
            return false;
    }
}

bool intake_read_source(pipeline *stages, const input_format *format, source *in,
                        text *live_output) {
    intake entry;
    char *buffer = malloc(SOURCE_READ_SIZE);
    bool is_open = intake_open(&entry, stages, format, in->name, in->head);
    if (in->seekable)
        entry.file = in;
    bool ok = buffer && is_open && feed_source(&entry, in, buffer, live_output);
    intake_close(&entry);
    free(buffer);
    return ok;
}
