#include "unwind/other_world.h"

#include "image/routine.h"
#include "unwind/prune.h"

/* Secure code is called through a pointer, through the linker's veneer, or at an address outside
 * the image. For each of these, the code cannot show where the call leads. */
static bool search_function(image *program, const symbol *function, world_call *found) {
    const routine *known = routine_of(program, function);
    if (!known)
        return false;
    if (!known->marks)
        return true;
    for (uint64_t address = function->start; address < function->end; address++) {
        uint64_t size = known->marks[address - function->start] & MARK_SIZE;
        if (size == 0)
            continue;
        instruction call;
        if (!call_before(program, address + size, &call))
            return false;
        if (!is_call(call.flow))
            continue;
        reach answer;
        if (!call_reach(program, &call, function, NO_MISSING_FRAMES, &answer))
            return false;
        if (answer != REACH_MAYBE)
            continue;
        if (found->address) {
            found->is_one_of_several = true;
            continue;
        }
        found->address = address + program->offset;
        found->return_address = found->address + size;
    }
    return true;
}

bool find_call_to_secure_world(const image_list *images, uint64_t outer_return_address,
                               world_call *found) {
    *found = (world_call){0};
    place outer = locate(images, outer_return_address, AS_RETURN_ADDRESS);
    if (!outer.program)
        return true;
    instruction call;
    if (!call_before(outer.program, outer.address, &call))
        return false;
    const symbol *called =
        call.flow == FLOW_CALL ? image_symbol_at(outer.program, call.target) : NULL;
    if (!called)
        return true;
    function_list entered;
    if (!functions_entered(outer.program, called, &entered))
        return false;
    for (size_t i = 0; i < entered.count; i++)
        if (!search_function(outer.program, entered.at[i], found))
            return false;
    return true;
}

/* Makes `supposed` the chain that has the candidate at `index` next to the call into secure code,
 * or leaves it empty if there is no such call. */
static bool suppose_caller(const image_list *images, const chain *frames, size_t index,
                           chain *supposed) {
    supposed->count = 0;
    world_call call;
    if (!find_call_to_secure_world(images, frames->at[index].raw, &call))
        return false;
    if (!call.address)
        return true;
    size_t rest = frames->count - index;
    supposed->flags = frames->flags;
    supposed->at[0] = locate(images, call.return_address, AS_RETURN_ADDRESS);
    memcpy(supposed->at + 1, frames->at + index, rest * sizeof *frames->at);
    supposed->count = 1 + rest;
    return prune_scan(supposed);
}

/* A stale candidate's callers have been overwritten, so its chain ends before the last candidate.
 */
static bool choose_caller(const image_list *images, chain *frames, chain *supposed) {
    uint64_t root = frames->at[frames->count - 1].raw;
    size_t end = MIN(frames->count, 1 + MOST_STALE_WORDS);
    for (size_t index = 1; index < end; index++) {
        if (!suppose_caller(images, frames, index, supposed))
            return false;
        if (supposed->count > 0 && supposed->at[supposed->count - 1].raw == root) {
            memcpy(frames->at, supposed->at, supposed->count * sizeof *frames->at);
            frames->count = supposed->count;
            return true;
        }
    }
    frames->count = 0;
    return true;
}

static bool replace_secure_world(const image_list *images, chain *frames) {
    chain supposed;
    if (!chain_init(&supposed))
        return false;
    bool ok = choose_caller(images, frames, &supposed);
    chain_free(&supposed);
    return ok;
}

bool keep_callers_of_other_world(const image_list *images, chain *frames) {
    bool is_idle_handler_stack = frames->count == 1 && (frames->flags & SAMPLE_INTERRUPT);
    bool knows_return_address =
        (frames->flags & SAMPLE_UNWOUND) || frames->at[0].raw == PC_IN_NON_SECURE_WORLD;
    if (knows_return_address)
        chain_remove(frames, 0);
    else if (!replace_secure_world(images, frames))
        return false;

    /* Only a handler of the other state has no caller in this one. */
    if (frames->count == 0 && !is_idle_handler_stack)
        frames->flags |= SAMPLE_TRUNCATED;
    return true;
}
