#include "unwind/link_worth.h"

#include "image/exit_path.h"
#include "image/routine.h"

enum {
    /* An answer is kept in the PC's mark, in the bits above MARK_SIZE. */
    WORTH_SHIFT = 4,
    /* These two bound the time and memory of a search, which may be going round a loop. One that
     * meets a limit leaves the answer to CFI. */
    SEARCH_STEPS = 400,
    BRANCH_LIMIT = 32,
};
_Static_assert(MARK_SIZE >> WORTH_SHIFT == 0, "the answer must not overlap the size");

/* What an instruction that is still to run shows; LINK_IRRELEVANT if nothing. */
static link_worth worth_shown_by(const arch *rules, const instruction *step, bool is_reloaded) {
    /* The frame is taken down, or a call relies on it: it stands now. */
    if (has_register(step->loads, rules->frame_register))
        return LINK_REDUNDANT;
    if (is_call(step->flow)) {
        bool calls_saving_routine = step->via != rules->link_register;
        return calls_saving_routine ? LINK_NEEDED : LINK_REDUNDANT;
    }
    /* The frame is yet to be built. */
    if (has_register(step->stores, rules->link_register))
        return LINK_NEEDED;
    if (step->move.to == rules->frame_register && step->move.from == rules->stack_register)
        return LINK_NEEDED;
    if (step->flow == FLOW_RETURN)
        return is_reloaded ? LINK_UNDECIDED : LINK_NEEDED;
    return LINK_IRRELEVANT;
}

typedef struct {
    uint64_t function_start;
    uint64_t address;                /* of the next instruction */
    uint64_t branches[BRANCH_LIMIT]; /* targets that are still to be tried */
    size_t branch_count;
} forward_search;

/* Moves past `step`, and out of a loop if there is a way. False when no way is left. */
static bool advance(forward_search *search, const instruction *step) {
    bool jumps = step->flow == FLOW_JUMP;
    bool loops = jumps && step->target <= search->address && step->target >= search->function_start;
    if (step->conditional && !loops && search->branch_count < BRANCH_LIMIT) {
        search->branches[search->branch_count] = step->target;
        search->branch_count++;
    }
    if (step->flow == FLOW_NEXT || step->conditional) {
        search->address += step->size;
        return true;
    }
    if (jumps && (!loops || !search->branch_count)) {
        search->address = step->target;
        return true;
    }
    if (!search->branch_count)
        return false;
    search->branch_count--;
    search->address = search->branches[search->branch_count];
    return true;
}

/* Whatever path the code takes from here, it builds its frame, uses it, or returns without. */
static link_worth look_ahead(const place *leaf, const code_view *code) {
    const arch *rules = leaf->program->rules;
    forward_search search; /* Each of its branches is set before it is read. */
    search.function_start = leaf->symbol->start;
    search.address = leaf->address;
    search.branch_count = 0;
    bool is_reloaded = false;
    for (unsigned steps = 0; steps < SEARCH_STEPS; steps++) {
        instruction step = arch_decode(rules, code, search.address);
        link_worth worth = worth_shown_by(rules, &step, is_reloaded);
        if (worth != LINK_IRRELEVANT)
            return worth;
        if (has_register(step.loads, rules->link_register))
            is_reloaded = true;
        if (!advance(&search, &step))
            break;
    }
    return LINK_UNDECIDED;
}

link_worth link_worth_by_cfi(const place *leaf) {
    frame_rule rule;
    if (!image_frame_rule(leaf->program, leaf->address, &rule))
        return LINK_UNDECIDED;
    return rule.return_address.where == SAVED_ON_STACK ? LINK_REDUNDANT : LINK_NEEDED;
}

/* As __riscv_restore_N does, which is the epilogue of whatever function has jumped to it. */
static bool reloads_link_of_another(const place *leaf, const routine *function) {
    if (!function->loads_link && !function->jumps_to.count)
        return false;
    const bool straight_only = true;
    frame_rule rule;
    if (!rule_from_exit_path(leaf->program, leaf->address, straight_only, &rule))
        return false;
    return rule.return_address.where == SAVED_ON_STACK;
}

static link_worth worth_by_code(const place *leaf, const routine *function) {
    if (!function->saves_link) {
        bool makes_calls = function->calls.count || function->calls_anywhere;
        if (makes_calls || reloads_link_of_another(leaf, function))
            return LINK_UNDECIDED;
        return LINK_NEEDED;
    }
    if (!function->sets_frame)
        return LINK_UNDECIDED;
    code_view code;
    if (!image_code(leaf->program, leaf->address, &code))
        return LINK_UNDECIDED;
    link_worth worth = look_ahead(leaf, &code);
    return worth == LINK_UNDECIDED ? link_worth_by_cfi(leaf) : worth;
}

bool link_worth_at(const place *leaf, link_worth *worth) {
    *worth = LINK_IRRELEVANT;
    if (!leaf->symbol || !leaf->program->rules->records_link)
        return true;
    routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    if (!function->marks) {
        if (link_worth_by_cfi(leaf) == LINK_REDUNDANT)
            *worth = LINK_REDUNDANT;
        return true;
    }
    uint8_t *mark = &function->marks[leaf->address - leaf->symbol->start];
    *worth = (link_worth)(*mark >> WORTH_SHIFT);
    if (*worth == LINK_IRRELEVANT) {
        *worth = worth_by_code(leaf, function);
        *mark |= (uint8_t)(*worth << WORTH_SHIFT);
    }
    return true;
}
