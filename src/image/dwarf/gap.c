/* Finds out why an image's DWARF says less than it could. */
#include "image/dwarf/dwarf_private.h"
#include "image/elf_file.h"

#include <dwarf.h>

/* libdw unpacks what it can when it opens a file. */
static bool is_still_compressed(Elf_Scn *part) {
    GElf_Shdr header;
    return gelf_getshdr(part, &header) && (header.sh_flags & SHF_COMPRESSED);
}

static bool lacks_split_unit(Dwarf *dwarf) {
    Dwarf_CU *unit = NULL;
    uint8_t type;
    Dwarf_Die split;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, NULL, &split) == 0)
        if (type == DW_UT_skeleton && !split.addr)
            return true;
    return false;
}

debug_gap image_debug_gap(image *program) {
    if (program->is_list)
        return DEBUG_INFO_SYMBOL_LIST;
    const debug_info *debug = debug_info_of(program);
    Elf_Scn *entries = elf_file_debug_section(debug->file, ".debug_info");
    if (!entries)
        return DEBUG_INFO_ABSENT;
    if (is_still_compressed(entries))
        return DEBUG_INFO_COMPRESSED;
    if (!image_has_debug_info(program))
        return program->relocatable ? DEBUG_INFO_UNLINKED : DEBUG_INFO_ABSENT;
    return lacks_split_unit(debug->dwarf) ? DEBUG_INFO_SPLIT_MISSING : DEBUG_INFO_WHOLE;
}
