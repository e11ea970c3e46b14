#include "match/evidence.h"

#include "unwind/scan.h"

#include <inttypes.h>

enum {
    /* Library code without frame pointers leaves frames out of a chain. Allowing for more of them
     * would excuse deeper libraries, but would let more wrong calls lead anywhere. */
    MISSING_LIBRARY_FRAMES = 3,
    /* An address within this many bytes after the code shows that the firmware was larger than
     * the ELF. ROM and other images lie further away. */
    GROWTH_REACH = 1024,
    /* `auipc ra, high` takes four bytes, and adds a multiple of 2^12 to its own address. */
    AUIPC_SIZE = 4,
    AUIPC_UNIT = 1 << 12,
};

/* One for each count in `evidence`. */
typedef enum {
    TEST_INSIDE,
    TEST_RETURN_ADDRESS,
    TEST_PC,
    TEST_LEAF_CALL,
    TEST_OUTER_CALL
} test_kind;

typedef struct {
    test_kind kind;
    uint64_t address;
    uint64_t callee; /* for an outer call, where that function starts */
    bool failed;
} test_result;

/* The testing of one chain. */
typedef struct {
    const image_list *images;
    const chain *frames;
    evidence *totals; /* may be NULL */
    bool is_flawed;
} chain_check;

static test_count *count_of(evidence *totals, test_kind kind) {
    switch (kind) {
    case TEST_INSIDE:
        return &totals->inside;
    case TEST_RETURN_ADDRESS:
        return &totals->return_addresses;
    case TEST_PC:
        return &totals->pcs;
    case TEST_LEAF_CALL:
        return &totals->leaf_calls;
    default:
        return &totals->outer_calls;
    }
}

/* A result counts once, however many samples repeat it. */
static bool count_if_new(evidence *totals, test_result result) {
    const struct {
        uint32_t kind, failed;
        uint64_t address, callee;
    } key = {.kind = result.kind,
             .failed = result.failed,
             .address = result.address,
             .callee = result.callee};
    id next_entry = table_count(&totals->seen);
    id entry = table_add(&totals->seen, &key, sizeof key);
    if (entry != next_entry)
        return entry != NO_ID;
    test_count *count = count_of(totals, result.kind);
    count->tested++;
    if (result.failed)
        count->failed++;
    return true;
}

static inline bool note_result(chain_check *check, test_result result) {
    if (result.failed)
        check->is_flawed = true;
    return check->totals ? count_if_new(check->totals, result) : true;
}

static inline bool note_fit(chain_check *check, const place *at, address_fit fit) {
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
        return is_just_past_code(check->images, at->raw) ? note_fit(check, at, FIT_BAD) : true;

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
    return note_fit(check, at, *fit);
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

/* Where the second address is the link register, it is the true caller unless it is stale, and
 * then the third is. Without a live register, a leaf that has no frame hides its caller. */
static bool test_leaf_call(chain_check *check) {
    const chain *frames = check->frames;
    const place *leaf = &frames->at[0];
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

    unsigned missing_frames = records_link && !is_stale ? 0 : 1;
    reach answer;
    if (!caller_reach(&frames->at[caller], leaf, missing_frames, &answer))
        return false;
    if (answer == REACH_MAYBE)
        return true;
    if (answer == REACH_NO) {
        bool is_called_further_out;
        if (!is_leaf_called_from(frames, caller + 1, &is_called_further_out))
            return false;
        if (is_called_further_out)
            return true;
    }
    test_result result = {
        .kind = TEST_LEAF_CALL, .address = leaf->raw, .failed = answer == REACH_NO};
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

bool evidence_add(evidence *totals, const image_list *images, const chain *frames,
                  bool *is_flawed) {
    chain_check check = {.images = images, .frames = frames, .totals = totals};
    size_t first_outer = first_outer_caller(frames);
    for (size_t i = 0; i < frames->count; i++) {
        address_fit fit;
        if (!test_address(&check, i, &fit))
            return false;
        if (i < first_outer || fit != FIT_GOOD)
            continue;
        if (!test_outer_call(&check, &frames->at[i], &frames->at[i - 1]))
            return false;
    }
    bool has_leaf_call =
        !(frames->flags & SAMPLE_SCANNED) && frames->count > 1 && frames->at[0].symbol;
    if (has_leaf_call && !test_leaf_call(&check))
        return false;
    *is_flawed = check.is_flawed;
    return true;
}

/* The samples of a batch that have been tested. */
typedef struct {
    table keys;
    word_list key; /* room to build one */
} sample_set;

static bool sample_set_add(sample_set *set, const sample *walked, bool *is_new) {
    set->key.count = 0;
    if (!sample_append_key(walked, &set->key))
        return false;
    id next_entry = table_count(&set->keys);
    id entry = table_add(&set->keys, set->key.at, set->key.count * sizeof *set->key.at);
    *is_new = entry == next_entry;
    return entry != NO_ID;
}

static bool add_distinct_samples(evidence *totals, const image_list *images, sample_batch batch,
                                 chain *scratch, sample_set *tested) {
    for (size_t i = 0; i < batch.count; i++) {
        uint64_t candidates[DEPTH_LIMIT];
        /* A snapshot's evidence is all its words, since unwinding keeps only those that fit. */
        sample walked = scan_sample(&batch.samples[i], candidates);
        bool is_new;
        if (!sample_set_add(tested, &walked, &is_new))
            return false;
        if (!is_new)
            continue;
        if (!locate_chain(images, &walked, scratch))
            return false;
        bool is_flawed;
        if (!evidence_add(totals, images, scratch, &is_flawed))
            return false;
    }
    return true;
}

bool evidence_add_batch(evidence *totals, const image_list *images, sample_batch batch,
                        chain *scratch) {
    sample_set tested = {0};
    bool ok = add_distinct_samples(totals, images, batch, scratch, &tested);
    table_clear(&tested.keys);
    free(tested.key.at);
    return ok;
}

void evidence_clear(evidence *totals) {
    table_clear(&totals->seen);
    *totals = (evidence){0};
}

void describe_evidence(const evidence *totals, const char *separator, text *out) {
    test_count calls = {.tested = totals->leaf_calls.tested + totals->outer_calls.tested,
                        .failed = totals->leaf_calls.failed + totals->outer_calls.failed};
    const struct {
        test_count count;
        const char *finding;
    } rows[] = {
        {.count = totals->return_addresses, .finding = "distinct return addresses follow no call"},
        {.count = totals->pcs, .finding = "distinct PCs start no instruction"},
        {.count = calls, .finding = "direct calls cannot lead to the frame below them"},
        {.count = totals->inside, .finding = "distinct addresses lie outside its code"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].count.failed)
            continue;
        text_format(out, "%s%" PRIu64 " of %" PRIu64 " %s", separator, rows[i].count.failed,
                    rows[i].count.tested, rows[i].finding);
        separator = ", ";
    }
}
