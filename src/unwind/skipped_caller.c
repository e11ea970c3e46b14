#include "unwind/skipped_caller.h"

#include "image/routine.h"

/* How one function can lead to the inner frame. */
typedef struct {
    bool directly; /* by a call of its own */
    bool through_others;
    bool perhaps; /* by way of a pointer */
} function_ways;

/* The function that the outer frame calls, and those that it may have jumped on to. */
static bool list_candidates(const place *outer, const place *inner, function_list *candidates) {
    candidates->count = 0;
    if (outer->program != inner->program)
        return true;
    instruction call;
    if (!call_before(outer->program, outer->address, &call))
        return false;
    if (call.flow != FLOW_CALL)
        return true;
    const symbol *called = image_symbol_at(outer->program, call.target);
    return called ? functions_entered(outer->program, called, candidates) : true;
}

/* Adds the ways that start with a call to `called`. */
static bool add_ways(const place *inner, const symbol *called, skip_rule rule,
                     function_ways *ways) {
    reach answer;
    if (!function_reach(inner->program, called, inner->symbol, NO_MISSING_FRAMES, &answer))
        return false;
    if (answer == REACH_YES) {
        ways->directly = true;
        return true;
    }
    const routine *between = routine_of(inner->program, called);
    if (!between)
        return false;
    bool can_be_skipped =
        rule == SKIPS_ANY_FUNCTION || !between->sets_frame || between->jumps_to.count;
    unsigned more_calls = MISSING_LIBRARY_FRAMES - 1;
    if (can_be_skipped &&
        !function_reach(inner->program, called, inner->symbol, more_calls, &answer))
        return false;
    if (answer == REACH_YES)
        ways->through_others = true;
    if (answer == REACH_MAYBE)
        ways->perhaps = true;
    return true;
}

static bool find_ways(const place *inner, const symbol *candidate, skip_rule rule,
                      function_ways *ways) {
    const routine *known = routine_of(inner->program, candidate);
    if (!known)
        return false;
    *ways = (function_ways){.perhaps = known->calls_anywhere};
    for (size_t i = 0; i < known->calls.count; i++)
        if (!add_ways(inner, &inner->program->symbols.at[known->calls.at[i]], rule, ways))
            return false;
    return true;
}

/* The place in `caller` from which it has called `inner`. */
static bool find_call_site(const place *inner, const symbol *caller, place *site) {
    image *program = inner->program;
    *site = place_in_function(program, caller, caller->start, AS_PC);
    const routine *known = routine_of(program, caller);
    if (!known)
        return false;
    code_view code;
    if (!known->marks || !image_code(program, caller->start, &code))
        return true;
    uint64_t return_address = 0;
    unsigned calls = 0;
    for (uint64_t address = caller->start; address < caller->end; address++) {
        if (!(known->marks[address - caller->start] & MARK_SIZE))
            continue;
        instruction step = arch_decode(program->rules, &code, address);
        reach answer;
        if (!call_reach(program, &step, inner->symbol, NO_MISSING_FRAMES, &answer))
            return false;
        if (answer == REACH_YES) {
            return_address = address + step.size;
            calls++;
        }
    }
    if (calls == 1)
        *site = place_in_function(program, caller, return_address, AS_RETURN_ADDRESS);
    return true;
}

/* The candidates that have some way to the inner frame. */
typedef struct {
    unsigned count;
    const symbol *last;
    bool is_direct; /* the last has no known way but a call of its own */
} caller_choice;

static void add_choice(caller_choice *choice, const symbol *candidate, function_ways ways) {
    *choice = (caller_choice){.count = choice->count + 1,
                              .last = candidate,
                              .is_direct = ways.directly && !ways.through_others};
}

static bool describe_way(const place *inner, caller_choice choice, skipped_way *way) {
    if (choice.count != 1) {
        way->kind = choice.count ? WAY_UNKNOWN : WAY_NONE;
        return true;
    }
    if (choice.is_direct) {
        way->kind = WAY_COMPLETE;
        return find_call_site(inner, choice.last, &way->caller);
    }
    way->kind = WAY_IN_PART;
    way->caller = place_in_function(inner->program, choice.last, choice.last->start, AS_PC);
    return true;
}

bool find_skipped_caller(const place *outer, const place *inner, skip_rule rule, skipped_way *way) {
    function_list candidates;
    if (!list_candidates(outer, inner, &candidates))
        return false;
    caller_choice by_calls = {0};
    caller_choice by_pointers = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        function_ways ways;
        if (!find_ways(inner, candidates.at[i], rule, &ways))
            return false;
        if (ways.directly || ways.through_others)
            add_choice(&by_calls, candidates.at[i], ways);
        else if (ways.perhaps)
            add_choice(&by_pointers, candidates.at[i], ways);
    }
    return describe_way(inner, by_calls.count ? by_calls : by_pointers, way);
}

bool find_saved_function(const place *outer, const place *leaf, skipped_way *way) {
    function_list candidates;
    if (!list_candidates(outer, leaf, &candidates))
        return false;
    caller_choice choice = {0};
    for (size_t i = 0; i < candidates.count; i++) {
        const routine *known = routine_of(leaf->program, candidates.at[i]);
        if (!known)
            return false;
        if (!known->saver)
            continue;
        reach answer;
        if (!function_reach(leaf->program, known->saver, leaf->symbol, NO_MISSING_FRAMES, &answer))
            return false;
        if (answer == REACH_YES)
            add_choice(&choice, candidates.at[i], (function_ways){.directly = true});
    }
    return describe_way(leaf, choice, way);
}
