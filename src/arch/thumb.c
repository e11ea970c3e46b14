/* Decodes Thumb. The fields have the names that the Armv7-M Architecture Reference Manual uses. */
#include "arch/arm.h"

enum {
    PC_AHEAD = 4,        /* the PC reads as the instruction's address plus this */
    FIRST_WIDE = 0xe800, /* a halfword from here up starts a 32-bit instruction */
    NOP = 0xbf00,        /* nop */
    OLD_NOP = 0x46c0,    /* mov r8, r8 */
    /* A branch's conditions 1110 and 1111 encode other instructions. These are their top bits. */
    NO_CONDITION = 7,
};

/* 16-bit instructions */

// clang-format off
static const encoding
    high_registers   = {.mask = 0xfc00, .value = 0x4400}, /* the next five, and cmp */
    add_register     = {.mask = 0xff00, .value = 0x4400}, /* add rd, rm */
    mov_register     = {.mask = 0xff00, .value = 0x4600}, /* mov rd, rm */
    mov_pc           = {.mask = 0xff87, .value = 0x4687}, /* mov pc, rm */
    bx               = {.mask = 0xff80, .value = 0x4700}, /* bx rm */
    blx              = {.mask = 0xff80, .value = 0x4780}, /* blx rm */
    branch           = {.mask = 0xf800, .value = 0xe000}, /* b label */
    branch_if        = {.mask = 0xf000, .value = 0xd000}, /* beq label */
    branch_on_zero   = {.mask = 0xf500, .value = 0xb100}, /* cbz, cbnz rn, label */
    push             = {.mask = 0xfe00, .value = 0xb400}, /* push {r0-r7, lr} */
    pop              = {.mask = 0xfe00, .value = 0xbc00}, /* pop {r0-r7, pc} */
    adjust_sp        = {.mask = 0xff00, .value = 0xb000}, /* add, sub sp, #imm7 * 4 */
    address_on_stack = {.mask = 0xf800, .value = 0xa800}, /* add rd, sp, #imm8 * 4 */
    load_from_stack  = {.mask = 0xf800, .value = 0x9800}, /* ldr rt, [sp, #imm8 * 4] */
    adjust_fp        = {.mask = 0xf700, .value = 0x3700}, /* adds, subs r7, #imm8 */
    add_small        = {.mask = 0xfc00, .value = 0x1c00}, /* adds, subs rd, rn, #imm3 */
    load_literal     = {.mask = 0xf800, .value = 0x4800}; /* ldr rt, [pc, #imm8 * 4] */
// clang-format on

static void decode_high_registers(uint32_t half, instruction *out) {
    unsigned rd = bit(half, 7) << 3 | bits(half, 2, 0);
    unsigned rm = bits(half, 6, 3);
    if (matches(half, blx))
        out->flow = FLOW_CALL_INDIRECT;
    else if (matches(half, bx) || matches(half, mov_pc))
        set_indirect(out, rm == LR ? FLOW_RETURN : FLOW_JUMP_INDIRECT, rm);
    else if (matches(half, mov_register))
        set_move(out, rd, rm, 0);
    else if (matches(half, add_register) && rd == PC)
        set_indirect(out, FLOW_JUMP_INDIRECT, NO_REGISTER);
    else if (matches(half, add_register))
        set_overwritten(out, rd);
}

static void decode_narrow(uint32_t half, uint64_t pc, instruction *out) {
    uint32_t imm8 = bits(half, 7, 0);
    unsigned rd = bits(half, 10, 8);
    out->is_padding = half == NOP || half == OLD_NOP;
    if (matches(half, high_registers)) {
        decode_high_registers(half, out);
    } else if (matches(half, branch)) {
        set_branch(out, FLOW_JUMP, pc, sign_extend(bits(half, 10, 0) << 1, 12));
    } else if (matches(half, branch_if) && bits(half, 11, 9) != NO_CONDITION) {
        set_conditional_jump(out, pc, sign_extend(imm8 << 1, 9));
    } else if (matches(half, branch_on_zero)) {
        set_conditional_jump(out, pc, bit(half, 9) << 6 | bits(half, 7, 3) << 1);
    } else if (matches(half, push)) {
        set_push(out, imm8 | bit(half, 8) << LR);
    } else if (matches(half, pop)) {
        set_pop(out, imm8 | bit(half, 8) << PC);
    } else if (matches(half, adjust_sp)) {
        bool subtracts = bit(half, 7);
        set_move(out, SP, SP, negated_if(subtracts, words(bits(half, 6, 0))));
    } else if (matches(half, address_on_stack)) {
        set_move(out, rd, SP, words(imm8));
    } else if (matches(half, load_from_stack)) {
        set_stack_access(out, LOAD, register_set(rd), words(imm8));
    } else if (matches(half, adjust_fp)) {
        bool subtracts = bit(half, 11);
        set_move(out, FP, FP, negated_if(subtracts, imm8));
    } else if (matches(half, add_small)) {
        bool subtracts = bit(half, 9);
        set_move(out, bits(half, 2, 0), bits(half, 5, 3), negated_if(subtracts, bits(half, 8, 6)));
    } else if (matches(half, load_literal)) {
        set_overwritten(out, rd);
    }
}

