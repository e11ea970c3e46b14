#include "analysis/doctor/kconfig.h"

#include "base/cursor.h"

#define OPTION_PREFIX "CONFIG_"

/* The linker widens a negative number to the ELF's word, and the options that matter are `int`. */
static int32_t low_half(uint64_t value) {
    return (int32_t)sign_extend(value, 32);
}

bool kconfig_from_symbols(kconfig *options, const linked_symbol_list *symbols) {
    for (size_t i = 0; i < symbols->count; i++) {
        const linked_symbol *entry = &symbols->at[i];
        kconfig_option option = {.name = span_of(entry->name), .value = low_half(entry->value)};
        if (entry->kind != LINKED_CONSTANT || !span_take(&option.name, OPTION_PREFIX))
            continue;
        if (!VEC_PUSH(options, option))
            return false;
    }
    return true;
}

static int32_t parse_value(span written) {
    uint64_t number = 1;
    bool is_negative = span_take(&written, "-");
    if (span_starts(written, "0x"))
        span_take_hex(&written, &number);
    else
        span_take_decimal(&written, &number);
    return low_half(is_negative ? -number : number);
}

static bool add_line(kconfig *options, span line) {
    if (!span_take(&line, OPTION_PREFIX))
        return true;
    const char *equals = span_find(line, "=");
    if (!equals)
        return true;
    span written = span_after(line, equals);
    if (span_starts(written, "n"))
        return true;
    kconfig_option option = {.name = span_before(line, equals), .value = parse_value(written)};
    return VEC_PUSH(options, option);
}

bool kconfig_from_text(kconfig *options, span contents) {
    for (const char *end = span_find(contents, "\n"); end; end = span_find(contents, "\n")) {
        if (!add_line(options, span_before(contents, end)))
            return false;
        contents = span_after(contents, end);
    }
    return add_line(options, contents);
}

static const kconfig_option *find_option(const kconfig *options, const char *name) {
    for (size_t i = 0; i < options->count; i++)
        if (span_is(options->at[i].name, name))
            return &options->at[i];
    return NULL;
}

bool kconfig_has(const kconfig *options, const char *name) {
    return find_option(options, name) != NULL;
}

int32_t kconfig_number(const kconfig *options, const char *name) {
    const kconfig_option *option = find_option(options, name);
    return option ? option->value : 0;
}
