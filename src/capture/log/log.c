#include "capture/log/log.h"

#include "capture/log/compact_text.h"
#include "capture/log/console.h"
#include "capture/log/lost_marker.h"
#include "capture/log/no_dump.h"
#include "capture/log/overlap.h"
#include "capture/log/rotation.h"
#include "capture/log/run_notes.h"
#include "capture/log/unprinted.h"
#include "capture/printbuf/origins.h"
#include "capture/printbuf/word_run.h"

/* Only the end of a log shows whether it has a length line at all, and which dump is the last. So
 * it may take more than one pass. */
typedef struct {
    reader_input *input;
    bool uses_bare_words;
    console screen;
    origin_list printbufs;
    compact_text finder;
    text restored; /* a compact line that had lost its marker */
    compact_reader compact;
    recording_start started;
    overlap_list overlaps;
    doubt_list notes; /* kept back until the pass is known to be the last */
} log_reader;

static bool recognises_anything(const input_head *head) {
    (void)head;
    return true;
}

static bool has_start_of_dump(const input_head *head) {
    span rest = head->text;
    if (span_take_through(&rest, "Perf buf length ") && span_run(rest, is_digit))
        return true;
    compact_line line;
    return find_whole_compact_line(head->text, &line);
}

bool may_hold_part_of_dump(const input_head *head) {
    /* Each sample of a printbuf starts with a small number, padded to eight digits or more. */
    static const char *const signs[] = {"Perf buf length", "0000000", COMPACT_MARKER};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (span_find(head->text, signs[i]))
            return true;
    /* These searches see nothing in UTF-16. */
    return head->bytes.size && memchr(head->bytes.at, '\0', head->bytes.size);
}

static bool start_pass(log_reader *reader) {
    reader_input *input = reader->input;
    input->dump_count = 0;
    input->latest_dump_line = 0;
    input->uncounted = (unknown_losses){0};
    input->may_read_again = true;
    reader->compact = (compact_reader){.input = input};
    reader->started.line = 0;
    overlaps_rewind(&reader->overlaps);
    printbuf_reader first = {.input = input, .uses_bare_words = reader->uses_bare_words};
    if (!origins_open(&reader->printbufs, first))
        return false;
    return splitter_open(&reader->screen.lines, input->head, input->file, input->log);
}

static void end_pass(log_reader *reader) {
    doubts_free(&reader->notes);
    compact_free(&reader->compact);
    free(reader->finder.shown.at);
    reader->finder = (compact_text){0};
    origins_free(&reader->printbufs);
    console_close(&reader->screen);
}

static void close_log(void *self) {
    log_reader *reader = self;
    end_pass(reader);
    overlaps_free(&reader->overlaps);
    free(reader->restored.at);
    free(reader);
}

static void *open_log(reader_input *input) {
    log_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->input = input;
    if (start_pass(reader))
        return reader;
    close_log(reader);
    return NULL;
}

/* Takes the lines that are laid out like the word just read, without a look at their shape. */
static bool take_similar_lines(line_splitter *lines, printbuf_reader *printbuf,
                               const word_layout *layout) {
    while (printbuf->phase == PRINTBUF_READING) {
        size_t room;
        uint64_t *space = framer_space(&printbuf->dump.frames, &room);
        if (!space)
            return false;
        size_t count = word_run_decode(layout, lines->unread, space, room);
        if (!count)
            break;
        if (!framer_added(&printbuf->dump.frames, count, lines->number + 1))
            return false;
        splitter_skip(lines, count * layout->size, count);
        if (!printbuf_end_if_complete(printbuf))
            return false;
        if (count < room)
            break;
    }
    return true;
}

static bool take_printbuf_line(log_reader *reader, span line) {
    printbuf_reader *fast;
    const char *digits;
    if (!origins_take(&reader->printbufs, line, reader->screen.number, &fast, &digits))
        return false;
    if (!fast)
        return true;
    word_layout layout;
    span word = {.at = digits, .size = fast->dump.around.digits};
    if (!word_layout_of(reader->screen.raw, word, &layout))
        return true;
    return take_similar_lines(&reader->screen.lines, fast, &layout);
}

/* A log that holds only printbufs is spared the search for pieces. */
static bool may_hold_compact_text(const log_reader *reader) {
    return reader->compact.streams.count || compact_text_is_cut(&reader->finder) ||
           span_find(reader->screen.unshown, "@");
}

static bool take_note(log_reader *reader, span line) {
    /* That gives the dump before the note its number. */
    if (!origins_apply(&reader->printbufs, printbuf_settle))
        return false;
    /* The note may be of a reboot that printed no banner. */
    sample_counts_clear(&reader->printbufs.announced);
    return add_run_note(&reader->notes, reader->input, line, reader->screen.number);
}

/* `restored` is NULL if the line has its marker. */
static bool take_compact_line(log_reader *reader, const text *restored) {
    const console *screen = &reader->screen;
    compact_text *finder = &reader->finder;
    /* Dumps are numbered in the order in which they start. */
    if (!origins_apply(&reader->printbufs, printbuf_settle))
        return false;
    bool ok = restored
                  ? find_unmarked_text(finder, screen->unshown, text_span(restored), screen->number,
                                       &reader->compact)
                  : find_compact_text(finder, screen->unshown, screen->number, &reader->compact);
    if (finder->latest)
        note_recording_output(&reader->started, &finder->latest->label);
    return ok;
}

