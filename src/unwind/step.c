#include "unwind/step.h"

#include "image/exit_path.h"

static uint64_t displaced(uint64_t address, int64_t offset) {
    return address + (uint64_t)offset;
}

/* Only for a frame that lies in an image, as one with a rule does. */
static const arch *arch_at(const stack_frame *frame) {
    return frame->code->at.program->rules;
}

static inline uint64_t register_value(const stack_frame *frame, int32_t number) {
    const arch *rules = arch_at(frame);
    if (number == rules->stack_register)
        return frame->registers.sp;
    if (number == rules->frame_register)
        return frame->registers.frame_pointer;
    if (number == rules->link_register)
        return frame->registers.link_register;
    if (is_second_link_register(rules, number))
        return frame->registers.second_link_register;
    return SNAPSHOT_NOTHING;
}

/* What a register held in the caller. `current` is what it holds now, and `top` the frame's top. */
static inline uint64_t saved_value(const frame_cursor *walk, saved_rule rule, uint64_t top,
                                   uint64_t current) {
    const stack_frame *frame = &walk->frame;
    if (rule.where == SAVED_IN_REGISTER)
        return register_value(frame, rule.value);
    if (rule.where != SAVED_ON_STACK)
        return SNAPSHOT_NOTHING;
    uint64_t address = displaced(top, rule.value);
    bool is_popped = address < frame->registers.sp;
    if (is_popped || frame->is_being_saved)
        return current;
    return read_stack_word(walk->stack, address);
}

/* Goes to the caller's frame. The call has overwritten both of its link registers. */
static void enter_caller(stack_frame *frame, site *caller, uint64_t pc, uint64_t sp) {
    frame->code = caller;
    frame->registers.pc = pc;
    frame->registers.sp = sp;
    frame->registers.link_register = SNAPSHOT_NOTHING;
    frame->registers.second_link_register = SNAPSHOT_NOTHING;
    frame->is_being_saved = false;
}

/* The same from a register-saving routine, whose call leaves the first link register alone. */
static void enter_saved_function(stack_frame *frame, site *caller, uint64_t pc, uint64_t sp) {
    uint64_t link_register = frame->registers.link_register;
    enter_caller(frame, caller, pc, sp);
    frame->registers.link_register = link_register;
    frame->is_being_saved = true;
}

/* A rule that finds no caller may still show where the frame ends, and then raises *known_top. */
static step_result follow_rule(frame_cursor *walk, const frame_rule *rule, uint64_t *known_top) {
    stack_frame *frame = &walk->frame;
    snapshot_registers *registers = &frame->registers;
    uint64_t base = register_value(frame, rule->base_register);
    if (!is_stack_address(base))
        return STEP_FAILED;
    uint64_t top = displaced(base, rule->base_offset);
    saved_rule return_rule = rule->return_address;
    bool is_saving_routine = return_rule.where == SAVED_IN_REGISTER &&
                             is_second_link_register(arch_at(frame), return_rule.value);
    /* Only a register-saving routine returns with a lower SP. */
    if (top < registers->sp && !is_saving_routine)
        return STEP_FAILED;
    if (return_rule.where == SAVED_NOWHERE)
        return STEP_AT_ROOT;

    uint64_t return_address = saved_value(walk, return_rule, top, registers->link_register);
    if (return_address == SNAPSHOT_EXCEPTION_RETURN && walk->in_handler)
        return STEP_AT_ROOT;
    site *caller;
    if (!find_caller(walk->cache, return_address, frame->code, REACH_MAYBE, &caller))
        return STEP_NO_MEMORY;
    if (!caller) {
        if (top <= SNAPSHOT_STACK_TOP)
            *known_top = MAX(*known_top, top);
        return STEP_FAILED;
    }

    registers->frame_pointer =
        saved_value(walk, rule->frame_pointer, top, registers->frame_pointer);
    if (is_saving_routine)
        enter_saved_function(frame, caller, return_address, top);
    else
        enter_caller(frame, caller, return_address, top);
    return STEP_TAKEN;
}

/* libgcc's __riscv_save_N ends by subtracting a register from SP, so its frame is known only from
 * its entry on. The caller's rule already counts the whole frame. */
static step_result leave_saving_routine(frame_cursor *walk) {
    stack_frame *frame = &walk->frame;
    uint64_t return_address = frame->registers.second_link_register;
    site *caller;
    if (!find_caller(walk->cache, return_address, frame->code, REACH_YES, &caller))
        return STEP_NO_MEMORY;
    if (!caller)
        return STEP_FAILED;
    image *program = caller->at.program;
    instruction call;
    if (!call_before(program, caller->at.address, &call))
        return STEP_NO_MEMORY;
    if (!is_second_link_register(program->rules, call.via))
        return STEP_FAILED;
    const frame_rule *rule = site_rule(caller, FROM_CFI);
    if (!rule)
        return STEP_FAILED;
    int32_t used;
    if (!stack_used_before(program, call.target, frame->code->at.address, &used))
        return STEP_FAILED;

    uint64_t sp_at_call = displaced(frame->registers.sp, used);
    uint64_t sp_after_call = displaced(sp_at_call, -(int64_t)rule->base_offset);
    enter_saved_function(frame, caller, return_address, sp_after_call);
    return STEP_TAKEN;
}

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

step_result step_to_caller(frame_cursor *walk) {
    site *code = walk->frame.code;
    if (code->is_root)
        return STEP_AT_ROOT;
    uint64_t sp = walk->frame.registers.sp;
    walk->stack = stack_from(walk->stack, sp);

    uint64_t known_top = sp;
    for (rule_source origin = FROM_EPILOGUE; origin < RULE_SOURCE_COUNT; origin++) {
        const frame_rule *rule = site_rule(code, origin);
        if (!rule)
            continue;
        step_result result = follow_rule(walk, rule, &known_top);
        if (result != STEP_FAILED)
            return result;
    }
    step_result result = leave_saving_routine(walk);
    if (result != STEP_FAILED)
        return result;
    if (is_outermost(walk, known_top))
        return STEP_AT_ROOT;
    return guess_caller(walk);
}
