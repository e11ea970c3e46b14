#include "base/pattern.h"

enum {
    LONGEST_PATTERN = 4096,
    EXPANSION_LIMIT = 1 << 14,
    NESTING_LIMIT = 32,
    REPETITION_LIMIT = 256
};

/* The C library copies what a bound repeats, and can take exponential time over nested repeats. */
static bool is_too_complex(span source) {
    uint64_t expansion = source.size, depth = 0, repetitions = 0, stacked = 0;
    for (span rest = source;
         rest.size && expansion <= EXPANSION_LIMIT && depth <= NESTING_LIMIT && stacked < 3;) {
        uint64_t bound = 1;
        char c = *rest.at;
        rest = span_from(rest, c == '\\' && rest.size > 1 ? 2 : 1);
        if (c == '{') {
            span_take_decimal(&rest, &bound);
            if (span_take(&rest, ","))
                span_take_decimal(&rest, &bound);
            span_take(&rest, "}");
        }
        depth = depth + (c == '(') - (c == ')' && depth);
        stacked = c == '*' || c == '+' || c == '?' || c == '{' ? stacked + 1 : 0;
        repetitions += stacked > 0;
        expansion *=
            MIN(MAX(bound, 1U + (c == '+' && rest.at - source.at > 1 && rest.at[-2] == ')')),
                EXPANSION_LIMIT + 1);
    }
    return source.size > LONGEST_PATTERN || expansion > EXPANSION_LIMIT || depth > NESTING_LIMIT ||
           stacked >= 3 || repetitions > REPETITION_LIMIT;
}

/* In POSIX \d is a plain d, and a back-reference can take exponential time. */
static bool has_foreign_escape(span source) {
    for (size_t i = 0; i + 1 < source.size; i += 1U + (source.at[i] == '\\'))
        if (source.at[i] == '\\' && (is_digit(source.at[i + 1]) || source.at[i + 1] == 'd'))
            return true;
    return false;
}

pattern *pattern_new(span source, const char *where, diag *log) {
    pattern *expression = calloc(1, sizeof *expression + source.size + 1);
    if (!expression)
        return NULL;
    memcpy(expression->source, source.at, source.size);
    char cause[128] = "it is empty";
    int error = REG_BADPAT;
    if (is_too_complex(source))
        strcpy(cause, "it is too long or repeats too much");
    else if (has_foreign_escape(source))
        strcpy(cause, "write [0-9] for a digit, and no back-references");
    else if (source.size && (error = regcomp(&expression->compiled, expression->source,
                                             REG_EXTENDED | REG_NOSUB)) != 0)
        regerror(error, NULL, cause, sizeof cause);
    if (!error)
        return expression;
    if (error != REG_ESPACE)
        diag_fail(log, SCFW_BAD_USAGE,
                  "%s: \"%.200s\" is no usable regular expression (%s); use POSIX extended syntax, "
                  "with \\ before a literal ( [ + or *",
                  where, expression->source, cause);
    free(expression);
    return NULL;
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
    pattern *expression = VEC_RESERVE(list, 1) ? pattern_new(span_of(source), where, log) : NULL;
    if (expression)
        list->at[list->count++] = expression;
    return expression != NULL;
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
