#include "base/pattern.h"

/* regcomp has no limits of its own: it copies what a bound repeats, recurses into groups, and can
 * take exponential time over nested repetitions. These are far above what a pattern for names
 * needs, and keep a mistaken one from taking all memory or time. */
enum {
    LONGEST_PATTERN = 4096,    /* bytes: a list of some hundred names */
    EXPANSION_LIMIT = 1 << 14, /* bytes, once all bounds are multiplied out */
    NESTING_LIMIT = 32,        /* groups inside each other */
    REPETITION_LIMIT = 256,    /* of * + ? and {m,n} in all */
    REPETITION_RUN_LIMIT = 2,  /* of them in a row: .*? is a common habit, and a third is no use */
};

/* An upper estimate: brackets are not told from operators, and a bound multiplies everything. */
typedef struct {
    uint64_t expanded_size;
    unsigned nesting;
    unsigned repetitions;
    unsigned repetition_run;
} complexity;

static bool exceeds_limits(const complexity *cost) {
    return cost->expanded_size > EXPANSION_LIMIT || cost->nesting > NESTING_LIMIT ||
           cost->repetitions > REPETITION_LIMIT || cost->repetition_run > REPETITION_RUN_LIMIT;
}

/* Consumes what follows the '{' of {m}, {m,} or {m,n}, and gives its last number. */
static uint64_t take_bound(span *rest) {
    uint64_t bound = 1;
    span_take_decimal(rest, &bound);
    if (span_take(rest, ","))
        span_take_decimal(rest, &bound);
    span_take(rest, "}");
    return bound;
}

static void count_copies(complexity *cost, uint64_t copies) {
    /* The cap keeps the product from overflowing. */
    if (copies > 1)
        cost->expanded_size *= MIN(copies, EXPANSION_LIMIT + 1);
}

static void count_operator(complexity *cost, char symbol) {
    if (symbol == '(')
        cost->nesting++;
    if (symbol == ')' && cost->nesting)
        cost->nesting--;
    if (symbol == '*' || symbol == '+' || symbol == '?' || symbol == '{') {
        cost->repetitions++;
        cost->repetition_run++;
    } else {
        cost->repetition_run = 0;
    }
}

static bool is_too_complex(span source) {
    if (source.size > LONGEST_PATTERN)
        return true;
    complexity cost = {.expanded_size = source.size};
    span rest = source;
    while (rest.size) {
        char symbol = *rest.at;
        bool follows_group = rest.at > source.at && rest.at[-1] == ')';
        bool is_escape = symbol == '\\' && rest.size > 1;
        rest = span_from(rest, is_escape ? 2 : 1);
        count_operator(&cost, symbol);
        if (symbol == '{')
            count_copies(&cost, take_bound(&rest));
        if (symbol == '+' && follows_group)
            count_copies(&cost, 2); /* (x)+ is compiled as (x)(x)* */
        if (exceeds_limits(&cost))
            return true;
    }
    return false;
}

/* In POSIX \d is a plain d, and a back-reference can take exponential time. */
static bool has_foreign_escape(span source) {
    while (span_take_through(&source, "\\") && source.size) {
        if (is_digit(*source.at) || *source.at == 'd')
            return true;
        source = span_from(source, 1);
    }
    return false;
}

/* Why the source is not given to regcomp, or NULL. */
static const char *cause_to_refuse(span source) {
    if (!source.size)
        return "it is empty";
    if (is_too_complex(source))
        return "it is too long or repeats too much";
    if (has_foreign_escape(source))
        return "write [0-9] for a digit, and no back-references";
    return NULL;
}

static bool refuse(const pattern *expression, const char *cause, const char *where, diag *log) {
    return diag_fail(log, SCFW_BAD_USAGE,
                     "%s: \"%.200s\" is no usable regular expression (%s); use POSIX extended "
                     "syntax, with \\ before a literal ( [ + or *",
                     where, expression->source, cause);
}

static bool compile(pattern *expression, span source, const char *where, diag *log) {
    const char *cause = cause_to_refuse(source);
    if (cause)
        return refuse(expression, cause, where, log);
    int error = regcomp(&expression->compiled, expression->source, PATTERN_SYNTAX);
    if (!error)
        return true;
    if (error == REG_ESPACE)
        return false;
    char message[128];
    regerror(error, NULL, message, sizeof message);
    return refuse(expression, message, where, log);
}

pattern *pattern_new(span source, const char *where, diag *log) {
    pattern *expression = calloc(1, sizeof *expression + source.size + 1);
    if (!expression)
        return NULL;
    memcpy(expression->source, source.at, source.size);
    if (!compile(expression, source, where, log)) {
        free(expression);
        return NULL;
    }
    return expression;
}

void pattern_free(pattern *expression) {
    if (expression)
        regfree(&expression->compiled);
    free(expression);
}

bool pattern_matches(const pattern *expression, const char *name) {
    return regexec(&expression->compiled, name, 0, NULL, 0) == 0;
}

bool patterns_add(pattern_list *list, const char *source, const char *where, diag *log) {
    pattern *expression = pattern_new(span_of(source), where, log);
    if (!expression)
        return false;
    if (!VEC_PUSH(list, expression)) {
        pattern_free(expression);
        return false;
    }
    return true;
}

bool patterns_match(const pattern_list *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (pattern_matches(list->at[i], name))
            return true;
    return false;
}

void patterns_free(pattern_list *list) {
    for (size_t i = 0; i < list->count; i++)
        pattern_free(list->at[i]);
    free(list->at);
}
