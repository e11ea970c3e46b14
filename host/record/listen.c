/* --listen: takes what the board prints by itself. */
#include "record/drivers.h"
#include "record/printbuf.h"

#include "os/program/clock.h"

enum {
    ANY_DUMP_LINE = REPLY_WORD | REPLY_ANY_COMPACT | REPLY_LENGTH,
    CLOSES_DUMP = REPLY_DONE | REPLY_DUMPED,
};

enum {
    /* An end record goes on for a few lines after its first. */
    MOST_END_LINES = 8,
    /* At 9600 baud this lets 288 bytes in. */
    NEXT_LINE_MS = 300,
};

static void await_rest_of_end(board *target) {
    unsigned wanted = REPLY_ANY_COMPACT | CLOSES_DUMP;
    for (int lines = 0; lines < MOST_END_LINES && !user_has_interrupted(); lines++) {
        reply line = board_await(target, wanted, NEXT_LINE_MS);
        bool is_inside_line = target->is_in_cut_line || board_has_begun_recording_line(target);
        if (line.kind == REPLY_NONE && is_inside_line)
            line = board_await(target, wanted, BOARD_SLOWEST_LINE_MS);
        if (!reply_is(line, REPLY_ANY_COMPACT))
            return;
    }
}

/* For a listener, the end of a server's stream is the usual end of a run, so only a port is
 * awaited.
 */
static bool reopen_port(board *target, int64_t deadline) {
    bool may_come_back = target->plan->connection.port && target->connection.may_come_back;
    if (!target->is_disconnected || !may_come_back)
        return false;
    return board_reconnect(target, deadline);
}

/* As board_await, and the wait goes on when a port that was lost comes back. */
static reply await_across_resets(board *target, unsigned wanted, int64_t wait_ms) {
    int64_t deadline = os_now_ms() + wait_ms;
    for (;;) {
        reply line = board_await(target, wanted, deadline - os_now_ms());
        if (line.kind != REPLY_NONE)
            return line;
        if (!reopen_port(target, MIN(deadline, os_now_ms() + board_timeout_ms(target))))
            return line;
    }
}

/* Takes one dump for each round. */
static void await_dumps(board *target) {
    uint64_t dumps = 0;
    unsigned seen = REPLY_NONE; /* the kinds of line since the console last closed a dump */
    while (dumps < target->plan->rounds && !board_is_finished(target)) {
        reply line =
            await_across_resets(target, ANY_DUMP_LINE | CLOSES_DUMP, board_timeout_ms(target));
        if (line.kind == REPLY_NONE)
            return;
        if (reply_is(line, REPLY_LENGTH))
            read_printbuf_words(target, line.number);
        if (reply_is(line, REPLY_LENGTH | REPLY_COMPACT_END))
            dumps++;
        seen |= line.kind;
        if (!reply_is(line, CLOSES_DUMP))
            continue;
        /* An end record that came in pieces, or is one CPU's of several, does not show as one. */
        if ((seen & REPLY_ANY_COMPACT) && !(seen & REPLY_COMPACT_END))
            dumps++;
        seen = REPLY_NONE;
    }
    await_rest_of_end(target);
}

void listen_to_board(board *target) {
    const record_plan *plan = target->plan;
    target->activity = "listening";
    board_begin_round(target);
    if (!plan_is_open_ended(plan))
        await_across_resets(target, REPLY_UNTIL, plan->duration_ms);
    else if (plan->until)
        await_across_resets(target, REPLY_UNTIL, plan->limit_ms);
    else
        await_dumps(target);
}
