#include "match/chain_tests.h"

#include "unwind/link_worth.h"
#include "unwind/other_world.h"
#include "unwind/table_walk.h"

enum {
    /* An address within this many bytes after the code shows that the firmware was larger than
     * the ELF. ROM and other images lie further away. */
    GROWTH_REACH = 1024,
    /* `auipc ra, high` takes four bytes, and adds a multiple of 2^12 to its own address. */
    AUIPC_SIZE = 4,
    AUIPC_UNIT = 1 << 12,
};

/* The testing of one chain. */
typedef struct {
    const image_list *images;
    const chain *frames;
    const result_sink *results; /* may be NULL */
    bool is_flawed;
} chain_check;

static inline bool note_result(chain_check *check, test_result result) {
    if (result.failed)
        check->is_flawed = true;
    return check->results ? check->results->take(check->results->self, result) : true;
}

/* Whether the frames on both sides of `index` have just one call between them. */
static bool stands_for_one_call(const chain *frames, size_t index, bool *answer) {
    *answer = false;
    const place *outer = &frames->at[index + 1];
    const place *inner = &frames->at[index - 1];
    if (!inner->symbol)
        return true;
    reach directly;
    if (!caller_reach(outer, inner, NO_MISSING_FRAMES, &directly))
        return false;
    const unsigned one_missing_frame = 1;
    reach by_one_call;
    if (!caller_reach(outer, inner, one_missing_frame, &by_one_call))
        return false;
    *answer = directly != REACH_YES && by_one_call == REACH_YES;
    return true;
}

static bool note_misfit_return(chain_check *check, size_t index) {
    const chain *frames = check->frames;
    test_result result = {.kind = TEST_RETURN_ADDRESS,
                          .address = frames->at[index].raw,
                          .failed = true,
                          .is_about_root = index + 1 == frames->count};
    if (!result.is_about_root) {
        if (!stands_for_one_call(frames, index, &result.is_displaced))
            return false;
        return note_result(check, result);
    }
    /* A walk by the table can go astray in more ways than the code shows, and then ends. */
    bool is_by_table;
    if (!is_walked_by_table(frames, &is_by_table))
        return false;
    if (is_by_table)
        result.kind = TEST_AFTER_SLIP;
    return note_result(check, result);
}

static inline bool note_fit(chain_check *check, size_t index, address_fit fit) {
    const place *at = &check->frames->at[index];
    if (at->is_return && fit == FIT_BAD)
        return note_misfit_return(check, index);
    test_result result = {.kind = at->is_return ? TEST_RETURN_ADDRESS : TEST_PC,
                          .address = at->raw,
                          .failed = fit == FIT_BAD};
    return note_result(check, result);
}

/* Whether the next frame outwards surely calls the function that this one returns into. */
static bool is_called_by_next(const chain *frames, size_t index, bool *is_called) {
    *is_called = false;
    bool is_walked = !(frames->flags & (SAMPLE_SCANNED | SAMPLE_SUSPECT));
    if (!is_walked || index + 1 == frames->count || !frames->at[index].symbol)
        return true;
    reach answer;
    if (!caller_reach(&frames->at[index + 1], &frames->at[index], NO_MISSING_FRAMES, &answer))
        return false;
    *is_called = answer == REACH_YES;
    return true;
}

/* Kernels make return addresses by hand: a trap's way out, the PC that a trap interrupted, and the
 * start of a thread's exit routine. */
static bool is_made_by_kernel(const chain *frames, size_t index, bool *answer) {
    const place *at = &frames->at[index];
    bool is_trap_exit;
    if (!handles_traps(at, &is_trap_exit))
        return false;
    bool was_interrupted;
    if (!handles_traps(&frames->at[index - 1], &was_interrupted))
        return false;
    *answer = is_trap_exit || was_interrupted;
    const symbol *function = image_symbol_at(at->program, at->address);
    if (*answer || !function || function->start != at->address)
        return true;
    /* If the chain leads into the function before, the address was that one's, and it has grown. */
    bool belongs_to_function_before;
    if (!is_called_by_next(frames, index, &belongs_to_function_before))
        return false;
    *answer = !belongs_to_function_before;
    return true;
}

