/* Which functions a call can lead into: a breadth-first search along jumps and calls. */
#include "image/routine.h"

/* Bounds the time of one search, which is quadratic in it. A search that meets more functions
 * answers "maybe", which is never wrong. */
enum { SEARCH_LIMIT = 128 };

typedef struct {
    const symbol *function;
    unsigned calls; /* how many it took to get there, after the first */
} reached;

typedef struct {
    reached queue[SEARCH_LIMIT];
    size_t count;
    bool is_incomplete; /* some way was not followed */
} search;

static void enqueue(search *seen, reached next) {
    for (size_t i = 0; i < seen->count; i++)
        if (seen->queue[i].function == next.function && seen->queue[i].calls <= next.calls)
            return;
    if (seen->count == SEARCH_LIMIT) {
        seen->is_incomplete = true;
        return;
    }
    seen->queue[seen->count] = next;
    seen->count++;
}

static void enqueue_all(search *seen, const image *program, const id_list *targets,
                        unsigned calls) {
    for (size_t i = 0; i < targets->count; i++)
        enqueue(seen, (reached){.function = &program->symbols.at[targets->at[i]], .calls = calls});
}

bool call_reach(image *program, const instruction *call, const symbol *function,
                unsigned more_calls, reach *answer) {
    const symbol *called = call->flow == FLOW_CALL ? image_symbol_at(program, call->target) : NULL;
    if (!called) {
        *answer = REACH_MAYBE;
        return true;
    }
    search seen; /* Most searches end at once, so the queue is not zeroed. */
    seen.queue[0] = (reached){.function = called, .calls = 0};
    seen.count = 1;
    seen.is_incomplete = false;
    for (size_t i = 0; i < seen.count; i++) {
        reached here = seen.queue[i];
        if (here.function == function) {
            *answer = REACH_YES;
            return true;
        }
        const routine *known = routine_of(program, here.function);
        if (!known)
            return false;
        bool may_call = here.calls < more_calls;
        if (known->jumps_anywhere || (may_call && known->calls_anywhere))
            seen.is_incomplete = true;
        enqueue_all(&seen, program, &known->jumps_to, here.calls);
        if (may_call)
            enqueue_all(&seen, program, &known->calls, here.calls + 1);
    }
    *answer = seen.is_incomplete ? REACH_MAYBE : REACH_NO;
    return true;
}
