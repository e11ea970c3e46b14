#include "import/folded_line.h"

static bool is_not_blank(char c) {
    return !is_blank(c);
}

static bool is_zero(char c) {
    return c == '0';
}

static span take_digits(span *chars) {
    span digits = span_first(*chars, span_run(*chars, is_digit));
    *chars = span_from(*chars, digits.size);
    return digits;
}

/* With its sign, as in "e+06", which no hex word has. */
static bool is_exponent(span chars) {
    if (!span_take(&chars, "e") && !span_take(&chars, "E"))
        return false;
    if (!span_take(&chars, "+") && !span_take(&chars, "-"))
        return false;
    span digits = take_digits(&chars);
    return digits.size && !chars.size;
}

static count_form parse_count(span field, uint64_t *count) {
    bool is_negative = span_take(&field, "-");
    span whole = take_digits(&field);
    /* Leading zeros belong to a word of a dump, or to a time. */
    bool is_padded = whole.size > 1 && *whole.at == '0';
    if (is_padded || !span_take_decimal(&whole, count))
        return COUNT_ABSENT;
    if (!field.size)
        return is_negative ? COUNT_OTHER_NUMBER : COUNT_DIGITS;
    if (span_take(&field, ","))
        return span_run(field, is_digit) == field.size ? COUNT_OTHER_NUMBER : COUNT_ABSENT;
    span fraction = {0};
    if (span_take(&field, "."))
        fraction = take_digits(&field);
    if (field.size)
        return is_exponent(field) ? COUNT_OTHER_NUMBER : COUNT_ABSENT;
    if (is_negative || span_run(fraction, is_zero) < fraction.size)
        return COUNT_OTHER_NUMBER;
    return COUNT_ZERO_FRACTION;
}

folded_line parse_folded_line(span line) {
    span field = span_from(line, line.size - span_last_run(line, is_not_blank));
    folded_line parsed = {.names = span_trim(span_before(line, field.at)), .form = COUNT_ABSENT};
    if (parsed.names.size)
        parsed.form = parse_count(field, &parsed.count);
    return parsed;
}

bool is_folded_comment(span line) {
    return !line.size || span_starts(line, "# ") || span_is(line, "#");
}
