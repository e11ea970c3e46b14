/* Functions and inlined calls by address. libdw's own look-ups miss with clang and LTO, so one
 * walk over all entries fills an index instead. */
#include "image/dwarf/dwarf_private.h"

#include <dwarf.h>

/* Bounds the recursion in a damaged file. Deeper entries are passed over. */
enum { NESTING_LIMIT = 256 };

typedef struct {
    image *program;
    id unit; /* the one being read */
    range_list scope_ranges, line_ranges;
} index_builder;

/* Sets *added to the new scope, or to NO_ID for one without live code. */
static bool add_scope(index_builder *builder, Dwarf_Die *die, id outer, id *added) {
    const image *program = builder->program;
    debug_info *debug = program->debug;
    *added = NO_ID;
    Dwarf_Addr base, start, end;
    ptrdiff_t next = 0;
    for (;;) {
        next = dwarf_ranges(die, next, &base, &start, &end);
        if (next <= 0)
            break;
        start = without_thumb_bit(program->rules, start);
        /* What is inlined into live code is live. */
        bool is_live = outer == NO_ID ? is_live_code(program, start, end) : start < end;
        if (!is_live)
            continue;
        *added = (id)debug->scopes.count;
        range addresses = {.start = start, .end = end, .value = *added};
        if (!VEC_PUSH(&builder->scope_ranges, addresses))
            return false;
    }
    if (*added == NO_ID)
        return true;
    scope found = {.die = *die, .outer = outer, .unit = builder->unit};
    return VEC_PUSH(&debug->scopes, found);
}

static bool add_children(index_builder *builder, Dwarf_Die *parent, id outer, unsigned depth);

static bool add_scope_and_children(index_builder *builder, Dwarf_Die *die, id outer,
                                   unsigned depth) {
    id added;
    if (!add_scope(builder, die, outer, &added))
        return false;
    return add_children(builder, die, added, depth);
}

static bool add_entry(index_builder *builder, Dwarf_Die *die, id outer, unsigned depth) {
    switch (dwarf_tag(die)) {
    case DW_TAG_subprogram:
        return add_scope_and_children(builder, die, NO_ID, depth);
    case DW_TAG_inlined_subroutine:
        if (outer == NO_ID)
            return true;
        return add_scope_and_children(builder, die, outer, depth);
    /* These are no scopes of ours, but may hold some. */
    case DW_TAG_lexical_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
        return add_children(builder, die, outer, depth);
    default:
        return true;
    }
}

static bool add_children(index_builder *builder, Dwarf_Die *parent, id outer, unsigned depth) {
    Dwarf_Die die;
    if (depth > NESTING_LIMIT || dwarf_child(parent, &die) != 0)
        return true;
    do {
        if (!add_entry(builder, &die, outer, depth + 1))
            return false;
    } while (dwarf_siblingof(&die, &die) == 0);
    return true;
}

/* With split DWARF, `die` has only the lines and the files, and `split` all the rest. */
static bool add_unit(index_builder *builder, Dwarf_Die *die, Dwarf_Die *split) {
    debug_info *debug = builder->program->debug;
    builder->unit = (id)debug->units.count;
    if (!VEC_PUSH(&debug->units, *die))
        return false;
    /* libdw zeroes the entry of a unit whose version or type it does not know. */
    if (!die->addr)
        return true;
    if (!add_children(builder, split ? split : die, NO_ID, 0))
        return false;
    return read_line_table(builder->program, builder->unit, &builder->line_ranges);
}

static void reverse(range_list *ranges) {
    for (size_t low = 0; low < ranges->count / 2; low++) {
        size_t high = ranges->count - 1 - low;
        range kept = ranges->at[low];
        ranges->at[low] = ranges->at[high];
        ranges->at[high] = kept;
    }
}

static bool read_units_and_index(index_builder *builder) {
    debug_info *debug = builder->program->debug;
    Dwarf_CU *unit = NULL;
    uint8_t type;
    Dwarf_Die die, split;
    while (dwarf_get_units(debug->dwarf, unit, &unit, NULL, &type, &die, &split) == 0) {
        bool is_split = type == DW_UT_skeleton && split.addr;
        if (!add_unit(builder, &die, is_split ? &split : NULL))
            return false;
    }
    /* An inner scope comes after its outer one, and has to outrank it. */
    reverse(&builder->scope_ranges);
    if (!range_index_build(&debug->scope_index, &builder->scope_ranges))
        return false;
    return range_index_build(&debug->line_index, &builder->line_ranges);
}

static bool build_indexes(image *program) {
    index_builder builder = {.program = program};
    program->debug->is_indexed = true;
    bool ok = read_units_and_index(&builder);
    free(builder.scope_ranges.at);
    free(builder.line_ranges.at);
    return ok;
}

static const char *file_name(debug_info *debug, id unit, uint64_t index) {
    Dwarf_Files *files;
    size_t count;
    if (dwarf_getsrcfiles(&debug->units.at[unit], &files, &count) != 0)
        return NULL;
    return index < count ? dwarf_filesrc(files, (size_t)index, NULL, NULL) : NULL;
}

static const char *build_folder(debug_info *debug, id unit) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr(&debug->units.at[unit], DW_AT_comp_dir, &attribute));
}

const char *name_of_function(Dwarf_Die *die) {
    static const unsigned kinds[] = {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Dwarf_Attribute attribute;
        const char *name = dwarf_formstring(dwarf_attr_integrate(die, kinds[i], &attribute));
        if (name)
            return name;
    }
    return NULL;
}

static uint64_t number_of(Dwarf_Die *die, unsigned kind, uint64_t otherwise) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    if (dwarf_formudata(dwarf_attr(die, kind, &attribute), &value) != 0)
        return otherwise;
    return value;
}

static source_position position_of_row(debug_info *debug, const line_row *row) {
    return (source_position){.file = file_name(debug, row->unit, row->file),
                             .build_folder = build_folder(debug, row->unit),
                             .line = row->line};
}

static source_position position_of_call(debug_info *debug, scope *inlined) {
    uint64_t file = number_of(&inlined->die, DW_AT_call_file, UINT64_MAX);
    return (source_position){.file = file_name(debug, inlined->unit, file),
                             .build_folder = build_folder(debug, inlined->unit),
                             .line = (uint32_t)number_of(&inlined->die, DW_AT_call_line, 0)};
}

bool image_source_positions(image *program, uint64_t address,
                            source_position positions[INLINE_DEPTH_LIMIT], size_t *count) {
    debug_info *debug = debug_info_of(program);
    *count = 0;
    if (!debug->dwarf)
        return true;
    if (!debug->is_indexed && !build_indexes(program))
        return false;
    id row = range_index_find(&debug->line_index, address);
    id innermost = range_index_find(&debug->scope_index, address);
    source_position here = {0};
    if (row != NO_ID)
        here = position_of_row(debug, &debug->rows.at[row]);
    /* Assembly has lines and no scopes. */
    if (row != NO_ID && innermost == NO_ID) {
        positions[0] = here;
        *count = 1;
    }
    for (id at = innermost; at != NO_ID; at = debug->scopes.at[at].outer) {
        scope *inner = &debug->scopes.at[at];
        here.function = name_of_function(&inner->die);
        /* Once the array is full, each outer scope replaces its last entry. */
        *count = MIN(*count + 1, INLINE_DEPTH_LIMIT);
        positions[*count - 1] = here;
        here = position_of_call(debug, inner);
    }
    return true;
}
