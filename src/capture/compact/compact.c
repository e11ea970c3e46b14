#include "capture/compact/compact.h"

#include "capture/compact/cpu_set.h"

enum {
    OPEN_LIMIT = 64, /* recordings whose lines are mixed; more than any chip has CPUs */
    /* A header, a group and an end record take more lines. A single one is rather the damaged copy
     * of a line that was logged twice. */
    FEWEST_LINES_OF_LOST_RECORDING = 2,
};

static void free_stream(line_stream *stream) {
    line_stream_free(stream);
    free(stream);
}

static void remove_stream(compact_reader *reader, line_stream *stream) {
    size_t kept = 0;
    for (size_t i = 0; i < reader->streams.count; i++) {
        if (reader->streams.at[i] == stream)
            continue;
        reader->streams.at[kept] = reader->streams.at[i];
        kept++;
    }
    reader->streams.count = kept;
    free_stream(stream);
}

static bool end_cpu_set(compact_reader *reader, const cpu_set *set) {
    const compact_dump *wanted = NULL;
    for (size_t cpu = 0; cpu < set->count; cpu++) {
        line_stream *stream = set->streams[cpu];
        if (!stream)
            continue;
        if (!line_stream_end(stream, &reader->store))
            return false;
        if (!wanted && stream->dump.is_wanted)
            wanted = &stream->dump;
    }
    return wanted ? doubt_cpu_set(set, wanted) : true;
}

/* With it end the recordings of the run's other CPUs. */
static bool close_stream(compact_reader *reader, line_stream *stream) {
    cpu_set set;
    find_cpu_set(stream, reader->streams.at, reader->streams.count, &set);
    bool ok = end_cpu_set(reader, &set);
    for (size_t cpu = 0; cpu < set.count; cpu++)
        if (set.streams[cpu])
            remove_stream(reader, set.streams[cpu]);
    return ok;
}

/* It gets a number, so that --dump takes no other recording for it. */
static void number_lost_recording(compact_reader *reader) {
    dump_info lost;
    if (number_next_dump(reader->input, reader->first_stray_line, &lost))
        note_unknown_loss(reader->input, &lost, "all its lines are damaged or cut off");
    reader->stray_lines = 0;
}

static bool take_in_new_stream(compact_reader *reader, found_line first) {
    if (reader->streams.count == OPEN_LIMIT && !close_stream(reader, reader->streams.at[0]))
        return false;
    const compact_dump *other_cpu = dump_awaiting(first, reader->streams.at, reader->streams.count);
    /* The lines that this recording lacks at its start may be among the stray ones. */
    if (reader->stray_lines >= first.line->number + FEWEST_LINES_OF_LOST_RECORDING)
        number_lost_recording(reader);
    reader->stray_lines = 0;

    line_stream *stream = calloc(1, sizeof *stream);
    if (!stream || !VEC_PUSH(&reader->streams, stream)) {
        free(stream);
        return false;
    }
    line_stream_init(stream, reader->input, first, other_cpu);
    return line_stream_take(stream, first);
}

/* The newest stream with the id and, unless it is NULL, the label. NULL if there is none. */
static line_stream *find_stream(const compact_reader *reader, uint32_t recording_id,
                                const line_label *label) {
    for (size_t index = reader->streams.count; index > 0; index--) {
        line_stream *stream = reader->streams.at[index - 1];
        if (stream->recording_id != recording_id)
            continue;
        if (!label || stream->label_varies || labels_are_equal(&stream->label, label))
            return stream;
    }
    return NULL;
}

/* For a line that does not fit the stream. */
static bool is_from_other_board(const line_stream *stream, const line_label *label) {
    if (stream->dump.has_end || stream->label_varies || line_stream_is_copied_by(stream, label))
        return false;
    return !labels_are_equal(&stream->label, label) &&
           !one_label_extends_other(&stream->label, label);
}

/* `stream` has the line's id, or is NULL. */
static bool take_in(compact_reader *reader, line_stream *stream, found_line found) {
    if (!stream)
        return take_in_new_stream(reader, found);
    if (line_stream_fits(stream, found)) {
        /* The gap accounts for lines whose damage lies in their id. */
        if (found.line->number > stream->next_number)
            reader->stray_lines = 0;
        return line_stream_take(stream, found);
    }
    if (!is_from_other_board(stream, found.label) && !close_stream(reader, stream))
        return false;
    if (!take_in_new_stream(reader, found))
        return false;
    line_stream *added = reader->streams.at[reader->streams.count - 1];
    added->dump.reuses_id = true;
    return true;
}

/* The caller frees the line. */
static waiting_line *remove_waiting(compact_reader *reader, size_t index) {
    waiting_line *removed = reader->waiting.at[index];
    reader->waiting.count--;
    memmove(reader->waiting.at + index, reader->waiting.at + index + 1,
            (reader->waiting.count - index) * sizeof *reader->waiting.at);
    return removed;
}

