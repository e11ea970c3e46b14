#include "import/perf_name.h"

#include "base/vec.h"

static bool is_opening(char c) {
    return c == '(' || c == '<' || c == '{';
}

static bool is_closing(char c) {
    return c == ')' || c == '>' || c == '}';
}

/* Takes a word whose brackets neither open nor close anything. */
static bool take_operator(span *rest) {
    /* The longer of two that start alike comes first. */
    static const char *const words[] = {"operator()", "operator<=>", "operator<<", "operator>>",
                                        "operator->", "operator<",   "operator>",  "->"};
    if (*rest->at != 'o' && *rest->at != '-')
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (span_take(rest, words[i]))
            return true;
    return false;
}

/* `rest` starts with an opening bracket. Takes all up to its closing one; false if there is none.
 */
static bool take_bracketed(span *rest) {
    size_t depth = 0;
    span inside = *rest;
    while (inside.size) {
        if (take_operator(&inside))
            continue;
        if (is_opening(*inside.at))
            depth++;
        if (is_closing(*inside.at))
            depth--;
        inside = span_from(inside, 1);
        if (!depth) {
            *rest = inside;
            return true;
        }
    }
    return false;
}

/* As after the first parentheses of "run(int) const::{lambda()#1}::operator()". */
static bool continues_as_scope(span after) {
    span_take(&after, " const");
    return span_starts(after, "::");
}

/* For a name whose brackets do not pair up. */
static span up_to_parenthesis(span name, span rest) {
    const char *parenthesis = span_find(rest, "(");
    return parenthesis ? span_before(name, parenthesis) : name;
}

/* As nearly all are: one pair of parentheses, at the end, and no operator before it. */
static bool is_plain_function(span name, const char *parenthesis) {
    span arguments = span_after(name, parenthesis);
    if (!span_ends(name, ")") || memchr(arguments.at, '(', arguments.size))
        return false;
    return !span_ends(span_before(name, parenthesis), "operator");
}

span without_arguments(span name) {
    const char *parenthesis = memchr(name.at, '(', name.size);
    if (!parenthesis)
        return name;
    if (is_plain_function(name, parenthesis))
        return span_before(name, parenthesis);
    if (span_find(name, ".(") && span_find(name, ")."))
        return name;
    span rest = name;
    while (rest.size) {
        if (take_operator(&rest) || span_take(&rest, "(anonymous namespace)"))
            continue;
        const char *here = rest.at;
        if (!is_opening(*here)) {
            rest = span_from(rest, 1);
            continue;
        }
        if (!take_bracketed(&rest))
            return up_to_parenthesis(name, rest);
        if (*here == '(' && !continues_as_scope(rest))
            return span_before(name, here);
    }
    return name;
}
