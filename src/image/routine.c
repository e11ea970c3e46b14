#include "image/routine.h"

enum { LARGEST_ROUTINE = 1 << 22, SEARCH_LIMIT = 128 };

static bool add_edge(const image *program, const symbol *from, uint64_t target, id_list *edges,
                     bool *anywhere) {
    const symbol *to = program->relocatable ? NULL : image_symbol_at(program, target);
    *anywhere |= !to;
    if (!to || to == from)
        return true;
    id index = (id)(to - program->symbols.at);
    for (size_t i = edges->count - MIN(edges->count, 16); i < edges->count; i++)
        if (edges->at[i] == index)
            return true;
    return VEC_PUSH(edges, index);
}

static bool note_instruction(const image *program, const symbol *function, const instruction *step,
                             routine *facts) {
    const arch *rules = program->rules;
    /* A call that links through another register saves the link register for its caller. */
    bool is_millicode = is_call(step->flow) && step->via != rules->link_register;
    facts->is_sure &= step->flow != FLOW_INVALID;
    facts->jumps_anywhere |= step->flow == FLOW_JUMP_INDIRECT;
    facts->calls_anywhere |= step->flow == FLOW_CALL_INDIRECT;
    facts->returns_from_trap |= step->flow == FLOW_TRAP_RETURN;
    facts->saves_link |= is_millicode || has_register(step->stores, rules->link_register);
    facts->sets_frame |=
        step->move.to == rules->frame_register && step->move.from == rules->stack_register;
    if (step->flow == FLOW_CALL && !is_millicode)
        return add_edge(program, function, step->target, &facts->calls, &facts->calls_anywhere);
    return (step->flow != FLOW_JUMP && step->flow != FLOW_CALL) ||
           add_edge(program, function, step->target, &facts->jumps_to, &facts->jumps_anywhere);
}

static bool is_padding(const code_view *code, uint64_t address, const instruction *step) {
    const uint8_t *bytes = code->bytes + (address - code->start);
    return code->thumb && step->size == 2 &&
           ((bytes[0] == 0 && bytes[1] == 0xbf) || (bytes[0] == 0xc0 && bytes[1] == 0x46));
}

static bool sweep(const image *program, const symbol *function, code_view code, routine *facts) {
    const mapping *mark = image_mapping_at(program, function->start),
                  *last_mark = mark ? &program->mappings.at[program->mappings.count - 1] : NULL;
    uint64_t address = function->start, end = MIN(function->end, code.start + code.size);
    bool falls_through = false;
    /* Arm code holds literals, which only mapping symbols tell from instructions. */
    facts->is_sure = program->rules->has_thumb_bit ? mark != NULL : function->sized;
    while (address < end) {
        while (mark != last_mark && mark[1].start <= address)
            code.thumb = (++mark)->content == 't';
        if (mark && mark->content == 'd' && mark->start >= code.start &&
            address > function->start) {
            address = mark == last_mark ? end : mark[1].start;
            continue;
        }
        instruction step = arch_decode(program->rules, &code, address);
        if (!note_instruction(program, function, &step, facts))
            return false;
        facts->marks[address - function->start] = step.size;
        if (!is_padding(&code, address, &step))
            falls_through = step.flow == FLOW_NEXT || step.conditional;
        address += step.size;
    }
    bool unused = false;
    /* Assembly routines run into one another, and have entry points inside one another. */
    const symbol *after = function + 1, *last = program->symbols.at + program->symbols.count;
    for (; after < last && after->start < end && after - function < SEARCH_LIMIT; after++)
        if (!add_edge(program, function, after->start, &facts->jumps_to, &unused))
            return false;
    return !falls_through || add_edge(program, function, end, &facts->jumps_to, &unused);
}

routine *routine_of(image *program, const symbol *function) {
    if (!program->routines &&
        !(program->routines = calloc(program->symbols.count, sizeof(routine *))))
        return NULL;
    routine **slot = &program->routines[function - program->symbols.at];
    if (*slot)
        return *slot;
    routine *facts = *slot = calloc(1, sizeof *facts);
    code_view code;
    if (!facts)
        return NULL;
    if (function->end - function->start > LARGEST_ROUTINE ||
        !image_code(program, function->start, &code)) {
        facts->jumps_anywhere = true;
        return facts;
    }
    facts->marks = calloc((size_t)(function->end - function->start), 1);
    return facts->marks && sweep(program, function, code, facts) ? facts : NULL;
}

void routines_free(image *program) {
    for (size_t i = 0; program->routines && i < program->symbols.count; i++) {
        routine *facts = program->routines[i];
        if (!facts)
            continue;
        free(facts->marks);
        free(facts->jumps_to.at);
        free(facts->calls.at);
        free(facts);
    }
    free(program->routines);
}

bool call_before(image *program, uint64_t address, instruction *call) {
    code_view code;
    *call = (instruction){.flow = FLOW_INVALID};
    if (!image_code(program, address - 1, &code))
        return true;
    const symbol *function = image_symbol_at(program, address - 1);
    const routine *facts = function ? routine_of(program, function) : NULL;
    if (function && !facts)
        return false;
    call->flow = FLOW_NEXT;
    for (uint8_t size = 2; size <= 8 && size <= address - code.start; size++) {
        uint64_t start = address - size;
        if (facts && facts->is_sure && start >= function->start
                ? (facts->marks[start - function->start] & MARK_SIZE) != size
                : facts && facts->is_sure && function->sized)
            continue;
        instruction found = arch_decode(program->rules, &code, start);
        if (found.size != size || !is_call(found.flow))
            continue;
        *call = found;
        /* Out of step with the instructions, a target may be an accident. */
        if (program->relocatable || !facts || !facts->is_sure)
            call->flow = FLOW_CALL_INDIRECT;
    }
    return true;
}

typedef struct {
    struct {
        const symbol *function;
        unsigned calls;
    } queue[SEARCH_LIMIT];
    size_t count;
    bool overflowed;
} search;

static void enqueue(search *state, const image *program, const id_list *edges, unsigned calls) {
    for (size_t i = 0; i < edges->count; i++) {
        const symbol *next = &program->symbols.at[edges->at[i]];
        size_t at = 0;
        while (at < state->count &&
               (state->queue[at].function != next || state->queue[at].calls > calls))
            at++;
        if (at == SEARCH_LIMIT)
            state->overflowed = true;
        if (at < state->count || at == SEARCH_LIMIT)
            continue;
        state->queue[state->count].function = next;
        state->queue[state->count++].calls = calls;
    }
}

bool call_reach(image *program, const instruction *call, const symbol *function,
                unsigned more_calls, reach *answer) {
    search state;
    state.queue[0].function =
        call->flow == FLOW_CALL ? image_symbol_at(program, call->target) : NULL;
    state.queue[0].calls = 0;
    state.count = state.queue[0].function != NULL;
    state.overflowed = !state.count;
    for (size_t i = 0; i < state.count; i++) {
        const symbol *visited = state.queue[i].function;
        unsigned calls = state.queue[i].calls;
        *answer = REACH_YES;
        if (visited == function)
            return true;
        const routine *facts = routine_of(program, visited);
        if (!facts)
            return false;
        state.overflowed |= facts->jumps_anywhere || (facts->calls_anywhere && calls < more_calls);
        enqueue(&state, program, &facts->jumps_to, calls);
        if (calls < more_calls)
            enqueue(&state, program, &facts->calls, calls + 1);
    }
    *answer = state.overflowed ? REACH_MAYBE : REACH_NO;
    return true;
}
