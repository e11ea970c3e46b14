#include "capture/compact/compact.h"

#include "capture/compact/delivery.h"

#include <inttypes.h>

enum {
    RECORD_LIMIT = 1 << 16, /* bytes; the sampler's longest record is far shorter */
    OPEN_LIMIT = 64,        /* recordings whose lines are mixed; more than any chip has CPUs */
    REMEMBERED_LINES = 256, /* how far back a logger may repeat itself */
};

/* The lines of one recording. */
typedef struct line_stream {
    uint32_t recording_id;
    uint64_t next_line_number;
    uint32_t line_crcs[REMEMBERED_LINES];
    text record;
    bool skips_record; /* the record at hand is done with, or has lost a line */
    compact_dump dump;
} line_stream;

static void free_stream(line_stream *stream) {
    compact_dump_free(&stream->dump);
    free(stream->record.at);
    free(stream);
}

static bool close_stream(compact_reader *reader, size_t index) {
    line_stream *stream = reader->streams.at[index];
    bool ok = compact_dump_end(&stream->dump, &reader->store);
    free_stream(stream);
    reader->streams.count--;
    memmove(reader->streams.at + index, reader->streams.at + index + 1,
            (reader->streams.count - index) * sizeof *reader->streams.at);
    return ok;
}

static line_stream *open_stream(compact_reader *reader, uint32_t recording_id,
                                uint64_t line_number) {
    if (reader->streams.count == OPEN_LIMIT && !close_stream(reader, 0))
        return NULL;
    if (!VEC_RESERVE(&reader->streams, 1))
        return NULL;
    line_stream *stream = calloc(1, sizeof *stream);
    if (!stream)
        return NULL;
    stream->recording_id = recording_id;
    stream->skips_record = true;
    compact_dump_init(&stream->dump, reader->input, line_number);
    reader->streams.at[reader->streams.count] = stream;
    reader->streams.count++;
    return stream;
}

/* Line numbers run on when a dump is printed again. They go back only where a logger has repeated a
 * line, or after a reboot, which may bring the same id and even the same lines. */
static bool is_repeated_line(const line_stream *stream, const compact_line *line) {
    if (line->number >= stream->next_line_number)
        return false;
    if (stream->line_crcs[line->number % REMEMBERED_LINES] != line->crc)
        return false;
    bool repeats_last_line = line->number + 1 == stream->next_line_number;
    if (repeats_last_line)
        return true;
    /* After a reboot the numbers start at 0, though the log may lack that line. */
    bool may_follow_reboot = line->number == 0 || stream->dump.has_end;
    return !may_follow_reboot;
}

/* NULL on failure. */
static line_stream *stream_of(compact_reader *reader, const compact_line *line,
                              uint64_t line_number) {
    for (size_t index = reader->streams.count; index > 0; index--) {
        line_stream *stream = reader->streams.at[index - 1];
        if (stream->recording_id != line->recording_id)
            continue;
        if (line->number >= stream->next_line_number || is_repeated_line(stream, line))
            return stream;
        if (!close_stream(reader, index - 1))
            return NULL;
        break;
    }
    return open_stream(reader, line->recording_id, line_number);
}

static bool add_to_record(line_stream *stream, const compact_line *line) {
    if (!line->continues_record)
        stream->record.count = 0;
    text_append(&stream->record, line->payload.at, line->payload.size);
    if (stream->record.failed)
        return false;
    bool is_whole;
    if (!compact_dump_take_record(&stream->dump, text_span(&stream->record), &is_whole))
        return false;
    stream->skips_record = is_whole || stream->record.count > RECORD_LIMIT;
    return true;
}

static bool take_whole_line(compact_reader *reader, const compact_line *line,
                            uint64_t line_number) {
    line_stream *stream = stream_of(reader, line, line_number);
    if (!stream)
        return false;
    if (is_repeated_line(stream, line))
        return true;

    bool follows_gap = line->number != stream->next_line_number;
    stream->next_line_number = line->number + 1;
    stream->line_crcs[line->number % REMEMBERED_LINES] = line->crc;
    if (follows_gap) {
        stream->dump.has_lost_lines = true;
        stream->skips_record = true;
    }
    if (line->continues_record && stream->skips_record)
        return true;
    return add_to_record(stream, line);
}

bool compact_take(compact_reader *reader, span rest, uint64_t line_number) {
    compact_line line;
    line_joiner_give_up(&reader->joiner);
    if (decode_compact_line(rest, &line))
        return take_whole_line(reader, &line, line_number);
    if (!reader->damaged_lines)
        reader->first_damaged_line = line_number;
    reader->damaged_lines++;
    reader->cut_line_is_counted = true;
    size_t marker_size = strlen(COMPACT_MARKER);
    line_joiner_start(&reader->joiner,
                      (span){.at = rest.at - marker_size, .size = rest.size + marker_size});
    return true;
}

bool compact_take_other(compact_reader *reader, span line, uint64_t line_number) {
    /* No piece but the first has this character, so the cut fell inside the marker. */
    if (span_starts(line, "@")) {
        reader->cut_line_is_counted = false;
        line_joiner_start(&reader->joiner, line);
        return true;
    }
    compact_line whole;
    if (!line_joiner_take(&reader->joiner, line, &whole))
        return true;
    if (reader->cut_line_is_counted)
        reader->damaged_lines--;
    return take_whole_line(reader, &whole, line_number);
}

bool compact_deliver(compact_reader *reader) {
    for (size_t i = 0; i < reader->streams.count; i++)
        if (!compact_dump_deliver(&reader->streams.at[i]->dump, &reader->store))
            return false;
    return true;
}

bool compact_finish(compact_reader *reader) {
    while (reader->streams.count)
        if (!close_stream(reader, 0))
            return false;
    const reader_input *input = reader->input;
    /* The pass that only counts the dumps is followed by one that reads. */
    if (!reader->damaged_lines || input->options.wanted_dump == LAST_DUMP)
        return true;
    doubt found = {.kind = DOUBT_SKIPPED_LINES,
                   .file = input->file,
                   .line = reader->first_damaged_line,
                   .remedy = "if the console cuts long lines, lower line_length in scfw_config"};
    return doubts_add(input->doubts, found,
                      "skipped %" PRIu64 " compact line%s with a wrong checksum, from here on",
                      reader->damaged_lines, plural(reader->damaged_lines));
}

void compact_free(compact_reader *reader) {
    for (size_t i = 0; i < reader->streams.count; i++)
        free_stream(reader->streams.at[i]);
    free(reader->streams.at);
    store_free(&reader->store);
}
