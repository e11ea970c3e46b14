/* Which functions DWARF describes, and where they were inlined. */
#include "image/dwarf/dwarf_private.h"

#include "image/inlined_calls.h"

#include <dwarf.h>

/* The first look-up builds the index. */
static bool index_scopes(image *program) {
    if (debug_info_of(program)->is_indexed)
        return true;
    source_position positions[INLINE_DEPTH_LIMIT];
    size_t count;
    return image_source_positions(program, 0, positions, &count);
}

bool image_scope_at(image *program, uint64_t address, id *innermost) {
    *innermost = NO_ID;
    if (!index_scopes(program))
        return false;
    if (program->debug->scopes.count)
        *innermost = range_index_find(&program->debug->scope_index, address);
    return true;
}

bool image_list_inlined_calls(image *program, inlined_call_list *calls) {
    if (!index_scopes(program))
        return false;
    debug_info *debug = program->debug;
    for (size_t i = 0; i < debug->scopes.count; i++) {
        scope *inner = &debug->scopes.at[i];
        if (inner->outer == NO_ID)
            continue;
        Dwarf_Addr base, start, end;
        const char *name = name_of_function(&inner->die);
        if (!name || dwarf_ranges(&inner->die, 0, &base, &start, &end) <= 0)
            continue;
        inlined_call call = {.function = name, .address = without_thumb_bit(program->rules, start)};
        if (!VEC_PUSH(calls, call))
            return false;
    }
    return true;
}

static bool add_definitions_of_unit(Dwarf_Die *unit, table *names) {
    Dwarf_Die die;
    /* An assembler describes each alias as a function of its own. */
    if (!unit->addr || dwarf_srclang(unit) == DW_LANG_Mips_Assembler)
        return true;
    if (dwarf_child(unit, &die) != 0)
        return true;
    do {
        if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        const char *name = name_of_function(&die);
        if (name && table_add(names, name, strlen(name)) == NO_ID)
            return false;
    } while (dwarf_siblingof(&die, &die) == 0);
    return true;
}

bool image_list_definitions(image *program, table *names) {
    Dwarf *dwarf = debug_info_of(program)->dwarf;
    if (!dwarf)
        return true;
    Dwarf_CU *unit = NULL;
    uint8_t type;
    Dwarf_Die die, split;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split) == 0)
        if (!add_definitions_of_unit(type == DW_UT_skeleton ? &split : &die, names))
            return false;
    return true;
}
