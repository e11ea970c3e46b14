/* The other names that the symbol table gives; inlined_names.c adds those of DWARF. */
#include "symbolize/other_names.h"

#include "image/inlined_calls.h"
#include "image/names.h"
#include "symbolize/inlined_names.h"

/* Routines with several entries overlap, as libgcc's __aeabi_dsub runs on into __adddf3. They have
 * a handful of symbols, and the limit keeps a damaged table from taking quadratic time. */
enum { MOST_SYMBOLS_IN_A_ROUTINE = 64 };

typedef struct {
    function_finder *finder;
    table definitions; /* of image_list_definitions, read when first needed */
    bool has_read_definitions;
} symbol_search;

static bool can_name_code(const symbol *entry) {
    return entry->kind < SYMBOL_LINKER_LABEL;
}

static bool is_defined(symbol_search *search, const symbol *entry, bool *answer) {
    function_finder *finder = search->finder;
    if (!search->has_read_definitions) {
        search->has_read_definitions = true;
        if (!image_list_definitions(finder->program, &search->definitions))
            return false;
    }
    if (!readable_name(entry->name, &finder->name))
        return false;
    span name = text_span(&finder->name);
    /* gcc adds this name to a function, for the calls from its own file. */
    bool is_second_name = span_find(span_of(entry->name), ".localalias");
    *answer = !is_second_name && table_find(&search->definitions, name.at, name.size) != NO_ID;
    return true;
}

/* For want of DWARF. A weak name is a default that stands for another function, and the toolchain's
 * own routines, which start with __, go under many names. */
static bool looks_like_alias(const symbol *entry) {
    return entry->binding == BINDING_WEAK || span_starts(span_of(entry->name), "__");
}

/* How many of the symbols at one address are functions with a body of their own in the source. */
static bool count_definitions(symbol_search *search, symbol_run symbols, size_t *count) {
    *count = 0;
    for (size_t i = 0; i < symbols.count; i++) {
        bool has_body;
        if (!is_defined(search, &symbols.at[i], &has_body))
            return false;
        if (has_body)
            *count += 1;
    }
    return true;
}

/* Two symbols start at one address. Are they two names of a function, or two functions that have
 * been folded? If nothing tells, they count as folded, for which no budget passes wrongly. */
static bool is_folded_with(symbol_search *search, const symbol *shown, const symbol *other,
                           size_t definitions, bool *is_folded) {
    *is_folded = false;
    if (shown->kind != SYMBOL_FUNCTION || other->kind != SYMBOL_FUNCTION)
        return true;
    if (is_mangled(shown->name) && is_mangled(other->name))
        *is_folded = true;
    else if (definitions == 0)
        *is_folded = !looks_like_alias(shown) && !looks_like_alias(other);
    else if (definitions > 1)
        return is_defined(search, other, is_folded);
    return true;
}

/* Rather than one of its clones. Text does not tell them apart. */
static bool is_very_symbol(const profile *model, id shown, const symbol *entry) {
    const function *named = function_at(model, shown);
    return is_imported(named) || strcmp(string_at(model, named->symbol), entry->name) == 0;
}

static bool note_names_at_start(symbol_search *search, id shown, const symbol *entry) {
    function_finder *finder = search->finder;
    symbol_run others = image_symbols_at_start_of(finder->program, entry);
    size_t definitions = 0;
    if (others.count > 1 && !count_definitions(search, others, &definitions))
        return false;
    for (size_t i = 0; i < others.count; i++) {
        const symbol *other = &others.at[i];
        if (other == entry || !can_name_code(other))
            continue;
        bool is_folded;
        if (!is_folded_with(search, entry, other, definitions, &is_folded))
            return false;
        name_relation relation = is_folded ? RELATION_FOLDED : RELATION_ALIAS;
        /* The compiler may have made the clone before it folded the functions, or afterwards. */
        if (is_folded && !is_very_symbol(finder->model, shown, entry))
            relation = RELATION_POSSIBLE;
        other_name added = {.shown = shown, .relation = relation};
        if (!add_other_name(finder, added, other->name))
            return false;
    }
    return true;
}

/* Without a size, a local label reaches to the next label, and a global one over the local ones. */
static uint64_t end_of_inner_symbol(symbol_run within, size_t index, uint64_t routine_end) {
    const symbol *inner = &within.at[index];
    if (inner->sized)
        return inner->end;
    size_t limit = MIN(within.count, index + MOST_SYMBOLS_IN_A_ROUTINE);
    for (size_t i = index + 1; i < limit; i++) {
        const symbol *next = &within.at[i];
        bool is_passed = inner->binding != BINDING_LOCAL && next->binding == BINDING_LOCAL;
        if (next->start > inner->start && !is_passed)
            return next->start;
    }
    return routine_end;
}

