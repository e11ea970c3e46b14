/* Fills in the addresses and offsets that an object file's DWARF leaves to the linker, in our own
 * copy of its sections. libdwfl does this too, but not for Xtensa, and it gives up a whole file at
 * a relocation that it does not know, as it does for RISC-V's call frames. */
#include "image/dwarf/dwarf_private.h"
#include "image/elf_file.h"

#include <limits.h>

/* What becomes of the field, given the target: the symbol's address plus the addend. */
typedef enum { FIELD_SET, FIELD_ADD, FIELD_SUBTRACT } field_change;

typedef struct {
    unsigned machine, type;
    size_t size; /* of the field, in bytes */
    field_change change;
} relocation_rule;

/* elf.h lacks these. Xtensa's relocation adds to the field although it has an addend too. */
enum { XTENSA_32 = 1 /* R_XTENSA_32 */, MACHINE_ARC_V2 = 195 /* EM_ARC_COMPACT2 */ };

#define RULE(elf_machine, elf_type, field_size, how)                                               \
    { .machine = (elf_machine), .type = (elf_type), .size = (field_size), .change = (how) }

/* Those that the entries and the line tables use. */
static const relocation_rule rules[] = {
    RULE(EM_ARM, R_ARM_ABS32, 4, FIELD_SET),
    RULE(EM_AARCH64, R_AARCH64_ABS32, 4, FIELD_SET),
    RULE(EM_AARCH64, R_AARCH64_ABS64, 8, FIELD_SET),
    RULE(EM_386, R_386_32, 4, FIELD_SET),
    RULE(EM_X86_64, R_X86_64_32, 4, FIELD_SET),
    RULE(EM_X86_64, R_X86_64_64, 8, FIELD_SET),
    RULE(EM_XTENSA, XTENSA_32, 4, FIELD_ADD),
    RULE(MACHINE_ARC_V2, R_ARC_32, 4, FIELD_SET),
    RULE(EM_RISCV, R_RISCV_32, 4, FIELD_SET),
    RULE(EM_RISCV, R_RISCV_64, 8, FIELD_SET),
    /* The linker may shorten RISC-V code, so each distance is a pair of these. */
    RULE(EM_RISCV, R_RISCV_ADD8, 1, FIELD_ADD),
    RULE(EM_RISCV, R_RISCV_ADD16, 2, FIELD_ADD),
    RULE(EM_RISCV, R_RISCV_ADD32, 4, FIELD_ADD),
    RULE(EM_RISCV, R_RISCV_ADD64, 8, FIELD_ADD),
    RULE(EM_RISCV, R_RISCV_SUB8, 1, FIELD_SUBTRACT),
    RULE(EM_RISCV, R_RISCV_SUB16, 2, FIELD_SUBTRACT),
    RULE(EM_RISCV, R_RISCV_SUB32, 4, FIELD_SUBTRACT),
    RULE(EM_RISCV, R_RISCV_SUB64, 8, FIELD_SUBTRACT),
};

/* NULL if there is none. */
static const relocation_rule *find_rule(unsigned machine, uint64_t type) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].machine == machine && rules[i].type == type)
            return &rules[i];
    return NULL;
}

static bool has_rules_for(unsigned machine) {
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].machine == machine)
            return true;
    return false;
}

/* One section of relocations, with what it refers to. */
typedef struct {
    const image *program;
    unsigned machine;
    Elf_Data *rows;
    bool has_addends; /* otherwise the field itself holds the addend */
    Elf_Data *symbols;
    Elf_Data *target;
} relocation_table;

/* False after the last. */
static bool read_row(const relocation_table *relocations, int index, GElf_Rela *row) {
    if (relocations->has_addends)
        return gelf_getrela(relocations->rows, index, row) != NULL;
    GElf_Rel plain;
    if (!gelf_getrel(relocations->rows, index, &plain))
        return false;
    *row = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

/* Any section but code counts from 0, which is right for an offset into another of DWARF's. */
static uint64_t address_of_symbol(const relocation_table *relocations, uint64_t index) {
    const image *program = relocations->program;
    GElf_Sym entry;
    if (!gelf_getsym(relocations->symbols, (int)index, &entry))
        return 0;
    for (size_t i = 0; i < program->sections.count; i++)
        if (program->sections.at[i].index == entry.st_shndx)
            return program->sections.at[i].start + entry.st_value;
    return entry.st_value;
}

static void put_field(const image *program, uint8_t *field, size_t size, uint64_t value) {
    for (size_t i = 0; i < size; i++) {
        size_t place = program->big_endian ? size - 1 - i : i;
        field[place] = (uint8_t)value;
        value >>= CHAR_BIT;
    }
}

static void apply_row(const relocation_table *relocations, const GElf_Rela *row) {
    const relocation_rule *rule = find_rule(relocations->machine, GELF_R_TYPE(row->r_info));
    size_t section_size = relocations->target->d_size;
    if (!rule || row->r_offset > section_size || rule->size > section_size - row->r_offset)
        return;
    uint8_t *field = (uint8_t *)relocations->target->d_buf + row->r_offset;
    cursor bytes = {
        .at = field, .left = rule->size, .big_endian = relocations->program->big_endian};
    uint64_t old = cursor_uint(&bytes, rule->size);
    uint64_t value = address_of_symbol(relocations, GELF_R_SYM(row->r_info));
    value += (uint64_t)row->r_addend;
    if (rule->change == FIELD_SUBTRACT)
        value = old - value;
    else if (rule->change == FIELD_ADD || !relocations->has_addends)
        value = old + value;
    put_field(relocations->program, field, rule->size, value);
}

/* NULL unless the section is one that only a debugger reads. libdw has unpacked it by now. */
static Elf_Data *unloaded_contents(Elf_Scn *part) {
    GElf_Shdr header;
    if (!gelf_getshdr(part, &header) || header.sh_type != SHT_PROGBITS)
        return NULL;
    if (header.sh_flags & (SHF_ALLOC | SHF_COMPRESSED))
        return NULL;
    Elf_Data *contents = elf_getdata(part, NULL);
    return contents && contents->d_buf ? contents : NULL;
}

static void apply_section(const image *program, unsigned machine, const section_iterator *at) {
    relocation_table relocations = {
        .program = program,
        .machine = machine,
        .rows = elf_getdata(at->section, NULL),
        .has_addends = at->header.sh_type == SHT_RELA,
        .symbols = elf_getdata(elf_getscn(at->elf, at->header.sh_link), NULL),
        .target = unloaded_contents(elf_getscn(at->elf, at->header.sh_info))};
    if (!relocations.target)
        return;
    GElf_Rela row;
    for (int index = 0; read_row(&relocations, index, &row); index++)
        apply_row(&relocations, &row);
}

bool relocate_debug_sections(const image *program) {
    GElf_Ehdr header;
    if (!gelf_getehdr(program->file.elf, &header) || !has_rules_for(header.e_machine))
        return false;
    section_iterator at = {.elf = program->file.elf};
    while (next_section(&at))
        if (at.header.sh_type == SHT_REL || at.header.sh_type == SHT_RELA)
            apply_section(program, header.e_machine, &at);
    return true;
}
