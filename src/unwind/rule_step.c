#include "unwind/rule_step.h"

#include "image/frame_layout.h"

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
    if (is_popped)
        return current;
    return read_stack_word(walk->stack, address);
}

void enter_caller(stack_frame *frame, site *caller, uint64_t pc, uint64_t sp) {
    frame->code = caller;
    frame->registers.pc = pc;
    frame->registers.sp = sp;
    frame->registers.link_register = SNAPSHOT_NOTHING;
    frame->registers.second_link_register = SNAPSHOT_NOTHING;
    frame->is_in_helper = false;
}

static void note_failure(const frame_cursor *walk, const frame_rule *rule, uint64_t top,
                         uint64_t return_address, failed_rules *failed) {
    if (top > SNAPSHOT_STACK_TOP) {
        failed->is_beyond_scan = !walk->is_whole_stack;
        return;
    }
    const place *at = &walk->frame.code->at;
    saved_rule saved = rule->return_address;
    bool is_in_live_register = saved.value == at->program->rules->link_register &&
                               (!at->is_return || walk->frame.is_in_helper);
    failed->known_top = MAX(failed->known_top, top);
    failed->is_unsampled = saved.where == SAVED_IN_REGISTER && !is_in_live_register;
    failed->has_empty_slot = !failed->is_unsampled && return_address == SNAPSHOT_NOTHING;
    failed->rule = rule;
    failed->top = top;
}

void leave_frame(frame_cursor *walk, const frame_rule *rule, uint64_t top, site *caller,
                 uint64_t return_address) {
    snapshot_registers *registers = &walk->frame.registers;
    registers->frame_pointer =
        saved_value(walk, rule->frame_pointer, top, registers->frame_pointer);
    enter_caller(&walk->frame, caller, return_address, top);
}

static step_result follow_rule(frame_cursor *walk, const frame_rule *rule, reach least,
                               failed_rules *failed) {
    const stack_frame *frame = &walk->frame;
    uint64_t base = register_value(frame, rule->base_register);
    if (!is_stack_address(base))
        return STEP_FAILED;
    uint64_t top = displaced(base, rule->base_offset);
    if (top < frame->registers.sp)
        return STEP_FAILED;
    if (rule->return_address.where == SAVED_NOWHERE)
        return STEP_AT_ROOT;

    uint64_t return_address =
        saved_value(walk, rule->return_address, top, frame->registers.link_register);
    if (return_address == SNAPSHOT_EXCEPTION_RETURN && walk->in_handler)
        return STEP_AT_ROOT;
    site *caller;
    if (!find_caller(walk->cache, return_address, frame->code, least, &caller))
        return STEP_NO_MEMORY;
    if (!caller) {
        note_failure(walk, rule, top, return_address, failed);
        return STEP_FAILED;
    }
    leave_frame(walk, rule, top, caller, return_address);
    return STEP_TAKEN;
}

step_result follow_rules(frame_cursor *walk, reach least, failed_rules *failed) {
    site *code = walk->frame.code;
    walk->stack = stack_from(walk->stack, walk->frame.registers.sp);
    *failed = (failed_rules){.known_top = walk->frame.registers.sp};
    if (walk->frame.is_in_helper)
        return follow_rule(walk, &walk->frame.rule_in_helper, least, failed);
    if (!code->has_sought_rules && !site_seek_rules(code))
        return STEP_NO_MEMORY;
    for (size_t i = 0; site_rule_at(code, i); i++) {
        const site_rule *known = site_rule_at(code, i);
        step_result result = follow_rule(walk, &known->rule, least, failed);
        if (result == STEP_TAKEN && known->is_doubtful)
            return STEP_GUESSED;
        if (result != STEP_FAILED)
            return result;
    }
    return STEP_FAILED;
}

/* The function's rule before the instruction at `pc`, or NULL. */
static bool rule_before(site_cache *cache, uint64_t pc, const frame_rule **rule) {
    site *code = site_of_pc(cache, pc);
    if (!code || (!code->has_sought_rules && !site_seek_rules(code)))
        return false;
    const site_rule *first = site_rule_at(code, 0);
    *rule = first ? &first->rule : NULL;
    return true;
}

/* A helper has no frame, but changes that of its caller. So the caller's rule is the one from
 * before its call, with all that the helper has done so far. */
step_result leave_helper(frame_cursor *walk) {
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
    const frame_rule *rule;
    if (!rule_before(walk->cache, return_address - call.size, &rule))
        return STEP_NO_MEMORY;
    if (!rule)
        return STEP_FAILED;
    frame_layout layout = layout_of_rule(program->rules, rule);
    bool starts_from_sp = layout.depth != UNKNOWN_DEPTH;
    if (!layout_apply_helper(&layout, program, call.target, frame->code->at.address))
        return STEP_FAILED;
    /* libgcc's __riscv_save_N moves SP by a register, just before it returns. */
    if (starts_from_sp && layout.depth == UNKNOWN_DEPTH) {
        if (!rule_before(walk->cache, return_address, &rule))
            return STEP_NO_MEMORY;
        if (!rule)
            return STEP_FAILED;
    }

    bool knows_depth = layout.depth != UNKNOWN_DEPTH;
    frame->rule_in_helper = knows_depth ? rule_of_layout(program->rules, &layout) : *rule;
    frame->is_in_helper = true;
    frame->code = caller;
    frame->registers.pc = return_address;
    frame->registers.second_link_register = SNAPSHOT_NOTHING;
    return STEP_TAKEN;
}
