#include "unwind/step.h"

#include "unwind/lost_caller.h"

/* For when no rule has found a caller: whether that is because there is none. */
static bool is_outermost(const frame_cursor *walk, uint64_t known_top) {
    const snapshot_registers *registers = &walk->frame.registers;
    bool has_frame = known_top > registers->sp;
    if (walk->in_handler && !has_frame && registers->link_register == SNAPSHOT_EXCEPTION_RETURN)
        return true;
    /* A thread's first function has nothing above it, and returns nowhere. */
    if (!walk->is_whole_stack)
        return false;
    bool may_return_by_register =
        !has_frame && is_code_word(registers->link_register) && registers->sp != SNAPSHOT_STACK_TOP;
    if (may_return_by_register)
        return false;
    return !has_code_word(stack_from(walk->stack, known_top));
}

static step_result try_guess(frame_cursor *walk, uint64_t word, reach least, uint64_t caller_sp) {
    site *caller;
    if (!find_caller(walk->cache, word, walk->frame.code, least, &caller))
        return STEP_NO_MEMORY;
    if (!caller)
        return STEP_FAILED;
    enter_caller(&walk->frame, caller, word, caller_sp);
    return STEP_GUESSED;
}

/* Takes the link register, or else the next saved word whose call leads here. */
static step_result guess_caller(frame_cursor *walk) {
    const snapshot_registers *registers = &walk->frame.registers;
    const place *at = &walk->frame.code->at;
    /* No call is known to lead to code outside every function. */
    reach least = at->symbol ? REACH_YES : REACH_MAYBE;
    step_result result = try_guess(walk, registers->link_register, least, registers->sp);
    if (result != STEP_FAILED)
        return result;

    size_t word_size = at->program && at->program->wide ? sizeof(uint64_t) : sizeof(uint32_t);
    for (const stack_word *word = walk->stack.first; word < walk->stack.end; word++) {
        result = try_guess(walk, word->value, REACH_YES, word->address + word_size);
        if (result != STEP_FAILED)
            return result;
    }
    return STEP_FAILED;
}

static truncation cause_of_failure(const frame_cursor *walk, const failed_rules *failed) {
    if (failed->is_beyond_scan)
        return TRUNCATED_BY_SCAN_LIMIT;
    if (!walk->frame.code->at.program)
        return TRUNCATED_OUTSIDE_CODE;
    if (failed->rule)
        return failed->has_empty_slot ? TRUNCATED_OUTSIDE_CODE : TRUNCATED_BY_LOST_ADDRESS;
    /* A rule's frame pointer is not kept if it points above the scan. */
    if (!walk->is_whole_stack)
        return TRUNCATED_BY_SCAN_LIMIT;
    return TRUNCATED_WITHOUT_RULE;
}

/* Whether the function will return by an address that the sample does not hold. Then it has a
 * caller, even if no word above it shows that. */
static bool hides_return_address(const frame_cursor *walk, const failed_rules *failed,
                                 bool *answer) {
    *answer = false;
    const place *at = &walk->frame.code->at;
    if (!failed->is_unsampled || !at->symbol)
        return true;
    const routine *function = routine_of(at->program, at->symbol);
    if (!function)
        return false;
    *answer = function->returns;
    return true;
}

static step_result step_without_rule(frame_cursor *walk, const failed_rules *failed) {
    bool has_caller;
    if (!hides_return_address(walk, failed, &has_caller))
        return STEP_NO_MEMORY;
    if (!has_caller && is_outermost(walk, failed->known_top))
        return STEP_AT_ROOT;
    walk->failure = cause_of_failure(walk, failed);
    /* All words that are left then lie within this frame, and so are stale. */
    if (failed->is_beyond_scan)
        return STEP_FAILED;
    step_result result = deduce_caller(walk, failed);
    return result == STEP_FAILED ? guess_caller(walk) : result;
}

step_result step_to_caller(frame_cursor *walk) {
    if (walk->frame.code->is_root)
        return STEP_AT_ROOT;
    if (walk->frame.registers.second_link_register != SNAPSHOT_NOTHING) {
        step_result result = leave_helper(walk);
        if (result != STEP_FAILED)
            return result;
    }
    failed_rules failed;
    step_result result = follow_rules(walk, REACH_MAYBE, &failed);
    return result == STEP_FAILED ? step_without_rule(walk, &failed) : result;
}
