/* Drives our sampler's console; target/include/scfw_console.h has the commands. */
#include "record/drivers.h"

#include "os/program/clock.h"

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
};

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

/* Reports any answer but a start or a reboot. */
static reply start_recording(board *target) {
    const record_plan *plan = target->plan;
    board_send_start(target, plan->is_buffered ? "scfw record" : "scfw stream", plan->duration_ms);
    reply answer = board_await_answer(target, REPLY_STARTED | REPLY_REFUSED | REPLY_BOOT);
    if (reply_is(answer, REPLY_REFUSED))
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the board refused to record: \"%s\"; check --record-args and "
                               "the sampler's settings",
                               target->connection.name, target->last_line);
    if (answer.kind == REPLY_NONE)
        board_fail_to(target, "start recording");
    return answer;
}

/* The target ends the recording by its own clock. Gives REPLY_NONE if it has to be stopped. */
static reply await_own_end(board *target) {
    const record_plan *plan = target->plan;
    int64_t timeout_ms = board_timeout_ms(target);
    int64_t wait_ms = plan_is_open_ended(plan) ? plan->limit_ms : plan->duration_ms + timeout_ms;
    int64_t start = os_now_ms();
    int64_t deadline = start + wait_ms;
    int64_t last_extension = start + SLOWEST_CLOCK_FACTOR * plan->duration_ms;
    if (!plan_is_open_ended(plan))
        last_extension += SLOWEST_DRAIN_MS;
    unsigned endings = REPLY_DONE | SIGNS_OF_REBOOT;
    while (!board_should_stop(target) && os_now_ms() < deadline) {
        reply answer =
            board_await(target, endings | REPLY_UNTIL | REPLY_REFUSED | REPLY_ANY_COMPACT,
                        deadline - os_now_ms());
        if (reply_is(answer, endings))
            return answer;
        if (reply_is(answer, REPLY_REFUSED))
            warn("the target reports a fault, so the recording may be short: \"%s\"",
                 target->last_line);
        int64_t now = os_now_ms();
        if (reply_is(answer, REPLY_ANY_COMPACT) && now < last_extension)
            deadline = MAX(deadline, now + timeout_ms);
    }
    return (reply){.kind = REPLY_NONE};
}

static reply await_end(board *target) {
    const record_plan *plan = target->plan;
    uint64_t ended_before = target->recordings_ended;
    reply answer = await_own_end(target);
    if (answer.kind != REPLY_NONE)
        return answer;

    if (!plan_is_open_ended(plan) && !board_should_stop(target))
        warn("the target did not end the recording in time, so it is stopped and may be short; for "
             "a slow emulator, raise --timeout");
    uint64_t lines_before = target->recording_lines;
    answer = finish_with(target, "scfw stop", REPLY_DONE | SIGNS_OF_REBOOT);
    /* A board that rebooted without a word has no stream to end. Any line shows that it has one,
     * since the end record may come in pieces. */
    bool has_ended =
        target->recordings_ended > ended_before || target->recording_lines > lines_before;
    bool lacks_stream_end = !plan->is_buffered && !has_ended;
    if (reply_is(answer, REPLY_DONE) && lacks_stream_end)
        return (reply){.kind = REPLY_BOOT};
    return answer;
}

static round_result run_round(board *target) {
    target->activity = "recording";
    reply answer = start_recording(target);
    if (reply_is(answer, REPLY_BOOT))
        return ROUND_REBOOTED;
    if (!reply_is(answer, REPLY_STARTED))
        return ROUND_ENDED;

    board_start_workload(target);
    answer = await_end(target);
    if (reply_is(answer, SIGNS_OF_REBOOT))
        return ROUND_REBOOTED;
    if (!reply_is(answer, REPLY_DONE) || !target->plan->is_buffered)
        return ROUND_ENDED;

    target->activity = "reading the dump";
    answer = finish_with(target, "scfw dump", REPLY_DUMPED | REPLY_REFUSED | SIGNS_OF_REBOOT);
    /* Only a reboot makes the target forget that it has recorded, and refuse. */
    return reply_is(answer, SIGNS_OF_REBOOT | REPLY_REFUSED) ? ROUND_REBOOTED : ROUND_ENDED;
}

const driver scfw_driver = {.prepare = prepare, .run_round = run_round};
