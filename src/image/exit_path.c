/* Runs instructions on values that are known only in terms of the registers at the start. */
#include "image/exit_path.h"

/* These limits bound the time and memory of a search. One that meets a limit may miss a rule. */
enum {
    /* Only the link register and the frame pointer are remembered, and a function stores each of
     * them once or twice. */
    STORE_LIMIT = 16,
    /* Room for a prologue or an epilogue that moves 16 registers one at a time, and SP. */
    STRAIGHT_STEPS = 24,
    /* Instructions on all paths together. It is below VISITED_BITS, so that set never fills. */
    SEARCH_STEPS = 3000,
    /* Branches whose other way is still to be tried. Each holds a copy of all registers. */
    BRANCH_LIMIT = 48,
    /* One bit for each halfword of 8 KiB of code. Addresses that are further apart share bits. */
    VISITED_BITS = 4096,
};

/* base + offset, where `base` is a register at the start; or the stack word at that address. */
typedef struct {
    uint8_t base; /* NO_REGISTER if the value is unknown */
    bool is_loaded;
    int32_t offset;
} value;

static const value unknown = {.base = NO_REGISTER};

typedef struct {
    value address, content;
} stored_word;

/* One way through the code, and what it has done so far. */
typedef struct {
    uint64_t address; /* of its next instruction */
    value registers[ARCH_REGISTER_LIMIT];
    stored_word stores[STORE_LIMIT];
    size_t store_count;
} code_path;

static void start_path(code_path *path, uint64_t address) {
    path->address = address;
    path->store_count = 0;
    for (unsigned number = 0; number < ARCH_REGISTER_LIMIT; number++)
        path->registers[number] = (value){.base = (uint8_t)number};
}

static value register_value(const code_path *path, unsigned number) {
    return number < ARCH_REGISTER_LIMIT ? path->registers[number] : unknown;
}

static value plus(value start, int64_t add) {
    if (start.is_loaded && add)
        return unknown;
    int64_t offset = start.offset + add;
    if (offset < INT32_MIN || offset > INT32_MAX)
        return unknown;
    start.offset = (int32_t)offset;
    return start;
}

static value load(const code_path *path, value address) {
    for (size_t count = path->store_count; count > 0; count--) {
        const stored_word *latest = &path->stores[count - 1];
        if (latest->address.base == address.base && latest->address.offset == address.offset)
            return latest->content;
    }
    if (address.is_loaded)
        return unknown;
    return (value){.base = address.base, .is_loaded = true, .offset = address.offset};
}

static void store(code_path *path, const arch *rules, unsigned number, value address) {
    if (number != rules->link_register && number != rules->frame_register)
        return;
    if (path->store_count == STORE_LIMIT)
        return;
    path->stores[path->store_count] =
        (stored_word){.address = address, .content = path->registers[number]};
    path->store_count++;
}

/* The register of a set, which is not empty, that has the first stack word. */
static unsigned first_register(const instruction *step, uint32_t set) {
    if (step->highest_first)
        return (unsigned)(ARCH_REGISTER_LIMIT - 1 - __builtin_clz(set));
    return (unsigned)__builtin_ctz(set);
}

static void access_stack(code_path *path, const image *program, const instruction *step) {
    int word_size = program->wide ? 8 : 4;
    value address = plus(path->registers[program->rules->stack_register], step->slot);
    uint32_t left = step->loads | step->stores;
    while (left) {
        unsigned number = first_register(step, left);
        if (step->loads)
            path->registers[number] = load(path, address);
        else
            store(path, program->rules, number, address);
        left &= ~(1U << number);
        address = plus(address, word_size);
    }
}

static void execute(code_path *path, const image *program, const instruction *step) {
    if (step->loads || step->stores)
        access_stack(path, program, step);
    if (step->move.to < ARCH_REGISTER_LIMIT)
        path->registers[step->move.to] =
            plus(register_value(path, step->move.from), step->move.add);
    if (is_call(step->flow) && step->via < ARCH_REGISTER_LIMIT)
        path->registers[step->via] = unknown;
}

/* `top` is SP after the return. */
static saved_rule where_saved(value found, value top) {
    if (found.is_loaded && found.base == top.base) {
        int64_t from_top = (int64_t)found.offset - top.offset;
        return (saved_rule){.where = SAVED_ON_STACK, .value = (int32_t)from_top};
    }
    bool is_plain_register = !found.is_loaded && !found.offset && found.base != NO_REGISTER;
    return (saved_rule){.where = is_plain_register ? SAVED_IN_REGISTER : SAVED_NOWHERE,
                        .value = found.base};
}

