/* Drives Zephyr's perf shell. It cannot be stopped, and printing erases its buffer. */
#include "record/diagnosis.h"
#include "record/drivers.h"
#include "record/printbuf.h"

#include "os/program/clock.h"

#include <inttypes.h>

enum {
    /* --until is served by many rounds. Shorter ones run on less after the matching line, and
     * longer ones lose less time to dumps. */
    OPEN_ENDED_ROUND_MS = 500,
    /* How late "Perf done" may be. A busy target never says it, and each round waits this out. */
    LATE_DONE_MS = 1000,
    /* Between requests for the buffer while perf runs: prompt, without flooding the shell. */
    RETRY_MS = 300,
    /* With fewer, one sample more or less moves the rate by over the 5% that check_rate allows. */
    FEWEST_SAMPLES_FOR_RATE = 20,
    /* If this many were due, fewer than the above show a wrong rate all the same. */
    FEWEST_DUE_FOR_RATE = 2 * FEWEST_SAMPLES_FOR_RATE,
};

/* perf takes its first sample at once, so N samples span between N - 1 and N periods. */
static const double surplus_samples = 0.5;

typedef struct {
    bool was_printed;
    printbuf_result words;
} dump_result;

typedef enum {
    RECORDING_DONE,        /* it ran for its whole duration */
    RECORDING_UNCONFIRMED, /* the buffer overflowed, or the target said nothing */
    RECORDING_REBOOTED,
    RECORDING_ABANDONED, /* it still runs, and the user does not want to wait */
} recording_end;

/* Asks again for as long as perf says that it is running. */
static reply request_buffer(board *target, int64_t deadline) {
    for (;;) {
        board_send(target, "perf printbuf");
        reply answer = board_await_answer(target, REPLY_LENGTH | REPLY_PERF_RUNNING | REPLY_BOOT);
        if (!reply_is(answer, REPLY_PERF_RUNNING))
            return answer;
        reply meanwhile = board_await(target, REPLY_BOOT, RETRY_MS);
        if (reply_is(meanwhile, REPLY_BOOT) || os_now_ms() >= deadline)
            return answer;
    }
}

static dump_result drain_buffer(board *target) {
    int64_t deadline = os_now_ms() + board_timeout_ms(target);
    reply answer = request_buffer(target, deadline);
    if (reply_is(answer, REPLY_LENGTH))
        return (dump_result){.was_printed = true,
                             .words = read_printbuf_words(target, answer.number)};
    if (answer.kind == REPLY_NONE)
        board_fail_to(target, "print its buffer");
    else if (os_now_ms() >= deadline)
        board_fail_to(target, "end the recording that it is running");
    return (dump_result){.was_printed = false};
}

static void prepare(board *target, reply probe_answer) {
    if (target->round == 0)
        inform("Zephyr's own perf samples on the kernel's tick, and misses work that ends before "
               "the next one");
    bool is_known_empty = reply_is(probe_answer, REPLY_PERF_INFO) && probe_answer.number == 0;
    if (!is_known_empty)
        drain_buffer(target);
}

static reply request_start(board *target, int64_t duration_ms) {
    board_send_start(target, "perf record", duration_ms);
    return board_await_answer(target, REPLY_STARTED | REPLY_PERF_FULL | REPLY_PERF_RUNNING |
                                          REPLY_REFUSED | REPLY_BOOT);
}

static void report_refusal(board *target) {
    const char *remedy = *target->plan->record_arguments
                             ? "leave out --record-args, which stock Zephyr does not take"
                             : "reset the board";
    target->failure =
        fail(EXIT_UNUSABLE, "%s: perf refused to record; %s", target->connection.name, remedy);
}

/* Reports any answer but a start or a reboot. */
static reply start_recording(board *target, int64_t duration_ms) {
    unsigned occupied = REPLY_PERF_FULL | REPLY_PERF_RUNNING;
    reply answer = request_start(target, duration_ms);
    if (reply_is(answer, occupied)) {
        drain_buffer(target);
        if (target->round == 1 && board_set_leftovers_aside(target))
            preview_clear(&target->preview);
        answer = request_start(target, duration_ms);
    }
    if (reply_is(answer, occupied | REPLY_REFUSED))
        report_refusal(target);
    if (answer.kind == REPLY_NONE)
        board_fail_to(target, "start recording");
    return answer;
}

