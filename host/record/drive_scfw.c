/* Drives our sampler's console; target/include/scfw_console.h has the commands. */
#include "record/diagnosis.h"
#include "record/drivers.h"
#include "record/hang_watch.h"

#include "base/run_note.h"
#include "os/program/clock.h"

#include <stdio.h>

/* In the middle of a round, "ready" too means that the board has started again. */
enum { SIGNS_OF_REBOOT = REPLY_BOOT | REPLY_READY };

enum {
    /* How many times its duration a recording may take while its samples keep coming. It allows
     * for an emulator's slow clock, and still stops a target that would never end. */
    SLOWEST_CLOCK_FACTOR = 20,
    /* A busy target prints about 250 bytes a second, so this empties a buffer of 16 KiB. */
    SLOWEST_DRAIN_MS = 90000,
    /* Tens of megabytes: more than a target's buffer holds, so such a dump will never end. */
    MOST_DUMP_LINES = 1 << 20,
    /* A sample is lost only if it is damaged in every printing. Where a tenth are damaged in each,
     * four printings leave one in 10,000, and a fault that always strikes costs little time. */
    MOST_PRINTINGS = 4,
    /* How often a silent stream is looked at: small beside any useful --timeout. */
    WATCH_PERIOD_MS = 50,
    /* The console ignores a line that does not fit its buffer, NUL included. */
    CONSOLE_LINE_SIZE = 48,
    LONGEST_RECORD_ARGUMENTS = CONSOLE_LINE_SIZE - sizeof "scfw stream 999999999 100000 ",
};

/* What has been seen of a recording while it ran. */
typedef struct {
    hang_watch watch;
    bool has_end_record;
    bool was_stopped_overdue;
    char error[BOARD_QUOTE_SIZE]; /* the first that the sampler reported, or empty */
} recording_progress;

/* Each line of a recording starts the timeout again. */
static reply await_answer_after_samples(board *target, unsigned wanted) {
    for (int lines = 0; lines < MOST_DUMP_LINES; lines++) {
        reply answer = board_await_answer(target, wanted | REPLY_ANY_COMPACT);
        if (!reply_is(answer, REPLY_ANY_COMPACT))
            return answer;
    }
    return (reply){.kind = REPLY_NONE};
}

/* For a command that makes the target print the samples that it still holds. */
static reply finish_with(board *target, const char *command, unsigned wanted) {
    board_send(target, "%s", command);
    reply answer = await_answer_after_samples(target, wanted);
    if (answer.kind == REPLY_NONE)
        board_fail_to(target, "finish its recording");
    return answer;
}

static void prepare(board *target, reply probe_answer) {
    if (reply_is(probe_answer, REPLY_BUSY))
        finish_with(target, "scfw stop", REPLY_DONE);
}

static const char *start_command(const record_plan *plan) {
    if (plan->awaits_trigger)
        return "scfw watch";
    return plan->is_buffered ? "scfw record" : "scfw stream";
}

static exit_status report_refusal(const board *target) {
    const record_plan *plan = target->plan;
    bool is_unknown_command = strstr(target->last_line, "error: use ") != NULL;
    if (plan->awaits_trigger && is_unknown_command)
        return fail(EXIT_UNUSABLE,
                    "%s: %sthe firmware has no flight recorder for --trigger; build it with this "
                    "version's real-time console, and include scfw_mark.h",
                    target->connection.name,
                    *plan->record_arguments ? "either --record-args is wrong, or " : "");
    return fail(EXIT_UNUSABLE,
                "%s: the board refused to record: \"%s\"; check --record-args and the sampler's "
                "settings",
                target->connection.name, target->last_line);
}

