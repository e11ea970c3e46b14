#include "capture/log/compact_text.h"

#include "base/terminal_text.h"

#include <inttypes.h>

/* Noise damages a line here and there. A console that cuts long lines damages most. */
enum { FEWEST_LINES_CUT_BY_CONSOLE = 3 };

static void remember_prefix(compact_text *finder, span prefix) {
    finder->prefix_size = prefix.size <= LOGGER_PREFIX_LIMIT ? prefix.size : 0;
    memcpy(finder->prefix, prefix.at, finder->prefix_size);
}

/* A logger's prefix is the same on each line, but for the digits of its time. */
static bool has_prefix(const compact_text *finder, span line) {
    if (line.size < finder->prefix_size)
        return false;
    for (size_t i = 0; i < finder->prefix_size; i++) {
        bool both_are_digits = is_digit(line.at[i]) && is_digit(finder->prefix[i]);
        if (!both_are_digits && line.at[i] != finder->prefix[i])
            return false;
    }
    return true;
}

/* A new label takes the place of the one that has been unused longest. */
static line_writer *writer_with_label(compact_text *finder, const line_label *label) {
    line_writer *chosen = &finder->writers[0];
    for (size_t i = 0; i < finder->writer_count; i++) {
        line_writer *writer = &finder->writers[i];
        if (labels_are_equal(&writer->label, label))
            return writer;
        if (writer->last_line < chosen->last_line)
            chosen = writer;
    }
    if (finder->writer_count < WRITER_LIMIT) {
        chosen = &finder->writers[finder->writer_count];
        finder->writer_count++;
    }
    chosen->label = *label;
    /* The label may be new only by a counter or by foreign text, so the messages are the same. */
    if (finder->latest)
        chosen->joiner.words = finder->latest->joiner.words;
    line_joiner_give_up(&chosen->joiner);
    return chosen;
}

static void choose_writer_of_marker(compact_text *finder, span prefix, uint64_t number) {
    line_label label;
    label_read(prefix, &label);
    finder->latest = writer_with_label(finder, &label);
    finder->latest->last_line = number;
    remember_prefix(finder, prefix);
}

/* Finds whose piece a line without a marker may hold, and takes the prefix off the line. */
static line_writer *writer_of_piece(compact_text *finder, span *line) {
    line_writer *best = NULL;
    span body = *line;
    for (size_t i = 0; i < finder->writer_count; i++) {
        line_writer *writer = &finder->writers[i];
        span rest = *line;
        if ((!best || writer->label.count > best->label.count) &&
            label_take(&writer->label, &rest)) {
            best = writer;
            body = rest;
        }
    }
    if (!best) {
        if (has_prefix(finder, *line))
            *line = span_from(*line, finder->prefix_size);
        return finder->latest;
    }
    *line = body;
    /* Foreign text stood before the marker, or a terminal has wrapped the logger's line. */
    if (!best->joiner.count && one_label_extends_other(&best->label, &finder->latest->label))
        return finder->latest;
    return best;
}

/* `rest` follows the marker, which stands before it in memory. */
static bool take_marked_line(compact_text *finder, span rest, uint64_t number,
                             compact_reader *reader) {
    line_writer *writer = finder->latest;
    compact_line line;
    bool is_whole = decode_compact_line(rest, &line);
    size_t own_size = is_whole ? line.digit_count : span_run(rest, is_compact_line_char);
    suffix_read(span_from(rest, own_size), &writer->label.suffix);
    if (is_whole) {
        line_joiner_give_up(&writer->joiner);
        return compact_take(
            reader, (found_line){.line = &line, .label = &writer->label, .log_line = number});
    }
    size_t marker_size = strlen(COMPACT_MARKER);
    span marked = {.at = rest.at - marker_size, .size = rest.size + marker_size};
    line_joiner_start(&writer->joiner, marked);
    if (!finder->damaged_lines)
        finder->first_damaged_line = number;
    finder->damaged_lines++;
    writer->is_counted = true;
    writer->is_stray = compact_is_stray(reader, rest);
    if (writer->is_stray)
        compact_add_stray(reader, number);
    return true;
}