static bool is_just_past_code(const image_list *images, uint64_t raw) {
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        uint64_t linked = raw - program->offset;
        for (size_t j = 0; j < program->sections.count; j++) {
            const section *part = &program->sections.at[j];
            if (!part->executable || !part->has_bytes)
                continue;
            if (linked >= part->end && linked - part->end < GROWTH_REACH)
                return true;
        }
    }
    return false;
}

/* Between `auipc ra, high` and `jalr ra, low(ra)`, the link register holds no return address. */
static bool is_inside_far_call(const place *leaf, uint64_t link_register) {
    if (!leaf->program || !leaf->program->rules->has_two_step_call)
        return false;
    uint64_t auipc_address = leaf->raw - AUIPC_SIZE;
    if (link_register % AUIPC_UNIT != auipc_address % AUIPC_UNIT)
        return false;
    code_view code;
    if (!image_code(leaf->program, leaf->address, &code))
        return false;
    instruction next = arch_decode(leaf->program->rules, &code, leaf->address);
    return is_call(next.flow);
}

static bool test_address(chain_check *check, size_t index, address_fit *fit) {
    const place *frames = check->frames->at;
    const place *at = &frames[index];
    *fit = FIT_UNTESTED;
    if (index == 1 && is_inside_far_call(&frames[0], at->raw))
        return true;
    test_result inside = {.kind = TEST_INSIDE, .address = at->raw, .failed = !at->program};
    if (!note_result(check, inside))
        return false;
    if (!at->program)
        return is_just_past_code(check->images, at->raw) ? note_fit(check, index, FIT_BAD) : true;

    if (!frame_fit(at, fit))
        return false;
    if (*fit == FIT_UNTESTED)
        return true;
    if (*fit == FIT_BAD && at->is_return) {
        bool is_excused;
        if (!is_made_by_kernel(check->frames, index, &is_excused))
            return false;
        if (is_excused)
            return true;
    }
    return note_fit(check, index, *fit);
}

/* Whether a frame from `first` outwards surely calls the leaf. */
static bool is_leaf_called_from(const chain *frames, size_t first, bool *is_called) {
    *is_called = false;
    for (size_t i = first; i < frames->count && !*is_called; i++) {
        reach answer;
        if (!caller_reach(&frames->at[i], &frames->at[0], NO_MISSING_FRAMES, &answer))
            return false;
        *is_called = answer == REACH_YES;
    }
    return true;
}

/* For a return address that cannot lead to the leaf. It is stale if the true caller follows, or if
 * it is left from the calls that the leaf has made. */
static bool is_stale_word(const chain *frames, size_t index, bool *answer) {
    if (!is_leaf_called_from(frames, index + 1, answer))
        return false;
    const place *leaf = &frames->at[0];
    const place *word = &frames->at[index];
    if (*answer || word->program != leaf->program || !word->symbol)
        return true;
    reach from_leaf;
    if (!function_reach(leaf->program, leaf->symbol, word->symbol, MISSING_LIBRARY_FRAMES,
                        &from_leaf))
        return false;
    *answer = from_leaf == REACH_YES;
    return true;
}

/* How many frames an unwinder may leave out between the leaf and its first caller. */
static unsigned frames_hidden_by(const routine *leaf, bool records_link, bool is_link_live) {
    if (is_link_live)
        return NO_MISSING_FRAMES;
    if (records_link && !leaf->sets_frame)
        return MISSING_LIBRARY_FRAMES;
    /* A leaf that has no frame yet hides its caller. */
    return 1;
}

/* Then the link register may hold the return address of any call: longjmp has loaded it, or a
 * routine that restores registers has yet to. */
static bool has_foreign_link(const place *leaf, const routine *function, bool *answer) {
    *answer = switches_stacks(function);
    if (*answer || function->saves_link)
        return true;
    link_worth worth;
    if (!link_worth_at(leaf, &worth))
        return false;
    *answer = worth == LINK_UNDECIDED;
    return true;
}

/* Where the second address is the link register, it is the true caller unless it is stale, and
 * then the third is. */
