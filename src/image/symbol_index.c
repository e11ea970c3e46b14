/* Which symbol names which address. */
#include "image/image.h"

bool is_invisible_symbol(const char *name) {
    if (name[0] == '$' && name[1] && strchr("atdx", name[1]))
        return !name[2] || name[2] == '.' || !strncmp(name + 1, "xrv", 3);
    return !*name || !strncmp(name, ".L", 2);
}

/* Nothing in an ELF tells an assembly routine from a linker's label, except its name. */
symbol_kind kind_of_label(const char *name) {
    static const char *const parts[] = {"region",  "text_",   "_text",  "rom_",     "_rom",
                                        "rodata",  "vector_", "image_", "ramfunc",  "_list_",
                                        "mapped_", "locore_", "flash_", "__start_", "__stop_"};
    static const char *const names[] = {"stext", "etext", "text", "end", "edata"};
    span bare = span_of(name + strspn(name, "_"));
    bool is_start =
        span_ends(bare, "_start") || span_ends(bare, "_begin") || span_ends(bare, "_base");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if ((is_start || *name == '_') && strstr(name, parts[i]))
            return SYMBOL_LINKER_LABEL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(bare, names[i]))
            return SYMBOL_LINKER_LABEL;
    if (span_ends(bare, "_end") || span_ends(bare, "_end__") || span_ends(bare, "_start__"))
        return SYMBOL_LINKER_LABEL;
    return is_start ? SYMBOL_START_LABEL : SYMBOL_LABEL;
}

static int by_address_then_preference(const void *left, const void *right) {
    const symbol *a = left, *b = right;
    if (a->start != b->start)
        return ORDER(a->start, b->start);
    if (a->sized != b->sized)
        return ORDER(b->sized, a->sized);
    if (a->sized && a->end != b->end)
        return ORDER(a->end, b->end);
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    if (a->binding != b->binding)
        return ORDER(a->binding, b->binding);
    int order = ORDER(strspn(a->name, "_"), strspn(b->name, "_"));
    order = order ? order : strcmp(a->name, b->name);
    return order ? order : ORDER(a->table_order, b->table_order);
}

static int by_mapping_start(const void *left, const void *right) {
    const mapping *a = left, *b = right;
    return a->start != b->start ? ORDER(a->start, b->start)
                                : ORDER(a->content != 'd', b->content != 'd');
}

static int by_size(const void *left, const void *right) {
    const range *a = left, *b = right;
    uint64_t a_size = a->end - a->start, b_size = b->end - b->start;
    return a_size != b_size ? ORDER(a_size, b_size) : ORDER(a->value, b->value);
}

static bool add_unsized(image *program, range_list *ranked) {
    symbol *symbols = program->symbols.at;
    for (size_t first = 0, next = 0; first < program->symbols.count; first = next) {
        while (next < program->symbols.count && symbols[next].start == symbols[first].start)
            next++;
        for (size_t i = first; i < next; i++) {
            symbol *each = &symbols[i];
            if (each->sized || each->kind == SYMBOL_DATA ||
                (each->kind == SYMBOL_LINKER_LABEL && symbols[first].sized))
                continue;
            each->end = next < program->symbols.count ? MIN(each->section_end, symbols[next].start)
                                                      : each->section_end;
            if (each->end > each->start &&
                !VEC_PUSH(ranked, ((range){each->start, each->end, (id)i})))
                return false;
        }
    }
    return true;
}

bool image_index(image *program) {
    VEC_SORT(&program->symbols, by_address_then_preference);
    VEC_SORT(&program->mappings, by_mapping_start);
    range_list ranked = {0};
    bool ok = true;
    for (id i = 0; ok && i < program->symbols.count; i++) {
        const symbol *each = &program->symbols.at[i];
        if (each->sized)
            ok = VEC_PUSH(&ranked, ((range){each->start, each->end, i}));
    }
    VEC_SORT(&ranked, by_size);
    ok = ok && add_unsized(program, &ranked) && range_index_build(&program->index, &ranked);
    free(ranked.at);
    return ok;
}

/* The script takes the first function in table order, and leaves the Thumb bit in its value. */
static bool build_script_index(image *program) {
    size_t count = 0;
    for (size_t i = 0; i < program->symbols.count; i++)
        count = MAX(count, (size_t)program->symbols.at[i].table_order + 1);
    range_list ranked = {.at = calloc(count + 1, sizeof(range))};
    if (!ranked.at)
        return false;
    for (id i = 0; i < program->symbols.count; i++) {
        const symbol *each = &program->symbols.at[i];
        if (each->sized)
            ranked.at[each->table_order] =
                (range){each->start + each->thumb, each->end + each->thumb, i};
    }
    for (size_t i = 0; i < count; i++)
        if (ranked.at[i].end)
            ranked.at[ranked.count++] = ranked.at[i];
    bool ok = range_index_build(&program->script_index, &ranked);
    free(ranked.at);
    return ok;
}

bool image_script_symbol(image *program, uint64_t address, const symbol **found) {
    if (!program->script_index.buckets && !build_script_index(program))
        return false;
    id index = range_index_find(&program->script_index, address);
    *found = index == NO_ID ? NULL : &program->symbols.at[index];
    return true;
}
