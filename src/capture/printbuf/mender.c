#include "capture/printbuf/mender.h"

enum { SEARCH_STEPS = 20000, UNLIKELY = 1000 };

static size_t memory_slot(uint64_t word) {
    return (size_t)(word * 0x9e3779b97f4a7c15U >> 32) % MENDER_MEMORY;
}

void mender_remember(mender *pieces, uint64_t word) {
    pieces->recent[memory_slot(word)] = word;
}

typedef struct {
    const mender *pieces;
    char digits[16];
    unsigned steps;
    unsigned best_cost;
    uint64_t best;
    bool tied;
} search;

static bool is_code(const image_list *images, uint64_t word) {
    if (!images->count)
        return word <= UINT32_MAX;
    return locate(images, word, false).program != NULL;
}

static unsigned cost_of_value(const mender *pieces, uint64_t word, unsigned skipped_digits) {
    if (pieces->recent[memory_slot(word)] == word)
        return 0;
    if (word < 256 || is_code(pieces->images, word))
        return 1;
    return !skipped_digits && pieces->digits == 16 && word >> 32 == 0 ? 100 : UNLIKELY;
}

static void weigh_reading(search *state, unsigned skipped_digits) {
    uint64_t word = hex_value((span){state->digits, state->pieces->digits});
    unsigned cost = cost_of_value(state->pieces, word, skipped_digits) + (skipped_digits ? 2 : 0);
    if (cost == state->best_cost && word != state->best)
        state->tied = true;
    if (cost < state->best_cost) {
        state->best_cost = cost;
        state->best = word;
        state->tied = false;
    }
}

/* Fills the first `missing` digits from the first `heads` heads, in every way. */
static void fill(search *state, size_t heads, size_t missing, unsigned skipped_digits) {
    if (!missing)
        weigh_reading(state, skipped_digits);
    if (!missing || !heads || state->steps++ > SEARCH_STEPS)
        return;
    const word_head *head = &state->pieces->heads[heads - 1];
    for (size_t used = MIN(head->size, missing) + 1; used-- > 0;) {
        memcpy(state->digits + missing - used, head->digits, used);
        fill(state, heads - 1, missing - used, skipped_digits + (unsigned)(head->size - used));
    }
}

static bool complete(mender *pieces, span tail, uint64_t *word) {
    search state = {.pieces = pieces, .best_cost = UNLIKELY};
    memcpy(state.digits + pieces->digits - tail.size, tail.at, tail.size);
    fill(&state, pieces->head_count, pieces->digits - tail.size, 0);
    if (state.best_cost >= UNLIKELY || state.tied)
        return false;
    *word = state.best;
    return true;
}

static void add_head(mender *pieces, span body, size_t run) {
    if (pieces->head_count == MENDER_HEAD_LIMIT)
        memmove(pieces->heads, pieces->heads + 1, --pieces->head_count * sizeof *pieces->heads);
    word_head *head = &pieces->heads[pieces->head_count++];
    head->size = MIN(run, pieces->digits);
    head->text_touches = run < body.size && !is_blank(body.at[head->size]);
    memcpy(head->digits, body.at, head->size);
}

static bool looks_like_word(const mender *pieces, span body) {
    size_t hex = 0;
    for (size_t i = 0; i < body.size; i++)
        hex += is_hex(body.at[i]);
    return hex + 3 >= pieces->digits && body.size <= pieces->digits + 2;
}

/* Foreign text with no line end of its own leaves both pieces on one line. */
static bool complete_within(mender *pieces, span body, size_t run, uint64_t *word) {
    size_t last_run = span_last_run(body, is_hex);
    if (run == body.size || run >= pieces->digits || last_run >= pieces->digits ||
        body.size <= pieces->digits)
        return false;
    /* After a blank it is rather the foreign text's own number. */
    if (run + last_run < pieces->digits || is_blank(body.at[body.size - last_run - 1]))
        return false;
    return complete(pieces, span_from(body, body.size - (pieces->digits - run)), word);
}

static mend_result settle(mender *pieces, mend_kind kind, uint64_t word) {
    pieces->head_count = 0;
    pieces->has_one_line_word = false;
    return (mend_result){kind, word};
}

mend_result mender_take(mender *pieces, span body) {
    mend_result result = {looks_like_word(pieces, body) ? MEND_GARBLED : MEND_NOTHING, 0};
    size_t run = span_run(body, is_hex);
    uint64_t word;
    /* An empty line may be the line end of a word that was otherwise complete. */
    if (run == body.size && run < pieces->digits && complete(pieces, body, &word))
        return settle(pieces, run ? MEND_WORD : MEND_DOUBTFUL, word);
    if (!run)
        return result;
    add_head(pieces, body, run);
    if (!complete_within(pieces, body, run, &word))
        return result;
    result = (mend_result){pieces->has_one_line_word ? MEND_DOUBTFUL : MEND_NOTHING,
                           pieces->one_line_word};
    pieces->has_one_line_word = true;
    pieces->one_line_word = word;
    return result;
}

mend_result mender_flush(mender *pieces) {
    uint64_t word = pieces->one_line_word;
    bool found = pieces->has_one_line_word;
    /* Some loggers drop the empty line that would have confirmed this word. */
    for (size_t i = 0; i < pieces->head_count && !found; i++)
        found = pieces->heads[i].size == pieces->digits && pieces->heads[i].text_touches &&
                complete(pieces, span_of(""), &word);
    return settle(pieces, found ? MEND_DOUBTFUL : MEND_NOTHING, word);
}
