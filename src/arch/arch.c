#include "arch/decoders.h"

#include "base/vec.h"

/* Older libelf headers lack some of these numbers. */
enum {
    MACHINE_386 = 3,
    MACHINE_ARM = 40,
    MACHINE_X86_64 = 62,
    MACHINE_XTENSA = 94,
    MACHINE_AARCH64 = 183,
    MACHINE_RISCV = 243
};

static size_t arm_forms(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]) {
    (void)is_return;
    forms[0] = raw & ~(uint64_t)1;
    return 1;
}

/* Tags and authentication codes fill the bits above the address, whose width the ELF lacks. */
static size_t aarch64_forms(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]) {
    static const unsigned widths[] = {56, 52, 48, 42, 40, 39, 36, 32};
    (void)is_return;
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        uint64_t above = UINT64_MAX << widths[i];
        forms[i] = raw >> 55 & 1 ? raw | above : raw & ~above;
    }
    return COUNT_OF(widths);
}

/* A windowed call keeps its window size in a return address's top two bits. */
static size_t xtensa_forms(uint64_t raw, bool is_return, uint64_t forms[ADDRESS_FORM_LIMIT]) {
    for (uint64_t quadrant = 0; quadrant < 4; quadrant++)
        forms[quadrant] = raw ^ quadrant << 30;
    return is_return ? 4 : 1;
}

static void decode_arm(const code_view *code, uint64_t address, instruction *out) {
    (code->thumb ? decode_thumb : decode_a32)(code, address, out);
}

static const arch instruction_sets[] = {
    {"Arm", MACHINE_ARM, true, false, true, false, 13, 7, 14, NO_REGISTER, arm_forms, decode_arm},
    {"AArch64", MACHINE_AARCH64, false, true, false, false, 31, 29, 30, NO_REGISTER, aarch64_forms,
     decode_a64},
    {"RISC-V", MACHINE_RISCV, false, true, false, true, 2, 8, 1, 5, NULL, decode_riscv},
    {"x86", MACHINE_386, false, false, false, false, 4, 5, NO_REGISTER, NO_REGISTER, NULL,
     decode_x86},
    {"x86-64", MACHINE_X86_64, false, false, false, false, 7, 6, NO_REGISTER, NO_REGISTER, NULL,
     decode_x86},
    {"Xtensa", MACHINE_XTENSA, false, false, false, false, 1, 7, NO_REGISTER, NO_REGISTER,
     xtensa_forms, NULL},
    {"an unknown machine", 0, false, false, false, false, NO_REGISTER, NO_REGISTER, NO_REGISTER,
     NO_REGISTER, NULL, NULL},
};

const arch *arch_of(unsigned machine) {
    const arch *rules = instruction_sets;
    while (rules->machine && rules->machine != machine)
        rules++;
    return rules;
}

instruction arch_decode(const arch *rules, const code_view *code, uint64_t address) {
    instruction out = {.via = rules->link_register, .move = {.to = NO_REGISTER}};
    uint64_t offset = address - code->start;
    if (rules->decode && offset < code->size)
        rules->decode(code, address, &out);
    if (!out.size || out.size > code->size - offset)
        return (instruction){.flow = FLOW_INVALID, .size = 1, .move = {.to = NO_REGISTER}};
    if (!code->wide)
        out.target &= UINT32_MAX;
    return out;
}
