/* Opens and frees an image's DWARF, and holds what its readers share. */
#include "image/dwarf/dwarf_private.h"
#include "image/elf_file.h"

bool can_read_debug_info(void) {
    return true;
}

debug_info *debug_info_new(void) {
    return calloc(1, sizeof(debug_info));
}

/* An object file's DWARF has none until it is relocated. */
static bool give_addresses(const image *program) {
    if (!program->relocatable)
        return true;
    if (program->debug_file.elf)
        return false;
    return relocate_debug_sections(program);
}

/* libdw would read the last string of such a section past its end. */
static bool has_unended_string(const image *program) {
    static const char *const sections[] = {".debug_str", ".debug_line_str"};
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        cursor strings = debug_section(program, sections[i]);
        if (strings.left && strings.at[strings.left - 1] != '\0')
            return true;
    }
    return false;
}

debug_info *debug_info_of(image *program) {
    debug_info *debug = program->debug;
    if (debug->file)
        return debug;
    debug->file = program->debug_file.elf ? &program->debug_file : &program->file;
    if (!debug->file->elf)
        return debug;
    debug->dwarf = dwarf_begin_elf(debug->file->elf, DWARF_C_READ, NULL);
    if (debug->dwarf && (has_unended_string(program) || !give_addresses(program))) {
        dwarf_end(debug->dwarf);
        debug->dwarf = NULL;
    }
    return debug;
}

cursor debug_section(const image *program, const char *name) {
    Elf_Data *data = elf_getdata(elf_file_debug_section(program->debug->file, name), NULL);
    if (!data || !data->d_buf)
        return (cursor){0};
    return (cursor){.at = data->d_buf, .left = data->d_size, .big_endian = program->big_endian};
}

cursor take_sized_entry(cursor *bytes, size_t *offset_size) {
    uint64_t size = cursor_uint(bytes, 4);
    *offset_size = 4;
    /* In 64-bit DWARF, a word of all ones comes before the real length. */
    if (size == UINT32_MAX) {
        size = cursor_uint(bytes, 8);
        *offset_size = 8;
    }
    return cursor_take(bytes, size);
}

bool image_has_debug_info(image *program) {
    const debug_info *debug = debug_info_of(program);
    return debug->dwarf && debug_section(program, ".debug_info").left;
}

/* Whether a function starts at `start`, and a symbol ends at `end`. */
static bool fits_symbols(const image *program, uint64_t start, uint64_t end) {
    const symbol *first = image_symbol_at(program, start);
    if (!first || first->kind != SYMBOL_FUNCTION || first->start != start)
        return false;
    const symbol *last = image_symbol_at(program, end - 1);
    return last && last->end == end;
}

bool is_live_code(const image *program, uint64_t start, uint64_t end) {
    if (end <= start)
        return false;
    /* Linkers leave 0 for discarded code, or 1 where 0 would end a list. Real code may be there. */
    if (!program->relocatable && (start == 0 || start == 1))
        return fits_symbols(program, start, end);
    return image_symbol_at(program, start) || image_section_at(program, start);
}

void debug_info_free(debug_info *debug) {
    if (!debug)
        return;
    if (debug->eh_frame)
        dwarf_cfi_end(debug->eh_frame);
    dwarf_end(debug->dwarf);
    range_index_free(&debug->scope_index);
    range_index_free(&debug->line_index);
    free(debug->units.at);
    free(debug->scopes.at);
    free(debug->rows.at);
    free(debug);
}