static bool take_log_line(log_reader *reader, span line) {
    const console *screen = &reader->screen;
    if (span_find(line, COMPACT_MARKER))
        return take_compact_line(reader, NULL);
    if (is_run_note(line))
        return take_note(reader, line);
    if (restore_marker(line, &reader->compact, &reader->restored))
        return reader->restored.failed ? false : take_compact_line(reader, &reader->restored);
    note_any_recording_start(&reader->started, line, screen->number);
    if (may_hold_compact_text(reader) &&
        !find_compact_text(&reader->finder, screen->unshown, screen->number, &reader->compact))
        return false;
    return take_printbuf_line(reader, line);
}

static bool take_lines(log_reader *reader) {
    span line;
    while (console_next(&reader->screen, &line))
        if (!take_log_line(reader, line))
            return false;
    return !reader->screen.failed;
}

static bool feed_log(void *self, span bytes) {
    log_reader *reader = self;
    reader_input *input = reader->input;
    while (bytes.size) {
        span fresh = overlaps_take_fresh(&reader->overlaps, &bytes);
        if (!splitter_feed(&reader->screen.lines, fresh) || !take_lines(reader))
            return false;
    }
    if (!origins_apply(&reader->printbufs, printbuf_settle_if_all_came))
        return false;
    if (input->dump_count && input->options.wanted_dump != LAST_DUMP)
        input->may_read_again = false;
    return compact_deliver(&reader->compact);
}

static bool has_target_notes(const printbuf_reader *printbuf) {
    return !target_notes_are_empty(&printbuf->notes);
}

static bool goes_on_in(void *self, const reader_input *next, bool *goes_on) {
    log_reader *reader = self;
    log_end end = {.partial_line = text_span(&reader->screen.lines.carried),
                   .lacks_words = origins_have(&reader->printbufs, printbuf_lacks_words),
                   .words_due = origins_words_due(&reader->printbufs),
                   .awaits_length = origins_have(&reader->printbufs, printbuf_awaits_length),
                   .has_target_notes = origins_have(&reader->printbufs, has_target_notes),
                   .has_cut_line = compact_text_is_cut(&reader->finder),
                   .compact = &reader->compact};
    if (!overlaps_find(&reader->overlaps, &end, next->head, goes_on))
        return false;
    return *goes_on ? true : log_goes_on_in(&end, next, goes_on);
}

static bool start_next_pass(log_reader *reader) {
    end_pass(reader);
    return start_pass(reader);
}

static bool finish_pass(log_reader *reader) {
    splitter_end(&reader->screen.lines);
    if (!take_lines(reader) || !origins_finish(&reader->printbufs))
        return false;
    if (!compact_text_finish(&reader->finder, reader->screen.number, &reader->compact))
        return false;
    return compact_finish(&reader->compact);
}

static bool choose_last_dump(log_reader *reader) {
    reader_input *input = reader->input;
    if (reader->printbufs.unprinted_line)
        return refuse_unprinted_recording(input, reader->printbufs.unprinted_line, "perf printbuf");
    uint64_t start_line = unprinted_start_line(&reader->started, input);
    if (start_line)
        return refuse_unprinted_recording(input, start_line, "scfw dump");
    input->options.wanted_dump = input->dump_count;
    return start_next_pass(reader);
}

static bool doubt_last_recording(const log_reader *reader) {
    const reader_input *input = reader->input;
    uint64_t line =
        MAX(reader->printbufs.unprinted_line, unprinted_start_line(&reader->started, input));
    if (!line || input->options.wanted_dump != EVERY_DUMP)
        return true;
    /* These say as much, and know the cause. */
    if (input->uncounted.dumps || doubts_occurrences(&reader->notes, DOUBT_CUT_SHORT))
        return true;
    return doubt_unprinted_recording(input, line);
}

static bool finish_log(void *self) {
    log_reader *reader = self;
    reader_input *input = reader->input;
    if (!finish_pass(reader))
        return false;
    bool has_only_bare_words = !input->dump_count && reader->printbufs.leftover_samples;
    if (has_only_bare_words && !reader->uses_bare_words) {
        reader->uses_bare_words = true;
        return start_next_pass(reader);
    }
    if (!input->dump_count)
        return refuse_without_dump(input, reader->finder.damaged_lines);
    if (input->options.wanted_dump == LAST_DUMP)
        return choose_last_dump(reader);
    input->may_read_again = false;
    if (!doubt_last_recording(reader))
        return false;
    return doubts_add_all(input->doubts, &reader->notes);
}

const input_format log_format = {
    .holds_addresses = true,
    .recognises = recognises_anything,
    .recognises_early = has_start_of_dump,
    .open = open_log,
    .feed = feed_log,
    .finish = finish_log,
    .close = close_log,
    .goes_on_in = goes_on_in,
};
