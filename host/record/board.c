#include "record/board.h"

#include "base/run_note.h"
#include "base/terminal_text.h"
#include "os/program/clock.h"
#include "os/program/signals.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    /* The longest single wait, so that the progress line moves while the board is silent. */
    READ_WAIT_MS = 100,
    /* The first Ctrl-C ends the recording in good order. The second gives up on the board. */
    INTERRUPTS_TO_GIVE_UP = 2,
    /* Longer than the usual first word of a message, and short enough for a pattern not to match
     * base64 by chance. */
    LONGEST_FIRST_WORD = 16,
    /* Between tries to reconnect: little of a boot is missed, and a server is not flooded. */
    RECONNECT_PAUSE_MS = 50,
};

bool user_has_interrupted(void) {
    return os_interrupt_count() > 0;
}

bool board_is_unusable(const board *target) {
    return target->is_disconnected || target->failure ||
           os_interrupt_count() >= INTERRUPTS_TO_GIVE_UP;
}

bool board_is_finished(const board *target) {
    return target->failure || preview_refuses_elf(&target->preview) || target->has_met_until ||
           user_has_interrupted();
}

bool board_should_stop(const board *target) {
    return target->is_disconnected || board_is_finished(target);
}

int64_t board_timeout_ms(const board *target) {
    return target->plan->connection.timeout_ms;
}

void board_begin_round(board *target) {
    target->round++;
    target->dump_lines = 0;
    preview_clear(&target->preview);
    live_end_round(&target->live);
}

/* A failed write needs no report: the reply that then does not come gives a better one. */
void board_send(board *target, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vsnprintf(target->last_command, sizeof target->last_command, format, values);
    va_end(values);
    if (board_is_unusable(target))
        return;
    char line[BOARD_LINE_LIMIT];
    snprintf(line, sizeof line, "%s\r\n", target->last_command);
    connection_write(&target->connection, line, board_timeout_ms(target));
}

void board_send_start(board *target, const char *verb, int64_t duration_ms) {
    const record_plan *plan = target->plan;
    const char *gap = *plan->record_arguments ? " " : "";
    board_send(target, "%s %" PRId64 " %" PRIu64 "%s%s", verb, duration_ms, plan->hz, gap,
               plan->record_arguments);
}

void board_start_workload(board *target) {
    if (!target->plan->workload || target->has_sent_workload)
        return;
    target->has_sent_workload = true;
    target->awaits_workload_echo = true;
    board_send(target, "%s", target->plan->workload);
}

static bool may_be_in_recording(char c) {
    return is_letter(c) || is_digit(c) || c == '+' || c == '/' || c == '@' || c == ':';
}

/* The line starts with a piece of a recording, and a message follows that at an unknown place. */
static bool matches_after_piece(const pattern *until, span line) {
    size_t run = span_run(line, may_be_in_recording);
    for (size_t start = run - MIN(run, LONGEST_FIRST_WORD); start <= run; start++)
        if (pattern_matches(until, line.at + start))
            return true;
    return false;
}

/* True for the line that matches --until. The echo of what we sent is no line of the log. */
static bool note_until_line(board *target, span line) {
    const record_plan *plan = target->plan;
    if (target->awaits_workload_echo && span_ends(line, plan->workload)) {
        target->awaits_workload_echo = false;
        return false;
    }
    /* The workload's own text may come back as its result, so only its first echo is passed over.
     */
    bool is_workload = plan->workload && strcmp(target->last_command, plan->workload) == 0;
    bool may_be_echo = *target->last_command && !is_workload;
    if (may_be_echo && span_ends(line, target->last_command))
        return false;
    if (!plan->until || target->round == 0)
        return false;
    target->has_met_until = target->is_in_cut_line ? matches_after_piece(plan->until, line)
                                                   : pattern_matches(plan->until, line.at);
    return target->has_met_until;
}

static bool shows_samples(const board *target, reply found) {
    /* An empty dump before the first round only shows that nothing was left over. */
    if (reply_is(found, REPLY_LENGTH))
        return found.number > 0 || target->round > 0;
    /* A listener may have come in after the length line. */
    if (reply_is(found, REPLY_WORD))
        return target->plan->only_listens;
    return reply_is(found, REPLY_ANY_COMPACT);
}

