#include "arch/decoders.h"

enum { FP = 7, SP = 13, LR = 14, PC = 15 };

static int64_t list_size(uint32_t registers) {
    return 4 * (int64_t)__builtin_popcount(registers);
}

static void set_push(instruction *out, uint32_t registers) {
    out->stores = registers;
    out->slot = (int32_t)-list_size(registers);
    set_move(out, SP, SP, out->slot);
}

static void set_loads(instruction *out, uint32_t registers, int64_t slot, int64_t stack_change) {
    out->loads = registers;
    out->slot = (int32_t)slot;
    if (stack_change)
        set_move(out, SP, SP, stack_change);
    if (has_register(registers, PC))
        set_indirect(out, FLOW_RETURN, PC);
}

static void decode_high_register(uint32_t half, instruction *out) {
    unsigned to = bits(half, 7, 7) << 3 | bits(half, 2, 0), from = bits(half, 6, 3),
             operation = bits(half, 9, 8);
    if (operation == 3 && bits(half, 7, 7))
        out->flow = FLOW_CALL_INDIRECT;
    else if (operation == 3 || (operation == 2 && to == PC))
        set_indirect(out, from == LR ? FLOW_RETURN : FLOW_JUMP_INDIRECT, from);
    else if (operation == 0 && to == PC)
        set_indirect(out, FLOW_JUMP_INDIRECT, NO_REGISTER);
    else if (operation != 1)
        set_move(out, to, operation == 2 ? from : NO_REGISTER, 0);
}

static void decode_narrow(uint32_t half, uint64_t pc, instruction *out) {
    int64_t byte = bits(half, 7, 0);
    if ((half & 0xfc00) == 0x4400)
        decode_high_register(half, out);
    else if ((half & 0xf800) == 0xe000)
        set_branch(out, FLOW_JUMP, pc, bits(half, 10, 0) << 1, 12);
    else if ((half & 0xf000) == 0xd000 && bits(half, 11, 9) != 7)
        set_conditional_jump(out, pc, bits(half, 7, 0) << 1, 9);
    else if ((half & 0xf500) == 0xb100)
        set_conditional_jump(out, pc, bits(half, 9, 9) << 6 | bits(half, 7, 3) << 1, 8);
    else if ((half & 0xfe00) == 0xb400)
        set_push(out, bits(half, 7, 0) | bits(half, 8, 8) << LR);
    else if ((half & 0xfe00) == 0xbc00)
        set_loads(out, bits(half, 7, 0) | bits(half, 8, 8) << PC, 0, list_size(bits(half, 8, 0)));
    else if ((half & 0xff00) == 0xb000)
        set_move(out, SP, SP, (half & 0x80 ? -4 : 4) * (byte & 0x7f));
    else if ((half & 0xf800) == 0xa800)
        set_move(out, bits(half, 10, 8), SP, 4 * byte);
    else if ((half & 0xf800) == 0x9800)
        set_loads(out, 1U << bits(half, 10, 8), 4 * byte, 0);
    else if ((half & 0xf700) == 0x3700)
        set_move(out, FP, FP, half & 0x800 ? -byte : byte);
    else if ((half & 0xfc00) == 0x1c00)
        set_move(out, bits(half, 2, 0), bits(half, 5, 3),
                 (half & 0x200 ? -1 : 1) * (int64_t)bits(half, 8, 6));
    else if ((half & 0xf800) == 0x4800)
        set_move(out, bits(half, 10, 8), NO_REGISTER, 0);
}

static void decode_wide_branch(uint32_t first, uint32_t second, uint64_t pc, instruction *out) {
    uint32_t sign = bits(first, 10, 10), j1 = bits(second, 13, 13), j2 = bits(second, 11, 11),
             low = bits(second, 10, 0) << 1;
    uint32_t offset =
        sign << 24 | (j1 ^ sign ^ 1) << 23 | (j2 ^ sign ^ 1) << 22 | bits(first, 9, 0) << 12 | low;
    if (second & 0x4000)
        set_branch(out, FLOW_CALL, second & 0x1000 ? pc : pc & ~(uint64_t)3, offset, 25);
    else if (second & 0x1000)
        set_branch(out, FLOW_JUMP, pc, offset, 25);
    else if (bits(first, 9, 7) != 7)
        set_conditional_jump(out, pc,
                             sign << 20 | j2 << 19 | j1 << 18 | bits(first, 5, 0) << 12 | low, 21);
    else if (first == 0xf3de)
        out->flow = FLOW_TRAP_RETURN;
}

