#include "capture/log/log.h"

#include "capture/log/compact_text.h"
#include "capture/log/console.h"
#include "capture/log/no_dump.h"
#include "capture/log/rotation.h"
#include "capture/log/run_notes.h"
#include "capture/printbuf/origins.h"
#include "capture/printbuf/word_run.h"

#include <inttypes.h>

/* Only the end of a log shows whether it has a length line at all, and which dump is the last. So
 * it may take more than one pass. */
typedef struct {
    reader_input *input;
    bool uses_bare_words;
    console screen;
    origin_list printbufs;
    compact_text finder;
    compact_reader compact;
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
    rest = head->text;
    compact_line line;
    while (span_take_through(&rest, COMPACT_MARKER))
        if (decode_compact_line(rest, &line))
            return true;
    return false;
}

static bool start_pass(log_reader *reader) {
    reader_input *input = reader->input;
    input->dump_count = 0;
    input->latest_dump_line = 0;
    input->uncounted = (unknown_losses){0};
    input->may_read_again = true;
    reader->compact = (compact_reader){.input = input};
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
    end_pass(self);
    free(self);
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
    return add_run_note(&reader->notes, reader->input, line, reader->screen.number);
}

static bool take_log_line(log_reader *reader, span line) {
    const console *screen = &reader->screen;
    bool has_marker = span_find(line, COMPACT_MARKER) != NULL;
    if (!has_marker && is_run_note(line))
        return take_note(reader, line);
    /* Dumps are numbered in the order in which they start. */
    if (has_marker && !origins_apply(&reader->printbufs, printbuf_settle))
        return false;
    if (may_hold_compact_text(reader) &&
        !find_compact_text(&reader->finder, screen->unshown, screen->number, &reader->compact))
        return false;
    return has_marker ? true : take_printbuf_line(reader, line);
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
    if (!splitter_feed(&reader->screen.lines, bytes) || !take_lines(reader))
        return false;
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
    const log_reader *reader = self;
    log_end end = {.partial_line = text_span(&reader->screen.lines.carried),
                   .lacks_words = origins_have(&reader->printbufs, printbuf_lacks_words),
                   .awaits_length = origins_have(&reader->printbufs, printbuf_awaits_length),
                   .has_target_notes = origins_have(&reader->printbufs, has_target_notes),
                   .has_cut_line = compact_text_is_cut(&reader->finder),
                   .compact = &reader->compact};
    return log_goes_on_in(&end, next, goes_on);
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
        return diag_fail(input->log, SCFW_BAD_INPUT,
                         "%s:%" PRIu64 ": the last recording starts here, and no dump of it can be "
                         "read; log all that \"perf printbuf\" prints for it, or choose the one "
                         "before with --dump %" PRIu64,
                         input->file, reader->printbufs.unprinted_line, input->dump_count);
    input->options.wanted_dump = input->dump_count;
    return start_next_pass(reader);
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
