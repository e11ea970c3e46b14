#include "base/pattern_names.h"

#include "base/pattern_branches.h"

static const char *const names_as_printed[] = {
    /* Our own frames and threads, and those of perf. */
    "[interrupt]", "[interrupts masked]", "[unknown]", "[truncated]", "[guessed]", "[idle]",
    "[profiler]", "[asleep]", "[secure world]", "[non-secure world]", "[kernel.kallsyms]", "[vdso]",
    /* C++. Where one starts like another, the longer comes first. */
    "operator()", "operator[]", "operator new[]", "operator delete[]", "operator++", "operator+",
    "operator*", "operator->*", "operator^", "operator||", "operator|="};

static bool is_name_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_';
}

static void put_escaped(span chars, text *out) {
    for (size_t i = 0; i < chars.size; i++) {
        if (is_pattern_operator(chars.at[i]))
            text_char(out, '\\');
        text_char(out, chars.at[i]);
    }
}

/* Empty if `chars` starts with none. */
static span printed_name_at(span chars) {
    for (size_t i = 0; i < COUNT_OF(names_as_printed); i++)
        if (span_starts(chars, names_as_printed[i]))
            return span_of(names_as_printed[i]);
    /* Without its parameters, this bar would more likely separate alternatives. */
    if (span_starts(chars, "operator|("))
        return span_of("operator|");
    return (span){0};
}

void put_with_names_escaped(span source, text *expression) {
    bool follows_name = false;
    while (source.size) {
        span name = printed_name_at(source);
        if (name.size) {
            put_escaped(name, expression);
            source = span_from(source, name.size);
            follows_name = true;
        } else if (follows_name && span_take(&source, "()")) {
            /* C++ prints them, and C does not. */
            text_put(expression, "(\\(\\)|$)");
            follows_name = false;
        } else {
            span token = take_pattern_token(&source);
            text_append(expression, token.at, token.size);
            follows_name = is_name_char(*token.at);
        }
    }
}

/* What follows a '(', up to its ')'. */
typedef struct {
    span inside;
    bool is_closed;
    bool has_alternatives;
} parentheses;

static parentheses take_parentheses(span *rest) {
    parentheses found = {.inside = *rest};
    size_t depth = 1;
    while (rest->size && !found.is_closed) {
        span token = take_pattern_token(rest);
        if (span_is(token, "("))
            depth++;
        if (span_is(token, ")"))
            depth--;
        if (span_is(token, "|") && depth == 1)
            found.has_alternatives = true;
        found.is_closed = depth == 0;
    }
    found.inside.size -= rest->size;
    if (found.is_closed)
        found.inside.size--;
    return found;
}

static void put_literal_part(span part, bool starts_branch, text *literal);

/* A name's parentheses follow a part of it, except in "(anonymous namespace)::tick()". */
static void put_parentheses(parentheses found, bool starts_branch, text *literal) {
    bool is_group = found.has_alternatives ||
                    (starts_branch && !span_starts(found.inside, "anonymous namespace"));
    text_put(literal, is_group ? "(" : "\\(");
    put_literal_part(found.inside, is_group, literal);
    if (found.is_closed)
        text_put(literal, is_group ? ")" : "\\)");
}

static void put_literal_part(span part, bool starts_branch, text *literal) {
    while (part.size) {
        if (span_take(&part, ".*")) {
            text_put(literal, ".*");
            starts_branch = false;
            continue;
        }
        span token = take_pattern_token(&part);
        bool ends_branch = !part.size || *part.at == '|';
        bool is_bar = span_is(token, "|");
        bool is_start = starts_branch && span_is(token, "^");
        bool is_end = ends_branch && span_is(token, "$");
        if (span_is(token, "("))
            put_parentheses(take_parentheses(&part), starts_branch, literal);
        else if (is_bar || is_start || is_end || *token.at == '\\' || *token.at == '.')
            text_append(literal, token.at, token.size);
        else
            put_escaped(token, literal);
        starts_branch = is_bar || is_start;
    }
}

void put_literal_reading(span expression, text *literal) {
    put_literal_part(expression, true, literal);
}

static size_t count_of_char(span chars, char wanted) {
    size_t count = 0;
    for (size_t i = 0; i < chars.size; i++)
        if (chars.at[i] == wanted)
            count++;
    return count;
}

/* As in a{3}. The braces of a name hold words, as in {lambda()#1} and {{closure}}. */
static bool has_bound(span source) {
    while (span_take_through(&source, "{"))
        if (span_run(source, is_digit))
            return true;
    return false;
}

static bool has_parameters(span source) {
    for (size_t i = 1; i < source.size; i++)
        if (source.at[i] == '(' && (is_name_char(source.at[i - 1]) || source.at[i - 1] == '>'))
            return true;
    return false;
}

bool looks_like_name(span source) {
    bool is_balanced = count_of_char(source, '(') == count_of_char(source, ')') &&
                       count_of_char(source, '[') == count_of_char(source, ']');
    if (!is_balanced || span_find(source, "\\") || has_bound(source))
        return false;
    return span_find(source, "::") || span_find(source, " [") || has_parameters(source);
}
