#include "unwind/impossible_frames.h"

#include "unwind/call_check.h"
#include "unwind/early_end.h"
#include "unwind/link_worth.h"
#include "unwind/skipped_caller.h"
#include "unwind/table_walk.h"

/* It lies in no image, so it is named [unknown]. Address 0 would be named nullptr. */
static const place unknown_frame = {.raw = UINT64_MAX, .address = UINT64_MAX};

/* What the unwinder can be expected to find above a frame. */
typedef enum {
    FINDS_CALLER,
    MAY_SKIP_CALLERS, /* the function has no frame record, so frame pointers lead past it */
    MAY_SLIP,         /* the table's rule is wrong here, so any word may come */
    FINDS_OTHER_STACK,
} expectation;

static bool expect_above(const chain *frames, size_t index, expectation *expected) {
    const place *at = &frames->at[index];
    *expected = MAY_SKIP_CALLERS;
    if (!at->symbol)
        return true;
    const routine *function = routine_of(at->program, at->symbol);
    if (!function)
        return false;
    if (switches_stacks(function)) {
        *expected = FINDS_OTHER_STACK;
        return true;
    }
    if (function->index_entry == INDEX_HAS_RULE) {
        size_t before_slip;
        if (!count_frames_before_slip(&frames->at[0], &before_slip))
            return false;
        *expected = index + 1 == before_slip ? MAY_SLIP : FINDS_CALLER;
        return true;
    }
    link_worth worth = LINK_IRRELEVANT;
    if (index == 0 && !link_worth_at(at, &worth))
        return false;
    bool is_link_settled = worth == LINK_REDUNDANT || worth == LINK_NEEDED;
    if (index == 0 ? is_link_settled : function->sets_frame)
        *expected = FINDS_CALLER;
    return true;
}

/* Drops the frame at `index`, and all further out. */
static void cut_before(chain *frames, size_t index, expectation expected) {
    chain_cut(frames, index);
    frames->flags |= expected == FINDS_CALLER ? SAMPLE_GARBLED : SAMPLE_SLIPPED;
}

/* Puts the way in before *index, which moves along with its frame. */
static void insert_way(chain *frames, size_t *index, skipped_way way) {
    frames->flags |= SAMPLE_SLIPPED;
    if (way.kind != WAY_COMPLETE) {
        chain_insert(frames, *index, unknown_frame);
        *index += 1;
    }
    if (way.kind != WAY_UNKNOWN && *index < frames->count) {
        chain_insert(frames, *index, way.caller);
        *index += 1;
    }
}

/* For a return address whose call cannot lead straight to the frame below it. */
static bool bridge_or_cut(chain *frames, size_t *index, expectation expected) {
    skipped_way way = {.kind = WAY_NONE};
    if (expected == MAY_SKIP_CALLERS || expected == MAY_SLIP) {
        skip_rule rule = expected == MAY_SLIP ? SKIPS_ANY_FUNCTION : SKIPS_FRAMELESS_FUNCTIONS;
        if (!find_skipped_caller(&frames->at[*index], &frames->at[*index - 1], rule, &way))
            return false;
    }
    /* After a slip the address may be a stale one, and only a complete way speaks against that. */
    bool is_credible = expected == MAY_SLIP ? way.kind == WAY_COMPLETE : way.kind != WAY_NONE;
    if (is_credible)
        insert_way(frames, index, way);
    else
        cut_before(frames, *index, expected);
    return true;
}

/* A routine that saves registers is called through the second link register, which no walk records.
 */
static bool restore_saved_function(chain *frames, size_t *index) {
    const place *leaf = &frames->at[0];
    if (leaf->program->rules->second_link_register == NO_REGISTER)
        return true;
    const routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    if (function->sets_frame || function->calls.count)
        return true;
    skipped_way way;
    if (!find_saved_function(&frames->at[*index], leaf, &way))
        return false;
    if (way.kind != WAY_NONE)
        insert_way(frames, index, way);
    return true;
}

/* The same return address once more, or one that is left from a call that the leaf has made. */
static bool is_repeat(const chain *frames, size_t index) {
    const place *at = &frames->at[index];
    if (index == 1)
        return at->symbol == frames->at[0].symbol;
    return at->raw == frames->at[index - 1].raw;
}

static void drop_repeat(chain *frames, size_t *index) {
    frames->flags |= SAMPLE_SLIPPED;
    chain_remove(frames, *index);
    if (*index == frames->count)
        chain_cut(frames, *index);
    *index -= 1;
}