static void count_dump_line(board *target, reply found) {
    if (!shows_samples(target, found))
        return;
    target->has_samples = true;
    bool is_empty_dump = reply_is(found, REPLY_LENGTH) && found.number == 0;
    if (!is_empty_dump)
        target->dump_lines++;
}

/* `line` is followed by a NUL. */
static reply interpret_line(board *target, span line) {
    reply found = classify_line(line);
    if (reply_is(found, REPLY_OTHER | REPLY_REFUSED))
        snprintf(target->last_line, sizeof target->last_line, "%.*s", BOARD_QUOTE_SIZE - 1,
                 line.at);
    count_dump_line(target, found);
    if (reply_is(found, REPLY_READY | REPLY_BUSY | REPLY_STARTED))
        connection_note_answer(&target->connection);

    if (!reply_is(found, REPLY_OTHER | REPLY_WORD))
        target->is_in_cut_line = reply_is(found, REPLY_COMPACT_PART);
    bool is_only_samples = reply_is(found, REPLY_WORD | REPLY_COMPACT | REPLY_COMPACT_END);
    bool is_only_status = reply_is(found, REPLY_BUSY) && span_starts(line, "scfw: ");
    if (is_only_samples || is_only_status)
        return found;
    if (!target->has_met_until && note_until_line(target, line))
        found.kind |= REPLY_UNTIL;
    return found;
}

static span show(board *target, span raw) {
    return span_trim(as_terminal_shows(raw, &target->shown_line));
}

/* A shell erases the piece that stands after its prompt, so this looks at what was erased too. */
static reply_kind take_pieces_of_reply(board *target, span raw) {
    reply_kind joined = REPLY_NONE;
    while (raw.size && joined == REPLY_NONE) {
        span piece = show(target, take_text_before_erasure(&raw));
        joined = cut_reply_take(&target->reply_pieces, piece);
    }
    return joined;
}

static reply end_line(board *target) {
    span raw = text_span(&target->raw_line);
    target->raw_line.count = 0;
    if (raw.size == 0)
        return (reply){.kind = REPLY_NONE};
    reply_kind joined = take_pieces_of_reply(target, raw);
    span shown = show(target, raw);
    if (shown.size == 0)
        return (reply){.kind = joined};
    char line[BOARD_LINE_LIMIT + 1];
    size_t size = MIN(shown.size, BOARD_LINE_LIMIT);
    memcpy(line, shown.at, size);
    line[size] = '\0';
    reply found = interpret_line(target, (span){.at = line, .size = size});
    found.kind |= joined;
    return found;
}

/* Goes through the bytes that have come, up to the first reply of a wanted kind. */
static reply scan_received(board *target, unsigned wanted) {
    while (target->received_used < target->received_size) {
        char byte = target->received[target->received_used];
        target->received_used++;
        if (byte == '\n' || byte == '\r') {
            reply found = end_line(target);
            if (reply_is(found, wanted))
                return found;
        } else if (target->raw_line.count < BOARD_LINE_LIMIT) {
            text_char(&target->raw_line, byte);
        }
    }
    return (reply){.kind = REPLY_NONE};
}

/* Printable ASCII, and the controls that a shell edits and colours its lines with. */
static bool is_console_byte(char byte) {
    if (byte >= ' ' && byte <= '~')
        return true;
    return byte == '\b' || byte == '\t' || byte == '\n' || byte == '\r' || byte == '\x1b';
}

static void show_status(board *target) {
    char status[BOARD_QUOTE_SIZE];
    double seconds = (double)(os_now_ms() - target->start_ms) / MS_PER_SECOND;
    snprintf(status, sizeof status, "%s, round %" PRIu64 ": %.1f s, %" PRIu64 " bytes",
             target->activity, MAX(target->round, 1), seconds, target->byte_count);
    if (target->live.is_on)
        live_update(&target->live, status);
    else
        show_progress("%s", status);
}

static void receive(board *target, int64_t wait_ms) {
    size_t size;
    os_stream_result result = connection_read(&target->connection, target->received,
                                              sizeof target->received, &size, wait_ms);
    target->received_size = size;
    target->received_used = 0;
    target->is_disconnected = result == OS_STREAM_ENDED;
    target->failure = transcript_append(target->log, target->received, size);
    preview_append(&target->preview, target->received, size);
    /* What comes before the first round is left over from an earlier run. */
    if (target->round > 0)
        live_feed(&target->live, target->received, size);

    target->byte_count += size;
    for (size_t i = 0; i < size; i++)
        if (!is_console_byte(target->received[i]))
            target->garbled_byte_count++;
    show_status(target);
}

