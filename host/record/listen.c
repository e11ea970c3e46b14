/* --listen: takes what the board prints by itself. */
#include "record/drivers.h"
#include "record/printbuf.h"

enum { ANY_DUMP_LINE = REPLY_WORD | REPLY_ANY_COMPACT | REPLY_LENGTH };

/* An end record goes on for a few lines after its first. At 9600 baud this lets 288 bytes in. */
enum { REST_OF_END_MS = 300 };

/* Takes one dump for each round. */
static void await_dumps(board *target) {
    uint64_t dumps = 0;
    while (dumps < target->plan->rounds && !board_should_stop(target)) {
        reply line = board_await(target, ANY_DUMP_LINE, board_timeout_ms(target));
        if (line.kind == REPLY_NONE)
            return;
        if (reply_is(line, REPLY_LENGTH))
            read_printbuf_words(target, line.number);
        if (reply_is(line, REPLY_LENGTH | REPLY_COMPACT_END))
            dumps++;
    }
    int64_t wait_ms = user_has_interrupted() ? 0 : REST_OF_END_MS;
    board_await(target, REPLY_NONE, wait_ms);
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
