#include "capture/log/log.h"

#include "capture/log/compact_text.h"
#include "capture/log/console.h"
#include "capture/log/run_notes.h"
#include "capture/printbuf/printbuf.h"
#include "capture/printbuf/word_run.h"

/* Only the end of a log shows whether it has a length line at all, and which dump is the last. So
 * it may take more than one pass. */
typedef struct {
    reader_input *input;
    bool uses_bare_words;
    console screen;
    printbuf_reader printbuf;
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
    input->may_read_again = true;
    reader->printbuf =
        (printbuf_reader){.input = input, .uses_bare_words = reader->uses_bare_words};
    reader->compact = (compact_reader){.input = input};
    return splitter_open(&reader->screen.lines, input->head, input->file, input->log);
}

static void end_pass(log_reader *reader) {
    doubts_free(&reader->notes);
    compact_free(&reader->compact);
    free(reader->finder.shown.at);
    reader->finder = (compact_text){0};
    printbuf_free(&reader->printbuf);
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
static bool take_similar_lines(log_reader *reader, const word_layout *layout) {
    line_splitter *lines = &reader->screen.lines;
    printbuf_reader *printbuf = &reader->printbuf;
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
    const char *digits;
    if (!printbuf_take(&reader->printbuf, line, reader->screen.number, &digits))
        return false;
    word_layout layout;
    span word = {digits, reader->printbuf.dump.around.digits};
    if (!digits || !word_layout_of(reader->screen.raw, word, &layout))
        return true;
    return take_similar_lines(reader, &layout);
}

/* A log that holds only printbufs is spared the search for pieces. */
static bool may_hold_compact_text(const log_reader *reader) {
    return reader->compact.streams.count || reader->compact.joiner.count ||
           span_find(reader->screen.unshown, "@");
}

static bool take_note(log_reader *reader, span line) {
    /* That gives the dump before the note its number. */
    if (!printbuf_settle(&reader->printbuf))
        return false;
    return add_run_note(&reader->notes, reader->input, line, reader->screen.number);
}

static bool take_log_line(log_reader *reader, span line) {
    const console *screen = &reader->screen;
    bool has_marker = span_find(line, COMPACT_MARKER) != NULL;
    if (!has_marker && is_run_note(line))
        return take_note(reader, line);
    /* Dumps are numbered in the order in which they start. */
    if (has_marker && !printbuf_settle(&reader->printbuf))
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
    if (!printbuf_end_if_all_held(&reader->printbuf))
        return false;
    if (input->dump_count && input->options.wanted_dump != LAST_DUMP)
        input->may_read_again = false;
    return compact_deliver(&reader->compact);
}

static bool looks_binary(span head) {
    /* Text in most languages has fewer such bytes than one in eight, and code has far more. */
    enum { BYTES_FOR_EACH_ODD_ONE = 8, FIRST_NON_ASCII = 0x80 };
    size_t odd = 0;
    for (size_t i = 0; i < head.size; i++) {
        uint8_t byte = (uint8_t)head.at[i];
        if (byte >= FIRST_NON_ASCII || (byte > 0 && byte < '\t'))
            odd++;
    }
    return odd * BYTES_FOR_EACH_ODD_ONE > head.size;
}

static bool refuse_without_dump(const reader_input *input) {
    if (looks_binary(input->head) || span_ends(span_of(input->file), ".bin"))
        return diag_fail(input->log, SCFW_BAD_INPUT,
                         "%s: binary data, but neither an ELF file nor a dump; for a .bin image "
                         "give the ELF from the same build, and for a log check the baud rate",
                         input->file);
    return diag_fail(input->log, SCFW_BAD_INPUT,
                     "%s: %s; run \"perf printbuf\" on the target and save all that it prints, "
                     "from \"Perf buf length\" on (a symbol list goes after --kallsyms)",
                     input->file,
                     input->head.size ? "no dump found in this file"
                                      : "the file is empty, so it holds no dump");
}

static bool start_next_pass(log_reader *reader) {
    end_pass(reader);
    return start_pass(reader);
}

static bool finish_log(void *self) {
    log_reader *reader = self;
    reader_input *input = reader->input;
    splitter_end(&reader->screen.lines);
    if (!take_lines(reader) || !printbuf_finish(&reader->printbuf))
        return false;
    if (!compact_finish(&reader->compact))
        return false;

    bool has_only_bare_words = !input->dump_count && reader->printbuf.leftovers.samples;
    if (has_only_bare_words && !reader->uses_bare_words) {
        reader->uses_bare_words = true;
        return start_next_pass(reader);
    }
    if (!input->dump_count)
        return refuse_without_dump(input);
    if (input->options.wanted_dump == LAST_DUMP) {
        input->options.wanted_dump = input->dump_count;
        return start_next_pass(reader);
    }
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
};
