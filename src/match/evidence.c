#include "match/evidence.h"

#include "unwind/unwind.h"

#include <inttypes.h>

/* Library code without frame pointers leaves frames out of a chain. */
enum { MISSING_FRAMES = 3 };
/* ROM and other images lie further than this from the end of the code. */
enum { GROWTH_REACH = 1024 };

typedef enum { TEST_INSIDE, TEST_CALLER, TEST_LEAF, TEST_ORIGIN, TEST_LINK } test_kind;

typedef struct {
    evidence *facts;
    const image_list *images;
    bool is_flawed;
} inspection;

static bool record(inspection *state, test_kind kind, uint64_t first, uint64_t second,
                   bool failed) {
    state->is_flawed |= failed;
    evidence *facts = state->facts;
    if (!facts)
        return true;
    test_count *counts[] = {&facts->inside, &facts->callers, &facts->leaves, &facts->origins,
                            &facts->links};
    uint64_t key[] = {kind * 2U + failed, first, second};
    id before = table_count(&facts->seen), entry = table_add(&facts->seen, key, sizeof key);
    counts[kind]->tested += entry == before;
    counts[kind]->failed += entry == before && failed;
    return entry != NO_ID;
}

/* Kernels make return addresses by hand: a thread's exit routine, a trap's way out, and the PC
 * that a trap interrupted. */
static bool is_excused(const chain *frames, size_t index, bool *excused) {
    const place *at = &frames->at[index];
    const symbol *next = image_symbol_at(at->program, at->address);
    bool is_trap_exit = false, follows_trap = false;
    bool ok =
        handles_traps(at, &is_trap_exit) && handles_traps(&frames->at[index - 1], &follows_trap);
    *excused = is_trap_exit || follows_trap || (next && next->start == at->address);
    return ok;
}

/* An address just past the code's end shows that the firmware was larger than this ELF. */
static bool is_past_code(const image_list *images, uint64_t raw) {
    for (size_t i = 0; i < images->count; i++) {
        const image *program = images->at[i];
        for (size_t j = 0; j < program->sections.count; j++) {
            const section *part = &program->sections.at[j];
            if (part->executable && part->has_bytes &&
                raw - program->offset - part->end < GROWTH_REACH)
                return true;
        }
    }
    return false;
}

/* Between the two halves of a far call on RISC-V, ra holds what `auipc ra` has just put there. */
static bool is_half_made_link(const chain *frames, size_t index) {
    const place *leaf = frames->at;
    code_view code;
    return index == 1 && leaf->program && leaf->program->rules->has_two_step_call &&
           (leaf[1].raw - (leaf->raw - 4)) % 4096 == 0 &&
           image_code(leaf->program, leaf->address, &code) &&
           is_call(arch_decode(leaf->program->rules, &code, leaf->address).flow);
}

static bool test_frame(inspection *state, const chain *frames, size_t index, address_fit *result) {
    const place *at = &frames->at[index];
    bool excused = false;
    *result = FIT_UNTESTED;
    if (is_half_made_link(frames, index))
        return true;
    if (!record(state, TEST_INSIDE, at->raw, 0, !at->program) || !frame_fit(at, result))
        return false;
    if (!at->program && is_past_code(state->images, at->raw))
        return record(state, at->is_return ? TEST_CALLER : TEST_LEAF, at->raw, 0, true);
    if (*result == FIT_BAD && at->program && at->is_return && !is_excused(frames, index, &excused))
        return false;
    return *result == FIT_UNTESTED || excused ||
           record(state, at->is_return ? TEST_CALLER : TEST_LEAF, at->raw, 0, *result == FIT_BAD);
}

/* Where the second address is the link register, it is the true caller unless it is stale, and
 * then the third is. Elsewhere a leaf without a frame hides its caller. */
static bool test_origin(inspection *state, const chain *frames) {
    const place *leaf = frames->at, *second = leaf + 1;
    bool has_link = leaf->program->rules->records_link;
    size_t caller = has_link && (second->symbol == leaf->symbol || !second->symbol) ? 2 : 1;
    if (caller >= frames->count)
        return true;
    reach answer, other = REACH_NO;
    address_fit caller_fit;
    if (!frame_fit(&frames->at[caller], &caller_fit) ||
        !link_reach(&frames->at[caller], leaf, caller == 2 || !has_link, &answer))
        return false;
    for (size_t i = caller + 1; answer == REACH_NO && other != REACH_YES && i < frames->count; i++)
        if (!link_reach(&frames->at[i], leaf, 0, &other))
            return false;
    return caller_fit != FIT_GOOD || answer == REACH_MAYBE || other == REACH_YES ||
           record(state, TEST_ORIGIN, leaf->raw, 0, answer == REACH_NO);
}