/* Whether `step`, which has been executed, returns to an address that a rule can find. */
static bool rule_at_return(const code_path *path, const arch *rules, const instruction *step,
                           frame_rule *rule) {
    if (step->flow != FLOW_RETURN && step->flow != FLOW_JUMP_INDIRECT)
        return false;
    value top = path->registers[rules->stack_register];
    if (top.is_loaded || top.base == NO_REGISTER)
        return false;
    value target = register_value(path, step->via);
    /* Thumb-1 may pop its return address into a low register, and jump through that. */
    bool was_popped = target.is_loaded && target.offset < top.offset;
    if (step->flow == FLOW_JUMP_INDIRECT && !was_popped)
        return false;
    *rule = (frame_rule){.base_register = top.base,
                         .base_offset = top.offset,
                         .return_address = where_saved(target, top),
                         .frame_pointer = where_saved(path->registers[rules->frame_register], top)};
    return rule->return_address.where != SAVED_NOWHERE;
}

/* Whether the instruction after the one at `address` can run next. */
static bool goes_on_after(const image *program, uint64_t address, const instruction *step) {
    if (!is_call(step->flow))
        return step->flow == FLOW_NEXT || step->conditional;
    /* A routine that saves registers leaves SP changed. */
    if (step->via != program->rules->link_register)
        return false;
    /* After a call that never returns come data, or the next function. */
    uint64_t next = address + step->size;
    const mapping *in_force = image_mapping_at(program, next);
    if (in_force && in_force->content == MAPPING_DATA)
        return false;
    return image_symbol_at(program, next) == image_symbol_at(program, address);
}

/* A depth-first search. The last of its paths is being followed, and the others wait. */
typedef struct {
    code_path paths[BRANCH_LIMIT];
    size_t path_count;
    uint8_t visited[VISITED_BITS / 8];
} path_search;

/* Returns whether it is the first. */
static bool note_visit(path_search *search, uint64_t address) {
    size_t number = (size_t)(address / 2 % VISITED_BITS);
    uint8_t *byte = &search->visited[number / 8];
    uint8_t mask = (uint8_t)(1U << (number % 8));
    bool is_first = !(*byte & mask);
    *byte |= mask;
    return is_first;
}

/* Moves the last path past `step`. At a conditional jump the target is tried first. */
static void advance(path_search *search, const image *program, const instruction *step) {
    code_path *path = &search->paths[search->path_count - 1];
    bool jumps = step->flow == FLOW_JUMP;
    if (!goes_on_after(program, path->address, step)) {
        if (jumps)
            path->address = step->target;
        else
            search->path_count--;
        return;
    }
    path->address += step->size;
    if (jumps && search->path_count < BRANCH_LIMIT) {
        code_path *taken = &search->paths[search->path_count];
        *taken = *path;
        taken->address = step->target;
        search->path_count++;
    }
}

/* Whether `step`, which has been executed, ends an epilogue by a jump to another function. */
static bool is_tail_call(const code_path *path, const image *program, const instruction *step) {
    if (step->flow != FLOW_JUMP || step->conditional)
        return false;
    const symbol *target = image_symbol_at(program, step->target);
    return target && target->start == step->target &&
           target != image_symbol_at(program, path->address);
}

bool rule_from_exit_path(const image *program, uint64_t address, bool straight_only,
                         frame_rule *rule) {
    const arch *rules = program->rules;
    code_view code;
    if (rules->link_register == NO_REGISTER || !image_code(program, address, &code))
        return false;
    path_search search; /* The paths are large, so each is set only when it starts. */
    memset(search.visited, 0, sizeof search.visited);
    start_path(&search.paths[0], address);
    search.path_count = 1;

    unsigned step_limit = straight_only ? STRAIGHT_STEPS : SEARCH_STEPS;
    for (unsigned steps = 0; steps < step_limit && search.path_count; steps++) {
        code_path *path = &search.paths[search.path_count - 1];
        if (!note_visit(&search, path->address)) {
            search.path_count--;
            continue;
        }
        instruction step = arch_decode(rules, &code, path->address);
        execute(path, program, &step);
        if (rule_at_return(path, rules, &step, rule))
            return true;
        if (straight_only && !is_straight(&step))
            return false;
        /* The callee may be a helper that ends the frame, so its way out counts too. */
        if (straight_only && is_tail_call(path, program, &step)) {
            straight_only = false;
            step_limit = SEARCH_STEPS;
        }
        advance(&search, program, &step);
    }
    return false;
}
