/* Drives Zephyr's perf shell. It cannot be stopped, and printing erases its buffer. */
#include "record/drivers.h"

enum {
    OPEN_ENDED_ROUND_MS = 500,
    LATE_DONE_MS = 1000,
    RETRY_MS = 300,
    LAST_WORD_MS = 100,
    FEWEST_FOR_RATE = 20
};

/* Foreign lines may look like words, and words may be lost, so the count alone cannot end this. */
uint64_t read_printbuf_words(board *target, uint64_t length) {
    uint64_t words = 0, samples = 0, left_in_sample = 0;
    target->activity = "reading the dump";
    for (bool has_asked = false; words / 2 <= length && !board_is_over(target);) {
        unsigned wanted =
            REPLY_WORD | REPLY_BOOT | (has_asked ? REPLY_PERF_INFO | REPLY_PERF_HELP : 0);
        int before = interrupts();
        reply line =
            has_asked || (target->plan->listens && words < length)
                ? board_answer(target, wanted)
                : board_await(target, wanted, words < length ? PROBE_WAIT_MS : LAST_WORD_MS);
        if (line.kind & REPLY_WORD) {
            words++;
            samples += !left_in_sample;
            left_in_sample = left_in_sample ? left_in_sample - 1 : line.number;
        } else if (line.kind || has_asked || target->plan->listens ||
                   (words >= length && interrupts() == before)) {
            break;
        } else if (interrupts() == before) {
            /* The shell answers only once it has finished printing. */
            board_send(target, "perf info");
            has_asked = true;
        }
    }
    return words == length && !left_in_sample ? samples : 0;
}

/* Gives the length line, with the number of samples in place of the length. */
static reply drain(board *target) {
    int64_t deadline = now_ms() + target->plan->link.timeout_ms;
    reply answer;
    do {
        board_send(target, "perf printbuf");
        answer = board_answer(target, REPLY_LENGTH | REPLY_PERF_RUNNING | REPLY_BOOT);
    } while (answer.kind & REPLY_PERF_RUNNING && !board_await(target, REPLY_BOOT, RETRY_MS).kind &&
             now_ms() < deadline);
    if (answer.kind & REPLY_LENGTH)
        answer.number = read_printbuf_words(target, answer.number);
    else if (!answer.kind || now_ms() >= deadline)
        board_fail_to(target,
                      answer.kind ? "end the recording that it is running" : "print its buffer");
    return answer;
}

static void prepare(board *target, reply state) {
    if (!target->round)
        inform("Zephyr's own perf samples on the kernel's tick, and misses work that ends before "
               "the next one");
    if (!(state.kind & REPLY_PERF_INFO) || state.number)
        drain(target);
}

static reply start(board *target, int64_t duration_ms) {
    board_send_record(target, "perf record", duration_ms);
    return board_answer(target, REPLY_STARTED | REPLY_PERF_FULL | REPLY_PERF_RUNNING |
                                    REPLY_REFUSED | REPLY_BOOT);
}

/* A busy target may never say that it is done; it is asked for the buffer all the same. */
static reply await_end(board *target, int64_t duration_ms) {
    reply answer = {0};
    for (int64_t deadline = now_ms() + duration_ms + LATE_DONE_MS;
         !answer.kind && now_ms() < deadline && !board_is_over(target);) {
        if (interrupts() && deadline - now_ms() > target->plan->link.timeout_ms) {
            warn("Zephyr's perf cannot be stopped; this round's samples stay on the target");
            return (reply){REPLY_PERF_RUNNING, 0};
        }
        if (interrupts())
            inform("waiting for this round's samples; press Ctrl-C again to go on without them");
        answer = board_await(target, REPLY_DONE | REPLY_OVERFLOW | REPLY_BOOT, deadline - now_ms());
    }
    return answer;
}

static round_result run_round(board *target) {
    const record_plan *plan = target->plan;
    int64_t duration_ms = plan->duration_ms ? plan->duration_ms : OPEN_ENDED_ROUND_MS;
    target->activity = "recording";
    reply answer = start(target, duration_ms);
    if (answer.kind & (REPLY_PERF_FULL | REPLY_PERF_RUNNING)) {
        drain(target);
        if (target->round == 1 && target->has_samples && !target->failure)
            target->failure = transcript_set_aside(target->log);
        answer = start(target, duration_ms);
    }
    if (answer.kind & (REPLY_REFUSED | REPLY_PERF_FULL | REPLY_PERF_RUNNING))
        target->failure = fail(EXIT_UNUSABLE, "%s: perf refused to record; %s", target->link.name,
                               *plan->record_arguments
                                   ? "leave out --record-args, which stock Zephyr does not take"
                                   : "reset the board");
    if (!answer.kind)
        board_fail_to(target, "start recording");
    if (answer.kind & REPLY_STARTED) {
        board_start_workload(target);
        answer = await_end(target, duration_ms);
    }
    if (board_is_over(target) || answer.kind & (REPLY_BOOT | REPLY_PERF_RUNNING))
        return answer.kind & REPLY_BOOT ? ROUND_REBOOTED : ROUND_DONE;
    reply dump = drain(target);
    /* perf takes its first sample at once. */
    if (target->round == 1 && answer.kind & REPLY_DONE && dump.kind & REPLY_LENGTH && dump.number &&
        (dump.number >= FEWEST_FOR_RATE ||
         plan->hz * (uint64_t)duration_ms >= 2000 * FEWEST_FOR_RATE))
        report_rate(target, 1000 * ((double)dump.number - 0.5) / (double)duration_ms);
    return dump.kind & REPLY_LENGTH ? ROUND_DONE : ROUND_REBOOTED;
}

const driver perf_driver = {prepare, run_round};
