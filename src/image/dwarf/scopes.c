/* Functions and inlined calls by address. libdw's own look-ups miss with clang and LTO, so one
 * walk over all entries fills an index instead. */
#include "image/dwarf/dwarf_private.h"

#include <dwarf.h>

enum { NESTING_LIMIT = 256 };

typedef struct {
    image *program;
    id unit;
    range_list ranges;
} walk;

/* Sets *added to the new scope, or to NO_ID for one without live code. */
static bool add_scope(walk *state, Dwarf_Die *die, id outer, id *added) {
    debug_info *debug = state->program->debug;
    Dwarf_Addr base, start, end;
    *added = NO_ID;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
        if (state->program->rules->has_thumb_bit)
            start &= ~(Dwarf_Addr)1;
        if (outer == NO_ID ? !is_live_code(state->program, start, end) : end <= start)
            continue;
        *added = (id)debug->scopes.count;
        if (!VEC_PUSH(&state->ranges, ((range){start, end, *added})))
            return false;
    }
    return *added == NO_ID || VEC_PUSH(&debug->scopes, ((scope){*die, outer, state->unit}));
}

static bool walk_children(walk *state, Dwarf_Die *parent, id outer, unsigned depth) {
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return true;
    do {
        int tag = dwarf_tag(&die);
        id inner = outer;
        bool is_scope =
            tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && outer != NO_ID);
        if (is_scope && !add_scope(state, &die, tag == DW_TAG_subprogram ? NO_ID : outer, &inner))
            return false;
        bool may_hold_code = is_scope || tag == DW_TAG_lexical_block || tag == DW_TAG_namespace ||
                             tag == DW_TAG_module || tag == DW_TAG_class_type ||
                             tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
                             tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
        if (may_hold_code && !walk_children(state, &die, inner, depth + 1))
            return false;
    } while (dwarf_siblingof(&die, &die) == 0);
    return true;
}

static bool build_indexes(image *program) {
    debug_info *debug = program->debug;
    walk state = {.program = program};
    range_list lines = {0};
    Dwarf_Die die;
    bool ok = true;
    debug->is_indexed = true;
    for (Dwarf_CU *unit = NULL;
         ok && dwarf_get_units(debug->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;
         state.unit++)
        ok = VEC_PUSH(&debug->units, die) &&
             (!die.addr || (walk_children(&state, &die, NO_ID, 0) &&
                            read_line_table(program, state.unit, &lines)));
    /* An inner scope comes after its outer one, and has to outrank it. */
    for (size_t low = 0, high = state.ranges.count; low + 1 < high; low++, high--) {
        range kept = state.ranges.at[low];
        state.ranges.at[low] = state.ranges.at[high - 1];
        state.ranges.at[high - 1] = kept;
    }
    ok = ok && range_index_build(&debug->scope_index, &state.ranges) &&
         range_index_build(&debug->line_index, &lines);
    free(state.ranges.at);
    free(lines.at);
    return ok;
}

static const char *file_name(debug_info *debug, id unit, uint64_t index) {
    Dwarf_Files *files;
    size_t count;
    return dwarf_getsrcfiles(&debug->units.at[unit], &files, &count) == 0 && index < count
               ? dwarf_filesrc(files, (size_t)index, NULL, NULL)
               : NULL;
}

static const char *function_name(Dwarf_Die *die) {
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    const char *name = NULL;
    Dwarf_Attribute attribute;
    for (size_t i = 0; !name && i < COUNT_OF(kinds); i++)
        name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
    return name;
}

static uint64_t number_of(Dwarf_Die *die, unsigned kind, uint64_t otherwise) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, kind, &attribute), &value) == 0 ? value : otherwise;
}

bool image_source_positions(image *program, uint64_t address,
                            source_position positions[INLINE_DEPTH_LIMIT], size_t *count) {
    debug_info *debug = debug_info_of(program);
    *count = 0;
    if (!debug->dwarf)
        return true;
    if (!debug->is_indexed && !build_indexes(program))
        return false;
    source_position here = {0};
    id row = range_index_find(&debug->line_index, address),
       at = range_index_find(&debug->scope_index, address);
    if (row != NO_ID)
        here = (source_position){
            NULL, file_name(debug, debug->rows.at[row].unit, debug->rows.at[row].file),
            debug->rows.at[row].line};
    if (at == NO_ID && row != NO_ID)
        positions[(*count)++] = here;
    for (; at != NO_ID; at = debug->scopes.at[at].outer) {
        scope *inner = &debug->scopes.at[at];
        here.function = function_name(&inner->die);
        *count = MIN(*count + 1, INLINE_DEPTH_LIMIT);
        positions[*count - 1] = here;
        here.file =
            file_name(debug, inner->unit, number_of(&inner->die, DW_AT_call_file, UINT64_MAX));
        here.line = (uint32_t)number_of(&inner->die, DW_AT_call_line, 0);
    }
    return true;
}
