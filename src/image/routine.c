#include "image/routine.h"

enum {
    /* Marks take a byte for each byte of code. A symbol above 4 MiB is taken for a damaged size,
     * or a label before a blob, and is not read. */
    LARGEST_ROUTINE = 1 << 22,
    /* A repeated target costs only memory, so only this many of the latest are checked for it.
     * Checking all would take quadratic time in a huge function. */
    RECENT_TARGETS = 16,
    /* How many symbols inside a function count as its entry points; a bound for the same reason. */
    INNER_ENTRY_LIMIT = 127,
    /* In bytes, over all instruction sets. The extremes are x86's `call eax` and
     * `call [r12 + offset32]`. */
    SHORTEST_CALL = 2,
    LONGEST_CALL = 8,
};

/* One pass over a function. */
typedef struct {
    const image *program;
    const symbol *function;
    routine *found;
    code_view code;
    const mapping *in_force; /* NULL if no mapping symbol comes before the function */
    uint64_t address;        /* of the next instruction */
    bool falls_through;      /* control can go on after the last instruction that is no padding */
    bool returns_by_stack;   /* an instruction pops the PC */
} code_pass;

/* NULL if it is not known. */
static const symbol *function_at(const code_pass *pass, uint64_t target) {
    return pass->program->relocatable ? NULL : image_symbol_at(pass->program, target);
}

static bool add_target(const code_pass *pass, id_list *targets, const symbol *target) {
    if (!target || target == pass->function)
        return true;
    id index = (id)(target - pass->program->symbols.at);
    size_t first_recent = targets->count - MIN(targets->count, RECENT_TARGETS);
    for (size_t i = first_recent; i < targets->count; i++)
        if (targets->at[i] == index)
            return true;
    return VEC_PUSH(targets, index);
}

static bool note_call(const code_pass *pass, uint64_t address) {
    const symbol *target = function_at(pass, address);
    if (!target)
        pass->found->calls_anywhere = true;
    return add_target(pass, &pass->found->calls, target);
}

static bool note_jump(const code_pass *pass, uint64_t address) {
    const symbol *target = function_at(pass, address);
    if (!target)
        pass->found->jumps_anywhere = true;
    return add_target(pass, &pass->found->jumps_to, target);
}

static bool note_flow(const code_pass *pass, const instruction *step) {
    routine *found = pass->found;
    /* A call that links through another register goes to a routine that saves the link register
     * for its caller. It is a part of this function, as the target of a jump is. */
    bool calls_saver = is_call(step->flow) && step->via != pass->program->rules->link_register;
    if (calls_saver)
        found->saves_link = true;
    if (calls_saver && step->flow == FLOW_CALL)
        found->saver = function_at(pass, step->target);
    switch (step->flow) {
    case FLOW_CALL:
        return calls_saver ? note_jump(pass, step->target) : note_call(pass, step->target);
    case FLOW_JUMP:
        return note_jump(pass, step->target);
    case FLOW_CALL_INDIRECT:
        found->calls_anywhere = true;
        return true;
    case FLOW_JUMP_INDIRECT:
        found->jumps_anywhere = true;
        return true;
    case FLOW_RETURN:
        found->returns = true;
        return true;
    case FLOW_TRAP_RETURN:
        found->returns_from_trap = true;
        return true;
    case FLOW_INVALID:
        found->is_sure = false;
        return true;
    default:
        return true;
    }
}

static void note_stack_access(routine *found, const arch *rules, const instruction *step) {
    if (has_register(step->stores, rules->link_register))
        found->saves_link = true;
    if (has_register(step->loads, rules->link_register))
        found->loads_link = true;
    if (has_register(step->stores, rules->frame_register))
        found->saves_frame = true;
}

static void note_move(routine *found, const arch *rules, const instruction *step) {
    bool is_from_sp = step->move.from == rules->stack_register;
    if (step->move.to == rules->frame_register && is_from_sp)
        found->sets_frame = true;
    if (step->move.to != rules->stack_register)
        return;
    if (is_from_sp && step->move.add < 0)
        found->lowers_sp = true;
    if (!is_from_sp && step->move.from != rules->frame_register)
        found->loads_sp = true;
}

/* Reads the instructions that start before `end`. */
static bool read_instructions(code_pass *pass, uint64_t end) {
    const arch *rules = pass->program->rules;
    routine *found = pass->found;
    while (pass->address < end) {
        instruction step = arch_decode(rules, &pass->code, pass->address);
        found->marks[pass->address - pass->function->start] = step.size;
        pass->address += step.size;
        if (step.stores || step.loads)
            note_stack_access(found, rules, &step);
        if (step.move.to != NO_REGISTER)
            note_move(found, rules, &step);
        if (step.loads && step.flow == FLOW_RETURN && step.via != rules->link_register)
            pass->returns_by_stack = true;
        if (!step.is_padding)
            pass->falls_through = step.flow == FLOW_NEXT || step.conditional;
        if (step.flow != FLOW_NEXT && !note_flow(pass, &step))
            return false;
    }
    return true;
}

