/* Finds out which sampler the board has, and runs the rounds. */
#include "record/drivers.h"

#include <inttypes.h>
#include <math.h>

enum {
    OURS = REPLY_READY | REPLY_BUSY,
    STOCK = REPLY_PERF_INFO | REPLY_PERF_HELP | REPLY_PERF_RUNNING,
    REBOOT_LIMIT = 3
};

void explain_silence(board *target, const char *wanted) {
    const link_settings *link = &target->plan->link;
    const char *name = target->link.name;
    if (target->failure)
        return;
    if (target->bytes >= 4 && target->odd_bytes * 4 > target->bytes)
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the board's bytes are garbled, so the baud rate is probably "
                               "wrong; set the firmware's rate %s",
                               name, link->port ? "with --baud" : "on the other end");
    else if (target->is_lost)
        target->failure =
            fail(EXIT_UNUSABLE, "%s: the link closed before %s came; check the %s", name, wanted,
                 link->exec  ? "command and its messages"
                 : link->tcp ? "server, and that no other client has the port"
                             : "cable and the board's power");
    else if (interrupts())
        target->failure = fail(EXIT_UNUSABLE, "%s: interrupted before %s came", name, wanted);
    else if (!target->bytes)
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the board is silent; check its power, that this is its "
                               "console, the wiring and the baud rate, or raise --timeout",
                               name);
    else
        target->failure = fail(
            EXIT_UNUSABLE, "%s: the board prints, but %s did not come (its last line: \"%s\"); %s",
            name, wanted, target->last_line,
            target->plan->listens
                ? "make the firmware print its dump, or raise --timeout"
                : "the firmware needs a shell with the scfw or the perf command (Zephyr: "
                  "CONFIG_SCFW=y); if it prints dumps by itself, use --listen");
}

void report_rate(const board *target, double achieved) {
    const record_plan *plan = target->plan;
    /* A dithered period needs some samples to average out. */
    double samples = fmax(achieved * (double)(now_ms() - target->started) / 1000, 1);
    double tolerance = fmax(0.05, 0.5 / sqrt(samples));
    if (achieved > 0 && fabs(achieved - (double)plan->hz) > tolerance * (double)plan->hz)
        warn("asked for %" PRIu64 " Hz, and the target sampled at %.0f Hz; a sampler on the "
             "kernel's tick rounds to whole "
             "ticks, so choose a --freq that divides the tick rate",
             plan->hz, achieved);
}

/* Asks again and again, since a booting board loses input, and a half-typed line spoils one try. */
static reply probe(board *target) {
    int64_t timeout = target->plan->link.timeout_ms, deadline = now_ms() + timeout;
    unsigned denials = 0;
    target->activity = "waiting for the board";
    for (unsigned turn = 0;
         denials < 4 && now_ms() < deadline && !board_is_over(target) && !interrupts(); turn++) {
        board_send(target, "%s", turn % 2 ? "perf info" : "scfw status");
        reply answer =
            board_await(target, OURS | STOCK | (turn % 2 ? REPLY_NO_PERF : REPLY_NO_SCFW),
                        MIN(MIN(PROBE_WAIT_MS, timeout / 3), deadline - now_ms()));
        if (answer.kind & (OURS | STOCK))
            return answer;
        denials += answer.kind != 0;
    }
    if (denials >= 4)
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the firmware has neither the scfw nor the perf command; build "
                               "it with CONFIG_SCFW=y or CONFIG_PROFILING_PERF=y",
                               target->link.name);
    else if (!target->has_samples || !(target->is_lost || interrupts()))
        explain_silence(target, "an answer");
    return (reply){0};
}

static const driver *connect_driver(board *target) {
    reply state = probe(target);
    const driver *found = state.kind & OURS ? &scfw_driver : state.kind ? &perf_driver : NULL;
    if (found)
        found->prepare(target, state);
    if (!target->round && target->has_samples && !target->failure) {
        target->failure = transcript_set_aside(target->log);
        target->has_samples = false;
    }
    return found;
}

void drive_board(board *target) {
    const record_plan *plan = target->plan;
    const driver *sampler = connect_driver(target);
    int64_t deadline = now_ms() + plan->limit_ms;
    unsigned reboots = 0;
    while (sampler && !board_should_stop(target) &&
           (plan->duration_ms ? target->round < plan->rounds + reboots : now_ms() < deadline)) {
        target->round++;
        if (sampler->run_round(target) == ROUND_DONE || board_should_stop(target))
            continue;
        if (++reboots > REBOOT_LIMIT) {
            target->failure =
                fail(EXIT_UNUSABLE,
                     "%s: the board keeps rebooting; look for a crash or a watchdog in the log",
                     target->link.name);
            return;
        }
        warn("the board rebooted in round %" PRIu64
             "; what it had printed is kept, and the round is repeated",
             target->round);
        target->has_sent = false;
        sampler = connect_driver(target);
    }
}