/* 32-bit instructions, as a word with the first halfword on top, the way objdump prints them */

// clang-format off
static const encoding
    branches         = {.mask = 0xf8008000, .value = 0xf0008000}, /* the next four, and others */
    bl               = {.mask = 0xf800d000, .value = 0xf000d000}, /* bl label */
    blx_label        = {.mask = 0xf800d000, .value = 0xf000c000}, /* blx label */
    wide_branch      = {.mask = 0xf800d000, .value = 0xf0009000}, /* b.w label */
    exception_return = {.mask = 0xffffd000, .value = 0xf3de8000}, /* subs pc, lr, #imm8 */

    with_immediate   = {.mask = 0xf8008000, .value = 0xf0000000}, /* the next four, mov.w, ... */
    addw             = {.mask = 0xfbf08000, .value = 0xf2000000}, /* addw rd, rn, #imm12 */
    subw             = {.mask = 0xfbf08000, .value = 0xf2a00000}, /* subw rd, rn, #imm12 */
    add_constant     = {.mask = 0xfbe08000, .value = 0xf1000000}, /* add.w rd, rn, #const */
    sub_constant     = {.mask = 0xfbe08000, .value = 0xf1a00000}, /* sub.w rd, rn, #const */
    compute_sp       = {.mask = 0xfe000f00, .value = 0xea000d00}, /* sub.w sp, rn, rm, ... */

    wide_push        = {.mask = 0xffff0000, .value = 0xe92d0000}, /* push.w {list} */
    wide_pop         = {.mask = 0xffff0000, .value = 0xe8bd0000}, /* pop.w {list} */
    one_at_offset    = {.mask = 0xffef0000, .value = 0xf8cd0000}, /* ldr, str rt, [sp, #imm12] */
    one_indexed      = {.mask = 0xffef0800, .value = 0xf84d0800}, /* ldr, str rt, [sp], #imm8 */
    pair_indexed     = {.mask = 0xfe4f0000, .value = 0xe84d0000}, /* ldrd, strd rt, rt2, [sp] */
    float_push_pop   = {.mask = 0xfe2f0000, .value = 0xec2d0000}, /* vpush, vpop {list} */

    load_pc          = {.mask = 0xff70f000, .value = 0xf850f000}, /* ldr pc, [rn, ...] */
    load_list_and_pc = {.mask = 0xfe508000, .value = 0xe8108000}, /* ldm rn, {list, pc} */
    table_branch     = {.mask = 0xfff0ffe0, .value = 0xe8d0f000}; /* tbb, tbh [rn, rm] */
// clang-format on

/* S:I1:I2:imm10:imm11:0, where I is set if J equals S. */
static int64_t far_offset(uint32_t word) {
    uint32_t s = bit(word, 26);
    uint32_t i1 = bit(word, 13) ^ s ^ 1;
    uint32_t i2 = bit(word, 11) ^ s ^ 1;
    return sign_extend(
        s << 24 | i1 << 23 | i2 << 22 | bits(word, 25, 16) << 12 | bits(word, 10, 0) << 1, 25);
}

/* S:J2:J1:imm6:imm11:0 */
static int64_t conditional_offset(uint32_t word) {
    return sign_extend(bit(word, 26) << 20 | bit(word, 11) << 19 | bit(word, 13) << 18 |
                           bits(word, 21, 16) << 12 | bits(word, 10, 0) << 1,
                       21);
}

