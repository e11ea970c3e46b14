/* What the name of a label says about it, by the habits of each toolchain. */
#include "image/image.h"

/* $a, $t, $x or $d, alone or as in $d.1. RISC-V appends its extensions, as in $xrv32i2p1_m2p0. */
bool is_mapping_symbol(const char *name) {
    if (name[0] != '$' || name[1] == '\0' || !strchr("atdx", name[1]))
        return false;
    return name[2] == '\0' || name[2] == '.' || span_starts(span_of(name), "$xrv");
}

/* Arm's own tools also tag instructions and tables with $b, $f, $m, $p and $v0. */
static bool is_tagging_symbol(const char *name) {
    if (name[0] != '$' || name[1] == '\0' || !strchr("bfmpv", name[1]))
        return false;
    return name[2] == '\0' || name[2] == '.' || is_digit(name[2]);
}

static bool is_made_up_label(const char *name) {
    static const char *const prefixes[] = {
        ".L",         /* GCC and clang: .L12, .LBB0_1, .Lpcrel_hi0 */
        "$L",         /* the same for MIPS */
        "??",         /* IAR: ??main_0, ??DataTable3, ??CrossCallReturnLabel_2 */
        "$C$",        /* TI: $C$L1, $C$CON1, $C$DW$L$main$2$B */
        "__arm_cp.",  /* Arm Compiler 6, for a literal: __arm_cp.0_1 */
        "__tagsym$$", /* Arm Compiler, for an attribute: __tagsym$$used */
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (name[1] == prefixes[i][1] && span_starts(span_of(name), prefixes[i]))
            return true;
    return false;
}

bool is_invisible_symbol(const char *name) {
    /* The first character rules out nearly every name. */
    if (is_letter(name[0]))
        return false;
    if (name[0] == '\0' || is_mapping_symbol(name) || is_tagging_symbol(name))
        return true;
    return is_made_up_label(name);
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
    /* The linkers of Arm and IAR, as in Image$$ER_IROM1$$Base. */
    if (memchr(bare.at, '$', bare.size))
        return span_ends(bare, "$$Base") || span_ends(bare, "$$Limit");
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
