#include "capture/log/log.h"

#include "capture/compact/compact.h"
#include "capture/log/console.h"
#include "capture/printbuf/printbuf.h"
#include "capture/printbuf/word_run.h"

#include <inttypes.h>

/* Takes the lines that are laid out like the word just read, without a look at their shape. */
static bool take_similar_lines(console *screen, printbuf_reader *words, word_layout *layout) {
    for (size_t room = 0, count = 0; count == room && words->state == PRINTBUF_READING;) {
        uint64_t *space = framer_space(&words->frames, &room);
        if (!space)
            return false;
        count = word_run_decode(layout, lines_ahead(&screen->lines), space, room);
        uint64_t first_line = screen->lines.number + 1;
        lines_skip(&screen->lines, count * layout->size, count);
        if (!framer_added(&words->frames, count, first_line) ||
            (count && !printbuf_end_if_complete(words)))
            return false;
    }
    return true;
}

static bool take_printbuf_line(console *screen, printbuf_reader *words, span line) {
    word_layout layout;
    const char *word;
    if (!printbuf_take(words, line, screen->number, &word))
        return false;
    return !word || !word_layout_of(screen->raw, (span){word, words->around.digits}, &layout) ||
           take_similar_lines(screen, words, &layout);
}

static bool take_compact_lines(compact_reader *records, printbuf_reader *words, span line,
                               uint64_t number) {
    /* Dumps are numbered in the order in which they start. */
    if (!printbuf_settle(words))
        return false;
    for (const char *marker; (marker = span_find(line, COMPACT_MARKER));) {
        line = span_from(line, (size_t)(marker - line.at) + strlen(COMPACT_MARKER));
        if (!compact_take(records, line, number))
            return false;
    }
    return true;
}

static bool read_lines(console *screen, printbuf_reader *words, compact_reader *records) {
    const capture *reading = words->reading;
    for (span line; console_next(screen, &line);) {
        if (!(span_find(line, COMPACT_MARKER)
                  ? take_compact_lines(records, words, line, screen->number)
                  : take_printbuf_line(screen, words, line)))
            return false;
        if (records->has_backlog && words->state != PRINTBUF_READING &&
            !compact_deliver(records, false))
            return false;
        if (reading->dump_count && reading->wanted != LAST_DUMP)
            source_forget(screen->lines.in);
    }
    return !screen->failed && printbuf_finish(words) && compact_deliver(records, true);
}

static bool read_once(source *in, capture *reading, bool uses_bare_words, bool *has_bare_words) {
    console screen;
    printbuf_reader words = {.reading = reading, .uses_bare_words = uses_bare_words};
    compact_reader records = {.reading = reading};
    reading->dump_count = 0;
    bool ok = console_open(&screen, in) && read_lines(&screen, &words, &records);
    compact_free(&records);
    *has_bare_words = !reading->dump_count && words.leftovers.samples;
    printbuf_free(&words);
    console_close(&screen);
    return ok;
}

static bool refuse_without_dump(const source *in) {
    size_t binary = 0;
    for (size_t i = 0; i < in->head.size; i++)
        binary += (uint8_t)in->head.at[i] >= 0x80 || (in->head.at[i] > 0 && in->head.at[i] < '\t');
    if (binary * 8 > in->head.size || span_ends(span_of(in->name), ".bin"))
        return diag_fail(in->log, SCFW_BAD_INPUT,
                         "%s: binary data, but neither an ELF file nor a dump; for a .bin image "
                         "give the ELF from the same build, and for a log check the baud rate",
                         in->name);
    return diag_fail(in->log, SCFW_BAD_INPUT,
                     "%s: %s; run \"perf printbuf\" on the target and save all that it prints, "
                     "from \"Perf buf length\" on (a symbol list goes after --kallsyms)",
                     in->name,
                     in->head.size ? "no dump found in this file"
                                   : "the file is empty, so it holds no dump");
}

/* Only the end of a log shows which dump is the last, and whether it has a length line at all. */
bool read_log(source *in, capture *reading) {
    bool has_bare_words, unused;
    if (!read_once(in, reading, false, &has_bare_words) ||
        (has_bare_words && !read_once(in, reading, true, &unused)))
        return false;
    if (!reading->dump_count)
        return refuse_without_dump(in);
    if (reading->wanted != LAST_DUMP)
        return true;
    reading->wanted = reading->dump_count;
    return read_once(in, reading, has_bare_words, &unused);
}