static void start_at_cut_marker(line_writer *writer, span marked) {
    writer->is_counted = false;
    writer->is_stray = false;
    line_joiner_start(&writer->joiner, marked);
}

static bool take_piece(compact_text *finder, line_writer *writer, span piece_text, uint64_t number,
                       compact_reader *reader) {
    /* Blanks are left where the shell's prompt stood. */
    piece_text = span_from(piece_text, span_run(piece_text, is_blank));
    /* No piece but the first has this character, so the cut fell inside the marker. */
    if (span_starts(piece_text, "@")) {
        start_at_cut_marker(writer, piece_text);
        finder->latest = writer;
        writer->last_line = number;
        return true;
    }
    compact_line whole;
    if (!line_joiner_take(&writer->joiner, piece_text, &whole))
        return true;
    finder->was_used = true;
    if (writer->is_counted)
        finder->damaged_lines--;
    if (writer->is_stray)
        compact_remove_stray(reader);
    return compact_take(reader,
                        (found_line){.line = &whole, .label = &writer->label, .log_line = number});
}

/* A logger that loses line ends can leave several on one line. */
static bool take_marked_lines(compact_text *finder, span line, uint64_t number,
                              compact_reader *reader) {
    while (span_take_through(&line, COMPACT_MARKER))
        if (!take_marked_line(finder, line, number, reader))
            return false;
    return true;
}

/* Where a marker starts that is cut off by the end of the line, or of a quoted string. Or NULL. */
static const char *find_cut_marker(span line) {
    const char *start = span_find(line, "@");
    if (!start)
        return NULL;
    span rest = span_from(line, (size_t)(start - line.at));
    size_t size = span_run(rest, is_compact_line_char);
    bool is_cut = size == rest.size || rest.at[size] == '"' || rest.at[size] == '\'';
    if (!is_cut || size >= strlen(COMPACT_MARKER))
        return NULL;
    return memcmp(start, COMPACT_MARKER, size) == 0 ? start : NULL;
}

/* Takes what a line shows up to its first erasure, and says who wrote it. */
static bool take_first_part(compact_text *finder, span shown, uint64_t number,
                            compact_reader *reader, line_writer **writer) {
    const char *marker = span_find(shown, COMPACT_MARKER);
    const char *start = marker ? marker : find_cut_marker(shown);
    if (start) {
        choose_writer_of_marker(finder, span_before(shown, start), number);
        *writer = finder->latest;
        if (marker)
            return take_marked_lines(finder, shown, number, reader);
        start_at_cut_marker(*writer, span_from(shown, (size_t)(start - shown.at)));
        return true;
    }
    if (!finder->latest)
        choose_writer_of_marker(finder, span_of(""), 0);
    *writer = writer_of_piece(finder, &shown);
    return take_piece(finder, *writer, shown, number, reader);
}

static bool take_later_part(compact_text *finder, line_writer *writer, span shown, uint64_t number,
                            compact_reader *reader) {
    if (!span_find(shown, COMPACT_MARKER))
        return take_piece(finder, writer, shown, number, reader);
    finder->latest = writer;
    writer->last_line = number;
    return take_marked_lines(finder, shown, number, reader);
}

/* What stands before an erasure is the logger's prefix and the shell's prompt. */
static void note_prefix_before_prompt(compact_text *finder, span first, span later,
                                      uint64_t number) {
    if (!span_find(later, COMPACT_MARKER) || span_find(first, "@"))
        return;
    bool ends_with_prompt = first.size && is_blank(first.at[first.size - 1]);
    if (ends_with_prompt)
        choose_writer_of_marker(finder, first, number);
}

static bool take_parts(compact_text *finder, span line, uint64_t number, compact_reader *reader) {
    span first = as_terminal_shows(take_text_before_erasure(&line), &finder->shown);
    if (finder->shown.failed)
        return false;
    note_prefix_before_prompt(finder, first, line, number);
    line_writer *writer;
    if (!take_first_part(finder, first, number, reader, &writer))
        return false;
    /* After each erasure the shell starts its line again. */
    while (line.size) {
        span later = as_terminal_shows(take_text_before_erasure(&line), &finder->shown);
        if (finder->shown.failed || !take_later_part(finder, writer, later, number, reader))
            return false;
    }
    return true;
}

