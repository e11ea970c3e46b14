#include "record/hang_watch.h"

#include "base/run_note.h"
#include "os/program/clock.h"

enum {
    /* A question comes after each third of --timeout, so one of two may be lost on the way. */
    TIMEOUT_PARTS = 3,
    /* They wait in the input of a shell that runs the workload. Zephyr's holds 64 bytes, and three
     * of 13 leave room for the command to stop. */
    MOST_UNANSWERED = 3,
    /* The sampler prints once it has 32 samples, and dither makes a period up to half longer. */
    MOST_PERIODS_BETWEEN_LINES = 32 * 3 / 2,
    /* A busy console rests for at most a second before it takes a command. */
    SLOWEST_COMMAND_MS = 1000,
};

hang_watch hang_watch_start(const board *target) {
    return (hang_watch){.heard_ms = os_now_ms(), .byte_count = target->byte_count};
}

/* The application's own lines show nothing: an interrupt may print them while all threads hang. */
static void note_signs_of_life(hang_watch *watch, const board *target, reply latest) {
    bool line_has_grown =
        target->byte_count > watch->byte_count && board_has_begun_recording_line(target);
    watch->byte_count = target->byte_count;
    if (line_has_grown || reply_is(latest, REPLY_ANY_COMPACT | REPLY_BUSY))
        watch->heard_ms = os_now_ms();
    if (reply_is(latest, REPLY_BUSY)) {
        watch->has_answered = true;
        watch->unanswered = 0;
    }
}

static int64_t longest_silence_ms(const hang_watch *watch, const board *target) {
    int64_t longest = board_timeout_ms(target);
    /* The pieces of a cut line cannot be told from the application's text. */
    if (target->is_in_cut_line)
        longest = MAX(longest, BOARD_SLOWEST_LINE_MS);
    if (watch->has_answered)
        return longest;
    /* The shell may be busy or starved, and then only the next samples can tell. */
    int64_t samples_due_ms = MOST_PERIODS_BETWEEN_LINES * MS_PER_SECOND / (int64_t)target->plan->hz;
    return MAX(longest, samples_due_ms);
}

static void report_hang(board *target, int64_t silence_ms) {
    /* For a board that is only starved, and reads this later. */
    board_send(target, "scfw stop");
    board_note(target, RUN_NOTE_CUT_SHORT, "the board hung while it recorded");
    target->failure = fail(EXIT_UNUSABLE,
                           "%s: the board has hung: its sampler has neither printed nor answered "
                           "for %.1f s; look for a crash in the log, or raise --timeout if the "
                           "firmware can starve the sampler for that long",
                           target->connection.name, (double)silence_ms / MS_PER_SECOND);
}

void hang_watch_update(hang_watch *watch, board *target, reply latest) {
    note_signs_of_life(watch, target, latest);
    if (board_should_stop(target))
        return;
    int64_t now = os_now_ms();
    int64_t pause_ms = board_timeout_ms(target) / TIMEOUT_PARTS;
    int64_t silence_ms = now - watch->heard_ms;
    if (silence_ms < pause_ms)
        return;
    /* Without a question, it may be this machine that has stood still. */
    if (watch->unanswered > 0 && silence_ms >= longest_silence_ms(watch, target)) {
        report_hang(target, silence_ms);
        return;
    }
    if (watch->unanswered < MOST_UNANSWERED && now - watch->asked_ms >= pause_ms) {
        board_send(target, "scfw status");
        watch->asked_ms = now;
        watch->unanswered++;
        /* The board gets its time to answer, however late the question is. */
        if (watch->unanswered == 1)
            watch->heard_ms = MAX(watch->heard_ms, now - pause_ms);
    }
}

void hang_watch_end(const hang_watch *watch, board *target) {
    if (watch->unanswered > 0)
        board_await(target, REPLY_BUSY | REPLY_READY,
                    watch->asked_ms + SLOWEST_COMMAND_MS - os_now_ms());
}
