/* Tells a streaming board that has hung from one that has nothing to print yet, by asking for the
 * sampler's status once the stream falls silent. */
#ifndef SCFW_HOST_RECORD_HANG_WATCH_H
#define SCFW_HOST_RECORD_HANG_WATCH_H

#include "record/board.h"

typedef struct {
    int64_t heard_ms;      /* when the sampler last showed that it runs */
    int64_t asked_ms;      /* when it was last asked */
    unsigned unanswered;   /* questions since its last answer */
    bool has_answered;     /* so its shell is free to answer while it records */
    uint64_t byte_count;   /* the board's, at the last look */
    int64_t line_begun_ms; /* when the line that is still coming was first seen; 0 if none is */
    bool is_busy;          /* it has printed as it does on a CPU without idle time */
} hang_watch;

hang_watch hang_watch_start(const board *target);
/* Call it after each wait, with the reply that came or REPLY_NONE. It may send a question. Reports
 * a hang as the board's failure. */
void hang_watch_update(hang_watch *watch, board *target, reply latest);
/* How long the stream's next line may take: --timeout, or more for a board that is seen to be busy.
 */
int64_t hang_watch_patience_ms(const hang_watch *watch, const board *target);
/* Call it before the next command, which the console would drop while a question waits there. */
void hang_watch_end(const hang_watch *watch, board *target);

#endif