/* Leaves out what differs between a line's copies: the prefix, and a JSON logger's further fields.
 */
static span content_of(const compact_text *finder, span line) {
    bool has_label = label_take(&finder->latest->label, &line);
    const char *quote = has_label ? span_find(line, "\"") : NULL;
    return quote ? span_before(line, quote) : line;
}

/* A narrow terminal makes equal pieces too, so only as many are copies as the first piece had. */
static bool take_if_copy(compact_text *finder, span line) {
    piece_repeats *repeats = &finder->repeats;
    if (!compact_text_is_cut(finder) || hash_of_text(content_of(finder, line)) != repeats->content)
        return false;
    if (repeats->is_first_piece)
        repeats->copies++;
    if (repeats->times >= repeats->copies)
        return false;
    repeats->times++;
    return true;
}

static void remember_piece(compact_text *finder, span line, uint64_t number) {
    piece_repeats *repeats = &finder->repeats;
    span content = content_of(finder, line);
    repeats->content = hash_of_text(content);
    repeats->is_first_piece = finder->latest->last_line == number && span_find(content, "@");
    repeats->times = 1;
    if (repeats->is_first_piece)
        repeats->copies = 1;
}

bool find_compact_text(compact_text *finder, span line, uint64_t number, compact_reader *reader) {
    finder->was_used = take_if_copy(finder, line);
    if (finder->was_used)
        return true;
    if (!take_parts(finder, line, number, reader))
        return false;
    if (compact_text_is_cut(finder))
        remember_piece(finder, line, number);
    return true;
}

static bool awaits_rest_of_marker(const compact_text *finder) {
    for (size_t i = 0; i < finder->writer_count; i++)
        if (finder->writers[i].joiner.count && !finder->writers[i].is_counted)
            return true;
    return false;
}

bool find_unmarked_text(compact_text *finder, span line, span restored, uint64_t number,
                        compact_reader *reader) {
    /* The marker may be whole after all, at the end of the line before. */
    if (!find_compact_text(finder, line, number, reader))
        return false;
    if (finder->was_used)
        return true;
    compact_line whole;
    if (awaits_rest_of_marker(finder) && !find_whole_compact_line(restored, &whole))
        return true;
    return find_compact_text(finder, restored, number, reader);
}

bool compact_text_is_cut(const compact_text *finder) {
    return finder->latest && finder->latest->joiner.count;
}

static bool report_damaged_lines(const compact_text *finder, const reader_input *input) {
    uint64_t count = finder->damaged_lines;
    if (!count)
        return true;
    doubt found = {
        .kind = DOUBT_SKIPPED_LINES, .file = input->file, .line = finder->first_damaged_line};
    found.remedy = count >= FEWEST_LINES_CUT_BY_CONSOLE
                       ? "if the console cuts long lines, lower line_length in scfw_config"
                       : "check the cable, and turn flow control on";
    return doubts_add(input->doubts, found,
                      "skipped %" PRIu64 " compact line%s with a wrong checksum, from here on",
                      count, plural(count));
}

static bool report_cut_last_line(const reader_input *input, uint64_t line) {
    doubt found = {.kind = DOUBT_SKIPPED_LINES,
                   .file = input->file,
                   .line = line,
                   .remedy = "log until the target has printed everything"};
    return doubts_add(input->doubts, found,
                      "the log's last line is a compact line that is cut off");
}

bool compact_text_finish(compact_text *finder, uint64_t last_line, compact_reader *reader) {
    const reader_input *input = reader->input;
    /* A log with no dump is refused, and the pass that only counts dumps is followed by another. */
    bool is_reported = input->dump_count && input->options.wanted_dump != LAST_DUMP;
    line_writer *latest = finder->latest;
    bool ends_in_line = compact_text_is_cut(finder) && latest->last_line == last_line;
    if (ends_in_line && !latest->is_stray && line_joiner_lacks_id(&latest->joiner))
        compact_add_stray(reader, last_line);
    if (!is_reported)
        return true;
    if (ends_in_line && latest->is_counted)
        finder->damaged_lines--;
    if (!report_damaged_lines(finder, input))
        return false;
    return ends_in_line ? report_cut_last_line(input, last_line) : true;
}
