#include "analysis/budget.h"

#include "base/lines.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    BUDGET_LIMIT = 10000, /* each keeps a compiled pattern, so this bounds their memory */
    LONGEST_QUOTE = 200,  /* of a faulty budget, in an error */
    LONGEST_PLACE = 1024, /* of "file:line", in an error */
};

bool parse_percent(span chars, double *share) {
    chars = span_trim(chars);
    double percent = 0;
    bool has_number = span_take_real(&chars, &percent);
    chars = span_trim(chars);
    span_take(&chars, "%");
    *share = percent / 100;
    return has_number && !chars.size && percent <= 100;
}

static bool parse_limit(span chars, budget *rule) {
    /* Without its sign, 0.5 could be half a percent or a half. */
    if (span_ends(chars, "%"))
        return parse_percent(chars, &rule->limit);
    duration time;
    if (!parse_duration(chars, &time))
        return false;
    rule->limit = time.number;
    rule->unit = time.unit;
    return true;
}

/* Splits "REGEX=12%" at its last '=', since the pattern may hold others. */
static bool parse_budget(span spec, span *expression, budget *rule) {
    const char *equals = span_find_last(spec, '=');
    if (!equals)
        return false;
    size_t expression_size = (size_t)(equals - spec.at);
    *expression = span_trim(span_first(spec, expression_size));
    return parse_limit(span_trim(span_from(spec, expression_size + 1)), rule);
}

bool budgets_add(budget_list *budgets, span spec, budget_kind kind, const char *where, diag *log) {
    budget added = {.is_minimum = kind == BUDGET_MIN};
    span expression;
    if (!parse_budget(spec, &expression, &added))
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: \"%.*s\" is no budget; write a pattern and a share from 0%% to "
                         "100%%, as in crc_.*=12.5%%, or a time in us, ms or s, as in crc_.*=5ms",
                         where, (int)MIN(spec.size, LONGEST_QUOTE), spec.at);
    if (budgets->count == BUDGET_LIMIT)
        return diag_fail(
            log, SCFW_BAD_USAGE,
            "%s: more than %d budgets, which is the limit; use --baseline to watch every function",
            where, BUDGET_LIMIT);
    added.frames = pattern_new(expression, where, log);
    if (!added.frames)
        return false;
    if (!VEC_PUSH(budgets, added)) {
        pattern_free(added.frames);
        return false;
    }
    return true;
}

/* As in a shell, a # inside a word starts no comment. */
static span without_comment(span line) {
    for (size_t i = 0; i < line.size; i++) {
        bool starts_word = i == 0 || is_blank(line.at[i - 1]);
        if (starts_word && line.at[i] == '#')
            return span_first(line, i);
    }
    return line;
}

static span without_quotes(span chars) {
    if (chars.size < 2)
        return chars;
    char first = chars.at[0];
    char last = chars.at[chars.size - 1];
    if (first != last || (first != '\'' && first != '"'))
        return chars;
    return span_from(span_first(chars, chars.size - 1), 1);
}

/* A line may be pasted from a command: --max 'crc_.*=12%'. */
static bool read_line(budget_list *budgets, span line, const char *where, diag *log) {
    span rest = without_comment(line);
    span keyword = span_take_field(&rest);
    if (!keyword.size)
        return true;
    span_take(&keyword, "--");
    bool is_minimum = span_is(keyword, "min");
    if (!is_minimum && !span_is(keyword, "max"))
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: a budget starts with max or min, as in: max crc_.*=12%%", where);
    budget_kind kind = is_minimum ? BUDGET_MIN : BUDGET_MAX;
    return budgets_add(budgets, without_quotes(span_trim(rest)), kind, where, log);
}

static bool read_lines(budget_list *budgets, line_reader *lines, const char *name, diag *log) {
    size_t count_before = budgets->count;
    span line;
    while (lines_next(lines, &line)) {
        char where[LONGEST_PLACE];
        snprintf(where, sizeof where, "%s:%" PRIu64, name, lines->number);
        if (!read_line(budgets, line, where, log))
            return false;
    }
    if (lines->failed)
        return false;
    if (budgets->count == count_before)
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: holds no budget; add lines such as: max crc_.*=12%%", name);
    return true;
}

static bool read_source(budget_list *budgets, source *in, diag *log) {
    line_reader lines = {0};
    bool ok = lines_open(&lines, in);
    if (ok)
        ok = read_lines(budgets, &lines, in->name, log);
    lines_close(&lines);
    return ok;
}

bool budgets_read(budget_list *budgets, const char *file, diag *log) {
    source in;
    bool ok = source_open(&in, file, log);
    if (ok)
        ok = read_source(budgets, &in, log);
    source_close(&in);
    return ok;
}

void budgets_free(budget_list *budgets) {
    for (size_t i = 0; i < budgets->count; i++)
        pattern_free(budgets->at[i].frames);
    free(budgets->at);
}
