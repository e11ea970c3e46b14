/* What the name of a symbol without a type says about it. */
#include "image/image.h"

/* $a, $t, $x or $d, alone or as in $d.1. RISC-V appends its extensions, as in $xrv32i2p1_m2p0. */
static bool is_mapping_symbol(const char *name) {
    if (name[0] != '$' || name[1] == '\0' || !strchr("atdx", name[1]))
        return false;
    return name[2] == '\0' || name[2] == '.' || span_starts(span_of(name), "$xrv");
}

bool is_invisible_symbol(const char *name) {
    bool is_local_label = name[0] == '.' && name[1] == 'L';
    return name[0] == '\0' || is_local_label || is_mapping_symbol(name);
}

/* As in __text_region_start, __rom_region_start and _vector_start. */
static bool mentions_a_region(const char *name) {
    static const char *const parts[] = {"region",  "text_",   "_text",  "rom_",     "_rom",
                                        "rodata",  "vector_", "image_", "ramfunc",  "_list_",
                                        "mapped_", "locore_", "flash_", "__start_", "__stop_"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (strstr(name, parts[i]))
            return true;
    return false;
}

/* `bare` is a name without its leading underscores. */
static bool names_a_boundary(span bare) {
    static const char *const names[] = {"stext", "etext", "text", "end", "edata"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (span_is(bare, names[i]))
            return true;
    return span_ends(bare, "_end") || span_ends(bare, "_end__") || span_ends(bare, "_start__");
}

symbol_kind kind_of_label(const char *name) {
    span bare = span_of(name + strspn(name, "_"));
    bool is_start =
        span_ends(bare, "_start") || span_ends(bare, "_begin") || span_ends(bare, "_base");
    /* A routine may well be called flash_erase. */
    bool may_be_region = is_start || name[0] == '_';
    if (may_be_region && mentions_a_region(name))
        return SYMBOL_LINKER_LABEL;
    if (names_a_boundary(bare))
        return SYMBOL_LINKER_LABEL;
    return is_start ? SYMBOL_START_LABEL : SYMBOL_LABEL;
}
