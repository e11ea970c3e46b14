#include "symbolize/inlined_names.h"

#include "image/inlined_calls.h"
#include "image/names.h"

static bool has_imported_function(const function_finder *finder) {
    for (size_t i = 0; i < finder->found.count; i++)
        if (is_imported(function_at(finder->model, finder->found.at[i])))
            return true;
    return false;
}

/* Text that names a function which exists only inlined was made with --inline. */
static bool list_functions(function_finder *finder, const inlined_call_list *calls,
                           bool *text_shows_them) {
    *text_shows_them = false;
    for (size_t i = 0; i < calls->count; i++) {
        if (!readable_name(calls->at[i].function, &finder->name))
            return false;
        span name = text_span(&finder->name);
        if (!profile_add_image_function(finder->model, name))
            return false;
        if (!find_functions_named(finder, name))
            return false;
        if (!has_imported_function(finder))
            continue;
        bool has_symbol;
        if (!image_has_name(finder->program, name.at, &has_symbol))
            return false;
        if (!has_symbol)
            *text_shows_them = true;
    }
    return true;
}

/* Text has no addresses, so any sample of a function may lie in what was inlined into it. */
static bool note_call_for_text(function_finder *finder, inlined_call call) {
    const symbol *caller = image_symbol_at(finder->program, call.address);
    if (!caller)
        return true;
    if (!find_functions_of(finder, caller))
        return false;
    for (size_t i = 0; i < finder->found.count; i++) {
        other_name added = {.shown = finder->found.at[i], .relation = RELATION_POSSIBLE};
        if (!is_imported(function_at(finder->model, added.shown)))
            continue;
        if (!add_other_name(finder, added, call.function))
            return false;
    }
    return true;
}

static bool note_calls(function_finder *finder, const inlined_call_list *calls) {
    bool text_shows_them;
    if (!list_functions(finder, calls, &text_shows_them))
        return false;
    if (text_shows_them)
        return true;
    for (size_t i = 0; i < calls->count; i++)
        if (!note_call_for_text(finder, calls->at[i]))
            return false;
    return true;
}

/* How many characters from the end lie within brackets of either kind, with those brackets. */
static size_t size_of_last_brackets(span name) {
    size_t depth = 0;
    for (size_t size = 1; size <= name.size; size++) {
        char c = name.at[name.size - size];
        if (c == ')' || c == '>')
            depth++;
        else if (!depth)
            return 0;
        else if (c == '(' || c == '<')
            depth--;
        if (!depth)
            return size;
    }
    return 0;
}

static bool is_identifier_char(char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '~';
}

/* "fir<int>" for "void dsp::fir<int>(int*) const". */
static span unqualified_name(span name) {
    const char *last_parenthesis = span_find_last(name, ')');
    if (!last_parenthesis)
        return name;
    name.size = span_before(name, last_parenthesis).size + strlen(")");
    name.size -= size_of_last_brackets(name);
    span before_arguments = span_first(name, name.size - size_of_last_brackets(name));
    size_t start = before_arguments.size - span_last_run(before_arguments, is_identifier_char);
    return span_from(name, start);
}

/* Sets finder->found to what may be inlined copies of a static C++ function. */
static bool find_unqualified_copies(function_finder *finder, const symbol *entry) {
    finder->found.count = 0;
    if (entry->binding != BINDING_LOCAL || !is_mangled(entry->name))
        return true;
    if (!readable_name(entry->name, &finder->name))
        return false;
    return find_functions_named(finder, unqualified_name(text_span(&finder->name)));
}

/* gcc's DWARF has no mangled name for a static C++ function, so an inlined copy of dsp::fir(int) is
 * plain fir. So is one of any other static fir, and only a budget for them all is sure. */
static bool note_qualified_name(function_finder *finder, const symbol *entry) {
    if (!find_unqualified_copies(finder, entry))
        return false;
    for (size_t i = 0; i < finder->found.count; i++) {
        other_name added = {.shown = finder->found.at[i], .relation = RELATION_ORIGINAL};
        if (!add_other_name(finder, added, entry->name))
            return false;
    }
    return true;
}

static bool add_original(profile *model, id copy, id name) {
    other_name added = {.shown = copy, .name = name, .symbol = name, .relation = RELATION_ORIGINAL};
    return profile_add_other_name(model, added);
}

/* An inlined copy has no file, so one of init may be of "init [a.c]" or of any other init. */
static bool note_name_with_file(function_finder *finder, id namesake) {
    profile *model = finder->model;
    const function *named = function_at(model, namesake);
    if (!(named->flags & FUNCTION_SHOWS_FILE) || named->file == NO_ID || is_imported(named))
        return true;
    if (!find_functions_named(finder, span_of(string_at(model, named->name))))
        return false;
    finder->name.count = 0;
    text_format(&finder->name, "%s [%s]", string_at(model, named->name),
                string_at(model, named->file));
    if (finder->name.failed)
        return false;
    id name_with_file = profile_string(model, text_span(&finder->name));
    for (size_t i = 0; i < finder->found.count; i++) {
        id copy = finder->found.at[i];
        if (function_at(model, copy)->file != NO_ID)
            continue;
        if (!add_original(model, copy, name_with_file) || !add_original(model, copy, named->name))
            return false;
    }
    return true;
}

static bool note_originals(function_finder *finder) {
    const image *program = finder->program;
    for (size_t i = 0; i < program->symbols.count; i++)
        if (!note_qualified_name(finder, &program->symbols.at[i]))
            return false;
    for (id i = 0; i < table_count(&finder->model->functions); i++)
        if (!note_name_with_file(finder, i))
            return false;
    return true;
}

bool note_inlined_names(function_finder *finder) {
    inlined_call_list calls = {0};
    bool ok = image_list_inlined_calls(finder->program, &calls);
    if (ok)
        ok = note_calls(finder, &calls);
    free(calls.at);
    if (!ok)
        return false;
    return note_originals(finder);
}