/* Sets *timer_fires if the target says how many there were. */
static recording_end await_end(board *target, int64_t duration_ms, uint64_t *timer_fires) {
    unsigned wanted = REPLY_DONE | REPLY_OVERFLOW | REPLY_BOOT | REPLY_TIMER_FIRES;
    int64_t deadline = os_now_ms() + duration_ms + LATE_DONE_MS;
    while (os_now_ms() < deadline && !board_is_unusable(target)) {
        int64_t remaining_ms = deadline - os_now_ms();
        if (user_has_interrupted()) {
            if (remaining_ms > board_timeout_ms(target)) {
                warn("Zephyr's perf cannot be stopped; this round's samples stay on the target");
                return RECORDING_ABANDONED;
            }
            inform("waiting for this round's samples; press Ctrl-C again to go on without them");
        }
        reply answer = board_await(target, wanted, remaining_ms);
        if (reply_is(answer, REPLY_TIMER_FIRES))
            *timer_fires = answer.number;
        if (reply_is(answer, REPLY_DONE))
            return RECORDING_DONE;
        if (reply_is(answer, REPLY_BOOT))
            return RECORDING_REBOOTED;
        if (reply_is(answer, REPLY_OVERFLOW))
            break;
    }
    return RECORDING_UNCONFIRMED;
}

/* A dump does not state its rate, so it is worked out from the count. */
static void check_counted_rate(board *target, uint64_t samples, int64_t duration_ms) {
    uint64_t samples_due = target->plan->hz * (uint64_t)duration_ms / MS_PER_SECOND;
    bool is_telling = samples >= FEWEST_SAMPLES_FOR_RATE || samples_due >= FEWEST_DUE_FOR_RATE;
    if (samples == 0 || !is_telling)
        return;
    double periods = (double)samples - surplus_samples;
    check_rate(target, MS_PER_SECOND * periods / (double)duration_ms);
}

static round_result fetch_dump(board *target, uint64_t *samples) {
    dump_result dump = drain_buffer(target);
    if (!dump.was_printed)
        return board_is_unusable(target) ? ROUND_CUT_SHORT : ROUND_REBOOTED;
    *samples = dump.words.samples;
    round_summary summary = preview_summarize(&target->preview);
    if (!dump.words.has_every_word && dump.words.has_rebooted)
        return ROUND_REBOOTED;
    if (!dump.words.has_every_word && board_is_unusable(target))
        return ROUND_CUT_SHORT;
    if (summary.lacks_lines)
        inform("the dump of round %" PRIu64 " arrived damaged; Zephyr's perf erases its buffer as "
               "it prints, so it cannot be asked for again",
               target->round);
    return ROUND_COMPLETE;
}

static round_result run_round(board *target) {
    const record_plan *plan = target->plan;
    int64_t duration_ms = plan_is_open_ended(plan) ? OPEN_ENDED_ROUND_MS : plan->duration_ms;
    target->activity = "recording";
    reply answer = start_recording(target, duration_ms);
    if (reply_is(answer, REPLY_BOOT))
        return ROUND_REBOOTED;
    if (!reply_is(answer, REPLY_STARTED))
        return ROUND_CUT_SHORT;

    board_start_workload(target);
    uint64_t timer_fires = 0;
    recording_end end = await_end(target, duration_ms, &timer_fires);
    if (end == RECORDING_REBOOTED)
        return ROUND_REBOOTED;
    if (end == RECORDING_ABANDONED || board_is_unusable(target))
        return ROUND_CUT_SHORT;

    uint64_t samples = 0;
    round_result result = fetch_dump(target, &samples);
    /* Where several CPUs are sampled, each firing gives a sample for each. */
    if (result == ROUND_COMPLETE && end == RECORDING_DONE)
        check_counted_rate(target, timer_fires ? timer_fires : samples, duration_ms);
    return result;
}

const driver perf_driver = {.prepare = prepare, .run_round = run_round};