static found_line as_found(const waiting_line *waiting) {
    return (found_line){
        .line = &waiting->line, .label = &waiting->label, .log_line = waiting->log_line};
}

/* Their labels have not come again, so they name no boards. */
static bool release_waiting_lines(compact_reader *reader) {
    while (reader->waiting.count) {
        waiting_line *first = remove_waiting(reader, 0);
        line_stream *stream = find_stream(reader, first->line.recording_id, NULL);
        bool ok = take_in(reader, stream, as_found(first));
        free(first);
        if (!ok)
            return false;
    }
    return true;
}

static bool add_waiting(compact_reader *reader, found_line found) {
    waiting_line *added = malloc(sizeof *added);
    if (!added || !VEC_PUSH(&reader->waiting, added)) {
        free(added);
        return false;
    }
    copy_compact_line(&added->line, found.line);
    added->label = *found.label;
    added->log_line = found.log_line;
    return true;
}

static bool open_stream_of_board(compact_reader *reader, size_t waiting_index, found_line second) {
    waiting_line *first = remove_waiting(reader, waiting_index);
    bool ok = take_in_new_stream(reader, as_found(first));
    free(first);
    if (!ok)
        return false;
    return take_in(reader, find_stream(reader, second.line->recording_id, NULL), second);
}

/* `newest` has the line's id, and another label. */
static bool take_with_new_label(compact_reader *reader, const line_stream *newest,
                                found_line found) {
    uint32_t recording_id = found.line->recording_id;
    for (size_t i = 0; i < reader->waiting.count; i++) {
        const waiting_line *first = reader->waiting.at[i];
        if (first->line.recording_id == recording_id &&
            labels_are_equal(&first->label, found.label))
            return open_stream_of_board(reader, i, found);
    }
    bool may_be_other_board = found.line->number != newest->next_number &&
                              labels_name_two_boards(&newest->label, found.label);
    if (may_be_other_board && reader->waiting.count < WAITING_LINE_LIMIT)
        return add_waiting(reader, found);
    if (!release_waiting_lines(reader))
        return false;
    return take_in(reader, find_stream(reader, recording_id, NULL), found);
}

bool compact_take(compact_reader *reader, found_line found) {
    line_stream *stream = find_stream(reader, found.line->recording_id, found.label);
    if (stream)
        return take_in(reader, stream, found);
    const line_stream *newest = find_stream(reader, found.line->recording_id, NULL);
    if (newest)
        return take_with_new_label(reader, newest, found);
    return take_in_new_stream(reader, found);
}

bool compact_is_stray(const compact_reader *reader, span rest) {
    compact_line start;
    if (!decode_start_of_compact_line(rest, &start))
        return false;
    const line_stream *stream = find_stream(reader, start.recording_id, NULL);
    if (!stream)
        return true;
    /* After the end, a low number is a reboot's, and a high one a copy's or a second printing's. */
    return stream->dump.has_end && start.number + 1 < stream->next_number;
}

void compact_add_stray(compact_reader *reader, uint64_t log_line) {
    if (!reader->stray_lines)
        reader->first_stray_line = log_line;
    reader->stray_lines++;
}

void compact_remove_stray(compact_reader *reader) {
    if (reader->stray_lines)
        reader->stray_lines--;
}

bool compact_is_unfinished(const compact_reader *reader) {
    for (size_t i = 0; i < reader->streams.count; i++)
        if (!reader->streams.at[i]->dump.has_end)
            return true;
    return false;
}

bool compact_awaits(const compact_reader *reader, const compact_line *line) {
    for (size_t i = 0; i < reader->streams.count; i++) {
        const line_stream *stream = reader->streams.at[i];
        bool is_later = line->number && line->number + 1 >= stream->next_number;
        if (stream->recording_id == line->recording_id && !stream->dump.has_end && is_later)
            return true;
    }
    return false;
}

bool compact_deliver(compact_reader *reader) {
    for (size_t i = 0; i < reader->streams.count; i++)
        if (!compact_dump_deliver(&reader->streams.at[i]->dump, &reader->store))
            return false;
    return true;
}

static bool ends_with_lost_recording(const compact_reader *reader) {
    /* A log with nothing else is refused, with the cause. */
    if (!reader->input->dump_count || !reader->stray_lines)
        return false;
    return reader->stray_lines >= FEWEST_LINES_OF_LOST_RECORDING || !compact_is_unfinished(reader);
}

bool compact_finish(compact_reader *reader) {
    if (!release_waiting_lines(reader))
        return false;
    if (ends_with_lost_recording(reader))
        number_lost_recording(reader);
    while (reader->streams.count)
        if (!close_stream(reader, reader->streams.at[0]))
            return false;
    return true;
}

void compact_free(compact_reader *reader) {
    for (size_t i = 0; i < reader->streams.count; i++)
        free_stream(reader->streams.at[i]);
    for (size_t i = 0; i < reader->waiting.count; i++)
        free(reader->waiting.at[i]);
    free(reader->streams.at);
    free(reader->waiting.at);
    store_free(&reader->store);
}
