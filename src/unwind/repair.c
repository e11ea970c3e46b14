#include "unwind/repair.h"

#include "image/debug_info.h"
#include "unwind/call_check.h"

enum { WORTH_SHIFT = 4, LOOK_AHEAD = 400, BRANCH_LIMIT = 32, SCAN_REACH = 48 };

static link_worth worth_shown_by(const arch *rules, const instruction *step, bool link_reloaded) {
    if (has_register(step->loads, rules->frame_register) ||
        (is_call(step->flow) && step->via == rules->link_register))
        return LINK_REDUNDANT;
    if (has_register(step->stores, rules->link_register) ||
        (step->move.to == rules->frame_register && step->move.from == rules->stack_register) ||
        is_call(step->flow))
        return LINK_NEEDED;
    if (step->flow != FLOW_RETURN)
        return LINK_IRRELEVANT;
    return link_reloaded ? LINK_UNDECIDED : LINK_NEEDED;
}

/* Whatever path the code takes from here, it builds its frame, uses it, or returns without. */
static link_worth look_ahead(const place *leaf, const code_view *code) {
    const arch *rules = leaf->program->rules;
    uint64_t address = leaf->address, branches[BRANCH_LIMIT];
    size_t pending = 0;
    bool link_reloaded = false;
    for (unsigned steps = 0; steps < LOOK_AHEAD; steps++) {
        instruction step = arch_decode(rules, code, address);
        link_worth worth = worth_shown_by(rules, &step, link_reloaded);
        if (worth)
            return worth;
        link_reloaded |= has_register(step.loads, rules->link_register);
        bool goes_back =
            step.flow == FLOW_JUMP && step.target <= address && step.target >= leaf->symbol->start;
        if (step.conditional && !goes_back && pending < BRANCH_LIMIT)
            branches[pending++] = step.target;
        if (step.flow == FLOW_NEXT || step.conditional)
            address += step.size;
        else if (step.flow == FLOW_JUMP && (!goes_back || !pending))
            address = step.target;
        else if (pending)
            address = branches[--pending];
        else
            break;
    }
    return LINK_UNDECIDED;
}

static link_worth worth_by_cfi(const place *leaf) {
    frame_rule rule;
    if (!image_frame_rule(leaf->program, leaf->address, &rule))
        return LINK_UNDECIDED;
    return rule.return_address.where == SAVED_ON_STACK ? LINK_REDUNDANT : LINK_NEEDED;
}

bool link_worth_at(const place *leaf, link_worth *worth) {
    *worth = LINK_IRRELEVANT;
    if (!leaf->symbol || !leaf->program->rules->records_link)
        return true;
    routine *facts = routine_of(leaf->program, leaf->symbol);
    if (!facts)
        return false;
    if (!facts->marks) {
        if (worth_by_cfi(leaf) == LINK_REDUNDANT)
            *worth = LINK_REDUNDANT;
        return true;
    }
    uint8_t *mark = &facts->marks[leaf->address - leaf->symbol->start];
    code_view code;
    *worth = (link_worth)(*mark >> WORTH_SHIFT);
    if (*worth)
        return true;
    if (!facts->saves_link) {
        *worth = facts->calls.count || facts->calls_anywhere ? LINK_UNDECIDED : LINK_NEEDED;
    } else if (!facts->sets_frame || !image_code(leaf->program, leaf->address, &code)) {
        *worth = LINK_UNDECIDED;
    } else {
        *worth = look_ahead(leaf, &code);
        if (*worth == LINK_UNDECIDED)
            *worth = worth_by_cfi(leaf);
    }
    *mark |= (uint8_t)(*worth << WORTH_SHIFT);
    return true;
}

bool drop_stale_link(chain *frames) {
    const place *leaf = frames->at, *link = leaf + 1;
    link_worth worth = LINK_IRRELEVANT;
    reach answer;
    if (frames->count >= 2 && !link_worth_at(leaf, &worth))
        return false;
    if (worth == LINK_IRRELEVANT || worth == LINK_NEEDED)
        return true;
    if (!link_reach(link, leaf, 0, &answer))
        return false;
    /* A call in another function that can lead here is kept: some unwinders record no register. */
    bool repeats = frames->count > 2 && link->raw == link[1].raw;
    bool is_own_call =
        link->symbol == leaf->symbol && (worth == LINK_REDUNDANT || answer != REACH_YES);
    bool is_scratch = !link->program && frames->count > 2 && worth == LINK_REDUNDANT;
    if (repeats || is_own_call || is_scratch || answer == REACH_NO)
        chain_remove(frames, 1);
    return true;
}

bool cut_at_handler(chain *frames) {
    for (size_t i = 0; frames->flags & SAMPLE_INTERRUPT && i < frames->count; i++) {
        bool is_handler;
        if (!handles_traps(&frames->at[i], &is_handler))
            return false;
        if (!is_handler)
            continue;
        frames->count = i + 1;
        frames->flags &= ~(uint32_t)SAMPLE_TRUNCATED;
    }
    return true;
}

typedef struct {
    int score;
    size_t next;
} onward;

/* A direct call that leads here is worth more than a call through a pointer, which fits anything. A
 * chain that gets to the last candidate is worth a little more. */
static bool best_onward(const chain *frames, size_t index, onward *best) {
    best[index] = (onward){index + 1 == frames->count ? 3 : 0, frames->count};
    for (size_t caller = index + 1; caller < frames->count && caller <= index + SCAN_REACH;
         caller++) {
        reach answer;
        instruction call = {0};
        const place *candidate = &frames->at[caller];
        if (!link_reach(candidate, &frames->at[index], 0, &answer) ||
            (candidate->program && !call_before(candidate->program, candidate->address, &call)))
            return false;
        int score = best[caller].score + (answer == REACH_YES      ? 8
                                          : call.flow == FLOW_CALL ? -2
                                                                   : -1);
        if (answer != REACH_NO && candidate->program && score > best[index].score)
            best[index] = (onward){score, caller};
    }
    return true;
}

bool prune_scan(chain *frames) {
    link_worth worth = frames->flags & SAMPLE_LINKED && frames->count > 1 && frames->at->symbol
                           ? worth_by_cfi(frames->at)
                           : LINK_UNDECIDED;
    if (worth == LINK_REDUNDANT && frames->count > 2) {
        /* A saved word that the register still confirms is the caller, whatever lies above it. */
        if (frames->at[1].raw == frames->at[2].raw)
            worth = LINK_NEEDED;
        chain_remove(frames, 1);
    }
    onward *best = calloc(frames->count + 1, sizeof *best);
    bool ok = best != NULL;
    for (size_t i = frames->count; ok && i-- > 0;)
        ok = best_onward(frames, i, best);
    reach answer = REACH_NO;
    ok = ok && (worth != LINK_NEEDED || link_reach(frames->at + 1, frames->at, 0, &answer));
    if (answer != REACH_NO)
        best->next = 1;
    size_t kept = 0;
    for (size_t i = 0; ok && i < frames->count; i = best[i].next)
        frames->at[kept++] = frames->at[i];
    frames->count = kept;
    free(best);
    return ok;
}
