#include "arch/decoders.h"

enum { ZERO = 0, RA = 1, SP = 2, T0 = 5 };
enum {
    OP_LOAD = 0x03,
    OP_IMMEDIATE = 0x13,
    OP_AUIPC = 0x17,
    OP_STORE = 0x23,
    OP_REGISTER = 0x33,
    OP_LUI = 0x37,
    OP_BRANCH = 0x63,
    OP_JALR = 0x67,
    OP_JAL = 0x6f
};

static void set_jump_and_link(instruction *out, unsigned link, uint64_t from, uint32_t offset,
                              unsigned width) {
    set_branch(out, link == ZERO ? FLOW_JUMP : FLOW_CALL, from, offset, width);
    out->via = (uint8_t)link;
}

/* The save and restore routines link through t0. */
static void set_register_jump(instruction *out, unsigned link, unsigned base) {
    if (link != ZERO)
        set_indirect(out, FLOW_CALL_INDIRECT, link);
    else
        set_indirect(out, base == RA || base == T0 ? FLOW_RETURN : FLOW_JUMP_INDIRECT, base);
}

static void decode_jalr(const code_view *code, uint64_t address, uint32_t word, instruction *out) {
    uint32_t before = code_unit(code, address - 4, 4), link = bits(word, 11, 7),
             base = bits(word, 19, 15);
    if (bits(before, 6, 0) != OP_AUIPC || bits(before, 11, 7) != base)
        set_register_jump(out, link, base);
    else
        set_jump_and_link(out, link, address - 4 + (uint64_t)sign_extend(before & 0xfffff000, 32),
                          word >> 20, 12);
}

static void set_stack_access(instruction *out, bool is_store, unsigned reg, int64_t slot) {
    *(is_store ? &out->stores : &out->loads) = 1U << reg;
    out->slot = (int32_t)slot;
}

static void decode_full(const code_view *code, uint64_t address, uint32_t word, instruction *out) {
    unsigned opcode = bits(word, 6, 0), to = bits(word, 11, 7), from = bits(word, 19, 15),
             function = bits(word, 14, 12);
    bool is_stack_word = from == SP && function == (code->wide ? 3 : 2);
    if (opcode == OP_JAL)
        set_jump_and_link(out, to, address,
                          word >> 31 << 20 | bits(word, 19, 12) << 12 | bits(word, 20, 20) << 11 |
                              bits(word, 30, 21) << 1,
                          21);
    else if (opcode == OP_JALR && !function)
        decode_jalr(code, address, word, out);
    else if (opcode == OP_BRANCH)
        set_conditional_jump(out, address,
                             word >> 31 << 12 | bits(word, 7, 7) << 11 | bits(word, 30, 25) << 5 |
                                 bits(word, 11, 8) << 1,
                             13);
    else if (word == 0x30200073 || word == 0x10200073)
        out->flow = FLOW_TRAP_RETURN;
    else if (opcode == OP_LOAD && is_stack_word)
        set_stack_access(out, false, to, sign_extend(word >> 20, 12));
    else if (opcode == OP_STORE && is_stack_word)
        set_stack_access(out, true, bits(word, 24, 20), sign_extend(word >> 25 << 5 | to, 12));
    else if (opcode == OP_IMMEDIATE && !function)
        set_move(out, to, from, sign_extend(word >> 20, 12));
    else if (opcode == OP_IMMEDIATE || opcode == OP_REGISTER || opcode == OP_LOAD ||
             opcode == OP_LUI)
        set_move(out, to, NO_REGISTER, 0);
}

static void decode_quadrant_1(bool wide, uint64_t address, uint32_t half, instruction *out) {
    unsigned function = bits(half, 15, 13), to = bits(half, 11, 7), top = bits(half, 12, 12);
    if (function == 0)
        set_move(out, to, to, sign_extend(top << 5 | bits(half, 6, 2), 6));
    else if (function == 3 && to == SP)
        set_move(out, SP, SP,
                 sign_extend(top << 9 | bits(half, 4, 3) << 7 | bits(half, 5, 5) << 6 |
                                 bits(half, 2, 2) << 5 | bits(half, 6, 6) << 4,
                             10));
    else if (function == 5 || (function == 1 && !wide))
        set_jump_and_link(out, function == 1 ? RA : ZERO, address,
                          top << 11 | bits(half, 8, 8) << 10 | bits(half, 10, 9) << 8 |
                              bits(half, 6, 6) << 7 | bits(half, 7, 7) << 6 |
                              bits(half, 2, 2) << 5 | bits(half, 11, 11) << 4 |
                              bits(half, 5, 3) << 1,
                          12);
    else if (function >= 6)
        set_conditional_jump(out, address,
                             top << 8 | bits(half, 6, 5) << 6 | bits(half, 2, 2) << 5 |
                                 bits(half, 11, 10) << 3 | bits(half, 4, 3) << 1,
                             9);
    else if (function != 4)
        set_move(out, to, NO_REGISTER, 0);
}

static void decode_quadrant_2(bool wide, uint32_t half, instruction *out) {
    unsigned function = bits(half, 15, 13), to = bits(half, 11, 7), from = bits(half, 6, 2),
             top = bits(half, 12, 12);
    if (function == 4 && from != ZERO)
        set_move(out, to, top ? NO_REGISTER : from, 0);
    else if (function == 4 && to != ZERO)
        set_register_jump(out, top ? RA : ZERO, to);
    else if (function == 2 && !wide)
        set_stack_access(out, false, to, bits(half, 3, 2) << 6 | top << 5 | bits(half, 6, 4) << 2);
    else if (function == 3 && wide)
        set_stack_access(out, false, to, bits(half, 4, 2) << 6 | top << 5 | bits(half, 6, 5) << 3);
    else if (function == 6 && !wide)
        set_stack_access(out, true, from, bits(half, 8, 7) << 6 | bits(half, 12, 9) << 2);
    else if (function == 7 && wide)
        set_stack_access(out, true, from, bits(half, 9, 7) << 6 | bits(half, 12, 10) << 3);
}

void decode_riscv(const code_view *code, uint64_t address, instruction *out) {
    uint32_t half = code_unit(code, address, 2), quadrant = half & 3;
    out->size = quadrant == 3 ? 4 : 2;
    if (quadrant == 3)
        decode_full(code, address, code_unit(code, address, 4), out);
    else if (quadrant == 2)
        decode_quadrant_2(code->wide, half, out);
    else if (quadrant == 1)
        decode_quadrant_1(code->wide, address, half, out);
    else if (half && bits(half, 15, 13) == 0)
        set_move(out, 8 + bits(half, 4, 2), SP,
                 bits(half, 10, 7) << 6 | bits(half, 12, 11) << 4 | bits(half, 5, 5) << 3 |
                     bits(half, 6, 6) << 2);
}
