#include "capture/compact/compact.h"

#include "capture/compact/compact_private.h"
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

bool compact_open_stream(compact_reader *reader, found_line first) {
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

line_stream *compact_find_stream(const compact_reader *reader, uint32_t recording_id,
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

bool compact_take_in(compact_reader *reader, line_stream *stream, found_line found) {
    if (!stream)
        return compact_open_stream(reader, found);
    if (line_stream_fits(stream, found)) {
        /* The gap accounts for lines whose damage lies in their id. */
        if (found.line->number > stream->next_number)
            reader->stray_lines = 0;
        return line_stream_take(stream, found);
    }
    bool breaks_off = !stream->dump.has_end || stream->dump.may_be_piece;
    bool shares_id = stream->shares_id;
    if (!is_from_other_board(stream, found.label) && !close_stream(reader, stream))
        return false;
    if (!compact_open_stream(reader, found))
        return false;
    line_stream *added = reader->streams.at[reader->streams.count - 1];
    added->dump.reuses_id = true;
    added->dump.may_be_piece = breaks_off && found.line->number > 0;
    added->shares_id = shares_id;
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

/* Their labels have not come again, so they name no boards. */
static bool release_waiting_lines(compact_reader *reader) {
    while (reader->waiting.count) {
        waiting_line *first = remove_waiting(reader, 0);
        line_stream *stream = compact_find_stream(reader, first->line.recording_id, NULL);
        bool ok = compact_take_in(reader, stream, as_found(first));
        free(first);
        if (!ok)
            return false;
    }
    return true;
}

static bool open_stream_of_board(compact_reader *reader, size_t waiting_index, found_line second) {
    waiting_line *first = remove_waiting(reader, waiting_index);
    bool ok = compact_open_stream(reader, as_found(first));
    free(first);
    if (!ok)
        return false;
    return compact_take_in(reader, compact_find_stream(reader, second.line->recording_id, NULL),
                           second);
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
        return waiting_lines_add(&reader->waiting, found);
    if (!release_waiting_lines(reader))
        return false;
    return compact_take_in(reader, compact_find_stream(reader, recording_id, NULL), found);
}

bool compact_take_by_label(compact_reader *reader, found_line found) {
    line_stream *stream = compact_find_stream(reader, found.line->recording_id, found.label);
    if (stream)
        return compact_take_in(reader, stream, found);
    const line_stream *newest = compact_find_stream(reader, found.line->recording_id, NULL);
    if (newest)
        return take_with_new_label(reader, newest, found);
    return compact_open_stream(reader, found);
}

bool compact_has_id(const compact_reader *reader, uint32_t recording_id) {
    return compact_find_stream(reader, recording_id, NULL) != NULL;
}

bool compact_is_stray(const compact_reader *reader, span rest) {
    compact_line start;
    if (!decode_start_of_compact_line(rest, &start))
        return false;
    const line_stream *stream = compact_find_stream(reader, start.recording_id, NULL);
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

static bool follows_any(const waiting_lines *lines, const compact_line *line) {
    for (size_t i = 0; i < lines->count; i++) {
        const compact_line *held = &lines->at[i]->line;
        if (held->recording_id == line->recording_id && held->number + 1 == line->number)
            return true;
    }
    return false;
}

bool compact_awaits(const compact_reader *reader, const compact_line *line) {
    if (follows_any(&reader->waiting, line))
        return true;
    for (size_t i = 0; i < WAITING_LINE_LIMIT; i++)
        if (follows_any(&reader->second_sources[i], line))
            return true;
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
    if (!compact_release_held_lines(reader) || !release_waiting_lines(reader))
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
    free(reader->streams.at);
    waiting_lines_free(&reader->waiting);
    for (size_t i = 0; i < WAITING_LINE_LIMIT; i++)
        waiting_lines_free(&reader->second_sources[i]);
    store_free(&reader->store);
}