static void decode_wide_branch(uint32_t word, uint64_t pc, instruction *out) {
    if (matches(word, bl))
        set_branch(out, FLOW_CALL, pc, far_offset(word));
    else if (matches(word, blx_label)) /* to A32 code, which is aligned to words */
        set_branch(out, FLOW_CALL, pc - pc % WORD_SIZE, far_offset(word));
    else if (matches(word, wide_branch))
        set_branch(out, FLOW_JUMP, pc, far_offset(word));
    else if (bits(word, 25, 23) != NO_CONDITION) /* beq.w label */
        set_conditional_jump(out, pc, conditional_offset(word));
    else if (matches(word, exception_return))
        out->flow = FLOW_TRAP_RETURN;
}

/* The manual's ThumbExpandImm. False for a repeated byte such as 0x01010101: no frame's size. */
static bool expand_constant(uint32_t imm12, uint32_t *value) {
    bool is_rotated = bits(imm12, 11, 10) != 0;
    if (is_rotated) {
        uint32_t byte = 1U << 7 | bits(imm12, 6, 0);
        *value = byte << (32 - bits(imm12, 11, 7));
        return true;
    }
    *value = imm12;
    return bits(imm12, 9, 8) == 0;
}

static void decode_with_immediate(uint32_t word, instruction *out) {
    unsigned rd = bits(word, 11, 8);
    if (rd == PC) /* cmp, tst and the like, which keep no result */
        return;
    uint32_t imm12 = bit(word, 26) << 11 | bits(word, 14, 12) << 8 | bits(word, 7, 0);
    uint32_t value = imm12;
    bool is_known = matches(word, addw) || matches(word, subw);
    if (matches(word, add_constant) || matches(word, sub_constant))
        is_known = expand_constant(imm12, &value);
    bool subtracts = bit(word, 23);
    if (is_known)
        set_move(out, rd, bits(word, 19, 16), negated_if(subtracts, value));
    else
        set_overwritten(out, rd);
}

static void decode_pair(uint32_t word, stack_access access, instruction *out) {
    unsigned rt = bits(word, 15, 12);
    unsigned rt2 = bits(word, 11, 8);
    bool adds = bit(word, 23);
    indexing index = {.offset = negated_if(!adds, words(bits(word, 7, 0))),
                      .adds_first = bit(word, 24),
                      .writes_back = bit(word, 21)};
    if (!index.adds_first && !index.writes_back) /* ldrex, strex */
        return;
    set_indexed(out, access, register_set(rt) | register_set(rt2), index);
    out->highest_first = rt > rt2;
}

static void decode_based_on_sp(uint32_t word, instruction *out) {
    stack_access access = bit(word, 20) ? LOAD : STORE;
    uint32_t one_register = register_set(bits(word, 15, 12));
    uint32_t imm8 = bits(word, 7, 0);
    if (matches(word, wide_push)) {
        set_push(out, bits(word, 15, 0));
    } else if (matches(word, wide_pop)) {
        set_pop(out, bits(word, 15, 0));
    } else if (matches(word, one_at_offset)) {
        set_arm_access(out, access, one_register, bits(word, 11, 0));
    } else if (matches(word, one_indexed)) {
        bool adds = bit(word, 9);
        indexing index = {.offset = negated_if(!adds, imm8),
                          .adds_first = bit(word, 10),
                          .writes_back = bit(word, 8)};
        set_indexed(out, access, one_register, index);
    } else if (matches(word, pair_indexed)) {
        decode_pair(word, access, out);
    } else if (matches(word, float_push_pop)) {
        bool adds = bit(word, 23);
        set_move(out, SP, SP, negated_if(!adds, words(imm8)));
    }
}

static void decode_wide(uint32_t word, uint64_t address, instruction *out) {
    unsigned rn = bits(word, 19, 16);
    if (matches(word, branches))
        decode_wide_branch(word, address + PC_AHEAD, out);
    else if (matches(word, with_immediate))
        decode_with_immediate(word, out);
    else if (matches(word, compute_sp))
        set_overwritten(out, SP);
    else if (rn == SP)
        decode_based_on_sp(word, out);
    else if (matches(word, load_pc) || matches(word, load_list_and_pc))
        set_indirect(out, FLOW_JUMP_INDIRECT, NO_REGISTER);
    else if (matches(word, table_branch)) /* It stays in its function, as a jump to itself does. */
        set_branch(out, FLOW_JUMP, address, 0);
}

void decode_thumb(const code_view *code, uint64_t address, instruction *out) {
    uint32_t first = code_halfword(code, address);
    if (first < FIRST_WIDE) {
        out->size = 2;
        decode_narrow(first, address + PC_AHEAD, out);
    } else {
        out->size = 4;
        decode_wide(first << 16 | code_halfword(code, address + 2), address, out);
    }
}
