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
    /* On a CPU that is 100% busy, Zephyr's shell gets a turn once a second while the sampler runs,
     * and needs two or more for an answer. This allows for a late question and a few turns more. */
    SLOWEST_ANSWER_MS = 6000,
    /* A line of about 100 bytes takes half of this at 9600 baud, and twice this on a busy CPU. */
    SLOW_LINE_MS = 200,
};

hang_watch hang_watch_start(const board *target) {
    return (hang_watch){.heard_ms = os_now_ms(), .byte_count = target->byte_count};
}

/* A busy sampler prints a few bytes at a time, so its lines take long, or other output cuts them.
 */
static void note_pace(hang_watch *watch, bool line_has_grown, reply latest) {
    if (reply_is(latest, REPLY_COMPACT_PART))
        watch->is_busy = true;
    if (latest.kind != REPLY_NONE) {
        watch->line_begun_ms = 0;
        return;
    }
    if (!line_has_grown)
        return;
    if (watch->line_begun_ms == 0)
        watch->line_begun_ms = os_now_ms();
    else if (os_now_ms() - watch->line_begun_ms > SLOW_LINE_MS)
        watch->is_busy = true;
}

/* The application's own lines show nothing: an interrupt may print them while all threads hang. */
static void note_signs_of_life(hang_watch *watch, const board *target, reply latest) {
    bool line_has_grown =
        target->byte_count > watch->byte_count && board_has_begun_recording_line(target);
    watch->byte_count = target->byte_count;
    note_pace(watch, line_has_grown, latest);
    if (line_has_grown || reply_is(latest, REPLY_ANY_COMPACT | REPLY_BUSY))
        watch->heard_ms = os_now_ms();
    if (reply_is(latest, REPLY_BUSY)) {
        watch->has_answered = true;
        watch->unanswered = 0;
    }
}

int64_t hang_watch_patience_ms(const hang_watch *watch, const board *target) {
    int64_t timeout_ms = board_timeout_ms(target);
    return watch->is_busy ? MAX(timeout_ms, SLOWEST_ANSWER_MS) : timeout_ms;
}

/* The shell may be busy or starved, and then only the next samples can tell. */
static int64_t longest_silence_ms(const hang_watch *watch, const board *target) {
    int64_t next_sign_ms =
        (int64_t)MOST_PERIODS_BETWEEN_LINES * MS_PER_SECOND / (int64_t)target->plan->hz;
    if (watch->has_answered)
        next_sign_ms = MIN(next_sign_ms, SLOWEST_ANSWER_MS);
    return MAX(hang_watch_patience_ms(watch, target), next_sign_ms);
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