static bool test_link(inspection *state, const place *caller, const place *callee) {
    reach answer;
    return link_reach(caller, callee, MISSING_FRAMES, &answer) &&
           (answer == REACH_MAYBE ||
            record(state, TEST_LINK, caller->raw, callee->symbol->start, answer == REACH_NO));
}

bool evidence_add(evidence *facts, const image_list *images, const chain *frames, bool *is_flawed) {
    inspection state = {facts, images, false};
    const place *leaf = frames->at;
    bool has_links = !(frames->flags & (SAMPLE_SCANNED | SAMPLE_SUSPECT));
    for (size_t i = 0; i < frames->count; i++) {
        address_fit result;
        if (!test_frame(&state, frames, i, &result))
            return false;
        bool is_inner_link =
            i > 2 || (i == 2 && leaf->program && !leaf->program->rules->records_link);
        if (has_links && is_inner_link && result == FIT_GOOD && frames->at[i - 1].symbol &&
            !test_link(&state, &frames->at[i], &frames->at[i - 1]))
            return false;
    }
    bool ok = frames->flags & SAMPLE_SCANNED || frames->count < 2 || !leaf->symbol ||
              test_origin(&state, frames);
    *is_flawed = state.is_flawed;
    return ok;
}

bool evidence_add_batch(evidence *facts, const image_list *images, sample_batch batch,
                        chain *scratch) {
    table samples = {0};
    word_list key = {0};
    bool ok = true, unused;
    for (size_t i = 0; ok && i < batch.count; i++) {
        uint64_t candidates[DEPTH_LIMIT];
        /* A snapshot's evidence is all its words, since unwinding keeps only those that fit. */
        sample walked = scan_sample(&batch.samples[i], candidates);
        key.count = 0;
        id before = table_count(&samples),
           entry = sample_append_key(&walked, &key)
                       ? table_add(&samples, key.at, key.count * sizeof *key.at)
                       : NO_ID;
        ok = entry != NO_ID && (entry != before || (locate_chain(images, &walked, scratch) &&
                                                    evidence_add(facts, images, scratch, &unused)));
    }
    table_clear(&samples);
    free(key.at);
    return ok;
}

void evidence_clear(evidence *facts) {
    table_clear(&facts->seen);
    *facts = (evidence){0};
}

static bool exceeds(test_count count, uint64_t least, uint64_t percent) {
    return count.failed >= least && count.failed * 100 >= count.tested * percent;
}

/* A scan keeps stale return addresses: they follow calls, but those calls lead elsewhere. */
static bool looks_scanned(const evidence *facts) {
    return exceeds(facts->links, 2, 10) && !exceeds(facts->callers, 2, 5);
}

uint64_t evidence_misses(const evidence *facts) {
    return facts->callers.failed + facts->leaves.failed +
           (looks_scanned(facts) ? 0 : facts->origins.failed + facts->links.failed);
}

match judge_code(const evidence *facts) {
    test_count none = {0}, origins = looks_scanned(facts) ? none : facts->origins,
               links = looks_scanned(facts) ? none : facts->links;
    /* A return address that has moved fails twice: no call precedes it, and none leads to it. */
    bool has_moved_code =
        exceeds(facts->callers, 2, 3) &&
        facts->callers.failed + facts->leaves.failed + origins.failed + links.failed >= 4;
    if (has_moved_code || exceeds(facts->leaves, 3, 1) || exceeds(facts->callers, 3, 8) ||
        exceeds(origins, 4, 4))
        return MATCH_WRONG;
    return exceeds(facts->leaves, 2, 1) || exceeds(facts->callers, 2, 4) || exceeds(origins, 3, 2)
               ? MATCH_DOUBTFUL
               : MATCH_GOOD;
}

bool holds_almost_nothing(const evidence *facts) {
    return exceeds(facts->inside, 3, 90);
}

void describe_evidence(const evidence *facts, const char *separator, text *out) {
    const struct {
        test_count count;
        const char *finding;
    } rows[] = {
        {facts->callers, "distinct return addresses follow no call"},
        {facts->leaves, "distinct PCs start no instruction"},
        {{facts->origins.tested + facts->links.tested, facts->origins.failed + facts->links.failed},
         "direct calls cannot lead to the frame below them"},
        {facts->inside, "distinct addresses lie outside its code"},
    };

    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        if (!rows[i].count.failed)
            continue;
        text_format(out, "%s%" PRIu64 " of %" PRIu64 " %s", separator, rows[i].count.failed,
                    rows[i].count.tested, rows[i].finding);
        separator = ", ";
    }
}
