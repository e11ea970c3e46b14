#include "unwind/repair.h"

#include "unwind/call_check.h"
#include "unwind/impossible_frames.h"
#include "unwind/link_worth.h"
#include "unwind/prune.h"
#include "unwind/table_walk.h"

/* `answer` says whether the call before the register's address leads to the leaf. A call in
 * another function that can do so is kept, as some unwinders record no register. */
static bool is_stale(const chain *frames, link_worth worth, reach answer) {
    const place *leaf = &frames->at[0];
    const place *link_register = &frames->at[1];
    if (answer == REACH_NO)
        return true;
    /* It is left from a call that the leaf made, unless the leaf may have called itself. */
    if (link_register->symbol == leaf->symbol && (worth == LINK_REDUNDANT || answer != REACH_YES))
        return true;
    if (frames->count == 2)
        return false;
    bool repeats_caller = link_register->raw == frames->at[2].raw;
    bool holds_data = !link_register->program && worth == LINK_REDUNDANT;
    return repeats_caller || holds_data;
}

bool drop_stale_link(chain *frames) {
    if (frames->count < 2)
        return true;
    const place *leaf = &frames->at[0];
    link_worth worth;
    if (!link_worth_at(leaf, &worth))
        return false;
    if (worth == LINK_IRRELEVANT || worth == LINK_NEEDED)
        return true;
    reach answer;
    if (!caller_reach(&frames->at[1], leaf, NO_MISSING_FRAMES, &answer))
        return false;
    if (is_stale(frames, worth, answer))
        chain_remove(frames, 1);
    return true;
}

bool cut_at_handler(chain *frames) {
    if (!(frames->flags & SAMPLE_INTERRUPT))
        return true;
    for (size_t i = 0; i < frames->count; i++) {
        bool is_handler;
        if (!handles_traps(&frames->at[i], &is_handler))
            return false;
        if (is_handler) {
            frames->count = i + 1;
            frames->flags &= ~(uint32_t)SAMPLE_TRUNCATED;
            break;
        }
    }
    return true;
}

/* Where each walk starts with the link register, a lone PC is from a sampler that does not walk. */
static bool is_pc_without_walk(const chain *frames) {
    return frames->count == 1 && frames->at[0].program &&
           frames->at[0].program->rules->records_link;
}

bool repair_chain(chain *frames) {
    if (frames->flags & SAMPLE_UNWOUND)
        return true;
    bool is_scanned = frames->flags & SAMPLE_SCANNED;
    bool is_walked = !is_scanned && !is_pc_without_walk(frames);
    bool ok = is_scanned ? prune_scan(frames) : drop_stale_link(frames);
    if (!ok || !cut_at_handler(frames))
        return false;
    return is_walked ? remove_impossible_frames(frames) : true;
}

bool leaf_traits(const place *leaf, uint64_t *traits) {
    address_fit fit;
    if (!frame_fit(leaf, &fit))
        return false;
    link_worth worth;
    if (!link_worth_at(leaf, &worth))
        return false;
    bool slips = false;
    if (leaf->program->rules->has_exception_index && !table_walk_slips_at(leaf, &slips))
        return false;
    /* A byte for each answer. */
    *traits = (uint64_t)slips << 16 | (uint64_t)worth << 8 | fit;
    return true;
}