/* For a return address that follows a call. */
static bool check_call(chain *frames, size_t *index) {
    const place *callee = &frames->at[*index - 1];
    if (!callee->symbol)
        return true;
    reach answer;
    if (!caller_reach(&frames->at[*index], callee, NO_MISSING_FRAMES, &answer))
        return false;
    if (answer == REACH_YES)
        return *index == 1 ? restore_saved_function(frames, index) : true;
    /* A handler's frame leads on to whatever it has interrupted. */
    bool is_handler;
    if (!handles_traps(callee, &is_handler))
        return false;
    if (is_handler)
        return true;

    expectation expected;
    if (!expect_above(frames, *index - 1, &expected))
        return false;
    if (answer == REACH_MAYBE) {
        /* A call through a pointer fits the caller's caller as well as the caller. */
        if (expected == MAY_SLIP)
            cut_before(frames, *index, expected);
        return true;
    }
    if (!is_repeat(frames, *index))
        return bridge_or_cut(frames, index, expected);
    drop_repeat(frames, index);
    return true;
}

/* For a return address that follows no call. It may be the PC that a trap has interrupted, or the
 * way out that a trap's entry has set by hand, for a function that nothing else calls. */
static bool belongs_to_trap(const chain *frames, size_t index, bool *answer) {
    const place *callee = &frames->at[index - 1];
    if (!handles_traps(callee, answer))
        return false;
    if (*answer)
        return true;
    if (!handles_traps(&frames->at[index], answer))
        return false;
    if (!*answer || !callee->symbol)
        return true;
    bool has_other_caller;
    if (!is_called_directly(callee->program, callee->symbol, &has_other_caller))
        return false;
    *answer = !has_other_caller;
    return true;
}

/* Leaves *index at the last frame that has been dealt with. */
static bool check_frame(chain *frames, size_t *index) {
    if (!frames->at[*index].is_return)
        return true;
    address_fit fit;
    if (!frame_fit(&frames->at[*index], &fit))
        return false;
    if (fit == FIT_UNTESTED)
        return true;
    if (fit == FIT_GOOD)
        return check_call(frames, index);
    bool is_excused;
    if (!belongs_to_trap(frames, *index, &is_excused))
        return false;
    if (is_excused)
        return true;
    expectation expected;
    if (!expect_above(frames, *index - 1, &expected))
        return false;
    cut_before(frames, *index, expected);
    return true;
}

static bool mark_early_end(chain *frames) {
    bool ended_early;
    if (!walk_ended_early(frames, &ended_early))
        return false;
    if (ended_early)
        frames->flags |= SAMPLE_TRUNCATED;
    size_t before_slip;
    if (!count_frames_before_slip(&frames->at[0], &before_slip))
        return false;
    if (before_slip == NO_SLIP)
        return true;
    /* A stale word may fit by chance, but does not lead on to the root. A pointer to a function
     * looks like a thread's entry. */
    bool ends_in_pointer = frames->count > 1 && !frames->at[frames->count - 1].is_return;
    if (frames->count <= before_slip || frames->flags & SAMPLE_TRUNCATED || ends_in_pointer) {
        frames->flags &= ~(uint32_t)SAMPLE_GARBLED;
        cut_before(frames, MIN(frames->count, before_slip), MAY_SLIP);
    }
    return true;
}

/* A kernel drops to user mode by a return from a trap, which leaves its link register as it is. The
 * thread's first function saves that as if it had been called, but never returns. */
static bool drop_link_from_before_user_mode(chain *frames) {
    if (frames->count < 2)
        return true;
    const place *last = &frames->at[frames->count - 1];
    const place *first_function = last - 1;
    if (!last->symbol || !first_function->symbol)
        return true;
    const routine *kernel = routine_of(last->program, last->symbol);
    const routine *thread = routine_of(first_function->program, first_function->symbol);
    if (!kernel || !thread)
        return false;
    if (!kernel->returns_from_trap || thread->returns || thread->jumps_to.count)
        return true;
    reach answer;
    if (!caller_reach(last, first_function, NO_MISSING_FRAMES, &answer))
        return false;
    if (answer == REACH_NO)
        chain_remove(frames, frames->count - 1);
    return true;
}

bool remove_impossible_frames(chain *frames) {
    if (frames->count == 0)
        return true;
    if (!drop_link_from_before_user_mode(frames))
        return false;
    size_t index = 1;
    while (index < frames->count) {
        if (!check_frame(frames, &index))
            return false;
        index++;
    }
    return mark_early_end(frames);
}
