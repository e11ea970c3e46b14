/* Which functions a call can lead into: a breadth-first search along jumps and calls. */
#include "image/routine.h"

typedef struct {
    const symbol *function;
    unsigned calls; /* how many it took to get there, after the first */
} reached;

typedef struct {
    reached queue[REACH_SEARCH_LIMIT];
    size_t count;
    bool is_incomplete; /* some way was not followed */
} search;

static void enqueue(search *seen, reached next) {
    for (size_t i = 0; i < seen->count; i++)
        if (seen->queue[i].function == next.function && seen->queue[i].calls <= next.calls)
            return;
    if (seen->count == REACH_SEARCH_LIMIT) {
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

/* Most searches end at once, so the queue is not zeroed. */
static void start_search(search *seen, const symbol *first) {
    seen->queue[0] = (reached){.function = first, .calls = 0};
    seen->count = 1;
    seen->is_incomplete = false;
}

/* Adds the functions that `here` leads to. */
static bool search_on(search *seen, image *program, reached here, unsigned more_calls) {
    const routine *known = routine_of(program, here.function);
    if (!known)
        return false;
    bool may_call = here.calls < more_calls;
    if (known->jumps_anywhere || (may_call && known->calls_anywhere))
        seen->is_incomplete = true;
    enqueue_all(seen, program, &known->jumps_to, here.calls);
    if (may_call)
        enqueue_all(seen, program, &known->calls, here.calls + 1);
    return true;
}

bool function_reach(image *program, const symbol *first, const symbol *function,
                    unsigned more_calls, reach *answer) {
    search seen;
    start_search(&seen, first);
    for (size_t i = 0; i < seen.count; i++) {
        if (seen.queue[i].function == function) {
            *answer = REACH_YES;
            return true;
        }
        if (!search_on(&seen, program, seen.queue[i], more_calls))
            return false;
    }
    *answer = seen.is_incomplete ? REACH_MAYBE : REACH_NO;
    return true;
}

bool call_reach(image *program, const instruction *call, const symbol *function,
                unsigned more_calls, reach *answer) {
    const symbol *called = call->flow == FLOW_CALL ? image_symbol_at(program, call->target) : NULL;
    if (!called) {
        *answer = REACH_MAYBE;
        return true;
    }
    return function_reach(program, called, function, more_calls, answer);
}

bool functions_entered(image *program, const symbol *first, function_list *entered) {
    search seen;
    start_search(&seen, first);
    for (size_t i = 0; i < seen.count; i++) {
        entered->at[i] = seen.queue[i].function;
        if (!search_on(&seen, program, seen.queue[i], 0))
            return false;
    }
    entered->count = seen.count;
    return true;
}

static bool mark_as_called(image *program, const symbol *target) {
    function_list entered;
    if (!functions_entered(program, target, &entered))
        return false;
    /* The search has read each of them. */
    for (size_t i = 0; i < entered.count; i++)
        routine_of(program, entered.at[i])->is_called = true;
    return true;
}

bool names_code(const image *program, const symbol *entry) {
    const section *part = image_section_at(program, entry->start);
    return part && part->executable && image_symbol_at(program, entry->start) == entry;
}

static bool mark_literals(image *program, const symbol *caller, const routine *known) {
    enum { LITERAL_SIZE = 4 };
    code_view code;
    if (!known->calls_anywhere || !known->is_sure || !image_code(program, caller->start, &code))
        return true;
    uint64_t end = MIN(caller->end, code.start + code.size);
    uint64_t address = caller->start;
    while (address + LITERAL_SIZE <= end) {
        unsigned size = known->marks[address - caller->start] & MARK_SIZE;
        if (size || address % LITERAL_SIZE != 0) {
            address += MAX(size, 1);
            continue;
        }
        cursor literal = {.at = code.bytes + (address - code.start),
                          .left = LITERAL_SIZE,
                          .big_endian = program->big_endian};
        uint64_t target = without_thumb_bit(program->rules, cursor_uint(&literal, LITERAL_SIZE));
        address += LITERAL_SIZE;
        const symbol *function = image_symbol_at(program, target);
        if (!function || function->start != target || !names_code(program, function))
            continue;
        routine *pointed_to = routine_of(program, function);
        if (!pointed_to)
            return false;
        pointed_to->is_in_literal_pool = true;
    }
    return true;
}

static bool mark_all_called(image *program) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        if (!names_code(program, &program->symbols.at[i]))
            continue;
        routine *caller = routine_of(program, &program->symbols.at[i]);
        if (!caller)
            return false;
        caller->knows_if_called = true;
        if (!mark_literals(program, &program->symbols.at[i], caller))
            return false;
        for (size_t j = 0; j < caller->calls.count; j++)
            if (!mark_as_called(program, &program->symbols.at[caller->calls.at[j]]))
                return false;
    }
    return true;
}

bool is_called_directly(image *program, const symbol *function, bool *answer) {
    routine *known = routine_of(program, function);
    if (!known)
        return false;
    if (!known->knows_if_called && !mark_all_called(program))
        return false;
    known->knows_if_called = true;
    *answer = known->is_called;
    return true;
}
