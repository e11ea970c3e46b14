#include "image/exit_path.h"

enum {
    REGISTER_COUNT = 32,
    STORE_LIMIT = 16,
    STRAIGHT_STEPS = 24,
    SEARCH_STEPS = 3000,
    BRANCH_LIMIT = 48,
    VISITED_BITS = 4096
};

/* In terms of the registers at the start: base + offset, or the stack word at that address. */
typedef struct {
    uint8_t base;
    bool is_loaded;
    int32_t offset;
} value;

static const value unknown = {NO_REGISTER, false, 0};

typedef struct {
    uint64_t address;
    value registers[REGISTER_COUNT];
    struct {
        value address, content;
    } stores[STORE_LIMIT];
    size_t store_count;
} machine;

static value plus(value start, int64_t add) {
    int64_t offset = start.offset + add;
    if ((start.is_loaded && add) || offset != (int32_t)offset)
        return unknown;
    return (value){start.base, start.is_loaded, (int32_t)offset};
}

static value load(const machine *state, value address) {
    for (size_t i = state->store_count; i-- > 0;)
        if (state->stores[i].address.base == address.base &&
            state->stores[i].address.offset == address.offset)
            return state->stores[i].content;
    return address.is_loaded ? unknown : (value){address.base, true, address.offset};
}

static void execute(machine *state, const image *program, const instruction *step) {
    const arch *rules = program->rules;
    value slot = plus(state->registers[rules->stack_register], step->slot);
    for (uint32_t left = step->loads | step->stores; left; left &= left - 1) {
        int number = __builtin_ctz(left);
        bool matters = number == rules->link_register || number == rules->frame_register;
        if (step->loads) {
            state->registers[number] = load(state, slot);
        } else if (matters && state->store_count < STORE_LIMIT) {
            state->stores[state->store_count].address = slot;
            state->stores[state->store_count++].content = state->registers[number];
        }
        slot = plus(slot, program->wide ? 8 : 4);
    }
    if (step->move.to < REGISTER_COUNT)
        state->registers[step->move.to] =
            step->move.from < REGISTER_COUNT
                ? plus(state->registers[step->move.from], step->move.add)
                : unknown;
    if (is_call(step->flow) && step->via < REGISTER_COUNT)
        state->registers[step->via] = unknown;
}

static saved_rule rule_of(value found, value top) {
    if (found.is_loaded && found.base == top.base)
        return (saved_rule){SAVED_ON_STACK, (int32_t)((int64_t)found.offset - top.offset)};
    return (saved_rule){found.is_loaded || found.offset || found.base == NO_REGISTER
                            ? SAVED_NOWHERE
                            : SAVED_IN_REGISTER,
                        found.base};
}

static bool returns(const machine *state, const arch *rules, const instruction *step,
                    frame_rule *rule) {
    value top = state->registers[rules->stack_register],
          target = step->via < REGISTER_COUNT ? state->registers[step->via] : unknown;
    /* Thumb-1 may pop its return address into a low register, and jump through that. */
    bool is_popped =
        step->flow == FLOW_JUMP_INDIRECT && target.is_loaded && target.offset < top.offset;
    if ((step->flow != FLOW_RETURN && !is_popped) || top.is_loaded || top.base == NO_REGISTER)
        return false;
    *rule = (frame_rule){top.base, top.offset, rule_of(target, top),
                         rule_of(state->registers[rules->frame_register], top)};
    return rule->return_address.where != SAVED_NOWHERE;
}

/* After a call that never returns come data, or the next function. */
static bool goes_on_after(const image *program, uint64_t address, const instruction *step) {
    if (!is_call(step->flow))
        return step->flow == FLOW_NEXT || step->conditional;
    const mapping *mark = image_mapping_at(program, address + step->size);
    return step->via == program->rules->link_register &&
           image_symbol_at(program, address + step->size) == image_symbol_at(program, address) &&
           !(mark && mark->content == 'd');
}

static bool is_first_visit(uint8_t *visited, uint64_t address) {
    size_t bit = (size_t)(address / 2 % VISITED_BITS);
    bool is_first = !(visited[bit / 8] >> bit % 8 & 1);
    visited[bit / 8] |= (uint8_t)(1 << bit % 8);
    return is_first;
}

static machine machine_at(uint64_t address) {
    machine state = {.address = address};
    for (int number = 0; number < REGISTER_COUNT; number++)
        state.registers[number] = (value){(uint8_t)number, false, 0};
    return state;
}

bool stack_used_before(const image *program, uint64_t entry, uint64_t address, int32_t *bytes) {
    machine state = machine_at(entry);
    code_view code;
    if (!image_code(program, entry, &code))
        return false;
    for (unsigned steps = STRAIGHT_STEPS; steps && state.address != address; steps--) {
        instruction step = arch_decode(program->rules, &code, state.address);
        if (step.conditional || (step.flow != FLOW_NEXT && step.flow != FLOW_JUMP))
            return false;
        execute(&state, program, &step);
        state.address = step.flow == FLOW_JUMP ? step.target : state.address + step.size;
    }
    value sp = state.registers[program->rules->stack_register];
    *bytes = sp.offset > INT32_MIN ? -sp.offset : 0;
    return state.address == address && sp.base == program->rules->stack_register && !sp.is_loaded;
}

bool rule_from_exit_path(const image *program, uint64_t address, bool straight_only,
                         frame_rule *rule) {
    machine paths[BRANCH_LIMIT], *state = paths;
    uint8_t visited[VISITED_BITS / 8] = {0};
    code_view code;
    if (program->rules->link_register == NO_REGISTER || !image_code(program, address, &code))
        return false;
    *state = machine_at(address);
    for (unsigned steps = straight_only ? STRAIGHT_STEPS : SEARCH_STEPS; steps; steps--) {
        instruction step = is_first_visit(visited, state->address)
                               ? arch_decode(program->rules, &code, state->address)
                               : (instruction){.flow = FLOW_INVALID, .move.to = NO_REGISTER};
        execute(state, program, &step);
        if (returns(state, program->rules, &step, rule))
            return true;
        if (straight_only &&
            (step.conditional || (step.flow != FLOW_NEXT && step.flow != FLOW_JUMP)))
            return false;
        bool goes_on = goes_on_after(program, state->address, &step);
        state->address += step.size;
        if (step.flow == FLOW_JUMP && goes_on && state + 1 < paths + BRANCH_LIMIT) {
            state[1] = *state;
            state++->address = step.target;
        } else if (step.flow == FLOW_JUMP && !goes_on) {
            state->address = step.target;
        } else if (!goes_on) {
            if (state == paths)
                break;
            state--;
        }
    }
    return false;
}