/* True once. The preview waits for a dump, so that loading the ELF does not delay a round's start.
 */
static bool finds_wrong_elf(board *target) {
    round_preview *preview = &target->preview;
    if (target->round == 0 || target->dump_lines == 0 || preview_refuses_elf(preview))
        return false;
    preview_catch_up(preview);
    return preview_refuses_elf(preview);
}

reply board_await(board *target, unsigned wanted, int64_t wait_ms) {
    int64_t deadline = os_now_ms() + wait_ms;
    int earlier_interrupts = os_interrupt_count();
    for (;;) {
        reply found = scan_received(target, wanted);
        if (found.kind != REPLY_NONE)
            return found;
        if (finds_wrong_elf(target))
            return (reply){.kind = REPLY_NONE};
        int64_t remaining_ms = deadline - os_now_ms();
        bool is_interrupted = os_interrupt_count() != earlier_interrupts;
        if (board_is_unusable(target) || is_interrupted || remaining_ms <= 0)
            return (reply){.kind = REPLY_NONE};
        receive(target, MIN(remaining_ms, READ_WAIT_MS));
    }
}

reply board_await_answer(board *target, unsigned wanted) {
    int64_t deadline = os_now_ms() + board_timeout_ms(target);
    while (!board_is_unusable(target) && os_now_ms() < deadline) {
        reply found = board_await(target, wanted, deadline - os_now_ms());
        if (found.kind != REPLY_NONE)
            return found;
    }
    return (reply){.kind = REPLY_NONE};
}

bool board_has_begun_recording_line(const board *target) {
    span begun = text_span(&target->raw_line);
    return scfw_kind_of_line(begun.at, begun.size) != SCFW_LINE_OTHER;
}

/* What comes next does not go on with the line that the loss has cut. */
static void end_cut_line(board *target) {
    target->raw_line.count = 0;
    target->is_in_cut_line = false;
    target->failure = transcript_end_line(target->log);
    preview_append(&target->preview, "\n", 1);
    live_feed(&target->live, "\n", 1);
}

bool board_reconnect(board *target, int64_t deadline) {
    const connection_settings *settings = &target->plan->connection;
    /* A USB port that is still held open comes back under another name. */
    connection_close(&target->connection);
    while (os_now_ms() < deadline && !board_is_finished(target)) {
        show_progress("waiting for %s to come back", target->connection.name);
        os_pause_ms(RECONNECT_PAUSE_MS);
        if (connection_reopen(&target->connection, settings, deadline - os_now_ms())) {
            target->is_disconnected = false;
            end_cut_line(target);
            return true;
        }
    }
    return false;
}

static exit_status append_note(transcript *log, const char *kind, const char *cause) {
    exit_status status = transcript_end_line(log);
    if (status)
        return status;
    char line[BOARD_LINE_LIMIT];
    snprintf(line, sizeof line, RUN_NOTE_MARKER "%s: %s\n", kind, cause);
    return transcript_append(log, line, strlen(line));
}

void board_note(board *target, const char *kind, const char *cause_format, ...) {
    char cause[DIAG_MESSAGE_SIZE];
    va_list values;
    va_start(values, cause_format);
    vsnprintf(cause, sizeof cause, cause_format, values);
    va_end(values);
    make_printable(cause);
    if (strcmp(kind, RUN_NOTE_CUT_SHORT) == 0)
        target->has_noted_cut = true;
    exit_status status = append_note(target->log, kind, cause);
    if (!target->failure)
        target->failure = status;
}

bool board_set_leftovers_aside(board *target) {
    if (!target->has_samples || target->failure)
        return false;
    target->failure = transcript_set_aside(target->log);
    return true;
}

void board_fail_to(board *target, const char *what) {
    if (board_is_unusable(target))
        return;
    board_note(target, RUN_NOTE_CUT_SHORT, "the board stopped answering");
    target->failure =
        fail(EXIT_UNUSABLE,
             "%s: the board did not %s within %g s; it may have crashed, or be too busy to run "
             "its shell; check its log, or raise --timeout",
             target->connection.name, what, (double)board_timeout_ms(target) / MS_PER_SECOND);
}

void board_free(board *target) {
    preview_clear(&target->preview);
    free(target->raw_line.at);
    free(target->shown_line.at);
}