static bool note_inner_names(function_finder *finder, id shown, const symbol *entry) {
    symbol_run within = image_symbols_within(finder->program, entry);
    for (size_t i = 0; i < within.count; i++) {
        const symbol *inner = &within.at[i];
        if (inner->start == entry->start || !can_name_code(inner))
            continue;
        const symbol *shown_there = image_symbol_at(finder->program, inner->start);
        if (shown_there && shown_there->start == inner->start)
            continue;
        uint64_t end = end_of_inner_symbol(within, i, entry->end);
        other_name added = {.shown = shown,
                            .relation = RELATION_ALIAS,
                            .start = (uint32_t)(inner->start - entry->start),
                            .end = (uint32_t)(end - entry->start)};
        if (!add_other_name(finder, added, inner->name))
            return false;
    }
    return true;
}

static bool note_outer_names(function_finder *finder, id shown, const symbol *entry) {
    const symbol *symbols = finder->program->symbols.at;
    size_t index = (size_t)(entry - symbols);
    for (size_t i = index - MIN(index, MOST_SYMBOLS_IN_A_ROUTINE); i < index; i++) {
        const symbol *outer = &symbols[i];
        bool encloses = outer->sized && outer->start < entry->start && outer->end > entry->start;
        other_name added = {.shown = shown, .relation = RELATION_SHARED};
        if (encloses && !add_other_name(finder, added, outer->name))
            return false;
    }
    return true;
}

static bool note_names_of_symbol(symbol_search *search, const symbol *entry) {
    function_finder *finder = search->finder;
    if (!find_functions_of(finder, entry))
        return false;
    for (size_t i = 0; i < finder->found.count; i++) {
        id shown = finder->found.at[i];
        if (!note_names_at_start(search, shown, entry))
            return false;
        if (!is_very_symbol(finder->model, shown, entry))
            continue;
        if (!note_inner_names(finder, shown, entry) || !note_outer_names(finder, shown, entry))
            return false;
    }
    return true;
}

/* The function that `entry` jumps to with its first instruction, or NULL. */
static const symbol *jump_target_of(const image *program, const symbol *entry) {
    code_view code;
    if (entry->kind != SYMBOL_FUNCTION || !image_code(program, entry->start, &code))
        return NULL;
    instruction first = arch_decode(program->rules, &code, entry->start);
    if (first.flow != FLOW_JUMP || first.conditional || first.target == entry->start)
        return NULL;
    const symbol *target = image_symbol_at(program, first.target);
    return target && target->start == first.target ? target : NULL;
}

/* A function that is one jump is never on the stack. gcc leaves such a jump where it has folded a
 * function whose address has to differ, and DWARF then describes the function without any code. */
static bool note_name_of_jump(symbol_search *search, const symbol *entry) {
    function_finder *finder = search->finder;
    const symbol *target = jump_target_of(finder->program, entry);
    if (!target)
        return true;
    if (!find_functions_of(finder, target))
        return false;
    if (!finder->found.count)
        return true;
    bool has_body;
    id scope;
    if (!is_defined(search, entry, &has_body))
        return false;
    if (!image_scope_at(finder->program, entry->start, &scope))
        return false;
    bool is_folded = has_body && scope == NO_ID;
    for (size_t i = 0; i < finder->found.count; i++) {
        other_name added = {.shown = finder->found.at[i],
                            .relation = is_folded ? RELATION_FOLDED : RELATION_POSSIBLE};
        if (!is_very_symbol(finder->model, added.shown, target))
            continue;
        if (!add_other_name(finder, added, entry->name))
            return false;
    }
    return true;
}

static bool search_symbols(symbol_search *search) {
    const image *program = search->finder->program;
    for (size_t i = 0; i < program->symbols.count; i++) {
        const symbol *entry = &program->symbols.at[i];
        if (!can_name_code(entry))
            continue;
        if (!note_names_of_symbol(search, entry) || !note_name_of_jump(search, entry))
            return false;
    }
    return true;
}

static bool search_image(function_finder *finder, unsigned detail) {
    symbol_search search = {.finder = finder};
    bool ok = search_symbols(&search);
    table_clear(&search.definitions);
    if (!ok || !(detail & DETAIL_ALL_NAMES))
        return ok;
    return note_inlined_names(finder);
}

bool note_other_names(profile *model, const image_list *images, unsigned detail) {
    if (!images->count)
        return true;
    model->lacks_other_names = false;
    function_finder finder;
    bool ok = function_finder_init(&finder, model);
    finder.has_many_images = images->count > 1;
    for (size_t i = 0; ok && i < images->count; i++) {
        finder.program = images->at[i];
        ok = search_image(&finder, detail);
    }
    function_finder_free(&finder);
    return ok;
}