/* Reports any answer but a start or a reboot. */
static reply start_recording(board *target) {
    const record_plan *plan = target->plan;
    if (strlen(plan->record_arguments) > LONGEST_RECORD_ARGUMENTS) {
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: --record-args is too long for the sampler's console; give "
                               "walked or sparse, or leave it out",
                               target->connection.name);
        return (reply){.kind = REPLY_NONE};
    }
    board_send_start(target, start_command(plan), plan->duration_ms);
    reply answer = board_await_answer(target, REPLY_STARTED | REPLY_REFUSED | REPLY_BOOT);
    if (reply_is(answer, REPLY_REFUSED))
        target->failure = report_refusal(target);
    if (answer.kind == REPLY_NONE)
        board_fail_to(target, "start recording");
    return answer;
}

static void note_progress(recording_progress *progress, board *target, reply latest) {
    if (reply_is(latest, REPLY_COMPACT_END))
        progress->has_end_record = true;
    if (reply_is(latest, REPLY_REFUSED) && !*progress->error)
        snprintf(progress->error, sizeof progress->error, "%s", target->last_line);
    /* A buffered recording leaves the UART to the application. */
    if (!target->plan->is_buffered)
        hang_watch_update(&progress->watch, target, latest);
}

/* After a stream's end, "ready" shows no reboot: it answers the hang watch, and "done" was missed.
 */
static bool is_late_status(board *target, const recording_progress *progress, reply answer) {
    if (!reply_is(answer, REPLY_READY))
        return false;
    if (progress->has_end_record)
        return true;
    /* An end record that came in pieces shows only to the library. */
    return target->dump_lines > 0 && preview_summarize(&target->preview).has_end;
}

/* The target ends the recording by its own clock. Gives REPLY_NONE if it has to be stopped. */
static reply await_own_end(board *target, recording_progress *progress) {
    const record_plan *plan = target->plan;
    int64_t timeout_ms = board_timeout_ms(target);
    int64_t wait_ms = plan_is_open_ended(plan) ? plan->limit_ms : plan->duration_ms + timeout_ms;
    int64_t start = os_now_ms();
    int64_t deadline = start + wait_ms;
    int64_t last_extension = start + SLOWEST_CLOCK_FACTOR * plan->duration_ms;
    if (!plan_is_open_ended(plan))
        last_extension += SLOWEST_DRAIN_MS;
    unsigned endings = REPLY_DONE | SIGNS_OF_REBOOT;
    unsigned wanted = endings | REPLY_UNTIL | REPLY_REFUSED | REPLY_BUSY | REPLY_ANY_COMPACT;
    while (!board_should_stop(target) && os_now_ms() < deadline) {
        reply answer = board_await(target, wanted, MIN(deadline - os_now_ms(), WATCH_PERIOD_MS));
        if (is_late_status(target, progress, answer))
            return (reply){.kind = REPLY_DONE};
        if (reply_is(answer, endings))
            return answer;
        note_progress(progress, target, answer);
        int64_t now = os_now_ms();
        if (reply_is(answer, REPLY_ANY_COMPACT) && now < last_extension)
            deadline = MAX(deadline, now + hang_watch_patience_ms(&progress->watch, target));
    }
    return (reply){.kind = REPLY_NONE};
}

/* Tells a command whose closing reply was lost from one that is still at work. */
static bool says_it_is_idle(board *target) {
    board_send(target, "scfw status");
    int64_t wait_ms = MIN(board_timeout_ms(target), BOARD_SLOWEST_LINE_MS);
    return reply_is(board_await(target, REPLY_READY | REPLY_BUSY, wait_ms), REPLY_READY);
}

static reply stop_recording(board *target, recording_progress *progress) {
    const record_plan *plan = target->plan;
    bool is_overdue = !plan_is_open_ended(plan) && !board_should_stop(target);
    if (is_overdue && plan->is_buffered && says_it_is_idle(target))
        return (reply){.kind = REPLY_DONE};
    uint64_t lines_before = target->dump_lines;
    hang_watch_end(&progress->watch, target);
    reply answer = finish_with(target, "scfw stop", REPLY_DONE | SIGNS_OF_REBOOT);
    if (is_late_status(target, progress, answer))
        return (reply){.kind = REPLY_DONE};
    if (!reply_is(answer, REPLY_DONE))
        return answer;
    /* A board that rebooted without a word has no stream to end. Any line shows that it has one,
     * since the end record may come in pieces. */
    bool has_stream = progress->has_end_record || target->dump_lines > lines_before;
    if (!plan->is_buffered && !has_stream)
        return (reply){.kind = REPLY_BOOT};
    progress->was_stopped_overdue = is_overdue && !progress->has_end_record;
    return answer;
}

