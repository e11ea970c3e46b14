#include "image/direct_calls.h"

#include "image/routine.h"

static bool lists(const id_list *targets, id wanted) {
    for (size_t i = 0; i < targets->count; i++)
        if (targets->at[i] == wanted)
            return true;
    return false;
}

static bool list_calls_in(image *program, const symbol *caller, const symbol *function,
                          word_list *return_addresses) {
    const routine *known = routine_of(program, caller);
    if (!known)
        return false;
    if (!known->is_sure || !lists(&known->calls, (id)(function - program->symbols.at)))
        return true;
    code_view code;
    if (!image_code(program, caller->start, &code))
        return true;
    uint64_t thumb_bit = code.thumb ? 1 : 0;
    for (uint64_t address = caller->start; address < caller->end; address++) {
        if (!(known->marks[address - caller->start] & MARK_SIZE))
            continue;
        instruction step = arch_decode(program->rules, &code, address);
        if (step.flow != FLOW_CALL || image_symbol_at(program, step.target) != function)
            continue;
        if (!VEC_PUSH(return_addresses, (address + step.size + program->offset) | thumb_bit))
            return false;
    }
    return true;
}

bool list_direct_calls(image *program, const symbol *function, word_list *return_addresses) {
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *caller = &program->symbols.at[i];
        if (!names_code(program, caller))
            continue;
        if (!list_calls_in(program, caller, function, return_addresses))
            return false;
    }
    return true;
}
