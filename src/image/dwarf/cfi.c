/* Call frame information, reduced to what finding the caller needs. */
#include "image/dwarf/dwarf_private.h"

#include <dwarf.h>

/* An entry of .debug_frame that describes a function starts with the offset of a common entry. A
 * common entry has all ones in that place. */
static bool is_common_entry(uint64_t first_field, size_t offset_size) {
    return first_field == (offset_size == sizeof(uint64_t) ? UINT64_MAX : UINT32_MAX);
}

static void empty_if_discarded(const image *program, cursor entry, size_t offset_size) {
    uint64_t first_field = cursor_uint(&entry, offset_size);
    if (is_common_entry(first_field, offset_size))
        return;
    size_t address_size = program->wide ? 8 : 4;
    uint64_t start = cursor_uint(&entry, address_size);
    uint8_t *size_field = (uint8_t *)entry.at;
    uint64_t size = cursor_uint(&entry, address_size);
    if (!entry.overrun && !is_live_code(program, start, start + size))
        memset(size_field, 0, address_size);
}

/* libdw takes the first description that covers an address, so those of discarded functions are
 * emptied, in our own copy of the section, before it looks. */
static void empty_dead_descriptions(const image *program) {
    cursor bytes = debug_section(program, ".debug_frame");
    while (bytes.left) {
        size_t offset_size;
        cursor entry = take_sized_entry(&bytes, &offset_size);
        empty_if_discarded(program, entry, offset_size);
    }
}

static debug_info *open_cfi(image *program) {
    debug_info *debug = debug_info_of(program);
    if (debug->cfi_is_open || !program->file.elf || program->relocatable)
        return debug;
    debug->cfi_is_open = true;
    if (debug->dwarf) {
        empty_dead_descriptions(program);
        debug->debug_frame = dwarf_getcfi(debug->dwarf);
    }
    debug->eh_frame = dwarf_getcfi_elf(program->file.elf);
    return debug;
}

bool image_has_cfi(image *program) {
    const debug_info *debug = open_cfi(program);
    return debug->debug_frame || debug->eh_frame;
}

/* libdw gives each rule as a DWARF expression. These are the ones that it makes of plain rules. */
static bool read_saved_rule(Dwarf_Frame *frame, int number, saved_rule *rule) {
    Dwarf_Op storage[3]; /* the size that libdw asks for */
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &ops, &count) != 0)
        return false;
    bool starts_at_top = count > 0 && ops[0].atom == DW_OP_call_frame_cfa;
    if (count == 0 && !ops) /* .cfi_same_value */
        *rule = (saved_rule){.where = SAVED_IN_REGISTER, .value = number};
    else if (count == 0) /* .cfi_undefined */
        *rule = (saved_rule){.where = SAVED_NOWHERE, .value = number};
    else if (count == 1 && ops[0].atom == DW_OP_regx) /* .cfi_register */
        *rule = (saved_rule){.where = SAVED_IN_REGISTER, .value = (int32_t)ops[0].number};
    else if (count == 1 && starts_at_top) /* .cfi_offset, with 0 */
        *rule = (saved_rule){.where = SAVED_ON_STACK, .value = 0};
    else if (count == 2 && starts_at_top && ops[1].atom == DW_OP_plus_uconst) /* .cfi_offset */
        *rule = (saved_rule){.where = SAVED_ON_STACK, .value = (int32_t)ops[1].number};
    else
        return false;
    return true;
}

/* .cfi_def_cfa register, offset */
static bool read_frame_top(Dwarf_Frame *frame, frame_rule *rule) {
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0)
        return false;
    if (count != 1 || ops[0].atom != DW_OP_bregx || ops[0].number >= ARCH_REGISTER_LIMIT)
        return false;
    rule->base_register = (uint8_t)ops[0].number;
    rule->base_offset = (int32_t)ops[0].number2;
    return true;
}

static bool read_rule(const arch *rules, Dwarf_Frame *frame, frame_rule *rule) {
    if (!read_frame_top(frame, rule))
        return false;
    int return_register = dwarf_frame_info(frame, NULL, NULL, NULL);
    if (!read_saved_rule(frame, return_register, &rule->return_address))
        return false;
    return read_saved_rule(frame, rules->frame_register, &rule->frame_pointer);
}

/* NULL if there is none. The caller frees it. */
static Dwarf_Frame *frame_at(const debug_info *debug, uint64_t address) {
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(debug->debug_frame, address, &frame) == 0)
        return frame;
    if (dwarf_cfi_addrframe(debug->eh_frame, address, &frame) == 0)
        return frame;
    return NULL;
}

bool image_frame_rule(image *program, uint64_t address, frame_rule *rule) {
    Dwarf_Frame *frame = frame_at(open_cfi(program), address);
    if (!frame)
        return false;
    bool ok = read_rule(program->rules, frame, rule);
    free(frame);
    return ok;
}
