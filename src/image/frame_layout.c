#include "image/frame_layout.h"

enum {
    /* Ends a helper that jumps in a circle. Outlined code is seldom a tenth as long. */
    HELPER_STEPS = 512,
    /* No firmware has a frame of 256 MiB, and sums of such offsets cannot overflow. */
    LARGEST_OFFSET = 1 << 28,
};

static uint32_t set_of(unsigned number) {
    return number < ARCH_REGISTER_LIMIT ? 1U << number : 0;
}

static int32_t checked_depth(int64_t depth) {
    return depth > -LARGEST_OFFSET && depth < LARGEST_OFFSET ? (int32_t)depth : UNKNOWN_DEPTH;
}

frame_layout layout_at_entry(const arch *rules) {
    return (frame_layout){.return_address = {.registers = set_of(rules->link_register)},
                          .frame_pointer = {.registers = set_of(rules->frame_register)}};
}

static entry_value value_of_rule(saved_rule rule) {
    if (rule.where == SAVED_ON_STACK)
        return (entry_value){.slot = rule.value};
    if (rule.where == SAVED_IN_REGISTER)
        return (entry_value){.registers = set_of((unsigned)rule.value)};
    return (entry_value){0};
}

frame_layout layout_of_rule(const arch *rules, const frame_rule *rule) {
    bool starts_from_sp = rule->base_register == rules->stack_register;
    return (frame_layout){.depth =
                              starts_from_sp ? checked_depth(rule->base_offset) : UNKNOWN_DEPTH,
                          .return_address = value_of_rule(rule->return_address),
                          .frame_pointer = value_of_rule(rule->frame_pointer)};
}

static saved_rule rule_of_value(entry_value value, unsigned own_register) {
    if (value.slot)
        return (saved_rule){.where = SAVED_ON_STACK, .value = value.slot};
    unsigned holder = has_register(value.registers, own_register) ? own_register : NO_REGISTER;
    return (saved_rule){.where = SAVED_IN_REGISTER, .value = (int32_t)holder};
}

frame_rule rule_of_layout(const arch *rules, const frame_layout *layout) {
    return (frame_rule){
        .base_register = rules->stack_register,
        .base_offset = layout->depth,
        .return_address = rule_of_value(layout->return_address, rules->link_register),
        .frame_pointer = rule_of_value(layout->frame_pointer, rules->frame_register)};
}

/* The offset of the stack word that `step` loads or stores for one of its registers. */
static int32_t slot_of(const image *program, const instruction *step, int32_t depth,
                       unsigned number) {
    uint32_t others = (step->loads | step->stores) & ~set_of(number);
    uint32_t lower = set_of(number) - 1;
    uint32_t earlier = step->highest_first ? others & ~lower : others & lower;
    int word_size = program->wide ? 8 : 4;
    return step->slot - depth + word_size * __builtin_popcount(earlier);
}

/* Once a value is stored its register is free, and decoders do not tell of every write to that. */
static void apply_store(entry_value *value, const image *program, const instruction *step,
                        int32_t depth) {
    uint32_t stored = value->registers & step->stores;
    if (stored)
        *value =
            (entry_value){.slot = slot_of(program, step, depth, (unsigned)__builtin_ctz(stored))};
}

static void apply_load(entry_value *value, const image *program, const instruction *step,
                       int32_t depth, unsigned own_register) {
    value->registers &= ~step->loads;
    if (!value->slot)
        return;
    /* A load into another register, as of __builtin_return_address, leaves the word in use. */
    bool pops = step->move.to == program->rules->stack_register;
    uint32_t restored = pops ? step->loads : step->loads & set_of(own_register);
    for (unsigned number = 0; number < ARCH_REGISTER_LIMIT; number++) {
        if (has_register(restored, number) &&
            slot_of(program, step, depth, number) == value->slot) {
            *value = (entry_value){.registers = set_of(number)};
            return;
        }
    }
}

static void apply_to_value(entry_value *value, const image *program, const instruction *step,
                           int32_t depth, unsigned own_register) {
    if (step->stores)
        apply_store(value, program, step, depth);
    if (step->loads)
        apply_load(value, program, step, depth, own_register);
    bool is_copied = step->move.add == 0 && has_register(value->registers, step->move.from);
    value->registers &= ~set_of(step->move.to);
    if (is_copied)
        value->registers |= set_of(step->move.to);
    if (is_call(step->flow))
        value->registers &= ~set_of(step->via);
}

void layout_apply(frame_layout *layout, const image *program, const instruction *step) {
    const arch *rules = program->rules;
    if (layout->depth == UNKNOWN_DEPTH)
        return;
    apply_to_value(&layout->return_address, program, step, layout->depth, rules->link_register);
    apply_to_value(&layout->frame_pointer, program, step, layout->depth, rules->frame_register);
    if (step->move.to != rules->stack_register)
        return;
    if (step->move.from == rules->stack_register)
        layout->depth = checked_depth((int64_t)layout->depth - step->move.add);
    else
        layout->depth = UNKNOWN_DEPTH;
}

bool layout_apply_helper(frame_layout *layout, const image *program, uint64_t entry,
                         uint64_t stop) {
    code_view code;
    if (!image_code(program, entry, &code))
        return false;
    uint64_t address = entry;
    for (unsigned steps = 0; steps < HELPER_STEPS; steps++) {
        if (address == stop)
            return true;
        instruction step = arch_decode(program->rules, &code, address);
        if (step.flow == FLOW_RETURN)
            return stop == HELPER_RETURN;
        if (!is_straight(&step))
            return false;
        layout_apply(layout, program, &step);
        address = step.flow == FLOW_JUMP ? step.target : address + step.size;
    }
    return false;
}
