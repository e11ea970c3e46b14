/* Decodes A32, the classic Arm encoding. The fields have the names that the Armv7-A Architecture
 * Reference Manual uses. */
#include "arch/arm.h"

enum {
    PC_AHEAD = 8, /* the PC reads as the instruction's address plus this */
    /* Values of the condition field, bits 31 to 28, which the masks below leave out. */
    ALWAYS = 14,
    NO_CONDITION = 15, /* marks a separate group of instructions */
};

// clang-format off
static const encoding
    branch           = {.mask = 0x0e000000, .value = 0x0a000000}, /* b, bl, blx label */
    rfe              = {.mask = 0x0e500000, .value = 0x08100000}, /* rfe rn */
    blx              = {.mask = 0x0ffffff0, .value = 0x012fff30}, /* blx rm */
    bx               = {.mask = 0x0ffffff0, .value = 0x012fff10}, /* bx rm */
    mov_pc_lr        = {.mask = 0x0fffffff, .value = 0x01a0f00e}, /* mov pc, lr */
    mov_lr_pc        = {.mask = 0x0fffffff, .value = 0x01a0e00f}, /* mov lr, pc */
    load_list_and_pc = {.mask = 0x0e108000, .value = 0x08108000}, /* ldm rn, {list, pc} */
    load_pc          = {.mask = 0x0c10f000, .value = 0x0410f000}, /* ldr pc, [rn, ...] */
    compute_pc       = {.mask = 0x0c00f000, .value = 0x0000f000}, /* add pc, rn, ... and the like */
    /* These lie among the last two, and leave the PC alone. */
    media            = {.mask = 0x02000010, .value = 0x02000010}, /* sdiv, uxtb, ... */
    compare          = {.mask = 0x01800000, .value = 0x01000000}, /* cmp, tst, msr, nop, ... */
    multiply         = {.mask = 0x02000090, .value = 0x00000090}, /* mul, ldrh, ... */

    push             = {.mask = 0x0fff0000, .value = 0x092d0000}, /* push {list} */
    pop              = {.mask = 0x0fff0000, .value = 0x08bd0000}, /* pop {list} */
    one_indexed      = {.mask = 0x0e4f0000, .value = 0x040d0000}, /* ldr, str rt, [sp, #imm12] */
    float_push_pop   = {.mask = 0x0e2f0e00, .value = 0x0c2d0a00}, /* vpush, vpop {list} */
    add_constant     = {.mask = 0x0fe00000, .value = 0x02800000}, /* add rd, rn, #const */
    sub_constant     = {.mask = 0x0fe00000, .value = 0x02400000}, /* sub rd, rn, #const */
    mov_register     = {.mask = 0x0fef0ff0, .value = 0x01a00000}, /* mov rd, rm */
    compute_sp       = {.mask = 0x0c00f000, .value = 0x0000d000}; /* sub sp, sp, rm and the like */
// clang-format on

static bool computes_a_result(uint32_t word) {
    return !matches(word, compare) && !matches(word, multiply);
}

static flow flow_of(uint32_t word) {
    if (matches(word, blx))
        return FLOW_CALL_INDIRECT;
    if (matches(word, bx))
        return bits(word, 3, 0) == LR ? FLOW_RETURN : FLOW_JUMP_INDIRECT;
    if (matches(word, mov_pc_lr))
        return FLOW_RETURN;
    if (matches(word, load_list_and_pc)) {
        bool restores_status = bit(word, 22); /* ldm rn, {list, pc}^ */
        return restores_status ? FLOW_TRAP_RETURN : FLOW_RETURN;
    }
    if (matches(word, load_pc) && !matches(word, media))
        return bits(word, 19, 16) == SP ? FLOW_RETURN : FLOW_JUMP_INDIRECT;
    if (matches(word, compute_pc) && computes_a_result(word)) {
        bool restores_status = bit(word, 20); /* subs pc, lr, #4 */
        return restores_status ? FLOW_TRAP_RETURN : FLOW_JUMP_INDIRECT;
    }
    return FLOW_NEXT;
}

/* The manual's ARMExpandImm: a byte, rotated right by twice the four bits above it. */
static uint32_t constant_of(uint32_t word) {
    uint32_t byte = bits(word, 7, 0);
    uint32_t rotation = 2 * bits(word, 11, 8);
    return rotation ? byte >> rotation | byte << (32 - rotation) : byte;
}

static void decode_stack_effect(uint32_t word, instruction *out) {
    unsigned rd = bits(word, 15, 12);
    unsigned rn = bits(word, 19, 16);
    bool adds = bit(word, 23);
    if (matches(word, push)) {
        set_push(out, bits(word, 15, 0));
    } else if (matches(word, pop)) {
        set_pop(out, bits(word, 15, 0));
    } else if (matches(word, one_indexed)) {
        indexing index = {.offset = negated_if(!adds, bits(word, 11, 0)),
                          .adds_first = bit(word, 24),
                          .writes_back = !bit(word, 24) || bit(word, 21)};
        set_indexed(out, bit(word, 20) ? LOAD : STORE, register_set(rd), index);
    } else if (matches(word, float_push_pop)) {
        set_move(out, SP, SP, negated_if(!adds, words(bits(word, 7, 0))));
    } else if (matches(word, add_constant) || matches(word, sub_constant)) {
        set_move(out, rd, rn, negated_if(!adds, constant_of(word)));
    } else if (matches(word, mov_register) && rd != PC) {
        set_move(out, rd, bits(word, 3, 0), 0);
    } else if (matches(word, compute_sp) && computes_a_result(word)) {
        set_overwritten(out, SP);
    }
}

static void decode_branch(uint32_t word, uint64_t pc, instruction *out) {
    int64_t offset = sign_extend(bits(word, 23, 0) << 2, 26);
    if (bits(word, 31, 28) == NO_CONDITION) /* blx label: to Thumb, with a bit for halfwords */
        set_branch(out, FLOW_CALL, pc, offset + 2 * (int64_t)bit(word, 24));
    else if (bit(word, 24)) /* bl label */
        set_branch(out, FLOW_CALL, pc, offset);
    else /* b label */
        set_branch(out, FLOW_JUMP, pc, offset);
}

void decode_a32(const code_view *code, uint64_t address, instruction *out) {
    uint32_t word = code_word(code, address);
    uint32_t condition = bits(word, 31, 28);
    out->size = WORD_SIZE;
    out->conditional = condition < ALWAYS;
    if (matches(word, branch)) {
        decode_branch(word, address + PC_AHEAD, out);
        return;
    }
    if (condition == NO_CONDITION) {
        out->flow = matches(word, rfe) ? FLOW_TRAP_RETURN : FLOW_NEXT;
        return;
    }
    out->flow = flow_of(word);
    if (out->flow == FLOW_NEXT || out->flow == FLOW_RETURN)
        decode_stack_effect(word, out);
    if (out->flow != FLOW_JUMP_INDIRECT)
        return;
    /* Before BLX existed, a call through a pointer set LR by hand. */
    if (matches(code_word(code, address - WORD_SIZE), mov_lr_pc))
        out->flow = FLOW_CALL_INDIRECT;
    else
        out->via = matches(word, bx) ? (uint8_t)bits(word, 3, 0) : NO_REGISTER;
}