static void decode_wide_immediate(uint32_t first, uint32_t second, instruction *out) {
    uint32_t value = bits(first, 10, 10) << 11 | bits(second, 14, 12) << 8 | bits(second, 7, 0);
    bool is_plain = (first & 0xfb50) == 0xf200 && bits(first, 7, 7) == bits(first, 5, 5);
    bool is_rotated = ((first & 0xfbe0) == 0xf100 || (first & 0xfbe0) == 0xf1a0) &&
                      (value < 0x100 || value >= 0x400);
    if (is_rotated && value >= 0x400)
        value = (0x80 | (value & 0x7f)) << (32 - (value >> 7));
    unsigned to = bits(second, 11, 8);
    if (to != PC)
        set_move(out, to, is_plain || is_rotated ? bits(first, 3, 0) : NO_REGISTER,
                 first & 0x80 ? -(int64_t)value : value);
}

static void set_indexed(instruction *out, bool is_load, uint32_t registers, int64_t offset,
                        bool before, bool writes_back) {
    set_loads(out, is_load ? registers : 0, before ? offset : 0, writes_back ? offset : 0);
    out->stores = is_load ? 0 : registers;
}

static void decode_wide_stack(uint32_t first, uint32_t second, instruction *out) {
    int64_t byte = bits(second, 7, 0);
    uint32_t one = 1U << bits(second, 15, 12), pair = one | 1U << bits(second, 11, 8);
    bool is_load = first & 0x10;
    if (first == 0xe92d)
        set_push(out, second);
    else if (first == 0xe8bd)
        set_loads(out, second, 0, list_size(second));
    else if ((first & 0xffef) == 0xf8cd)
        set_indexed(out, is_load, one, bits(second, 11, 0), true, false);
    else if ((first & 0xffef) == 0xf84d && second & 0x800)
        set_indexed(out, is_load, one, second & 0x200 ? byte : -byte, second & 0x400,
                    second & 0x100);
    else if ((first & 0xfe40) == 0xe840 && first & 0x120)
        set_indexed(out, is_load, pair, (first & 0x80 ? 4 : -4) * byte, first & 0x100,
                    first & 0x20);
    else if ((first & 0xfe20) == 0xec20)
        set_move(out, SP, SP, (first & 0x80 ? 4 : -4) * byte);
}

static void decode_wide(uint32_t first, uint32_t second, uint64_t pc, instruction *out) {
    bool loads_pc = ((first & 0xff70) == 0xf850 && bits(second, 15, 12) == PC) ||
                    ((first & 0xfe50) == 0xe810 && second >> PC);
    bool is_table_branch = (first & 0xfff0) == 0xe8d0 && (second & 0xffe0) == 0xf000;
    if ((first & 0xf800) == 0xf000 && second & 0x8000)
        decode_wide_branch(first, second, pc, out);
    else if ((first & 0xf800) == 0xf000)
        decode_wide_immediate(first, second, out);
    else if ((first & 0xfe00) == 0xea00 && bits(second, 11, 8) == SP)
        set_move(out, SP, NO_REGISTER, 0);
    else if (bits(first, 3, 0) == SP)
        decode_wide_stack(first, second, out);
    else if (loads_pc)
        set_indirect(out, FLOW_JUMP_INDIRECT, NO_REGISTER);
    else if (is_table_branch)
        set_branch(out, FLOW_JUMP, pc - 4, 0, 1); /* stays in its function */
}

void decode_thumb(const code_view *code, uint64_t address, instruction *out) {
    uint32_t first = code_unit(code, address, 2);
    out->size = first >= 0xe800 ? 4 : 2;
    if (out->size == 2)
        decode_narrow(first, address + 4, out);
    else
        decode_wide(first, code_unit(code, address + 2, 2), address + 4, out);
}