static reply await_end(board *target, recording_progress *progress) {
    reply answer = await_own_end(target, progress);
    if (answer.kind != REPLY_NONE) {
        hang_watch_end(&progress->watch, target);
        return answer;
    }
    if (!preview_refuses_elf(&target->preview))
        return stop_recording(target, progress);
    /* A busy board prints for long after it has stopped, and that is not worth waiting for. */
    hang_watch_end(&progress->watch, target);
    board_send(target, "scfw stop");
    board_await(target, REPLY_DONE, MIN(board_timeout_ms(target), BOARD_SLOWEST_LINE_MS));
    return (reply){.kind = REPLY_NONE};
}

/* Gives REPLY_DUMPED also if only that reply was lost, which the sampler's status shows. */
static reply request_dump(board *target) {
    uint64_t lines_before = target->dump_lines;
    board_send(target, "scfw dump");
    reply answer =
        await_answer_after_samples(target, REPLY_DUMPED | REPLY_REFUSED | SIGNS_OF_REBOOT);
    if (answer.kind != REPLY_NONE)
        return answer;
    if (target->dump_lines > lines_before && says_it_is_idle(target))
        return (reply){.kind = REPLY_DUMPED};
    board_fail_to(target, "finish its recording");
    return answer;
}

/* The reader of the log takes each sample once, from whichever printing brought it whole. */
static round_result fetch_dump(board *target) {
    target->activity = "reading the dump";
    for (int printings = 1; printings <= MOST_PRINTINGS; printings++) {
        if (printings > 1)
            inform("the dump arrived damaged, so it is asked for again");
        reply answer = request_dump(target);
        /* Only a reboot makes the target forget that it has recorded, and refuse. */
        if (reply_is(answer, SIGNS_OF_REBOOT | REPLY_REFUSED))
            return ROUND_REBOOTED;
        if (answer.kind == REPLY_NONE)
            return ROUND_CUT_SHORT;
        round_summary summary = preview_summarize(&target->preview);
        check_rate(target, summary.hz);
        if (!summary.lacks_lines || preview_refuses_elf(&target->preview))
            break;
    }
    return ROUND_COMPLETE;
}

static round_result collect_recording(board *target, recording_progress *progress) {
    reply answer = await_end(target, progress);
    if (reply_is(answer, SIGNS_OF_REBOOT))
        return ROUND_REBOOTED;
    if (!reply_is(answer, REPLY_DONE))
        return ROUND_CUT_SHORT;
    if (target->plan->is_buffered)
        return fetch_dump(target);
    check_rate(target, preview_summarize(&target->preview).hz);
    return ROUND_COMPLETE;
}

static round_result run_round(board *target) {
    target->activity = target->plan->awaits_trigger ? "waiting for the trigger" : "recording";
    reply answer = start_recording(target);
    if (reply_is(answer, REPLY_BOOT))
        return ROUND_REBOOTED;
    if (!reply_is(answer, REPLY_STARTED))
        return ROUND_CUT_SHORT;

    board_start_workload(target);
    recording_progress progress = {.watch = hang_watch_start(target)};
    round_result result = collect_recording(target, &progress);
    if (*progress.error)
        board_note(target, RUN_NOTE_SAMPLER_ERROR,
                   "the target reports a fault, so the recording may be short: \"%s\"",
                   progress.error);
    if (progress.was_stopped_overdue)
        board_note(target, RUN_NOTE_CUT_SHORT,
                   "the target did not end the recording in time, so it was stopped and may be "
                   "short (for a slow emulator, raise --timeout)");
    return result;
}

const driver scfw_driver = {.prepare = prepare, .run_round = run_round};
