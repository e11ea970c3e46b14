/* Shared by the readers of DWARF's scopes, lines and call frames. */
#ifndef SCFW_IMAGE_DWARF_DWARF_PRIVATE_H
#define SCFW_IMAGE_DWARF_DWARF_PRIVATE_H

#include "image/debug_info.h"

#include <elfutils/libdw.h>

/* A function, or a call that was inlined. */
typedef struct {
    Dwarf_Die die;
    id outer; /* the scope that it was inlined into, or NO_ID */
    id unit;
} scope;

typedef struct {
    id unit;
    uint32_t file; /* an index among the unit's files */
    uint32_t line;
} line_row;

typedef struct debug_info {
    const elf_file *file; /* the one that holds the DWARF; NULL until it is first asked for */
    Dwarf *dwarf;
    Dwarf_CFI *debug_frame, *eh_frame;
    bool cfi_is_open; /* those two have been looked for */
    bool is_indexed;  /* the rest has been filled */
    VEC(Dwarf_Die) units;
    VEC(scope) scopes;
    VEC(line_row) rows;
    range_index scope_index; /* from an address to its innermost scope */
    range_index line_index;  /* from an address to its row */
} debug_info;

/* Opens it on first use; `dwarf` is NULL when the image has none. */
debug_info *debug_info_of(image *program);
/* For an object file, once. False if its machine's relocations are not known. */
bool relocate_debug_sections(const image *program);
/* Empty if there is none. */
cursor debug_section(const image *program, const char *name);
/* Takes a length and the bytes that it counts. The length's form tells how large the offsets among
 * those bytes are. */
cursor take_sized_entry(cursor *bytes, size_t *offset_size);
/* False for code that the linker discarded, whose description stays behind at address 0. */
bool is_live_code(const image *program, uint64_t start, uint64_t end);
/* The mangled name if there is one, as the symbol table would have it. */
const char *name_of_function(Dwarf_Die *die);
/* Appends a unit's line table to debug->rows, and their addresses to `ranges`. */
bool read_line_table(image *program, id unit, range_list *ranges);

#endif
