#include "capture/printbuf/word_joiner.h"

/* The cheapest way to join the pieces wins. Only the order of the costs matters. */
enum {
    COST_SEEN_BEFORE = 0,
    COST_COUNT_OR_CODE = 1,
    /* Added where some digits of a head are left to the foreign text. It exceeds the difference of
     * the two above, so a likely word that uses every digit beats any that does not. */
    COST_SKIPPED_DIGITS = 2,
    /* No code, but padded as a 32-bit target's words are. It loses to all of the above. */
    COST_PADDED_NUMBER = 100,
    COST_REJECTED = 1000,
};

enum {
    /* The ways to join grow exponentially with the heads. This lets three full heads (17^3 ways)
     * be tried out, and keeps a log of hex dumps from stalling the reader. */
    SEARCH_STEP_LIMIT = 20000,
    /* Real stacks are shallower than this. */
    LIKELY_COUNT_LIMIT = 256,
    /* Line noise spoils or adds a few characters. A line that differs more is foreign text. */
    MOST_SPOILED_DIGITS = 3,
    MOST_ADDED_CHARACTERS = 2,
};

static size_t recent_slot(uint64_t word) {
    /* Fibonacci hashing: 2^64 over the golden ratio mixes the word into the upper half. */
    const uint64_t multiplier = 0x9e3779b97f4a7c15U;
    return (size_t)((word * multiplier) >> 32) % RECENT_WORD_SLOTS;
}

void joiner_remember(word_joiner *joiner, uint64_t word) {
    joiner->recent[recent_slot(word)] = word;
}

typedef struct {
    const word_joiner *joiner;
    char digits[WIDE_WORD_DIGITS]; /* the candidate, filled from its end */
    unsigned steps;
    unsigned best_cost;
    uint64_t best_word;
    bool is_tied; /* another word costs the same */
} join_search;

static bool may_be_code(const image_list *images, uint64_t word) {
    if (!images->count)
        return word <= UINT32_MAX;
    return locate(images, word, AS_PC).program != NULL;
}

static unsigned cost_of(const word_joiner *joiner, uint64_t word, size_t skipped_digits) {
    unsigned skipping = skipped_digits ? COST_SKIPPED_DIGITS : 0;
    if (joiner->recent[recent_slot(word)] == word)
        return COST_SEEN_BEFORE + skipping;
    if (word < LIKELY_COUNT_LIMIT || may_be_code(joiner->images, word))
        return COST_COUNT_OR_CODE + skipping;
    bool is_padded = joiner->digits == WIDE_WORD_DIGITS && word <= UINT32_MAX;
    if (is_padded && !skipped_digits)
        return COST_PADDED_NUMBER;
    return COST_REJECTED;
}

static void rate_candidate(join_search *search, size_t skipped_digits) {
    uint64_t word = hex_value((span){.at = search->digits, .size = search->joiner->digits});
    unsigned cost = cost_of(search->joiner, word, skipped_digits);
    if (cost < search->best_cost) {
        search->best_cost = cost;
        search->best_word = word;
        search->is_tied = false;
    } else if (cost == search->best_cost && word != search->best_word) {
        search->is_tied = true;
    }
}

/* Fills the candidate's first `missing` digits from the first `heads` heads, in every way. */
static void try_heads(join_search *search, size_t heads, size_t missing, size_t skipped_digits) {
    if (!missing) {
        rate_candidate(search, skipped_digits);
        return;
    }
    if (!heads || search->steps > SEARCH_STEP_LIMIT)
        return;
    search->steps++;
    const word_head *head = &search->joiner->heads[heads - 1];
    size_t least_skipped = head->size - MIN(head->size, missing);
    for (size_t skipped = least_skipped; skipped <= head->size; skipped++) {
        size_t used = head->size - skipped;
        memcpy(search->digits + missing - used, head->digits, used);
        try_heads(search, heads - 1, missing - used, skipped_digits + skipped);
    }
}

/* False unless one word that ends in `tail` is likelier than all others. */
static bool join_with_heads(const word_joiner *joiner, span tail, uint64_t *word) {
    join_search search = {.joiner = joiner, .best_cost = COST_REJECTED};
    size_t missing = joiner->digits - tail.size;
    memcpy(search.digits + missing, tail.at, tail.size);
    try_heads(&search, joiner->head_count, missing, 0);
    if (search.best_cost == COST_REJECTED || search.is_tied)
        return false;
    *word = search.best_word;
    return true;
}

