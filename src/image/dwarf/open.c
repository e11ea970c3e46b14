#include "image/dwarf/dwarf_private.h"
#include "image/elf_file.h"

bool can_read_debug_info(void) {
    return true;
}

debug_info *debug_info_new(void) {
    return calloc(1, sizeof(debug_info));
}

debug_info *debug_info_of(image *program) {
    debug_info *debug = program->debug;
    if (debug->file)
        return debug;
    debug->file = program->debug_file.elf ? &program->debug_file : &program->file;
    /* An object file's DWARF has no addresses until it is relocated. */
    if (debug->file->elf && !program->relocatable)
        debug->dwarf = dwarf_begin_elf(debug->file->elf, DWARF_C_READ, NULL);
    return debug;
}

cursor debug_section(const image *program, const char *name) {
    Elf_Data *data = elf_getdata(elf_file_section(program->debug->file, name), NULL);
    return data && data->d_buf ? (cursor){data->d_buf, data->d_size, program->big_endian, false}
                               : (cursor){0};
}

bool image_has_debug_info(image *program) {
    const debug_info *debug = debug_info_of(program);
    return debug->dwarf && debug_section(program, ".debug_info").left;
}

bool is_live_code(const image *program, uint64_t start, uint64_t end) {
    if (end <= start)
        return false;
    const symbol *first = image_symbol_at(program, start);
    if (start > 1)
        return first || image_section_at(program, start);
    const symbol *last = image_symbol_at(program, end - 1);
    return first && first->kind == SYMBOL_FUNCTION && first->start == start && last &&
           last->end == end;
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
