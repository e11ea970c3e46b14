/* Call frame information, reduced to what finding the caller needs. */
#include "image/dwarf/dwarf_private.h"

#include <dwarf.h>

/* libdw takes the first description that covers an address, so those of discarded functions are
 * emptied, in our own copy of the section, before it looks. */
static void empty_dead_descriptions(const image *program) {
    size_t word_size = program->wide ? 8 : 4;
    for (cursor bytes = debug_section(program, ".debug_frame"); bytes.left;) {
        uint64_t size = cursor_uint(&bytes, 4);
        size_t id_size = size == UINT32_MAX ? 8 : 4;
        cursor entry = cursor_take(&bytes, id_size == 8 ? cursor_uint(&bytes, 8) : size);
        if (sign_extend(cursor_uint(&entry, id_size), 8 * (unsigned)id_size) == -1)
            continue;
        uint64_t start = cursor_uint(&entry, word_size);
        uint8_t *extent = (uint8_t *)entry.at;
        uint64_t end = start + cursor_uint(&entry, word_size);
        if (!entry.overrun && !is_live_code(program, start, end))
            memset(extent, 0, word_size);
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

static bool read_saved_rule(Dwarf_Frame *frame, int number, saved_rule *rule) {
    Dwarf_Op storage[3], *ops;
    size_t count;
    if (dwarf_frame_register(frame, number, storage, &ops, &count) != 0)
        return false;
    if (!count)
        *rule = (saved_rule){ops ? SAVED_NOWHERE : SAVED_IN_REGISTER, number};
    else if (count == 1 && ops->atom == DW_OP_regx)
        *rule = (saved_rule){SAVED_IN_REGISTER, (int32_t)ops->number};
    else if (count == 1 && ops->atom == DW_OP_call_frame_cfa)
        *rule = (saved_rule){SAVED_ON_STACK, 0};
    else if (count == 2 && ops->atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst)
        *rule = (saved_rule){SAVED_ON_STACK, (int32_t)ops[1].number};
    else
        return false;
    return true;
}

static bool read_rule(const arch *rules, Dwarf_Frame *frame, frame_rule *rule) {
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(frame, &ops, &count) != 0 || count != 1 || ops->atom != DW_OP_bregx ||
        ops->number >= 32)
        return false;
    rule->base_register = (uint8_t)ops->number;
    rule->base_offset = (int32_t)ops->number2;
    return read_saved_rule(frame, dwarf_frame_info(frame, NULL, NULL, NULL),
                           &rule->return_address) &&
           read_saved_rule(frame, rules->frame_register, &rule->frame_pointer);
}

bool image_frame_rule(image *program, uint64_t address, frame_rule *rule) {
    const debug_info *debug = open_cfi(program);
    Dwarf_Frame *frame = NULL;
    if (dwarf_cfi_addrframe(debug->debug_frame, address, &frame) != 0 &&
        dwarf_cfi_addrframe(debug->eh_frame, address, &frame) != 0)
        return false;
    bool ok = read_rule(program->rules, frame, rule);
    free(frame);
    return ok;
}
