#include "unwind/call_check.h"

static bool return_address_fit(const place *at, address_fit *result) {
    instruction call;
    if (!call_before(at->program, at->address, &call))
        return false;
    if (call.flow != FLOW_INVALID)
        *result = is_call(call.flow) ? FIT_GOOD : FIT_BAD;
    return true;
}

static bool pc_fit(const place *at, address_fit *result) {
    if (!at->symbol)
        return true;
    const routine *function = routine_of(at->program, at->symbol);
    if (!function)
        return false;
    if (function->is_sure) {
        uint8_t size = function->marks[at->address - at->symbol->start] & MARK_SIZE;
        *result = size ? FIT_GOOD : FIT_BAD;
    }
    return true;
}

bool frame_fit(const place *at, address_fit *result) {
    *result = FIT_UNTESTED;
    if (!at->program)
        return true;
    return at->is_return ? return_address_fit(at, result) : pc_fit(at, result);
}

bool handles_traps(const place *at, bool *answer) {
    *answer = false;
    if (!at->symbol)
        return true;
    const routine *function = routine_of(at->program, at->symbol);
    if (!function)
        return false;
    *answer = function->returns_from_trap;
    return true;
}

bool caller_reach(const place *caller, const place *callee, unsigned missing_frames,
                  reach *answer) {
    *answer = REACH_MAYBE;
    if (!caller->program || !caller->is_return)
        return true;
    instruction call;
    if (!call_before(caller->program, caller->address, &call))
        return false;
    if (call.flow == FLOW_NEXT)
        *answer = REACH_NO;
    if (call.flow != FLOW_CALL)
        return true;
    const symbol *function = callee->program == caller->program ? callee->symbol : NULL;
    return call_reach(caller->program, &call, function, missing_frames, answer);
}
