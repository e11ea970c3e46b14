/* --listen: takes what the board prints by itself. */
#include "record/drivers.h"

enum { DUMP_LINE = REPLY_WORD | REPLY_ANY_COMPACT | REPLY_LENGTH, END_RECORD_MS = 300 };

static void await_dumps(board *target) {
    for (uint64_t dumps = 0; dumps < target->plan->rounds && !board_should_stop(target);) {
        reply line = board_await(target, DUMP_LINE, target->plan->link.timeout_ms);
        if (!line.kind)
            return;
        if (line.kind & REPLY_LENGTH)
            read_printbuf_words(target, line.number);
        dumps += (line.kind & (REPLY_LENGTH | REPLY_COMPACT_END)) != 0;
    }
    /* An end record takes a few lines. */
    board_await(target, 0, interrupts() ? 0 : END_RECORD_MS);
}

void listen_to_board(board *target) {
    const record_plan *plan = target->plan;
    target->activity = "listening";
    target->round = 1;
    if (plan->duration_ms || plan->until)
        board_await(target, REPLY_UNTIL, plan->duration_ms ? plan->duration_ms : plan->limit_ms);
    else
        await_dumps(target);
    if (!target->has_samples)
        explain_silence(target, "a dump");
}
