#include "capture/compact/compact.h"

#include "base/table.h"
#include "base/text.h"
#include "capture/compact/group.h"

#include <inttypes.h>

enum {
    BACKLOG_BYTES = 1 << 20,
    RECORD_LIMIT = 1 << 16,
    OPEN_LIMIT = 64,
    REMEMBERED_LINES = 256,
    BATCH_WORDS = 1 << 16
};

typedef struct {
    uint64_t first, end;
} sample_run;
typedef struct {
    uint64_t first_sample;
    size_t offset, size;
} held_group;

typedef struct open_recording {
    uint32_t recording_id;
    dump_info dump;
    recording facts;
    bool wanted, is_over, has_end, skips_record;
    uint64_t next_line_number;
    uint32_t line_crcs[REMEMBERED_LINES];
    text record, held_bytes;
    VEC(held_group) held;
    VEC(sample_run) received; /* ascending, and apart */
} open_recording;

static void free_recording(open_recording *each) {
    recording_free(&each->facts);
    free(each->record.at);
    free(each->held_bytes.at);
    free(each->held.at);
    free(each->received.at);
    free(each);
}

static open_recording *start_recording(compact_reader *reader, const compact_line *line,
                                       uint64_t line_number) {
    open_recording *added = VEC_RESERVE(&reader->open, 1) ? calloc(1, sizeof *added) : NULL;
    if (!added)
        return NULL;
    added->recording_id = line->recording_id;
    added->wanted = capture_next_dump(reader->reading, line_number, &added->dump);
    added->dump.recording = &added->facts;
    added->skips_record = true;
    reader->open.at[reader->open.count++] = added;
    if (reader->open.count > OPEN_LIMIT)
        reader->has_backlog = reader->open.at[reader->open.count - OPEN_LIMIT - 1]->is_over = true;
    return added;
}

/* Line numbers run on when a dump is printed again. They go back only after a reboot, which may
 * repeat the id, or where a logger has repeated a line. */
static open_recording *recording_of(compact_reader *reader, const compact_line *line,
                                    uint64_t line_number, bool *is_repeat) {
    for (size_t i = reader->open.count; i-- > 0 && i + OPEN_LIMIT >= reader->open.count;) {
        open_recording *each = reader->open.at[i];
        if (each->is_over || each->recording_id != line->recording_id)
            continue;
        if (line->number >= each->next_line_number)
            return each;
        *is_repeat =
            each->line_crcs[line->number % REMEMBERED_LINES] == line->crc &&
            (each->next_line_number - line->number == 1 || (line->number && !each->has_end));
        if (*is_repeat)
            return each;
        reader->has_backlog = each->is_over = true;
    }
    return start_recording(reader, line, line_number);
}

static bool take_record(compact_reader *reader, open_recording *each) {
    record found;
    if (each->record.failed || !read_record(text_span(&each->record), &each->facts, &found))
        return false;
    each->skips_record = found.type != RECORD_INCOMPLETE || each->record.count > RECORD_LIMIT;
    each->has_end |= found.type == RECORD_END;
    if (found.type != RECORD_SAMPLES || !each->wanted)
        return true;
    held_group group = {found.first_sample, each->held_bytes.count, found.samples.size};
    text_append(&each->held_bytes, found.samples.at, found.samples.size);
    reader->has_backlog |= each->held_bytes.count > BACKLOG_BYTES;
    return !each->held_bytes.failed && VEC_PUSH(&each->held, group);
}

bool compact_take(compact_reader *reader, span rest, uint64_t line_number) {
    compact_line line;
    bool is_repeat = false;
    if (!decode_compact_line(rest, &line)) {
        if (!reader->damaged_lines++)
            reader->first_damaged_line = line_number;
        return true;
    }

    open_recording *each = recording_of(reader, &line, line_number, &is_repeat);
    if (!each || is_repeat)
        return each != NULL;
    each->skips_record =
        line.continues_record && (each->skips_record || line.number != each->next_line_number);
    each->next_line_number = line.number + 1;
    each->line_crcs[line.number % REMEMBERED_LINES] = line.crc;
    if (each->skips_record)
        return true;
    if (!line.continues_record)
        each->record.count = 0;
    text_append(&each->record, line.payload.at, line.payload.size);
    return take_record(reader, each);
}

/* Sets *is_new to false for samples that an earlier printing has brought. */
static bool receive(open_recording *each, sample_run run, bool *is_new) {
    size_t after = each->received.count;
    while (after && each->received.at[after - 1].first >= run.end)
        after--;
    sample_run *before = after ? &each->received.at[after - 1] : NULL;
    *is_new = run.end > run.first && !(before && before->end > run.first);
    if (*is_new && before && before->end == run.first)
        before->end = run.end;
    if (!*is_new || (before && before->end == run.end))
        return true;
    if (!VEC_RESERVE(&each->received, 1))
        return false;
    memmove(each->received.at + after + 1, each->received.at + after,
            (each->received.count++ - after) * sizeof run);
    each->received.at[after] = run;
    return true;
}

