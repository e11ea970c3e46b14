/* Finds out which sampler the board has, and runs the rounds. */
#include "record/diagnosis.h"
#include "record/drivers.h"

#include "os/program/clock.h"

#include <inttypes.h>

enum {
    FROM_SCFW = REPLY_READY | REPLY_BUSY,
    FROM_PERF = REPLY_PERF_INFO | REPLY_PERF_HELP | REPLY_PERF_RUNNING,
};

enum {
    /* A running shell answers well within this, and a booting one is soon asked again. */
    PROBE_WAIT_MS = 1000,
    /* However short --timeout is, both samplers are asked for, and the first once more. */
    FEWEST_PROBES = 3,
    /* Two for each sampler, since a half-typed line can cause one. */
    DENIALS_TO_GIVE_UP = 4,
    /* A reset or two may be an accident. More is a boot loop, which would never end. */
    MOST_REBOOTS = 3,
};

/* A command that changes nothing, and what a shell says that does not know it. */
typedef struct {
    const char *command;
    reply_kind denial;
} probe;

static const probe probes[] = {
    {.command = "scfw status", .denial = REPLY_NO_SCFW},
    {.command = "perf info", .denial = REPLY_NO_PERF},
};

static reply send_probe(board *target, const probe *question, int64_t deadline) {
    board_send(target, "%s", question->command);
    int64_t wait_ms = MIN(PROBE_WAIT_MS, board_timeout_ms(target) / FEWEST_PROBES);
    int64_t remaining_ms = deadline - os_now_ms();
    return board_await(target, FROM_SCFW | FROM_PERF | question->denial,
                       MIN(wait_ms, remaining_ms));
}

/* Asks again and again, since a booting board loses input, and a half-typed line spoils one try. */
static reply find_sampler(board *target) {
    int64_t deadline = os_now_ms() + board_timeout_ms(target);
    unsigned denials = 0;
    target->activity = "waiting for the board";
    for (size_t turn = 0; os_now_ms() < deadline; turn++) {
        if (board_is_unusable(target) || user_has_interrupted())
            break;
        reply answer = send_probe(target, &probes[turn % COUNT_OF(probes)], deadline);
        if (reply_is(answer, FROM_SCFW | FROM_PERF))
            return answer;
        if (answer.kind != REPLY_NONE)
            denials++;
        if (denials == DENIALS_TO_GIVE_UP) {
            target->failure = fail(EXIT_UNUSABLE,
                                   "%s: the firmware has neither the scfw nor the perf command; "
                                   "build it with CONFIG_SCFW=y or CONFIG_PROFILING_PERF=y",
                                   target->connection.name);
            return (reply){.kind = REPLY_NONE};
        }
    }
    /* If this came after some samples, they are still worth a profile. */
    bool is_cut_short = target->is_disconnected || user_has_interrupted();
    if (!is_cut_short || !target->has_samples)
        explain_silence(target, "an answer");
    return (reply){.kind = REPLY_NONE};
}

/* NULL if no sampler answers. */
static const driver *prepare_sampler(board *target) {
    reply answer = find_sampler(target);
    if (answer.kind == REPLY_NONE)
        return NULL;
    const driver *sampler = reply_is(answer, FROM_SCFW) ? &scfw_driver : &perf_driver;
    sampler->prepare(target, answer);
    return sampler;
}

static bool wants_another_round(const board *target, unsigned reboots, int64_t deadline) {
    if (board_should_stop(target))
        return false;
    if (plan_is_open_ended(target->plan))
        return os_now_ms() < deadline;
    return target->round < target->plan->rounds + reboots;
}

void drive_board(board *target) {
    const driver *sampler = prepare_sampler(target);
    if (board_set_leftovers_aside(target))
        target->has_samples = false;

    int64_t deadline = os_now_ms() + target->plan->limit_ms;
    unsigned reboots = 0;
    while (sampler && wants_another_round(target, reboots, deadline)) {
        target->round++;
        round_result result = sampler->run_round(target);
        if (result == ROUND_ENDED || board_should_stop(target))
            continue;
        reboots++;
        if (reboots > MOST_REBOOTS) {
            target->failure =
                fail(EXIT_UNUSABLE,
                     "%s: the board keeps rebooting; look for a crash or a watchdog in the log",
                     target->connection.name);
            return;
        }
        warn("the board rebooted in round %" PRIu64
             "; what it had printed is kept, and the round is repeated",
             target->round);
        target->has_sent_workload = false;
        sampler = prepare_sampler(target);
    }
}
