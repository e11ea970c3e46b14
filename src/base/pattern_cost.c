#include "base/pattern_cost.h"

#include "base/pattern_branches.h"

/* These are far above what a pattern for names needs. */
enum {
    EXPANSION_LIMIT = 1 << 14, /* bytes, once all bounds are multiplied out */
    NESTING_LIMIT = 32,        /* groups inside each other */
    REPETITION_LIMIT = 256,    /* of * + ? and {m,n} in all */
    REPETITION_RUN_LIMIT = 2,  /* of them in a row: .*? is a common habit, and a third is no use */
};

/* Of the part that has been read. Sizes are in bytes, with the bounds multiplied out. */
typedef struct {
    uint64_t size;
    uint64_t last_atom_size; /* what a repetition would repeat */
    uint64_t size_before_group[NESTING_LIMIT + 1];
    unsigned nesting;
    unsigned repetitions;
    unsigned repetition_run;
    bool follows_group;
} pattern_cost;

static bool exceeds_limits(const pattern_cost *cost) {
    return cost->size > EXPANSION_LIMIT || cost->nesting > NESTING_LIMIT ||
           cost->repetitions > REPETITION_LIMIT || cost->repetition_run > REPETITION_RUN_LIMIT;
}

/* Consumes what follows the '{' of {m}, {m,} or {m,n}, and gives its last number. */
static uint64_t take_bound(span *rest) {
    uint64_t bound = 1;
    span_take_decimal(rest, &bound);
    if (span_take(rest, ","))
        span_take_decimal(rest, &bound);
    span_take(rest, "}");
    /* The cap keeps products from overflowing. */
    return MIN(MAX(bound, 1), EXPANSION_LIMIT + 1);
}

/* Consumes one of * + ? {m,n}, and gives how many copies it makes. 0 if there is none. */
static uint64_t take_repetition(span *rest, bool follows_group) {
    if (span_take(rest, "{"))
        return take_bound(rest);
    if (span_take(rest, "+"))
        return follows_group ? 2 : 1; /* (x)+ is compiled as (x)(x)* */
    if (span_take(rest, "*") || span_take(rest, "?"))
        return 1;
    return 0;
}

static void count_repetition(pattern_cost *cost, uint64_t copies, size_t operator_size) {
    uint64_t repeated_size = (cost->last_atom_size + operator_size) * copies;
    cost->size += repeated_size - cost->last_atom_size;
    cost->last_atom_size = repeated_size;
    cost->repetitions++;
    cost->repetition_run++;
    cost->follows_group = false;
}

static void count_token(pattern_cost *cost, span token) {
    char first = *token.at;
    if (first == '(') {
        cost->size_before_group[cost->nesting] = cost->size;
        cost->nesting++;
    }
    cost->last_atom_size = token.size;
    cost->size += cost->last_atom_size;
    cost->repetition_run = 0;
    cost->follows_group = first == ')' && cost->nesting > 0;
    if (cost->follows_group) {
        cost->nesting--;
        cost->last_atom_size = cost->size - cost->size_before_group[cost->nesting];
    }
}

bool is_too_costly(span expression) {
    pattern_cost cost = {0};
    span rest = expression;
    while (rest.size) {
        size_t size_before = rest.size;
        uint64_t copies = take_repetition(&rest, cost.follows_group);
        if (copies)
            count_repetition(&cost, copies, size_before - rest.size);
        else
            count_token(&cost, take_pattern_token(&rest));
        if (exceeds_limits(&cost))
            return true;
    }
    return false;
}