static bool test_leaf_call(chain_check *check) {
    const chain *frames = check->frames;
    const place *leaf = &frames->at[0];
    const routine *function = routine_of(leaf->program, leaf->symbol);
    if (!function)
        return false;
    bool is_foreign;
    if (!has_foreign_link(leaf, function, &is_foreign))
        return false;
    if (is_foreign)
        return true;
    const symbol *second = frames->at[1].symbol;
    bool records_link = leaf->program->rules->records_link;
    bool is_stale = records_link && (!second || second == leaf->symbol);
    size_t caller = is_stale ? 2 : 1;
    if (caller >= frames->count)
        return true;
    address_fit fit;
    if (!frame_fit(&frames->at[caller], &fit))
        return false;
    if (fit != FIT_GOOD)
        return true;

    unsigned missing_frames = frames_hidden_by(function, records_link, records_link && !is_stale);
    reach answer;
    if (!caller_reach(&frames->at[caller], leaf, missing_frames, &answer))
        return false;
    if (answer == REACH_MAYBE)
        return true;
    if (answer == REACH_NO) {
        bool is_left_over;
        if (!is_stale_word(frames, caller, &is_left_over))
            return false;
        if (is_left_over)
            return true;
    }
    test_result result = {.kind = TEST_LEAF_CALL,
                          .address = frames->at[caller].raw,
                          .callee = leaf->symbol->start,
                          .failed = answer == REACH_NO};
    return note_result(check, result);
}

static bool test_outer_call(chain_check *check, const place *caller, const place *callee) {
    if (!callee->symbol)
        return true;
    reach answer;
    if (!caller_reach(caller, callee, MISSING_LIBRARY_FRAMES, &answer))
        return false;
    if (answer == REACH_MAYBE)
        return true;
    test_result result = {.kind = TEST_OUTER_CALL,
                          .address = caller->raw,
                          .callee = callee->symbol->start,
                          .failed = answer == REACH_NO};
    return note_result(check, result);
}

/* The index of the first frame that has to call the one below it, which is neither the leaf nor a
 * link register. In a scan, or where lines were lost, no frame has to. */
static size_t first_outer_caller(const chain *frames) {
    if (frames->count == 0 || (frames->flags & (SAMPLE_SCANNED | SAMPLE_SUSPECT)))
        return frames->count;
    const image *program = frames->at[0].program;
    bool may_have_register = !program || program->rules->records_link;
    return may_have_register ? 3 : 2;
}

static bool test_frames(chain_check *check) {
    const chain *frames = check->frames;
    size_t first_outer = first_outer_caller(frames);
    for (size_t i = 0; i < frames->count; i++) {
        address_fit fit;
        if (!test_address(check, i, &fit))
            return false;
        if (i < first_outer || fit != FIT_GOOD)
            continue;
        if (!test_outer_call(check, &frames->at[i], &frames->at[i - 1]))
            return false;
    }
    bool has_leaf_call =
        !(frames->flags & SAMPLE_SCANNED) && frames->count > 1 && frames->at[0].symbol;
    return has_leaf_call ? test_leaf_call(check) : true;
}

/* The last word is left out, since a walk that has gone astray mostly ends at a stray word. */
static bool test_words_after_slip(chain_check *check, const chain *whole) {
    for (size_t i = check->frames->count; i + 1 < whole->count; i++) {
        address_fit fit;
        if (!frame_fit(&whole->at[i], &fit))
            return false;
        test_result result = {
            .kind = TEST_AFTER_SLIP, .address = whole->at[i].raw, .failed = fit == FIT_BAD};
        if (fit != FIT_UNTESTED && !note_result(check, result))
            return false;
    }
    return true;
}

bool test_chain(const image_list *images, const chain *frames, const result_sink *results,
                bool *is_flawed) {
    *is_flawed = false;
    if (is_in_other_world(frames->at[0].raw))
        return true;
    /* What an unwinder finds after it has slipped says little about the ELF. */
    chain reliable = *frames;
    if (!count_reliable_frames(frames, &reliable.count))
        return false;
    chain_check check = {.images = images, .frames = &reliable, .results = results};
    if (!test_frames(&check))
        return false;
    if (!test_words_after_slip(&check, frames))
        return false;
    *is_flawed = check.is_flawed;
    return true;
}
