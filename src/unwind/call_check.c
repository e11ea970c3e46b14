#include "unwind/call_check.h"

bool frame_fit(const place *at, address_fit *result) {
    *result = FIT_UNTESTED;
    if (!at->program)
        return true;
    if (at->is_return) {
        instruction call;
        if (!call_before(at->program, at->address, &call))
            return false;
        if (call.flow != FLOW_INVALID)
            *result = is_call(call.flow) ? FIT_GOOD : FIT_BAD;
        return true;
    }
    const routine *facts = at->symbol ? routine_of(at->program, at->symbol) : NULL;
    if (facts && facts->is_sure)
        *result = facts->marks[at->address - at->symbol->start] & MARK_SIZE ? FIT_GOOD : FIT_BAD;
    return facts || !at->symbol;
}

bool handles_traps(const place *at, bool *answer) {
    const routine *facts = at->symbol ? routine_of(at->program, at->symbol) : NULL;
    *answer = facts && facts->returns_from_trap;
    return facts || !at->symbol;
}

bool link_reach(const place *caller, const place *callee, unsigned more_calls, reach *answer) {
    instruction call = {.flow = FLOW_INVALID};
    *answer = REACH_MAYBE;
    if (caller->program && caller->is_return &&
        !call_before(caller->program, caller->address, &call))
        return false;
    if (call.flow == FLOW_NEXT)
        *answer = REACH_NO;
    if (call.flow != FLOW_CALL)
        return true;
    return call_reach(caller->program, &call,
                      callee->program == caller->program ? callee->symbol : NULL, more_calls,
                      answer);
}
