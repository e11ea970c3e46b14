/* Drives our sampler's console; target/include/scfw_console.h has the commands. */
#include "record/drivers.h"

enum {

    REBOOT = REPLY_BOOT | REPLY_READY,
    SLOWEST_EMULATOR = 20
};

/* Waits for as long as dump lines keep coming, up to many times what any buffer needs. */
static reply finish(board *target, const char *verb, unsigned wanted) {
    enum { LINE_LIMIT = 1 << 20 };
    reply answer = {REPLY_COMPACT, 0};
    board_send(target, "scfw %s", verb);
    for (int lines = 0; answer.kind & REPLY_ANY_COMPACT && lines < LINE_LIMIT; lines++)
        answer = board_answer(target, wanted | REPLY_ANY_COMPACT);
    if (!(answer.kind & wanted))
        board_fail_to(target, "finish its recording");
    return answer;
}

static void prepare(board *target, reply state) {
    if (state.kind & REPLY_BUSY)
        finish(target, "stop", REPLY_DONE);
}

/* The target ends the recording by its own clock, which in an emulator may be slow. */
static reply await_end(board *target) {
    const record_plan *plan = target->plan;
    int64_t start = now_ms(), timeout = plan->link.timeout_ms;
    int64_t deadline = start + (plan->duration_ms ? plan->duration_ms + timeout : plan->limit_ms);
    uint64_t end_records = target->end_records;
    while (!board_should_stop(target) && now_ms() < deadline) {
        reply answer = board_await(target, REPLY_DONE | REBOOT | REPLY_UNTIL | REPLY_ANY_COMPACT,
                                   deadline - now_ms());
        if (answer.kind & (REPLY_DONE | REBOOT))
            return answer;
        if (answer.kind & REPLY_ANY_COMPACT &&
            now_ms() < start + SLOWEST_EMULATOR * plan->duration_ms)
            deadline = MAX(deadline, now_ms() + timeout);
    }
    if (plan->duration_ms && !board_should_stop(target))
        warn("the target did not end the recording in time, so it is stopped and may be short; for "
             "a slow emulator, raise --timeout");
    reply answer = finish(target, "stop", REPLY_DONE | REBOOT);
    /* A board that rebooted without a word has no stream to end. */
    return answer.kind & REPLY_DONE && !plan->buffers && target->end_records == end_records
               ? (reply){REPLY_BOOT, 0}
               : answer;
}

static round_result run_round(board *target) {
    const record_plan *plan = target->plan;
    target->activity = "recording";
    board_send_record(target, plan->buffers ? "scfw record" : "scfw stream", plan->duration_ms);
    reply answer = board_answer(target, REPLY_STARTED | REPLY_REFUSED | REPLY_BOOT);
    if (answer.kind & REPLY_REFUSED)
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the board refused to record: \"%s\"; check --record-args and "
                               "the sampler's settings",
                               target->link.name, target->last_line);
    if (!answer.kind)
        board_fail_to(target, "start recording");
    if (answer.kind & REPLY_STARTED) {
        board_start_workload(target);
        answer = await_end(target);
    }
    if (answer.kind & REPLY_DONE && plan->buffers) {
        target->activity = "reading the dump";
        answer = finish(target, "dump", REPLY_DUMPED | REPLY_REFUSED | REBOOT);
    }
    /* Only a reboot makes the target forget that it has recorded. */
    return answer.kind & (REBOOT | REPLY_REFUSED) ? ROUND_REBOOTED : ROUND_DONE;
}

const driver scfw_driver = {prepare, run_round};
