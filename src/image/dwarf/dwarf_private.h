/* Shared by the readers of DWARF's scopes, lines and call frames. */
#ifndef SCFW_IMAGE_DWARF_DWARF_PRIVATE_H
#define SCFW_IMAGE_DWARF_DWARF_PRIVATE_H

#include "image/debug_info.h"

#include <elfutils/libdw.h>

typedef struct {
    Dwarf_Die die;
    id outer;
    id unit;
} scope;

typedef struct {
    id unit;
    uint32_t file, line;
} line_row;

typedef struct debug_info {
    const elf_file *file;
    Dwarf *dwarf;
    Dwarf_CFI *debug_frame, *eh_frame;
    bool cfi_is_open, is_indexed;
    VEC(Dwarf_Die) units;
    VEC(scope) scopes;
    VEC(line_row) rows;
    range_index scope_index, line_index;
} debug_info;

/* Opens it on first use; `dwarf` is NULL when the image has none. */
debug_info *debug_info_of(image *program);
cursor debug_section(const image *program, const char *name);
/* False for code that the linker discarded, whose description stays behind at address 0. */
bool is_live_code(const image *program, uint64_t start, uint64_t end);
/* Appends a unit's line table to debug->rows, and their addresses to `ranges`. */
bool read_line_table(image *program, id unit, range_list *ranges);

#endif