static bool deliver_groups(compact_reader *reader, open_recording *each) {
    const sample_sink *sink = reader->reading->sink;
    word_list *batch = &reader->batch;
    for (size_t i = 0; i < each->held.count; i++) {
        const held_group *group = &each->held.at[i];
        size_t start = batch->count;
        uint64_t count;
        bool is_new;
        if (!decode_group((span){text_string(&each->held_bytes) + group->offset, group->size},
                          &each->facts, batch, &count) ||
            !receive(each, (sample_run){group->first_sample, group->first_sample + count}, &is_new))
            return false;
        if (!is_new)
            batch->count = start;
        if (!batch->count || (batch->count < BATCH_WORDS && i + 1 < each->held.count))
            continue;
        if (!sink->take(sink->self, &each->dump, (sample_batch){batch->at, batch->count}))
            return false;
        batch->count = 0;
    }
    each->held.count = each->held_bytes.count = 0;
    return true;
}

static void count_losses(compact_reader *reader, open_recording *each) {
    const uint64_t *numbers = each->facts.numbers;
    dump_info *dump = &each->dump;
    diag *log = reader->reading->log;
    uint64_t recorded = numbers[FIELD_SAMPLES], received = 0,
             unsent = numbers[FIELD_STREAMED] ? numbers[FIELD_WITHOUT_ROOM] : 0;
    for (size_t i = 0; i < each->received.count; i++) {
        received += each->received.at[i].end - each->received.at[i].first;
        recorded = MAX(recorded, each->received.at[i].end);
    }
    dump->overflowed = numbers[FIELD_WITHOUT_ROOM] > unsent;
    dump->lost_samples = recorded - received + unsent + numbers[FIELD_DROPPED];
    dump->damaged = dump->lost_samples || !each->has_end;
    if (recorded > received)
        diag_warn(log,
                  "%s:%" PRIu64 ": dump %" PRIu64 " lost %" PRIu64 " of its %" PRIu64
                  " samples in missing or damaged lines; %s",
                  dump->file, dump->line, dump->number, recorded - received, recorded,
                  numbers[FIELD_STREAMED] ? "log from the start, with other output off"
                                          : "print it again into the same log");
    if (unsent)
        diag_warn(
            log,
            "%s: the target dropped %" PRIu64 " samples of dump %" PRIu64
            " because the link was too slow; lower the rate, or raise the baud rate or the buffer",
            dump->file, unsent, dump->number);
    if (numbers[FIELD_DROPPED])
        diag_warn(
            log,
            "%s: the target dropped %" PRIu64 " samples of dump %" PRIu64
            " that were in secure code or on an unknown stack; list every stack in scfw_config",
            dump->file, numbers[FIELD_DROPPED], dump->number);
    if (!each->has_end)
        diag_warn(log,
                  "%s:%" PRIu64 ": dump %" PRIu64
                  " has no end record, so more samples may be lost; log until the target has "
                  "printed everything",
                  dump->file, dump->line, dump->number);
}

static bool deliver(compact_reader *reader, open_recording *each) {
    const sample_sink *sink = reader->reading->sink;
    dump_info *dump = &each->dump;
    uint64_t version = each->facts.numbers[FIELD_VERSION];
    if (version > COMPACT_VERSION)
        return diag_fail(reader->reading->log, SCFW_BAD_INPUT,
                         "%s:%" PRIu64 ": this recording has compact format version %" PRIu64
                         ", and this program reads up to version %d; update stackcollapse-fw",
                         dump->file, dump->line, version, COMPACT_VERSION);
    if (!version) {
        diag_warn(reader->reading->log,
                  "%s:%" PRIu64 ": dump %" PRIu64
                  " has neither a header nor an end record, so its samples cannot be read; log for "
                  "longer, or print it again",
                  dump->file, dump->line, dump->number);
        reader->reading->stray_samples += MAX(each->held.count, 1);
        each->held.count = each->held_bytes.count = 0;
        return true;
    }
    dump->is_unfinished = !each->is_over;
    if (!sink->begin(sink->self, dump) || !deliver_groups(reader, each))
        return false;
    if (each->is_over)
        count_losses(reader, each);
    return sink->end(sink->self, dump);
}

bool compact_deliver(compact_reader *reader, bool is_end) {
    size_t kept = 0;
    bool ok = true;
    for (size_t i = 0; i < reader->open.count; i++) {
        open_recording *each = reader->open.at[i];
        each->is_over |= is_end;
        ok = ok && (!each->wanted || (!each->is_over && each->held_bytes.count <= BACKLOG_BYTES) ||
                    deliver(reader, each));
        if (each->is_over)
            free_recording(each);
        else
            reader->open.at[kept++] = each;
    }
    reader->open.count = kept;
    reader->has_backlog = false;
    if (ok && is_end && reader->damaged_lines && reader->reading->wanted != LAST_DUMP)
        diag_warn(reader->reading->log,
                  "%s:%" PRIu64 ": skipped %" PRIu64
                  " compact line%s with a wrong checksum, from here on; if the console cuts long "
                  "lines, lower line_length in scfw_config",
                  reader->reading->file, reader->first_damaged_line, reader->damaged_lines,
                  plural(reader->damaged_lines));
    return ok;
}

void compact_free(compact_reader *reader) {
    for (size_t i = 0; i < reader->open.count; i++)
        free_recording(reader->open.at[i]);
    free(reader->open.at);
    free(reader->batch.at);
}