/* Moves on to the mapping symbol in force at the pass's address. Returns where the next starts. */
static uint64_t follow_mappings(code_pass *pass) {
    if (!pass->in_force)
        return UINT64_MAX;
    const mapping *end = pass->program->mappings.at + pass->program->mappings.count;
    for (const mapping *next = pass->in_force + 1; next < end; next++) {
        if (next->start > pass->address)
            return next->start;
        pass->in_force = next;
        pass->code.thumb = next->content == MAPPING_THUMB;
    }
    return UINT64_MAX;
}

/* A mapping symbol of an earlier section says nothing about this one. */
static bool is_in_data(const code_pass *pass) {
    return pass->in_force && pass->in_force->content == MAPPING_DATA &&
           pass->in_force->start >= pass->code.start;
}

static bool read_code(code_pass *pass, uint64_t end) {
    while (pass->address < end) {
        uint64_t next_mapping = follow_mappings(pass);
        uint64_t stretch_end = MIN(end, next_mapping);
        if (is_in_data(pass)) {
            if (pass->address > pass->function->start) {
                pass->address = stretch_end;
                continue;
            }
            /* A function starts with an instruction, whatever the mapping symbols say. */
            stretch_end = pass->address + 1;
        }
        if (!read_instructions(pass, stretch_end))
            return false;
    }
    return true;
}

/* Assembly routines have entry points inside one another, and run into one another. */
static bool note_functions_run_into(const code_pass *pass, uint64_t end) {
    const image *program = pass->program;
    id_list *targets = &pass->found->jumps_to;
    size_t first = (size_t)(pass->function - program->symbols.at) + 1;
    size_t limit = MIN(program->symbols.count, first + INNER_ENTRY_LIMIT);
    for (size_t i = first; i < limit; i++) {
        uint64_t entry = program->symbols.at[i].start;
        if (entry >= end)
            break;
        if (!add_target(pass, targets, function_at(pass, entry)))
            return false;
    }
    if (!pass->falls_through)
        return true;
    return add_target(pass, targets, function_at(pass, end));
}

static bool read_routine(const image *program, const symbol *function, routine *found) {
    code_pass pass = {
        .program = program, .function = function, .found = found, .address = function->start};
    uint64_t size = function->end - function->start;
    if (size > LARGEST_ROUTINE || !image_code(program, function->start, &pass.code)) {
        found->jumps_anywhere = true;
        return true;
    }
    found->marks = calloc((size_t)size, 1);
    if (!found->marks)
        return false;
    found->index_entry = exception_index_entry(program, function->start);
    pass.in_force = image_mapping_at(program, function->start);
    /* What keeps the pass out of data is mapping symbols, or else the function's size. */
    found->is_sure = program->rules->has_literal_pools ? pass.in_force != NULL : function->sized;
    uint64_t end = MIN(function->end, pass.code.start + pass.code.size);
    if (!read_code(&pass, end))
        return false;
    /* lld's veneer for Thumb-1 writes its target over a word that it has pushed, and pops that:
     * push {r0, r1}    ldr r0, =target    str r0, [sp, #4]    pop {r0, pc} */
    if (pass.returns_by_stack && found->lowers_sp && !found->saves_link)
        found->jumps_anywhere = true;
    return note_functions_run_into(&pass, end);
}

routine *add_routine(image *program, const symbol *function) {
    if (!program->routines)
        program->routines = calloc(program->symbols.count, sizeof(routine *));
    if (!program->routines)
        return NULL;
    routine *found = calloc(1, sizeof *found);
    if (!found)
        return NULL;
    program->routines[function - program->symbols.at] = found;
    return read_routine(program, function, found) ? found : NULL;
}

void routines_free(image *program) {
    if (!program->routines)
        return;
    for (size_t i = 0; i < program->symbols.count; i++) {
        routine *known = program->routines[i];
        if (!known)
            continue;
        free(known->marks);
        free(known->entry_paths);
        free(known->jumps_to.at);
        free(known->calls.at);
        free(known);
    }
    free(program->routines);
}

/* Whether the pass over a function, which was sure, allows this instruction. */
static bool may_be_instruction(const symbol *function, const routine *known, uint64_t start,
                               uint8_t size) {
    if (start < function->start) /* A label without a size may lie inside an instruction. */
        return !function->sized;
    return (known->marks[start - function->start] & MARK_SIZE) == size;
}

bool call_before(image *program, uint64_t address, instruction *call) {
    code_view code;
    if (!image_code(program, address - 1, &code)) {
        *call = (instruction){.flow = FLOW_INVALID};
        return true;
    }
    *call = (instruction){.flow = FLOW_NEXT};
    const symbol *function = image_symbol_at(program, address - 1);
    const routine *known = function ? routine_of(program, function) : NULL;
    if (function && !known)
        return false;

    bool is_sure = known && known->is_sure;
    uint64_t longest = MIN(LONGEST_CALL, address - code.start);
    for (uint64_t size = SHORTEST_CALL; size <= longest; size++) {
        uint64_t start = address - size;
        if (is_sure && !may_be_instruction(function, known, start, (uint8_t)size))
            continue;
        instruction step = arch_decode(program->rules, &code, start);
        if (step.size != size || !is_call(step.flow))
            continue;
        *call = step;
        /* Out of step with the instructions, a target may be an accident. */
        if (program->relocatable || !is_sure)
            call->flow = FLOW_CALL_INDIRECT;
        /* Only one of the marked instructions ends here. */
        if (is_sure && function->sized)
            break;
    }
    return true;
}
