#include "unwind/table_walk.h"

#include "image/routine.h"

/* How many instructions before and after a PC are looked at. A prologue or an epilogue has about
 * four of its own, and the compiler schedules others among them. */
enum { NEARBY_INSTRUCTIONS = 16 };

/* push {r7, lr}    sub sp, #8    add r7, sp, #0 */
static bool builds_frame(const arch *rules, const instruction *step) {
    if (step->move.from != rules->stack_register)
        return false;
    if (step->move.to == rules->stack_register)
        return step->move.add < 0;
    return step->move.to == rules->frame_register;
}

/* mov sp, r7    add sp, #8    pop {r7, lr} */
static bool raises_sp(const arch *rules, const instruction *step) {
    if (step->move.to != rules->stack_register)
        return false;
    if (step->move.from == rules->stack_register)
        return step->move.add > 0;
    return step->move.from == rules->frame_register;
}

/* adds r7, #8    add sp, #8    pop {r7, lr}
 * but not `mov sp, r7`, since the rule of a function with a frame pointer starts from that. */
static bool spoils_rule(const arch *rules, const routine *function, const instruction *step) {
    if (step->move.to != step->move.from || step->move.add <= 0)
        return false;
    if (step->move.to == rules->frame_register)
        return function->sets_frame;
    return step->move.to == rules->stack_register;
}

static bool lies_in(const symbol *function, uint64_t address) {
    return address >= function->start && address < function->end;
}

/* Whether the code from the PC on builds the frame, or leaves without taking one down. */
static bool lacks_frame(const place *leaf, const code_view *code) {
    const arch *rules = leaf->program->rules;
    uint64_t address = leaf->address;
    for (unsigned steps = 0; steps < NEARBY_INSTRUCTIONS; steps++) {
        instruction step = arch_decode(rules, code, address);
        if (builds_frame(rules, &step))
            return true;
        if (raises_sp(rules, &step) || is_call(step.flow) || step.flow == FLOW_INVALID)
            return false;
        if (step.flow == FLOW_RETURN || step.flow == FLOW_JUMP_INDIRECT)
            return true;
        bool jumps = step.flow == FLOW_JUMP && !step.conditional;
        address = jumps ? step.target : address + step.size;
        if (!lies_in(leaf->symbol, address))
            return jumps;
    }
    return false;
}

/* Moves *offset back to the start of the instruction before. False if there is none. */
static bool step_back(const routine *function, uint64_t *offset) {
    while (*offset > 0) {
        *offset -= 1;
        if (function->marks[*offset] & MARK_SIZE)
            return true;
    }
    return false;
}

/* Whether the straight code before the PC has begun to take the frame down. */
static bool is_past_body(const place *leaf, const routine *function, const code_view *code) {
    const arch *rules = leaf->program->rules;
    uint64_t offset = leaf->address - leaf->symbol->start;
    for (unsigned steps = 0; steps < NEARBY_INSTRUCTIONS; steps++) {
        if (!step_back(function, &offset))
            return false;
        instruction step = arch_decode(rules, code, leaf->symbol->start + offset);
        if (step.flow != FLOW_NEXT)
            return false;
        if (spoils_rule(rules, function, &step))
            return true;
    }
    return false;
}

static bool may_be_in_table(const place *at) {
    return at->symbol && at->program->rules->has_exception_index;
}

bool is_walked_by_table(const chain *frames, bool *answer) {
    *answer = false;
    const place *leaf = &frames->at[0];
    if (frames->flags & SAMPLE_SCANNED || !may_be_in_table(leaf))
        return true;
    const routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    *answer = function->index_entry == INDEX_HAS_RULE;
    return true;
}

bool table_walk_slips_at(const place *leaf, bool *slips) {
    *slips = false;
    if (!may_be_in_table(leaf))
        return true;
    const routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    if (function->index_entry != INDEX_HAS_RULE || !function->lowers_sp)
        return true;
    code_view code;
    if (image_code(leaf->program, leaf->address, &code))
        *slips = lacks_frame(leaf, &code) || is_past_body(leaf, function, &code);
    return true;
}

bool count_frames_before_slip(const place *leaf, size_t *count) {
    *count = NO_SLIP;
    bool slips;
    if (!table_walk_slips_at(leaf, &slips))
        return false;
    if (!slips)
        return true;
    const routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    *count = function->saves_link ? 1 : 2;
    return true;
}

/* After a call that ends its function, the walk looks up the rule of the next function. */
static bool takes_rule_of_next_function(const place *at, bool *answer) {
    *answer = false;
    if (!may_be_in_table(at) || at->address != at->symbol->end)
        return true;
    const routine *function = routine_of(at->program, at->symbol);
    if (!function)
        return false;
    *answer = function->index_entry != INDEX_UNUSED;
    return true;
}

bool count_reliable_frames(const chain *frames, size_t *count) {
    *count = frames->count;
    if (frames->flags & SAMPLE_SCANNED || !frames->count || !may_be_in_table(&frames->at[0]))
        return true;
    size_t before_slip;
    if (!count_frames_before_slip(&frames->at[0], &before_slip))
        return false;
    if (before_slip != NO_SLIP)
        *count = MIN(*count, before_slip);
    for (size_t i = 1; i < *count; i++) {
        bool is_last_reliable;
        if (!takes_rule_of_next_function(&frames->at[i], &is_last_reliable))
            return false;
        if (is_last_reliable)
            *count = i + 1;
    }
    return true;
}
