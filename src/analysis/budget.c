#include "analysis/budget.h"

#include "base/lines.h"

#include <inttypes.h>

enum { BUDGET_LIMIT = 10000 };

bool parse_percent(span chars, double *share) {
    uint64_t whole = 0;
    chars = span_trim(chars);
    bool has_digits = span_take_decimal(&chars, &whole);
    double percent = (double)whole, place = 0.1;
    for (bool has_point = span_take(&chars, "."); has_point && chars.size && is_digit(*chars.at);
         chars = span_from(chars, 1)) {
        percent += place * (*chars.at - '0');
        place /= 10;
        has_digits = true;
    }
    chars = span_trim(chars);
    span_take(&chars, "%");
    *share = percent / 100;
    return has_digits && !chars.size && percent <= 100;
}

bool budgets_add(budget_list *budgets, span spec, bool is_minimum, const char *where, diag *log) {
    const char *equals = span_find_last(spec, '=');
    size_t size = equals ? (size_t)(equals - spec.at) : 0;
    budget added = {.is_minimum = is_minimum};
    /* Without its sign, 0.5 could be half a percent or a half. */
    if (!equals || !span_ends(span_trim(spec), "%") ||
        !parse_percent(span_from(spec, size + 1), &added.limit))
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: \"%.*s\" is no budget; write a pattern and a share from 0%% to "
                         "100%%, as in crc_.*=12.5%%",
                         where, (int)MIN(spec.size, 200), spec.at);
    if (budgets->count == BUDGET_LIMIT)
        return diag_fail(
            log, SCFW_BAD_USAGE,
            "%s: more than %d budgets, which is the limit; use --baseline to watch every function",
            where, BUDGET_LIMIT);
    added.frames =
        VEC_RESERVE(budgets, 1) ? pattern_new(span_trim(span_first(spec, size)), where, log) : NULL;
    return added.frames && VEC_PUSH(budgets, added);
}

static bool read_line(budget_list *budgets, span line, const char *where, diag *log) {
    for (size_t i = 0; i < line.size; i++)
        if (line.at[i] == '#' && (!i || is_blank(line.at[i - 1])))
            line.size = i;
    span spec = line, kind = span_take_field(&spec);
    if (!kind.size)
        return true;
    span_take(&kind, "--");
    if (!span_is(kind, "max") && !span_is(kind, "min"))
        return diag_fail(log, SCFW_BAD_USAGE,
                         "%s: a budget starts with max or min, as in: max crc_.*=12%%", where);
    spec = span_trim(spec);
    if (spec.size >= 2 && (*spec.at == '\'' || *spec.at == '"') &&
        spec.at[spec.size - 1] == *spec.at)
        spec = (span){spec.at + 1, spec.size - 2};
    return budgets_add(budgets, spec, span_is(kind, "min"), where, log);
}

bool budgets_read(budget_list *budgets, const char *file, diag *log) {
    source in;
    line_reader lines = {0};
    size_t before = budgets->count;
    bool ok = source_open(&in, file, log) && lines_open(&lines, &in);
    for (span line; ok && lines_next(&lines, &line);) {
        char where[1024];
        snprintf(where, sizeof where, "%s:%" PRIu64, in.name, lines.number);
        ok = read_line(budgets, line, where, log);
    }
    ok = ok && !lines.failed &&
         (budgets->count > before ||
          diag_fail(log, SCFW_BAD_USAGE, "%s: holds no budget; add lines such as: max crc_.*=12%%",
                    in.name));
    lines_close(&lines);
    source_close(&in);
    return ok;
}

void budgets_free(budget_list *budgets) {
    for (size_t i = 0; i < budgets->count; i++)
        pattern_free(budgets->at[i].frames);
    free(budgets->at);
}