static void add_head(word_joiner *joiner, span body, size_t leading_digits) {
    if (joiner->head_count == HEAD_LIMIT) {
        joiner->head_count--;
        memmove(joiner->heads, joiner->heads + 1, joiner->head_count * sizeof *joiner->heads);
    }
    word_head *head = &joiner->heads[joiner->head_count];
    joiner->head_count++;
    head->size = MIN(leading_digits, joiner->digits);
    head->text_touches = leading_digits < body.size && !is_blank(body.at[head->size]);
    memcpy(head->digits, body.at, head->size);
}

static void forget_pieces(word_joiner *joiner) {
    joiner->head_count = 0;
    joiner->has_one_line_word = false;
}

static bool looks_like_garbled_word(const word_joiner *joiner, span body) {
    if (body.size > joiner->digits + MOST_ADDED_CHARACTERS)
        return false;
    size_t hex_digits = 0;
    for (size_t i = 0; i < body.size; i++)
        if (is_hex(body.at[i]))
            hex_digits++;
    return hex_digits + MOST_SPOILED_DIGITS >= joiner->digits;
}

/* Foreign text with no line end of its own leaves both pieces on one line: "0000[irq]9e5c". */
static bool join_within_line(const word_joiner *joiner, span body, uint64_t *word) {
    size_t leading = span_run(body, is_hex);
    size_t trailing = span_last_run(body, is_hex);
    if (body.size <= joiner->digits)
        return false;
    if (leading >= joiner->digits || trailing >= joiner->digits)
        return false;
    if (leading + trailing < joiner->digits)
        return false;
    /* After a blank it is rather the foreign text's own number. */
    if (is_blank(body.at[body.size - trailing - 1]))
        return false;
    size_t tail_size = joiner->digits - leading;
    return join_with_heads(joiner, span_from(body, body.size - tail_size), word);
}

/* Returns the word that was held before, if any. */
static join_result hold_one_line_word(word_joiner *joiner, uint64_t word) {
    join_result earlier = {.kind = joiner->has_one_line_word ? JOINED_UNCERTAIN : JOINED_NOTHING,
                           .word = joiner->one_line_word};
    joiner->has_one_line_word = true;
    joiner->one_line_word = word;
    return earlier;
}

join_result joiner_take(word_joiner *joiner, span body) {
    size_t leading_digits = span_run(body, is_hex);
    bool may_be_tail = leading_digits == body.size && body.size < joiner->digits;
    uint64_t word;
    if (may_be_tail && join_with_heads(joiner, body, &word)) {
        forget_pieces(joiner);
        /* An empty line may be the line end of a word that was otherwise complete. */
        return (join_result){.kind = body.size ? JOINED_WORD : JOINED_UNCERTAIN, .word = word};
    }
    if (leading_digits) {
        add_head(joiner, body, leading_digits);
        if (join_within_line(joiner, body, &word))
            return hold_one_line_word(joiner, word);
    }
    if (looks_like_garbled_word(joiner, body))
        return (join_result){.kind = JOINED_UNREADABLE};
    return (join_result){.kind = JOINED_NOTHING};
}

static bool has_head_with_all_digits(const word_joiner *joiner) {
    for (size_t i = 0; i < joiner->head_count; i++)
        if (joiner->heads[i].size == joiner->digits && joiner->heads[i].text_touches)
            return true;
    return false;
}

static bool find_unconfirmed_word(const word_joiner *joiner, uint64_t *word) {
    if (joiner->has_one_line_word) {
        *word = joiner->one_line_word;
        return true;
    }
    /* Some loggers drop the empty line that would have confirmed such a head. */
    if (!has_head_with_all_digits(joiner))
        return false;
    return join_with_heads(joiner, span_of(""), word);
}

join_result joiner_flush(word_joiner *joiner) {
    join_result result = {.kind = JOINED_NOTHING};
    if (find_unconfirmed_word(joiner, &result.word))
        result.kind = JOINED_UNCERTAIN;
    forget_pieces(joiner);
    return result;
}
