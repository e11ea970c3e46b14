/* Finds out which sampler the board has, and runs the rounds. */
#include "record/diagnosis.h"
#include "record/drivers.h"

#include "base/run_note.h"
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
    return (reply){.kind = REPLY_NONE};
}

/* A server that closes before the first answer is refusing us, and would do so again. */
static bool may_reconnect(const board *target) {
    bool is_refusal = target->plan->connection.tcp && target->round == 0;
    return target->is_disconnected && target->connection.may_come_back && !is_refusal;
}

/* A port may come and go more than once while its board starts, all within one --timeout. */
static reply reconnect_and_find_sampler(board *target) {
    int64_t deadline = os_now_ms() + board_timeout_ms(target);
    inform("%s is gone; waiting up to %g s for it to come back", target->connection.name,
           (double)board_timeout_ms(target) / MS_PER_SECOND);
    while (target->is_disconnected && board_reconnect(target, deadline)) {
        reply answer = find_sampler(target);
        if (answer.kind != REPLY_NONE)
            return answer;
    }
    return (reply){.kind = REPLY_NONE};
}

/* NULL if no sampler answers. */
static const driver *prepare_sampler(board *target) {
    reply answer = find_sampler(target);
    if (answer.kind == REPLY_NONE && may_reconnect(target))
        answer = reconnect_and_find_sampler(target);
    if (answer.kind == REPLY_NONE) {
        /* If this came after some samples, they are still worth a profile. */
        bool is_cut_short = target->is_disconnected || user_has_interrupted();
        if (!is_cut_short || !target->has_samples)
            explain_silence(target, "an answer");
        return NULL;
    }
    if (target->plan->awaits_trigger && !reply_is(answer, FROM_SCFW)) {
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: --trigger needs the scfw sampler, and the firmware has only "
                               "Zephyr's perf; build it with CONFIG_SCFW=y",
                               target->connection.name);
        return NULL;
    }
    const driver *sampler = reply_is(answer, FROM_SCFW) ? &scfw_driver : &perf_driver;
    sampler->prepare(target, answer);
    return sampler;
}

static void note_unrepeated_round(board *target, const char *event) {
    board_note(target, RUN_NOTE_CUT_SHORT,
               "%s in round %" PRIu64 "; the profile holds what had come", event, target->round);
}

/* Whole rounds of a steady load add up alike, whether or not the board started anew in between. */
static void note_repeated_round(board *target, const char *event, bool had_samples) {
    const record_plan *plan = target->plan;
    bool splits_workload = had_samples && (plan->workload || plan->until);
    if (target->dump_lines > 0 || splits_workload)
        board_note(target, RUN_NOTE_REBOOT,
                   "%s in round %" PRIu64
                   "; what it had printed is kept, and the round is repeated",
                   event, target->round);
    else
        board_note(target, RUN_NOTE_REPEATED_ROUND,
                   "%s in round %" PRIu64 ", before any sample of it came, so it is repeated",
                   event, target->round);
}

/* After a reboot or a lost connection. NULL if the round is not to be repeated. */
static const driver *prepare_to_repeat(board *target, unsigned reboots) {
    const char *event = target->is_disconnected ? "the link was lost" : "the board rebooted";
    if (reboots > MOST_REBOOTS && !board_is_finished(target))
        target->failure = fail(EXIT_UNUSABLE,
                               "%s: the board keeps rebooting or losing its link; look for a crash "
                               "or a watchdog in the log",
                               target->connection.name);
    bool had_samples = target->has_samples;
    target->has_sent_workload = false;
    const driver *sampler = board_is_finished(target) ? NULL : prepare_sampler(target);
    if (!sampler) {
        note_unrepeated_round(target, event);
        return NULL;
    }
    inform("%s, so round %" PRIu64 " is repeated", event, target->round);
    note_repeated_round(target, event, had_samples);
    return sampler;
}

static bool wants_another_round(const board *target, unsigned reboots, int64_t deadline) {
    if (board_is_finished(target))
        return false;
    if (plan_is_open_ended(target->plan) && !target->plan->awaits_trigger)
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
        board_begin_round(target);
        round_result result = sampler->run_round(target);
        bool has_lost_link = result == ROUND_CUT_SHORT && target->is_disconnected;
        if (result != ROUND_REBOOTED && !has_lost_link)
            continue;
        reboots++;
        sampler = prepare_to_repeat(target, reboots);
    }
}
