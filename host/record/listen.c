/* --listen: takes what the board prints by itself. */
#include "record/drivers.h"
#include "record/printbuf.h"

enum {
    ANY_DUMP_LINE = REPLY_WORD | REPLY_ANY_COMPACT | REPLY_LENGTH,
    CLOSES_DUMP = REPLY_DONE | REPLY_DUMPED,
};

enum {
    /* An end record goes on for a few lines after its first. */
    MOST_END_LINES = 8,
    /* At 9600 baud this lets 288 bytes in. */
    NEXT_LINE_MS = 300,
    /* A busy target prints a few bytes at a time, and takes half a second for a line. */
    SLOWEST_LINE_MS = 2000,
};

static void await_rest_of_end(board *target) {
    unsigned wanted = REPLY_ANY_COMPACT | CLOSES_DUMP;
    for (int lines = 0; lines < MOST_END_LINES && !user_has_interrupted(); lines++) {
        reply line = board_await(target, wanted, NEXT_LINE_MS);
        if (line.kind == REPLY_NONE && board_is_inside_recording_line(target))
            line = board_await(target, wanted, SLOWEST_LINE_MS);
        if (!reply_is(line, REPLY_ANY_COMPACT))
            return;
    }
}

/* Takes one dump for each round. */
static void await_dumps(board *target) {
    uint64_t dumps = 0;
    unsigned seen = REPLY_NONE; /* the kinds of line since the console last closed a dump */
    while (dumps < target->plan->rounds && !board_should_stop(target)) {
        reply line = board_await(target, ANY_DUMP_LINE | CLOSES_DUMP, board_timeout_ms(target));
        if (line.kind == REPLY_NONE)
            return;
        if (reply_is(line, REPLY_LENGTH))
            read_printbuf_words(target, line.number);
        if (reply_is(line, REPLY_LENGTH | REPLY_COMPACT_END))
            dumps++;
        seen |= line.kind;
        if (!reply_is(line, CLOSES_DUMP))
            continue;
        /* An end record that came in pieces was not recognised as one. */
        if ((seen & REPLY_COMPACT_PART) && !(seen & REPLY_COMPACT_END))
            dumps++;
        seen = REPLY_NONE;
    }
    await_rest_of_end(target);
}

void listen_to_board(board *target) {
    const record_plan *plan = target->plan;
    target->activity = "listening";
    target->round = 1;
    if (!plan_is_open_ended(plan))
        board_await(target, REPLY_UNTIL, plan->duration_ms);
    else if (plan->until)
        board_await(target, REPLY_UNTIL, plan->limit_ms);
    else
        await_dumps(target);
}
